package state

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parley-dst/parley/internal/plain"
)

// maxNamed is the most people that a sentence names before it counts the rest.
const maxNamed = 6

// Next is what a bot should ask for to move a goal on.
type Next struct {
	// Missing lists the required slots that have no value and no conflict.
	Missing []string `json:"missing,omitempty"`
	// Conflicts lists the slots in conflict, with those who have a stake in them.
	Conflicts []Question `json:"conflicts,omitempty"`
	// Waiting lists the proposed values, with the participants who have not
	// answered. Only slots that ask everyone count: ByConsensus, ByMajority, ByEach.
	Waiting []Question `json:"waiting,omitempty"`
	// Unclear lists who must restate or confirm what could not be read. Slot may be empty.
	Unclear []Question `json:"unclear,omitempty"`

	goal Goal
}

// Question is a slot and the IDs of the speakers to ask about it.
type Question struct {
	Slot     string   `json:"slot,omitempty"`
	Speakers []string `json:"speakers"`
}

// Next returns what the goal still needs. A dropped goal needs nothing.
func (g Goal) Next() Next {
	next := Next{goal: g}
	if g.Status == Dropped {
		return next
	}
	next.Missing = without(g.Missing, func(slot string) bool { return g.Slots[slot].Status == Conflict })
	for _, name := range slices.Sorted(maps.Keys(g.Slots)) {
		switch slot := g.Slots[name]; {
		case slot.Status == Conflict:
			involved := without(slices.Sorted(maps.Keys(slot.Speakers)), func(id string) bool { return !slot.atStake(id) })
			next.Conflicts = append(next.Conflicts, Question{name, involved})
		case slot.Status == Proposed && (slot.Merge == ByConsensus || slot.Merge == ByMajority || slot.Merge == ByEach):
			silent := without(slot.holdouts(g.Participants), func(id string) bool {
				stance := slot.Speakers[id]
				return len(stance.Want) > 0 || slot.Merge == ByMajority && stance.rulesOut(slot.Value)
			})
			if len(silent) > 0 {
				next.Waiting = append(next.Waiting, Question{name, silent})
			}
		}
	}
	for _, rejection := range g.Unclear {
		next.Unclear = append(next.Unclear, Question{rejection.Slot, []string{rejection.Speaker}})
	}
	return next
}

// atStake reports a speaker with a want, a bound, or a veto of something wanted.
func (d Decision) atStake(speaker string) bool {
	stance := d.Speakers[speaker]
	if len(stance.Want) > 0 || !stance.Min.IsZero() || !stance.Max.IsZero() {
		return true
	}
	return len(stance.Veto) > 0 &&
		slices.ContainsFunc(d.Evidence, func(s Statement) bool { return s.Op == Want && slices.Contains(stance.Veto, s.Value) })
}

// String says it in sentences, for a prompt or a reply. It is empty if nothing is needed.
func (n Next) String() string {
	var sentences []string
	if len(n.Missing) > 0 {
		sentences = append(sentences, "Still needed: "+strings.Join(n.Missing, ", ")+".")
	}
	for _, q := range n.Conflicts {
		sentences = append(sentences, fmt.Sprintf("Conflict over %s between %s.", q.Slot, n.people(q)))
	}
	for _, q := range n.Unclear {
		sentences = append(sentences, fmt.Sprintf("%s must restate or confirm what they said about %s.",
			n.people(q), cmp.Or(q.Slot, "the plan")))
	}
	for _, q := range n.Waiting {
		sentences = append(sentences, fmt.Sprintf("No answer on %s yet from %s.", q.Slot, n.people(q)))
	}
	return strings.Join(sentences, " ")
}

func (n Next) people(q Question) string {
	var names []string
	for _, speaker := range q.Speakers[:min(len(q.Speakers), maxNamed)] {
		names = append(names, plain.Name(n.goal.Name(speaker)))
	}
	if more := len(q.Speakers) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
