package middleware_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms/fake"
	"github.com/tmc/langchaingo/memory"

	"github.com/parley-dst/parley/adapters/offline"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx := context.Background()
	chain := chains.NewConversation(fake.NewFakeLLM([]string{"What else would you both eat?"}), memory.NewConversationBuffer())
	schema, err := state.Starter("outing")
	check(err)
	tracker, err := middleware.New(schema, offline.New(), middleware.Config{})
	check(err)
	bot := tracker.Wrap(chain)

	check(tracker.Observe(ctx, state.Message{Room: "friends", Speaker: "Ana", Text: "I want Thai food"}))
	mention := state.Message{Room: "friends", Speaker: "Ben", Text: "no Thai for me"}
	reply, err := chains.Run(middleware.WithMessage(ctx, mention), bot, mention.Text)
	check(err)

	snap, err := tracker.Snapshot(ctx, "friends")
	check(err)
	dinner, _ := snap.Current("restaurant")
	fmt.Println(reply)
	fmt.Println(dinner.Next())
	// Output:
	// What else would you both eat?
	// Still needed: place, date, time, people. Conflict over cuisine between Ana and Ben.
}

func ExampleTracker_Apply() {
	ctx := context.Background()
	schema, err := state.Starter("outing")
	check(err)
	tracker, err := middleware.New(schema, offline.New(), middleware.Config{})
	check(err)

	err = tracker.Apply(ctx, "friends",
		state.Change{Op: state.Join, Speaker: "u1", Name: "Ana"},
		state.Change{Op: state.Join, Speaker: "u2", Name: "Ben"},
		state.Change{Op: state.Want, Speaker: "u1", Domain: "restaurant", Slot: "time", Value: "7pm"},
	)
	check(err)

	snap, err := tracker.Snapshot(ctx, "friends")
	check(err)
	dinner, _ := snap.Current("restaurant")
	fmt.Println(dinner.Slots["time"].Status, dinner.Slots["time"].Value)
	fmt.Println(dinner.Next())
	// Output:
	// proposed 19:00
	// Still needed: place, date, people. No answer on time yet from Ben.
}
