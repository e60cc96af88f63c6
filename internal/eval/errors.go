package eval

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/parley-dst/parley/adapters/transcript"
	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/internal/eval/score"
	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/state"
)

// listedErrors is how many kinds of error a report shows.
const listedErrors = 10

// errorKind counts one kind of error, and points to its first case.
type errorKind struct {
	What     string `json:"what"`
	Count    int    `json:"count"`
	Dialogue string `json:"dialogue"`
	Turn     int    `json:"turn"`
}

// commonErrors counts a slot that stays wrong only once, on the turn where it went wrong.
func commonErrors(turns []score.Turn) []errorKind {
	kinds, places := []errorKind{}, map[string]int{}
	count := func(turn score.Turn, what string) {
		if _, ok := places[what]; !ok {
			places[what], kinds = len(kinds), append(kinds, errorKind{What: what, Dialogue: turn.Dialogue, Turn: turn.Number})
		}
		kinds[places[what]].Count++
	}
	for i, turn := range turns {
		if turn.Failure != "" {
			count(turn, "no prediction: "+turn.Failure)
		}
		for _, mistake := range turn.Mistakes {
			if !carried(turns, i, mistake) {
				count(turn, kindOf(mistake))
			}
		}
	}
	slices.SortStableFunc(kinds, func(a, b errorKind) int { return b.Count - a.Count })
	return kinds[:min(len(kinds), listedErrors)]
}

func kindOf(mistake score.Mistake) string {
	switch {
	case mistake.What == score.NewTopic && mistake.Gold == "true", mistake.Got == "":
		return mistake.What + " missed"
	case mistake.What == score.NewTopic, mistake.Gold == "":
		return mistake.What + " not in the gold"
	}
	return mistake.What + " wrong"
}

// carried reports a mistake that the turn before turns[i] had too. Each boundary is judged afresh.
func carried(turns []score.Turn, i int, mistake score.Mistake) bool {
	return turns[i].Number > 1 && mistake.What != score.NewTopic && slices.Contains(turns[i-1].Mistakes, mistake)
}

// WriteErrors writes each dialogue that has a wrong turn, with the gold and the
// prediction under the words that they concern.
func WriteErrors(w io.Writer, results []Result) error {
	out := bufio.NewWriter(w)
	say := func(format string, args ...any) {
		fmt.Fprintln(out, "  "+plain.Line(fmt.Sprintf(format, args...), state.MaxText))
	}
	sayLines := func(number int, lines []dataset.Line) {
		for _, line := range lines {
			if line.Kind != transcript.Post {
				line.Text = fmt.Sprintf("(%s of %s) %s", line.Kind, line.ID, line.Text)
			}
			say("T%d %s: %s", number, line.Speaker, line.Text)
		}
	}
	for _, result := range results {
		if !slices.ContainsFunc(result.Turns, func(t score.Turn) bool { return len(t.Mistakes) > 0 || t.Failure != "" }) {
			continue
		}
		fmt.Fprintf(out, "== %s\n", plain.Line(result.Dialogue.ID, state.MaxID))
		for i, turn := range result.Turns {
			sayLines(turn.Number, result.Dialogue.Turns[i].Said)
			if turn.Failure != "" {
				say("!! no prediction: %s", turn.Failure)
			}
			for _, r := range result.Predictions[i].Rejected {
				say("-- rejected %s %s %q: %s", r.Op, r.Slot, r.Value, r.Reason)
			}
			for _, mistake := range turn.Mistakes {
				if carried(result.Turns, i, mistake) {
					say(".. %s is still wrong", mistake.What)
				} else {
					say("!! %s: gold %s, got %s", mistake.What, cmp.Or(mistake.Gold, "nothing"), cmp.Or(mistake.Got, "nothing"))
				}
			}
			sayLines(turn.Number, result.Dialogue.Turns[i].Reply)
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}
