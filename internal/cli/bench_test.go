package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

// BenchmarkTrackScale runs "track --json" offline on 10 rooms of 300 messages,
// and on ten times the messages or the rooms; "mature" goes from one room of 3,000
// to one of 30,000. It reports the larger run's time as a multiple of the
// smaller's ("ratio"), and likewise the bytes allocated.
func BenchmarkTrackScale(b *testing.B) {
	const rooms, messages = 10, 300
	usual := sizedChat(b, rooms, messages)
	for _, large := range []struct{ name, usual, chat string }{
		{"messages", usual, sizedChat(b, rooms, 10*messages)},
		{"mature", sizedChat(b, 1, 10*messages), sizedChat(b, 1, 100*messages)},
		{"rooms", usual, sizedChat(b, 10*rooms, messages)},
	} {
		b.Run(large.name, func(b *testing.B) {
			var small, big cost
			for b.Loop() {
				for range 10 { // as much work on each side, so that noise weighs on both alike
					small.add(b, large.usual)
				}
				big.add(b, large.chat)
			}
			b.ReportMetric(10*big.time.Seconds()/small.time.Seconds(), "ratio")
			b.ReportMetric(10*float64(big.bytes)/float64(small.bytes), "alloc-ratio")
			b.ReportMetric(float64(10*rooms*messages*b.N)/big.time.Seconds(), "messages/s")
		})
	}
}

type cost struct {
	time  time.Duration
	bytes uint64
}

func (c *cost) add(b *testing.B, chat string) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	start := time.Now()
	status := execute(b.Context(), []string{"track", "--schema", outing, "--json", "-"}, strings.NewReader(chat), io.Discard, io.Discard)
	c.time += time.Since(start)
	runtime.ReadMemStats(&after)
	c.bytes += after.TotalAlloc - before.TotalAlloc
	require.Zero(b, status)
}

// sizedChat fills each room by going round the messages of the cases.
func sizedChat(b *testing.B, rooms, messages int) string {
	source, err := os.ReadFile(cases)
	require.NoError(b, err)
	lines := strings.Split(strings.TrimSpace(string(source)), "\n")
	var chat strings.Builder
	for i := range rooms * messages {
		var m state.Message
		require.NoError(b, json.Unmarshal([]byte(lines[i%len(lines)]), &m))
		m.Room, m.ID, m.ReplyTo = fmt.Sprint("r", i/messages), fmt.Sprint("m", i), ""
		m.Time = time.Date(2027, 3, 1, 9, i%messages, 0, 0, time.UTC)
		require.NoError(b, json.NewEncoder(&chat).Encode(m))
	}
	return chat.String()
}
