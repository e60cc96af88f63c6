package state

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// maxStatements is the most parts that one speaker's stance on one slot may have.
const maxStatements = 64

// goal is what a Fold keeps of a Goal. Its slices are replaced, never changed
// in place, so that a clone can share them.
type goal struct {
	ID      string                 `json:"id"`
	Domain  string                 `json:"domain"`
	Owner   string                 `json:"owner,omitempty"`
	About   string                 `json:"about,omitempty"`
	Dropped bool                   `json:"dropped,omitempty"`
	Recency int                    `json:"recency"`
	Active  time.Time              `json:"active"`
	Said    map[string][]Statement `json:"said"`
	Settled map[string]Value       `json:"settled"`
	Names   map[string]string      `json:"names"`
	Roster  []string               `json:"roster,omitempty"`
	Unclear []Rejection            `json:"unclear,omitempty"`
	Actions []Action               `json:"actions,omitempty"`

	viewed  *Goal // the last result of Fold.View
	changed bool  // since then
}

// state adds a statement to its speaker's stance. With keepWants, a want joins
// the speaker's other wants instead of replacing them.
func (g *goal) state(slot string, s Statement, keepWants bool) error {
	s.Value = g.spelt(slot, s.Value)
	own := 0
	said := without(g.Said[slot], func(old Statement) bool {
		if old.Speaker != s.Speaker {
			return false
		}
		if replaces(s, old, keepWants) {
			return true
		}
		own++
		return false
	})
	if own >= maxStatements {
		return fmt.Errorf("one speaker may hold at most %d wants and vetoes on a slot", maxStatements)
	}
	g.Said[slot] = append(said, s)
	return nil
}

// replaces reports whether a speaker's statement cancels an older one of theirs.
func replaces(s, old Statement, keepWants bool) bool {
	sameValue := (old.Op == Want || old.Op == Veto) && old.Value == s.Value
	switch s.Op {
	case Want:
		return sameValue || old.Op == Any || old.Op == Want && !keepWants
	case Veto:
		return sameValue
	case Any:
		return old.Op == Any || old.Op == Want
	default:
		return old.Op == s.Op
	}
}

// spelt returns the spelling under which the slot already knows a text, so that
// "york" and "York" are one value.
func (g *goal) spelt(slot string, value Value) Value {
	said := g.Said[slot]
	if value.form != stringForm || slices.ContainsFunc(said, func(s Statement) bool { return s.Value == value }) {
		return value
	}
	key, tried := spelling(value.text), map[Value]bool{}
	for _, s := range said {
		if !tried[s.Value] && s.Value.form == stringForm && spelling(s.Value.text) == key {
			return s.Value
		}
		tried[s.Value] = true
	}
	return value
}

// withdraw removes a speaker's statements. An empty part or value matches all.
func (g *goal) withdraw(slot, speaker string, part Op, value Value) {
	value = g.spelt(slot, value)
	g.Said[slot] = without(g.Said[slot], func(s Statement) bool {
		return s.Speaker == speaker && (part == "" || s.Op == part) && (value.IsZero() || s.Value == value)
	})
}

func (g *goal) leave(speaker string) {
	for slot := range g.Said {
		g.withdraw(slot, speaker, "", Value{})
	}
	g.clarify(speaker, "")
	g.Roster = without(g.Roster, func(id string) bool { return id == speaker })
	delete(g.Names, speaker)
}

// doubt notes that something a speaker said could not be read. One note a speaker and slot is enough.
func (g *goal) doubt(r Rejection) {
	g.changed = true
	g.Unclear = append(without(g.Unclear, func(old Rejection) bool { return old.Speaker == r.Speaker && old.Slot == r.Slot }), r)
}

// clarify clears a speaker's doubts about a slot and about the goal as a whole.
// An empty slot clears them all.
func (g *goal) clarify(speaker, slot string) {
	g.Unclear = without(g.Unclear, func(r Rejection) bool {
		return r.Speaker == speaker && (slot == "" || r.Slot == slot || r.Slot == "")
	})
}

// participants returns the goal's roster, or else the room's, or else those with a stance.
func (g *goal) participants(room map[string]string) []string {
	if len(g.Roster) > 0 {
		return slices.Sorted(slices.Values(g.Roster))
	}
	if len(room) > 0 {
		return slices.Sorted(maps.Keys(room))
	}
	speakers := make(map[string]bool, len(g.Names))
	for _, said := range g.Said {
		for _, s := range said {
			speakers[s.Speaker] = true
		}
	}
	return slices.Sorted(maps.Keys(speakers))
}

// view merges the stances into the public form of the goal. It shares the
// decisions that still hold with an earlier view, unless that is nil.
func (g *goal) view(schema *Schema, roster map[string]string, earlier *Goal) Goal {
	view := Goal{
		ID: g.ID, Domain: g.Domain, Status: Opened, Owner: g.Owner, About: g.About, Recency: g.Recency,
		Participants: g.participants(roster), Unclear: slices.Clone(g.Unclear),
	}
	for _, names := range []map[string]string{roster, g.Names} {
		for speaker, name := range names {
			if name != "" {
				put(&view.Names, speaker, name)
			}
		}
	}
	for _, action := range g.Actions {
		action.Slots = slices.Clone(action.Slots)
		view.Actions = append(view.Actions, action)
	}
	domain, _ := schema.Domain(g.Domain)
	var decided map[string]Decision
	if earlier != nil && earlier.Owner == g.Owner && slices.Equal(earlier.Participants, view.Participants) {
		decided = earlier.Slots
	}
	for _, slot := range domain.Slots {
		said, settled := g.Said[slot.Name], g.Settled[slot.Name]
		if old, ok := decided[slot.Name]; ok && !old.Settled && settled.IsZero() && slices.Equal(old.Evidence, said) {
			put(&view.Slots, slot.Name, old)
		} else if len(said) > 0 || !settled.IsZero() {
			put(&view.Slots, slot.Name, decide(slot.Merge, said, settled, g.Owner, view.Participants))
		}
		if value := view.Slots[slot.Name].Value; slot.Required && (value.IsZero() || value.DontCare()) {
			view.Missing = append(view.Missing, slot.Name)
		}
	}
	view.Ready = !g.Dropped && len(view.Missing) == 0
	if g.Dropped {
		view.Status = Dropped
	} else if view.done() {
		view.Status = Done
	}
	return view
}

// put sets a key in a map that stays nil while it is empty, as it is after a trip through JSON.
func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}
