package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/state"
)

// A slot is shown in bounded space however many have spoken.
const (
	maxPositions = 10
	maxHolders   = 5
)

// recentGoals returns the live goals that were discussed last, oldest first.
func recentGoals(snap state.Snapshot, limit int) []state.Goal {
	goals := slices.DeleteFunc(slices.Clone(snap.Goals), func(g state.Goal) bool { return g.Status == state.Dropped })
	slices.SortFunc(goals, func(a, b state.Goal) int { return cmp.Compare(a.Recency, b.Recency) })
	return goals[max(0, len(goals)-limit):]
}

// stand is one thing said about a slot.
type stand struct {
	op    state.Op
	value state.Value
}

// position is a stand with all who take it.
type position struct {
	stand
	holders []string
}

// positions says who holds what on a slot: "thai (Ana, Ben), not greek (Cy)".
// The speakers in first are never among those left out. With no name function it
// leaves out the names.
func positions(decision state.Decision, first []string, name func(speaker string) string) string {
	var all []position
	unshown := 0
	for _, wanted := range []bool{true, false} {
		for _, said := range decision.Evidence {
			if slices.Contains(first, said.Speaker) != wanted {
				continue
			}
			key := stand{said.Op, said.Value}
			if i := slices.IndexFunc(all, func(p position) bool { return p.stand == key }); i >= 0 {
				all[i].holders = append(all[i].holders, said.Speaker)
			} else if len(all) < maxPositions {
				all = append(all, position{key, append(make([]string, 0, maxHolders), said.Speaker)})
			} else {
				unshown++
			}
		}
	}
	var words []string
	if decision.Settled {
		words = append(words, plain.Name(decision.Value.String())+" (settled)")
	}
	for _, p := range all {
		text := prefixes[p.op] + plain.Name(p.value.String())
		if name != nil {
			text += " (" + holders(p.holders, name) + ")"
		}
		words = append(words, text)
	}
	return strings.Join(words, ", ") + more(unshown)
}

var prefixes = map[state.Op]string{state.Veto: "not ", state.Any: "any", state.AtLeast: "min ", state.AtMost: "max "}

func holders(speakers []string, name func(string) string) string {
	names := make([]string, 0, maxHolders)
	for _, speaker := range speakers[:min(len(speakers), maxHolders)] {
		names = append(names, name(speaker))
	}
	return strings.Join(names, ", ") + more(len(speakers)-maxHolders)
}

func more(count int) string {
	if count <= 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", count)
}
