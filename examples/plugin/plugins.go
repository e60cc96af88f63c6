package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// statusCommand answers "/status" by itself, so the wrapped chain is not called.
func statusCommand(next middleware.Handler) middleware.Handler {
	return func(ctx context.Context, turn middleware.Turn) (middleware.Reply, error) {
		if turn.Message.Text != "/status" {
			return next(ctx, turn)
		}
		snap, err := turn.State(ctx)
		if err != nil {
			return middleware.Reply{}, err
		}
		return middleware.Reply{Text: status(snap)}, nil
	}
}

func status(snap state.Snapshot) string {
	goal, ok := snap.Current("restaurant")
	switch {
	case snap.Stale:
		return "I have not caught up with the chat yet."
	case !ok:
		return "No dinner is planned."
	case goal.Next().String() == "":
		return "Everything is settled."
	default:
		return goal.Next().String()
	}
}

// mindDiets adds a note to the chain's prompt once somebody has a dietary need.
func mindDiets(next middleware.Handler) middleware.Handler {
	return func(ctx context.Context, turn middleware.Turn) (middleware.Reply, error) {
		snap, err := turn.State(ctx)
		if err != nil {
			return middleware.Reply{}, err
		}
		goal, _ := snap.Current("restaurant")
		if diets := goal.Slots["diet"].Value; len(diets.List()) > 0 {
			turn.Notes = append(slices.Clip(turn.Notes), fmt.Sprintf("Suggest only places that serve %s food.", diets))
		}
		return next(ctx, turn)
	}
}
