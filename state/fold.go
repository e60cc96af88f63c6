package state

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// What a Fold keeps, so that its size does not depend on the room's age.
const (
	maxOpenGoals     = 32 // beyond this the idlest is dropped
	maxFinishedGoals = 8
	maxSegments      = 8
	maxRejections    = 16
	idleAfter        = 30 * 24 * time.Hour
)

// Fold adds up a room's entries. It is pure: the same schema and entries always
// give the same state, also across Clone and a trip through JSON. It is not safe
// for concurrent use.
type Fold struct {
	schema *Schema
	sum    sum
	// retired, if set, receives what the fold lets go of.
	retired *Snapshot
}

// sum is the whole state of a Fold. As in goal, slices of values are replaced, not changed.
type sum struct {
	Goals    []*goal           `json:"goals,omitempty"`
	Segments []Segment         `json:"segments,omitempty"`
	Rejected []Rejection       `json:"rejected,omitempty"`
	Roster   map[string]string `json:"roster,omitempty"` // speaker -> name
	Opened   int               `json:"opened"`           // the highest goal number so far
	Touches  int               `json:"touches"`
	After    string            `json:"after,omitempty"`
}

// NewFold returns the fold of an empty room.
func NewFold(schema *Schema) *Fold { return &Fold{schema: schema} }

// Clone returns a fold that goes on independently.
func (f *Fold) Clone() *Fold {
	twin := f.sketch()
	twin.sum.Roster = maps.Clone(f.sum.Roster)
	for _, g := range twin.sum.Goals {
		g.Said, g.Settled, g.Names = maps.Clone(g.Said), maps.Clone(g.Settled), maps.Clone(g.Names)
	}
	return twin
}

// sketch returns a copy that shares the maps. It may drop and number goals, but not Add.
func (f *Fold) sketch() *Fold {
	twin, goals := &Fold{schema: f.schema, sum: f.sum}, make([]goal, len(f.sum.Goals))
	twin.sum.Goals = make([]*goal, len(goals))
	for i, g := range f.sum.Goals {
		goals[i], twin.sum.Goals[i] = *g, &goals[i]
	}
	return twin
}

// MarshalJSON writes a checkpoint.
func (f *Fold) MarshalJSON() ([]byte, error) { return json.Marshal(f.sum) }

// UnmarshalJSON resumes from a checkpoint made with the same schema. The fold must come from NewFold.
func (f *Fold) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &f.sum) }

// Add folds in the next entry, whose reading or changes have passed Check or
// CheckApp. An unread message has no effect. A change that no longer fits the
// schema is reported among the snapshot's rejections.
func (f *Fold) Add(entry Entry) {
	if entry.Unread() {
		return
	}
	step := step{Fold: f, at: entry.Time}
	switch {
	case entry.Message != nil:
		f.dropIdle(entry.Time)
		step.message = *entry.Message
		step.read(entry.Reading)
	case entry.Action != nil:
		step.goal(entry.Action.Goal, entry.Action.Domain, "").record(*entry.Action)
	default:
		step.applyAll(entry.Changes, nil)
	}
	f.retire()
}

// Snapshot returns the state so far. The fields that describe the log (Room,
// Messages, Unread and Stale) are left for the caller.
func (f *Fold) Snapshot() Snapshot {
	return f.snapshot(func(g *goal) Goal { return g.view(f.schema, f.sum.Roster, nil) })
}

// View is Snapshot for a caller who only reads. It merges only the slots that
// have changed, and shares the rest with earlier views.
func (f *Fold) View() Snapshot {
	return f.snapshot(func(g *goal) Goal {
		if g.viewed == nil || g.changed {
			g.viewed, g.changed = new(g.view(f.schema, f.sum.Roster, g.viewed)), false
		}
		return *g.viewed
	})
}

func (f *Fold) snapshot(view func(*goal) Goal) Snapshot {
	snap := Snapshot{
		After: f.sum.After, NextGoal: f.nextGoal(),
		Segments: slices.Clone(f.sum.Segments), Rejected: slices.Clone(f.sum.Rejected),
	}
	for _, g := range f.sum.Goals {
		snap.Goals = append(snap.Goals, view(g))
	}
	return snap
}

