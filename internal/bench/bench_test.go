package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTimingsAreJudgedAgainstTheirTargets(t *testing.T) {
	output := "BenchmarkWrappedCall-2 10 5 ns/op 99 bare-µs 3.5 ratio\nBenchmarkThroughput/sqlite-2 1 5 ns/op 0.7 ratio\n"
	_, err := parseTimings(output)
	require.ErrorContains(t, err, "ConcurrentWait reported no ratio")

	for _, name := range []string{"ConcurrentWait", "RoomAge", "TrackScale", "IdleRooms"} {
		output += "Benchmark" + name + " 1 5 ns/op 1 ratio\n"
	}
	rows, err := parseTimings(output)
	require.NoError(t, err)
	assert.Equal(t, row{"WrappedCall-2", "99 bare-µs", 3.5, target{bound: 3}}, rows[0])
	assert.Equal(t, "<= 3\tMISSED", rows[0].verdict())
	assert.Equal(t, ">= 0.6\tmet", rows[2].verdict())
}
