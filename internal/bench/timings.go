package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// benchmarks are the Go benchmarks that report a metric named "ratio".
var benchmarks = []struct {
	name string
	target
}{
	{"WrappedCall", target{bound: 3}},
	{"ConcurrentWait", target{bound: 1.05}},
	{"Throughput", target{bound: 0.6, atLeast: true}},
	{"RoomAge", target{bound: 1.3}},
	{"TrackScale", target{bound: 12}},
	{"IdleRooms", target{bound: 1.2}},
}

// timings runs the benchmarks, one package at a time.
func timings(ctx context.Context) ([]row, error) {
	names := make([]string, len(benchmarks))
	for i, benchmark := range benchmarks {
		names[i] = benchmark.name
	}
	command := exec.CommandContext(ctx, "go", "test", "-p", "1", "-run", "^$", "-timeout", "1h",
		"-bench", "^Benchmark("+strings.Join(names, "|")+")$", "./...")
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, output)
	}
	return parseTimings(string(output))
}

// parseTimings reads lines of the form "BenchmarkX/y-2  10  5 ns/op  1.2 ratio".
func parseTimings(output string) ([]row, error) {
	var rows []row
	for _, benchmark := range benchmarks {
		found := len(rows)
		for line := range strings.Lines(output) {
			fields := strings.Fields(line)
			if len(fields) < 4 || !strings.HasPrefix(fields[0], "Benchmark"+benchmark.name) {
				continue
			}
			r := row{measure: strings.TrimPrefix(fields[0], "Benchmark"), target: benchmark.target}
			var details []string
			for i := 2; i+1 < len(fields); i += 2 {
				if fields[i+1] == "ratio" {
					r.ratio, _ = strconv.ParseFloat(fields[i], 64)
				} else if fields[i+1] != "ns/op" {
					details = append(details, fields[i]+" "+fields[i+1])
				}
			}
			if r.detail = strings.Join(details, ", "); r.ratio > 0 {
				rows = append(rows, r)
			}
		}
		if len(rows) == found {
			return nil, fmt.Errorf("benchmark %s reported no ratio", benchmark.name)
		}
	}
	return rows, nil
}
