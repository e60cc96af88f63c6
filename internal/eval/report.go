package eval

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/parley-dst/parley/internal/eval/ask"
	"github.com/parley-dst/parley/internal/eval/score"
	"github.com/parley-dst/parley/internal/plain"
)

// Report is the outcome of a run.
type Report struct {
	Dataset, Method, Model string
	LookAhead              bool
	Seed                   int64
	Notes                  []string
	Dialogues              int
	Turns                  []score.Turn
	Usage                  ask.Usage
	// Differences, if not nil, holds this run's measures less another's.
	Differences Measures
}

// WriteJSON writes one object, in which each measure is a fraction under its own name.
func (r Report) WriteJSON(w io.Writer) error {
	object := Measure(r.Turns).object()
	maps.Copy(object, map[string]any{
		"dataset": r.Dataset, "method": r.Method, "model": r.Model, "look_ahead": r.LookAhead, "seed": r.Seed,
		"notes": append([]string{}, r.Notes...), "dialogues": r.Dialogues, "turns": len(r.Turns),
		"failed_turns": r.FailedTurns(), "errors": commonErrors(r.Turns),
		"calls": r.Usage.Calls, "failed_calls": r.Usage.Failed,
		"input_tokens": r.Usage.Input, "system_tokens": r.Usage.System, "output_tokens": r.Usage.Output,
		"input_tokens_per_turn": r.perTurn(r.Usage.Input), "output_tokens_per_turn": r.perTurn(r.Usage.Output),
		"tokens_per_turn": r.perTurn(r.Usage.Input + r.Usage.Output),
	})
	if r.Differences != nil {
		object["difference"] = r.Differences.object()
	}
	return json.NewEncoder(w).Encode(object)
}

func (m Measures) object() map[string]any {
	intervals, counts := map[string][2]float64{}, map[string]int{}
	object := map[string]any{"intervals": intervals, "counts": counts}
	for name, estimate := range m {
		object[name], intervals[name], counts[name] = estimate.Value, [2]float64{estimate.Low, estimate.High}, estimate.Of
	}
	return object
}

// WriteText writes the report for a person.
func (r Report) WriteText(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	sight := "live"
	if r.LookAhead {
		sight = "with look-ahead"
	}
	fmt.Fprintf(out, "%s on %s, %s, %s: %d dialogues, %d turns, seed %d\n",
		r.Method, r.Dataset, cmp.Or(r.Model, "no model"), sight, r.Dialogues, len(r.Turns), r.Seed)
	for _, note := range r.Notes {
		fmt.Fprintf(out, "Note: %s.\n", note)
	}
	Measure(r.Turns).write(out, "measure\tvalue", "%.4f")
	if r.Differences != nil {
		r.Differences.write(out, "less the other run\tdifference", "%+.4f")
	}
	if r.Usage.Calls > 0 {
		fmt.Fprintf(out, "\n%d calls. Tokens a turn: %.0f in (%.0f of them constant), %.0f out.\n",
			r.Usage.Calls, r.perTurn(r.Usage.Input), r.perTurn(r.Usage.System), r.perTurn(r.Usage.Output))
	}
	if failed := r.FailedTurns(); failed+r.Usage.Failed > 0 {
		fmt.Fprintf(out, "%d calls failed. %d turns have no prediction and count as wrong.\n", r.Usage.Failed, failed)
	}
	if common := commonErrors(r.Turns); len(common) > 0 {
		fmt.Fprintln(out, "\ntimes\tcommonest errors\tfirst in")
		for _, e := range common {
			fmt.Fprintf(out, "%d\t%s\t%s, turn %d\n", e.Count, plain.Line(e.What, 200), plain.Line(e.Dialogue, 100), e.Turn)
		}
	}
	return out.Flush()
}

// headline lists the measures that are printed first.
var headline = []string{"jga", "jga_exact", "slot_accuracy", "pk", "window_diff", "slots_right", "rooms_right",
	"segment_accuracy", "intent_accuracy", "domain_accuracy", "joint_id", "joint_sid"}

func (m Measures) write(out io.Writer, heading, number string) {
	fmt.Fprintf(out, "\n%s\t95%% interval\tof\n", heading)
	rest := slices.DeleteFunc(slices.Sorted(maps.Keys(m)), func(name string) bool { return slices.Contains(headline, name) })
	for _, name := range slices.Concat(headline, rest) {
		if e, ok := m[name]; ok {
			fmt.Fprintf(out, strings.ReplaceAll("%s\t#\t# to #\t%d\n", "#", number), name, e.Value, e.Low, e.High, e.Of)
		}
	}
}

func (r Report) perTurn(tokens int) float64 { return float64(tokens) / float64(len(r.Turns)) }

// FailedTurns counts the turns that have no prediction.
func (r Report) FailedTurns() (count int) {
	for _, turn := range r.Turns {
		if turn.Failure != "" {
			count++
		}
	}
	return count
}
