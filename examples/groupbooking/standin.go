package main

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/route"
	"github.com/parley-dst/parley/state"
)

var (
	asksToBook   = regexp.MustCompile(`(?i)\b(book|rebook|reserve|change|move|update)\b`)
	asksToCancel = regexp.MustCompile(`(?i)\bcancel\b`)
)

// standIn takes the model's place when there is no key. It understands nothing:
// it picks an offered tool by a keyword and repeats the result, or else reads out the state.
type standIn struct{}

func (s standIn) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, s, prompt, options...)
}

func (standIn) GenerateContent(ctx context.Context, messages []llms.MessageContent, _ ...llms.CallOption) (*llms.ContentResponse, error) {
	turn, _ := middleware.TurnFrom(ctx)
	snap, _ := middleware.StateFrom(ctx)
	text := describe(snap)
	if len(route.ToolsFrom(ctx)) > 0 {
		text = agentStep(fmt.Sprint(messages[0].Parts[0]), turn.Message.Text, text)
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: text}}}, nil
}

// agentStep answers in the format of langchaingo's conversational agent.
func agentStep(prompt, asked, summary string) string {
	const noInput = "\nAction Input: none"
	if _, result, ran := strings.Cut(prompt, noInput+"\nObservation: "); ran {
		return "AI:" + strings.TrimSuffix(result, "\nThought:")
	}
	switch {
	case asksToCancel.MatchString(asked):
		return "Action: cancel_table" + noInput
	case asksToBook.MatchString(asked):
		return "Action: book_table" + noInput
	default:
		return "AI:" + summary
	}
}

func describe(snap state.Snapshot) string {
	goal, ok := snap.Current(snap.Segment().Domain)
	if !ok {
		goal, ok = snap.Current("restaurant")
	}
	switch {
	case !ok:
		return "I know of no plan yet."
	case goal.Status == state.Done:
		return "The table is booked."
	default:
		return cmp.Or(goal.Next().String(), fmt.Sprintf("The %s plan is ready.", goal.Domain))
	}
}
