package llmextract

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"

	"github.com/parley-dst/parley/internal/llm"
	"github.com/parley-dst/parley/middleware"
)

const (
	maxTries   = 3
	firstPause = 300 * time.Millisecond
)

// statusCode finds the HTTP status, which langchaingo's clients give only as text.
var statusCode = regexp.MustCompile(`status code: (\d{3})`)

// ask returns the model's text, and adds what that cost to usage.
func (e *Extractor) ask(ctx context.Context, messages []llms.MessageContent, usage *middleware.Usage) (string, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = firstPause, 3
	return backoff.Retry(ctx, func() (string, error) {
		usage.Calls++
		response, err := e.model.GenerateContent(ctx, messages, e.options...)
		if ctx.Err() != nil { // some clients reword it, and some return half a reply without it
			return "", backoff.Permanent(ctx.Err())
		}
		if err != nil {
			return "", classify(err)
		}
		return replyText(response, usage), nil
	}, backoff.WithBackOff(pauses), backoff.WithMaxTries(maxTries))
}

// classify tells whether trying again can help, and whether the messages can be the cause.
func classify(err error) error {
	status := 0
	if match := statusCode.FindStringSubmatch(err.Error()); match != nil {
		status, _ = strconv.Atoi(match[1])
	}
	unavailable := fmt.Errorf("%w: %w", middleware.ErrUnavailable, err)
	switch {
	case status == http.StatusBadRequest, status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity,
		errors.Is(err, context.DeadlineExceeded), tooLong.MatchString(err.Error()):
		return backoff.Permanent(err)
	case status == 0, status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return unavailable
	default:
		return backoff.Permanent(unavailable)
	}
}

// tooLong matches how servers that give no status refuse an oversized prompt.
var tooLong = regexp.MustCompile(`(?i)context (length|window|size)`)

// replyText returns a response's text and adds its tokens to usage. Every choice
// repeats them, so only the first is counted.
func replyText(response *llms.ContentResponse, usage *middleware.Usage) string {
	if response == nil || len(response.Choices) == 0 {
		return ""
	}
	count := func(keys ...string) (total int) {
		for _, key := range keys {
			switch n := response.Choices[0].GenerationInfo[key].(type) {
			case int:
				total += n
			case int32:
				total += int(n)
			}
		}
		return total
	}
	// Anthropic counts cached input apart from the rest.
	usage.Input += max(count("PromptTokens"), count("InputTokens", "CacheReadInputTokens", "CacheCreationInputTokens"))
	usage.Output += max(count("CompletionTokens"), count("OutputTokens"))
	usage.Cached += max(count("PromptCachedTokens"), count("CacheReadInputTokens"), count("CachedTokens"))
	return llm.ReplyText(response)
}

// messages returns the one form that all of langchaingo's clients send whole.
// Most providers cache the constant system part unasked. Anthropic caches up to
// a mark, which its client sends only on a human part and the others cannot take.
func (e *Extractor) messages(system, request string) []llms.MessageContent {
	human := llms.TextParts(llms.ChatMessageTypeHuman, request)
	if e.marks {
		human.Parts = []llms.ContentPart{llms.WithCacheControl(llms.TextPart("The chat:"), anthropic.EphemeralCache()), human.Parts[0]}
	}
	return []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeSystem, system), human}
}

// needsCacheMark looks through decorators that have an Unwrap method.
func needsCacheMark(model llms.Model) bool {
	if decorator, ok := model.(interface{ Unwrap() llms.Model }); ok {
		return needsCacheMark(decorator.Unwrap())
	}
	_, ok := model.(*anthropic.LLM)
	return ok
}
