package method

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/parley-dst/parley/adapters/offline"
	"github.com/parley-dst/parley/adapters/transcript"
	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/llmextract"
	"github.com/parley-dst/parley/state"
)

// parley runs each dialogue through a Tracker as a bot would: it observes the
// users, reads the state, and only then observes the reply.
func parley(config Config) Method {
	var extractor middleware.Extractor = offline.New()
	if config.Model != nil {
		extractor = llmextract.New(config.Model)
	}
	const everything = dataset.Slots | dataset.Labels | dataset.Topics | dataset.Stances
	return Method{Predicts: everything, Track: func(ctx context.Context, dialogue dataset.Dialogue) []Prediction {
		predictions := make([]Prediction, len(dialogue.Turns))
		tracker, err := middleware.New(config.Set.Schema, extractor, middleware.Config{
			Timeout: config.Timeout, Logger: slog.New(slog.DiscardHandler), // the report lists the failures
		})
		if err != nil {
			return slices.Repeat([]Prediction{{Err: err}}, len(predictions))
		}
		defer tracker.Close(ctx)
		room := liveRoom{tracker, dialogue.ID, config.Set}
		for i := range dialogue.Turns {
			if predictions[i], err = room.turn(ctx, dialogue.Turns, i); err != nil {
				predictions[i].Err = err
			}
		}
		return predictions
	}}
}

type liveRoom struct {
	tracker *middleware.Tracker
	id      string
	set     *dataset.Set
}

func (r liveRoom) turn(ctx context.Context, turns []dataset.Turn, i int) (Prediction, error) {
	for _, line := range slices.Concat(lastReply(turns, i), turns[i].Said) {
		if err := r.deliver(ctx, line); err != nil {
			return Prediction{}, err
		}
	}
	snapshot, err := r.tracker.Sync(ctx, r.id)
	if err == nil && r.set.Party == dataset.Led {
		snapshot, err = r.keepOwner(ctx, snapshot)
	}
	if err != nil {
		return Prediction{}, err
	}
	prediction := predict(snapshot, r.set.Schema, turns[i])
	if i < len(turns)-1 && len(prediction.Rejected) == 0 {
		return prediction, nil
	}
	// Only the history has every goal, and tells a message that could not be read from a rejected change.
	history, err := r.tracker.History(ctx, r.id)
	prediction.Goals = history.State.Goals
	for _, entry := range history.Entries {
		if entry.Reading != nil && entry.Reading.SetAside != "" && says(turns[i], entry.Reading.Message) {
			err = errors.New(entry.Reading.SetAside)
		}
	}
	return prediction, err
}

func (r liveRoom) deliver(ctx context.Context, line dataset.Line) error {
	if r.set.Party == dataset.Solo && line.Role == state.User {
		line.Name = speaker(line, dataset.Solo)
	}
	switch line.Kind {
	case transcript.Edit:
		return r.tracker.Edit(ctx, line.Message)
	case transcript.Delete:
		return r.tracker.Delete(ctx, r.id, line.ID)
	}
	return r.tracker.Observe(ctx, line.Message)
}

// keepOwner hands the first user any goal that the second opened, as an app that knows its customer would.
func (r liveRoom) keepOwner(ctx context.Context, snapshot state.Snapshot) (state.Snapshot, error) {
	var changes []state.Change
	for _, goal := range snapshot.Goals {
		if goal.Owner != dataset.FirstUser && goal.Status != state.Dropped {
			changes = append(changes, state.Change{Op: state.Assign, Goal: goal.ID, Speaker: dataset.FirstUser})
		}
	}
	if changes == nil {
		return snapshot, nil
	}
	if err := r.tracker.Apply(ctx, r.id, changes...); err != nil {
		return snapshot, err
	}
	return r.tracker.Snapshot(ctx, r.id)
}

// says reports whether a message is among the users' of a turn.
func says(turn dataset.Turn, id string) bool {
	return slices.ContainsFunc(turn.Said, func(line dataset.Line) bool { return line.ID == id })
}

func predict(snapshot state.Snapshot, schema *state.Schema, turn dataset.Turn) Prediction {
	segment := snapshot.Segment()
	prediction := Prediction{
		Slots: map[string]string{}, Domain: segment.Domain, Intent: segment.Intent,
		NewTopic: slices.ContainsFunc(snapshot.Segments, func(s state.Segment) bool { return s.NewTopic && says(turn, s.First) }),
		Rejected: slices.DeleteFunc(snapshot.Rejected, func(r state.Rejection) bool { return !says(turn, r.Message) }),
	}
	for _, domain := range schema.Domains() {
		goal, _ := snapshot.Current(domain.Name)
		for name, decision := range goal.Slots {
			if value := cmp.Or(decision.Value, lastBound(goal, decision)); !value.IsZero() {
				prediction.Slots[dataset.SlotKey(domain.Name, name)] = value.String()
			}
		}
	}
	return prediction
}

// lastBound returns the limit if one is the last word on a slot. The benchmarks
// have no bounds: they label "at least 4 stars" as 4.
func lastBound(goal state.Goal, decision state.Decision) state.Value {
	for _, said := range slices.Backward(decision.Evidence) {
		if decision.Merge == state.ByOwner && said.Speaker != goal.Owner {
			continue
		}
		if said.Op == state.AtLeast || said.Op == state.AtMost {
			return said.Value
		}
		break
	}
	return state.Value{}
}
