// Package llm holds what several packages need around langchaingo's models:
// making one from a function, and getting the text out of messages and replies.
package llm

import (
	"context"
	"strings"

	"github.com/tmc/langchaingo/llms"
)

// Func is a model made of a function.
type Func func(context.Context, []llms.MessageContent, ...llms.CallOption) (*llms.ContentResponse, error)

// GenerateContent implements llms.Model.
func (f Func) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	return f(ctx, messages, options...)
}

// Call implements llms.Model.
func (f Func) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, f, prompt, options...)
}

// Decorate returns a model that runs generate, which in turn may call inner.
// Unlike a bare Func, it lets llmextract see which provider it is talking to.
func Decorate(inner llms.Model, generate Func) llms.Model { return &decorator{generate, inner} }

type decorator struct {
	Func
	inner llms.Model
}

func (d *decorator) Unwrap() llms.Model { return d.inner }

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
