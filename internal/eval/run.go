// Package eval runs a method over a data set and reports how it did.
//
// Its parts are dataset (the readers), method (the trackers), ask (the reply
// cache and the meter), score (marking), metric (the arithmetic) and augment
// (the generated second user).
package eval

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/internal/eval/method"
	"github.com/parley-dst/parley/internal/eval/score"
)

// Result is how a method did on one dialogue. Its slices have an item for each turn.
type Result struct {
	Dialogue    dataset.Dialogue
	Predictions []method.Prediction
	Turns       []score.Turn
}

// Run tracks and marks the set's dialogues, parallel of them at a time, and
// calls done after each. A failed model call is no error, but a wrong turn: Run
// fails only if ctx ends.
func Run(ctx context.Context, set *dataset.Set, tracker method.Method, parallel int, done func()) ([]Result, error) {
	scorer := score.New(set, tracker.Predicts)
	results := make([]Result, len(set.Dialogues))
	var group errgroup.Group
	group.SetLimit(parallel)
	for i, dialogue := range set.Dialogues {
		group.Go(func() error {
			if ctx.Err() == nil {
				predictions := tracker.Track(ctx, dialogue)
				results[i] = Result{dialogue, predictions, scorer.Dialogue(dialogue, predictions)}
				done()
			}
			return context.Cause(ctx)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return results, nil
}

// Turns returns the marks of all the results, in order.
func Turns(results []Result) []score.Turn {
	var turns []score.Turn
	for _, result := range results {
		turns = append(turns, result.Turns...)
	}
	return turns
}
