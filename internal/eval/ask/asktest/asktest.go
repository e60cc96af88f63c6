// Package asktest has a scripted model for the evaluation's own tests.
package asktest

import (
	"context"

	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/internal/llm"
)

// Model returns a model that answers from its system text and the messages after it.
func Model(answer func(system string, conversation []string) (string, error)) llms.Model {
	return llm.Func(func(_ context.Context, messages []llms.MessageContent, _ ...llms.CallOption) (*llms.ContentResponse, error) {
		var texts []string
		for _, message := range messages {
			texts = append(texts, llm.MessageText(message))
		}
		reply, err := answer(texts[0], texts[1:])
		if err != nil {
			return nil, err
		}
		return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: reply, StopReason: "stop"}}}, nil
	})
}