func (f *Fold) nextGoal() string { return "g" + strconv.Itoa(f.sum.Opened+1) }

func goalNumber(id string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(id, "g"))
	return n
}

func (f *Fold) find(id string) *goal {
	if i := slices.IndexFunc(f.sum.Goals, func(g *goal) bool { return g.ID == id }); i >= 0 {
		return f.sum.Goals[i]
	}
	return nil
}

// latest returns the most recently discussed of the matching goals, or nil.
func (f *Fold) latest(match func(*goal) bool) (found *goal) {
	for _, g := range f.sum.Goals {
		if match(g) && (found == nil || g.Recency > found.Recency) {
			found = g
		}
	}
	return found
}

func (f *Fold) segment() Segment { return Snapshot{Segments: f.sum.Segments}.Segment() }

func (g *goal) idle(now time.Time) bool { return !g.Active.IsZero() && now.Sub(g.Active) > idleAfter }

// dropIdle goes by the messages' clock alone. A goal that the app last touched
// starts to age at the next message.
func (f *Fold) dropIdle(now time.Time) {
	for _, g := range f.sum.Goals {
		if g.Active.IsZero() {
			g.Active = now
		}
		if !g.Dropped && g.idle(now) && !g.acted() && !g.unresolved() {
			g.Dropped, g.changed = true, true
		}
	}
}

// retire lets go of whatever exceeds the fold's limits. A goal with an
// unresolved action always stays.
func (f *Fold) retire() {
	finished := func(g *goal) bool { return g.Dropped || g.acted() }
	if g := f.surplus(maxOpenGoals, func(g *goal) bool { return !finished(g) }); g != nil {
		g.Dropped, g.changed = true, true
	}
	for g := f.surplus(maxFinishedGoals, finished); g != nil; g = f.surplus(maxFinishedGoals, finished) {
		f.sum.Goals = without(f.sum.Goals, func(other *goal) bool { return other == g })
		if f.retired != nil {
			f.retired.Goals = append(f.retired.Goals, g.view(f.schema, f.sum.Roster, nil))
		}
	}
	segments, rejected := max(0, len(f.sum.Segments)-maxSegments), max(0, len(f.sum.Rejected)-maxRejections)
	if f.retired != nil {
		f.retired.Segments = append(f.retired.Segments, f.sum.Segments[:segments]...)
		f.retired.Rejected = append(f.retired.Rejected, f.sum.Rejected[:rejected]...)
	}
	f.sum.Segments, f.sum.Rejected = f.sum.Segments[segments:], f.sum.Rejected[rejected:]
}

// surplus returns the idlest matching goal if more than limit match.
func (f *Fold) surplus(limit int, match func(*goal) bool) *goal {
	if len(f.sum.Goals) <= limit {
		return nil
	}
	goals := without(f.sum.Goals, func(g *goal) bool { return !match(g) || g.unresolved() })
	if len(goals) <= limit {
		return nil
	}
	return slices.MinFunc(goals, func(a, b *goal) int { return cmp.Compare(a.Recency, b.Recency) })
}

// History is a room's whole past.
type History struct {
	// State is a snapshot with every goal, segment and rejection that there has been.
	State Snapshot `json:"state"`
	// Entries are in the order in which they fold.
	Entries []Entry `json:"entries"`
}

// Replay folds a room's entries from the start, and keeps everything.
func Replay(schema *Schema, entries []Entry) History {
	f := &Fold{schema: schema, retired: &Snapshot{}}
	messages, unread := 0, 0
	for _, entry := range entries {
		f.Add(entry)
		if entry.Message != nil {
			messages++
		}
		if entry.Unread() {
			unread++
		}
	}
	snap := f.Snapshot()
	snap.Messages, snap.Unread, snap.Stale = messages, unread, unread > 0
	snap.Segments = append(f.retired.Segments, snap.Segments...)
	snap.Rejected = append(f.retired.Rejected, snap.Rejected...)
	snap.Goals = append(f.retired.Goals, snap.Goals...)
	slices.SortStableFunc(snap.Goals, func(a, b Goal) int { return cmp.Compare(goalNumber(a.ID), goalNumber(b.ID)) })
	return History{State: snap, Entries: entries}
}
