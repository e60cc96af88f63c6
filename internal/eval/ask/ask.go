// Package ask is how an evaluation reaches a model: through a reply cache, so
// that a run resumes and can be rescored, and a meter that counts its cost.
package ask

import (
	"context"
	"errors"
	"strings"

	"github.com/tmc/langchaingo/llms"
)

// maxReply is the output limit of the baselines. It fits the longest benchmark
// dialogue restated turn by turn.
const maxReply = 4096

// Func does a model's work.
type Func func(context.Context, []llms.MessageContent, ...llms.CallOption) (*llms.ContentResponse, error)

// Decorate returns a model that runs generate, which in turn may call inner.
func Decorate(inner llms.Model, generate Func) llms.Model { return decorator{inner, generate} }

type decorator struct {
	inner    llms.Model
	generate Func
}

func (d decorator) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	return d.generate(ctx, messages, options...)
}

func (d decorator) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, d, prompt, options...)
}

// Unwrap lets llmextract see which provider it is talking to.
func (d decorator) Unwrap() llms.Model { return d.inner }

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
	reply := ReplyText(response)
	// Some servers leave a model's reasoning in front of its answer.
	if _, answer, ok := strings.Cut(reply, "</think>"); ok {
		reply = answer
	}
	return strings.TrimSpace(reply), nil
}

// ReplyText joins a response's choices: Anthropic's client makes one of each content block.
func ReplyText(response *llms.ContentResponse) string {
	var text strings.Builder
	for _, choice := range response.Choices {
		text.WriteString(choice.Content)
	}
	return text.String()
}

// MessageText returns the text of a message, also if it is marked for a provider's cache.
func MessageText(message llms.MessageContent) string {
	var text strings.Builder
	for _, part := range message.Parts {
		if cached, ok := part.(llms.CachedContent); ok {
			part = cached.ContentPart
		}
		if words, ok := part.(llms.TextContent); ok {
			text.WriteString(words.Text)
		}
	}
	return text.String()
}

var errEmpty = errors.New("the model's reply is empty")

// generate calls a model, and takes a blank reply for the failure that it is:
// some clients report an outage in no other way.
func generate(ctx context.Context, model llms.Model, messages []llms.MessageContent, options []llms.CallOption) (*llms.ContentResponse, error) {
	response, err := model.GenerateContent(ctx, messages, options...)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(ReplyText(response)) == "" {
		return nil, errEmpty
	}
	return response, nil
}
