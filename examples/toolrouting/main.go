// Toolrouting gives a single-user assistant the tools for each message's intent.
// The conversation follows the first figure of the S3-DST paper: a search, small
// talk, an image search, and a picture to generate.
//
//	go run ./examples/toolrouting   # needs no key
//	go run ./examples/toolrouting --model openai:gpt-4o-mini
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/adapters/offline"
	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/internal/provider"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/llmextract"
	"github.com/parley-dst/parley/state"
)

var conversation = []string{
	`Find me an annotated bibliography for "The Road"`,
	"Thank you, that helps a lot!",
	`Search for the cover photo of "The Road"`,
	"Not what I had in mind. Draw a cover in the style of Van Gogh",
}

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil && !errors.Is(err, pflag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "toolrouting:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	var flags provider.Flags
	set := pflag.NewFlagSet("toolrouting", pflag.ContinueOnError)
	flags.Register(set)
	if err := errors.Join(set.Parse(args), flags.Validate()); err != nil {
		return err
	}
	bot, err := open(flags, out)
	if err != nil {
		return err
	}
	defer bot.Tracker().Close(ctx)

	for _, text := range conversation {
		reply, err := chains.Run(middleware.WithMessage(ctx, state.Message{Room: "session", Speaker: "user"}), bot, text)
		if err != nil {
			return err
		}
		snap, err := bot.Tracker().Sync(ctx, "session")
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "\nUser:   %s\nIntent: %s\nBot:    %s\n", text, snap.Segment().Intent, plain.Line(reply, state.MaxText))
	}
	return nil
}

func open(flags provider.Flags, out io.Writer) (*middleware.Bot, error) {
	if flags.Model == "" {
		fmt.Fprintln(out, "No --model: rules label the messages, and a stand-in names the tools that an agent would get.")
		return newAssistant(offline.New(), standIn(nil), standIn)
	}
	model, err := flags.Open()
	if err != nil {
		return nil, err
	}
	return newAssistant(llmextract.New(model), chains.NewConversation(model, memory.NewConversationBuffer()),
		func(offered []tools.Tool) chains.Chain {
			return agents.NewExecutor(agents.NewConversationalAgent(middleware.Model(model), offered))
		})
}

// standIn takes an agent's place when there is no key.
func standIn(offered []tools.Tool) chains.Chain {
	reply := "(plain chat, with no tools)"
	if len(offered) > 0 {
		var names []string
		for _, tool := range offered {
			names = append(names, tool.Name())
		}
		reply = "(an agent with " + strings.Join(names, " and ") + ")"
	}
	return chains.NewTransform(func(context.Context, map[string]any, ...chains.ChainCallOption) (map[string]any, error) {
		return map[string]any{"text": reply}, nil
	}, []string{"input"}, []string{"text"})
}
