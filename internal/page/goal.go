package page

import (
	"maps"
	"slices"

	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/state"
)

// maxLine is the most characters in a text that grows with the number of
// speakers. Uncut, it would make the page grow with their square.
const maxLine = 400

// track is a value's past: the steps at which it changed, and what it became.
// Before the first of them it is zero.
type track[T any] struct {
	At     []int `json:"at,omitempty"`
	Values []T   `json:"values,omitempty"`
}

func (t *track[T]) last() (value T) {
	if len(t.Values) == 0 {
		return value
	}
	return t.Values[len(t.Values)-1]
}

func (t *track[T]) add(step int, value T) {
	t.At, t.Values = append(t.At, step), append(t.Values, value)
}

func set[T comparable](t *track[T], step int, value T) {
	if t.last() != value {
		t.add(step, value)
	}
}

// goal is the past of one goal. Its maps are keyed by the speaker's position.
type goal struct {
	ID      string               `json:"id"`
	Domain  string               `json:"domain"`
	About   string               `json:"about,omitempty"`
	Heading track[heading]       `json:"heading"`
	Members map[int]*track[bool] `json:"members"`
	Slots   []*slot              `json:"slots"`
	// Changed holds the steps at which anything about the goal changed.
	Changed []int `json:"changed"`

	was state.Goal
}

type heading struct {
	Status state.GoalStatus `json:"status"`
	Ready  bool             `json:"ready,omitempty"`
	Owner  int              `json:"owner"`
	Next   string           `json:"next,omitempty"`
}

type slot struct {
	Name     string                      `json:"name"`
	Required bool                        `json:"required,omitempty"`
	Merge    state.Merge                 `json:"merge"`
	Group    track[verdict]              `json:"group"`
	Stances  map[int]*track[[]statement] `json:"stances"`
}

type verdict struct {
	Status  state.Status `json:"status,omitempty"`
	Value   string       `json:"value,omitempty"`
	Settled bool         `json:"settled,omitempty"`
}

type statement struct {
	Op    state.Op `json:"op"`
	Text  string   `json:"text"`
	Step  int      `json:"step"`
	Quote string   `json:"quote,omitempty"`
}

// traceGoals folds the room entry by entry and notes what each one changes.
func (r *room) traceGoals(schema *state.Schema, history state.History) {
	r.Goals = []*goal{}
	final, goals := map[string]state.Goal{}, map[string]*goal{}
	for _, g := range history.State.Goals {
		final[g.ID] = g
	}
	fold := state.NewFold(schema)
	var before state.Snapshot
	for i, entry := range history.Entries {
		if entry.Unread() {
			continue
		}
		fold.Add(entry)
		after := fold.View()
		for _, g := range after.Goals {
			if goals[g.ID] == nil {
				goals[g.ID] = newGoal(schema, g)
				r.Goals = append(r.Goals, goals[g.ID])
			}
			r.note(goals[g.ID], i, g)
		}
		// A fold may drop a goal and let go of it in one step. The history has how it ended.
		for _, g := range before.Goals {
			_, kept := after.Goal(g.ID)
			if ended, ok := final[g.ID]; ok && !kept {
				r.note(goals[g.ID], i, ended)
			}
		}
		before = after
	}
}

func newGoal(schema *state.Schema, first state.Goal) *goal {
	g := &goal{ID: first.ID, Domain: first.Domain, About: first.About, Members: map[int]*track[bool]{}, Slots: []*slot{}}
	domain, _ := schema.Domain(first.Domain)
	for _, s := range domain.Slots {
		g.Slots = append(g.Slots, &slot{Name: s.Name, Required: s.Required, Merge: s.Merge, Stances: map[int]*track[[]statement]{}})
	}
	return g
}

// note records how a goal differs from what it was at the step before.
func (r *room) note(g *goal, step int, now state.Goal) {
	was := g.was
	g.was = now
	changed := was.Status != now.Status || was.Owner != now.Owner || !slices.Equal(was.Unclear, now.Unclear)
	if !slices.Equal(was.Participants, now.Participants) {
		changed = true
		for _, id := range slices.Concat(was.Participants, now.Participants) {
			_, member := slices.BinarySearch(now.Participants, id)
			set(trackOf(g.Members, r.speaker(id, "")), step, member)
		}
	}
	for _, s := range g.Slots {
		old, decision := was.Slots[s.Name], now.Slots[s.Name]
		if !slices.Equal(old.Evidence, decision.Evidence) {
			r.noteStances(s, step, old.Evidence, decision.Evidence)
		} else if old.Status == decision.Status && old.Value == decision.Value && old.Settled == decision.Settled {
			continue
		}
		changed = true
		set(&s.Group, step, verdict{decision.Status, groupValue(decision), decision.Settled})
	}
	if changed || was.Ready != now.Ready || !maps.Equal(was.Names, now.Names) {
		g.Changed = append(g.Changed, step)
		set(&g.Heading, step, heading{now.Status, now.Ready, r.speaker(now.Owner, ""), plain.Cut(now.Next().String(), maxLine)})
	}
}

// noteStances records the stances that differ between two lists of a slot's evidence.
func (r *room) noteStances(s *slot, step int, was, now []state.Statement) {
	// Standing statements keep their order, so one pass finds those that went and came.
	moved, kept := map[string][]statement{}, 0
	for _, old := range was {
		if kept < len(now) && now[kept] == old {
			kept++
		} else {
			moved[old.Speaker] = nil
		}
	}
	for _, added := range now[kept:] {
		moved[added.Speaker] = nil
	}
	for _, said := range now {
		if stance, ok := moved[said.Speaker]; ok {
			moved[said.Speaker] = append(stance, statement{said.Op, phrase(said.Op, said.Value.String()), r.step(said.Message), said.Quote})
		}
	}
	for id, stance := range moved {
		trackOf(s.Stances, r.speaker(id, "")).add(step, stance)
	}
}

func groupValue(decision state.Decision) string {
	switch {
	case decision.Value.DontCare():
		return "any"
	case decision.Merge == state.ByEach && !decision.Value.IsZero():
		return "each their own"
	default:
		return plain.Cut(decision.Value.String(), maxLine)
	}
}

func trackOf[T any](tracks map[int]*track[T], speaker int) *track[T] {
	if tracks[speaker] == nil {
		tracks[speaker] = &track[T]{}
	}
	return tracks[speaker]
}
