package provider

import (
	"context"
	"fmt"
	"time"

	"github.com/tmc/langchaingo/llms"
)

// bounded limits the calls in flight and gives each a deadline. The deadline
// starts once a call has a slot, so a long queue fails nothing.
type bounded struct {
	model   llms.Model
	slots   chan struct{}
	timeout time.Duration
}

func (b *bounded) generate(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	select {
	case b.slots <- struct{}{}:
		defer func() { <-b.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	late := fmt.Errorf("the model gave no reply within %s (see --timeout): %w", b.timeout, context.DeadlineExceeded)
	ctx, cancel := context.WithTimeoutCause(ctx, b.timeout, late)
	defer cancel()

	response, err := b.model.GenerateContent(ctx, messages, options...)
	// Some clients reword a context's error, and some return half a reply without it.
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return response, err
}
