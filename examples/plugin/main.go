// Plugin shows two plugins of an app's own: one answers a command by itself, and
// one adds to the wrapped chain's prompt. It needs no key.
//
//	go run ./examples/plugin
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/tmc/langchaingo/chains"

	"github.com/parley-dst/parley/adapters/offline"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	schema, err := state.Starter("outing")
	if err != nil {
		return err
	}
	tracker, err := middleware.New(schema, offline.New(), middleware.Config{})
	if err != nil {
		return err
	}
	defer tracker.Close(ctx)
	bot := tracker.Wrap(chains.NewTransform(showNotes, []string{"input"}, []string{"text"}), statusCommand, mindDiets)

	for _, line := range [][2]string{
		{"Ana", "Dinner on Friday at 7pm?"},
		{"Ben", "Friday works. I'm vegan"},
		{"Ana", "/status"},
	} {
		reply, err := bot.Answer(ctx, state.Message{Room: "friends", Speaker: line[0], Text: line[1]})
		if err != nil {
			return err
		}
		fmt.Printf("%s: %s\nBot: %s\n", line[0], line[1], reply.Text)
	}
	return nil
}

// showNotes takes the place of a model's chain, and shows what the plugins told it.
func showNotes(ctx context.Context, _ map[string]any, _ ...chains.ChainCallOption) (map[string]any, error) {
	turn, _ := middleware.TurnFrom(ctx)
	return map[string]any{"text": fmt.Sprintf("(a model would answer, with the notes %q)", turn.Notes)}, nil
}
