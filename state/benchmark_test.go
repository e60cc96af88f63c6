package state_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

// benchmarkMessage times checking one message, folding it in and taking a snapshot.
func benchmarkMessage(b *testing.B, r *room, text string, change state.Change) {
	messages := []state.Message{r.message("ana", text)}
	proposed := []state.Reading{{Message: messages[0].ID, Summary: "a wish", Changes: []state.Change{change}}}
	b.ReportAllocs()
	for b.Loop() {
		r.fold.Add(state.Entry{Time: r.now, Message: &messages[0], Reading: &r.fold.Check(messages, proposed)[0]})
		r.fold.Snapshot()
	}
	require.Empty(b, r.fold.Snapshot().Rejected)
}

func BenchmarkSpeakers(b *testing.B) {
	for _, n := range []int{5, 50, 500} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			r := newRoom(b)
			for i := range n {
				r.say(fmt.Sprint("u", i), want("cuisine", "thai"), want("area", fmt.Sprint("zone ", i%7)),
					want("budget", fmt.Sprint(10+i)), want("diet", fmt.Sprint("diet ", i%5)), want("dish", fmt.Sprint("dish ", i)))
			}
			benchmarkMessage(b, r, "soup", state.Change{Op: state.Want, Slot: "dish", Value: "soup", Quote: "soup"})
		})
	}
}

func BenchmarkMessageSize(b *testing.B) {
	for name, filler := range map[string]string{"english": "off to Thailand, ", "japanese": "明日は韓国料理がいい。"} {
		for _, size := range []int{1 << 10, state.MaxText} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				text := strings.Repeat(filler, (size-len("thai"))/len(filler)) + "thai"
				benchmarkMessage(b, newRoom(b), text, state.Change{Op: state.Want, Slot: "cuisine", Value: "thai", Quote: "thai"})
			})
		}
	}
}

func BenchmarkKnownValues(b *testing.B) {
	for _, n := range []int{100, 10_000} {
		random := rand.New(rand.NewPCG(1, 1))
		names := make([]string, n)
		for i := range names {
			for range 14 {
				names[i] += string(rune('a' + random.IntN(26)))
			}
		}
		source := "domains: {meal: {slots: {place: {values: [" + strings.Join(names, ", ") + "]}}}}"
		b.Run(fmt.Sprint("load/", n), func(b *testing.B) {
			for b.Loop() {
				parse(b, source)
			}
		})
		for name, value := range map[string]string{"exact": names[0], "misspelt": names[0] + "x"} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				r := roomWith(b, parse(b, source))
				benchmarkMessage(b, r, value, state.Change{Op: state.Want, Slot: "place", Value: value, Quote: value})
				require.Equal(b, names[0], r.slot("place").Value.String())
			})
		}
	}
}
