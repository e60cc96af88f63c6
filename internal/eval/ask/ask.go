// Package ask is how an evaluation reaches a model: through a reply cache, so
// that a run resumes and can be rescored, and a meter that counts its cost.
package ask

import (
	"context"
	"errors"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/internal/llm"
)

// maxReply is the output limit of the baselines. It fits the longest benchmark
// dialogue restated turn by turn.
const maxReply = 4096

// Chat sends constant instructions and then a conversation, in which the human
// and the model take turns, and returns the reply.
func Chat(ctx context.Context, model llms.Model, system string, conversation ...string) (string, error) {
	messages := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeSystem, system)}
	for i, text := range conversation {
		role := llms.ChatMessageTypeHuman
		if i%2 == 1 {
			role = llms.ChatMessageTypeAI
		}
		messages = append(messages, llms.TextParts(role, text))
	}
	response, err := model.GenerateContent(ctx, messages, llms.WithTemperature(0), llms.WithMaxTokens(maxReply))
	if err != nil {
		return "", err
	}
	reply := llm.ReplyText(response)
	// Some servers leave a model's reasoning in front of its answer.
	if _, answer, ok := strings.Cut(reply, "</think>"); ok {
		reply = answer
	}
	return strings.TrimSpace(reply), nil
}

var errEmpty = errors.New("the model's reply is empty")

// generate calls a model, and takes a blank reply for the failure that it is:
// some clients report an outage in no other way.
func generate(ctx context.Context, model llms.Model, messages []llms.MessageContent, options []llms.CallOption) (*llms.ContentResponse, error) {
	response, err := model.GenerateContent(ctx, messages, options...)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(llm.ReplyText(response)) == "" {
		return nil, errEmpty
	}
	return response, nil
}
