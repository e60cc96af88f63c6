package middleware

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/parley-dst/parley/internal/ledger"
	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/state"
)

// maxResult is the most characters of an action's result that are kept.
const maxResult = 2000

// ErrActed refuses a claim whose Message has had that Tool succeed on that Goal
// before, however long ago. It keeps a redelivery from acting on newer values.
var ErrActed = ledger.ErrActed

// Claim records that a tool is about to act, with the outcome state.Unknown.
// Guards are built on it; most apps use those of package route.
//
// It first reads what is unread at its entry, waiting no longer than a reply
// does. Then decide returns the action, or an error that Claim returns. The
// action is stored only if the room is still as decide saw it, on any replica;
// otherwise decide is asked again. So decide must be quick, have no effects and
// not call the tracker. It should refuse a stale snapshot.
func (t *Tracker) Claim(ctx context.Context, name string, decide func(state.Snapshot) (state.Action, error)) (action state.Action, err error) {
	err = t.in(ctx, name, func(r *room) error {
		head, err := r.ledger.Head(ctx)
		if err != nil {
			return err
		}
		r.await(ctx, head, 0)
		action, err = r.ledger.Act(ctx, head, func(snap state.Snapshot) (state.Action, error) {
			action, err := decide(snap)
			if err != nil {
				return action, err
			}
			goal, ok := snap.Goal(action.Goal)
			if !ok || action.Key == "" || action.Tool == "" {
				return action, errors.New("a claim needs a key, a tool and a goal of the room")
			}
			if held, ok := findAction(snap, action.Key); ok && held.Outcome != state.Failed {
				return action, fmt.Errorf("action %q is claimed already", action.Key)
			}
			if action.Message != "" && slices.ContainsFunc(goal.Actions, func(a state.Action) bool {
				return a.Outcome == state.Unknown && a.Tool == action.Tool && a.Message == action.Message
			}) {
				return action, fmt.Errorf("message %q holds an unresolved claim on %s", action.Message, action.Tool)
			}
			action.Domain, action.Digest, action.Outcome = goal.Domain, goal.Digest(action.Slots...), state.Unknown
			return action, nil
		})
		return err
	})
	return action, err
}

// Resolve records how a claimed action ended: state.Succeeded, or state.Failed if
// it definitely did nothing. An app calls it for an action that a crash or a
// time-out left unknown, once it has found out. Repeating a call is harmless.
func (t *Tracker) Resolve(ctx context.Context, name, key string, outcome state.Outcome, result string) error {
	if outcome != state.Succeeded && outcome != state.Failed {
		return fmt.Errorf("an action resolves as %q or %q, not as %q", state.Succeeded, state.Failed, outcome)
	}
	repeated := errors.New("resolved already")
	err := t.in(ctx, name, func(r *room) error {
		_, err := r.ledger.Act(ctx, ledger.Latest, func(snap state.Snapshot) (state.Action, error) {
			action, ok := findAction(snap, key)
			if ok && action.Outcome == outcome {
				return action, repeated
			}
			if !ok || action.Outcome != state.Unknown {
				return action, fmt.Errorf("room %q has no unresolved action %q", name, key)
			}
			action.Outcome, action.Result = outcome, plain.Cut(validText(result), maxResult)
			return action, nil
		})
		return err
	})
	if errors.Is(err, repeated) {
		return nil
	}
	return err
}

func findAction(snap state.Snapshot, key string) (state.Action, bool) {
	for _, goal := range snap.Goals {
		for _, action := range goal.Actions {
			if action.Key == key {
				return action, true
			}
		}
	}
	return state.Action{}, false
}
