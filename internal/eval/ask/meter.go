package ask

import (
	"context"
	"sync"

	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/internal/llm"
	"github.com/parley-dst/parley/internal/tokens"
)

// Usage is what calls cost. Tokens are counted offline, from the text of the
// calls that were answered.
type Usage struct {
	Calls  int `json:"calls"`
	Failed int `json:"failed_calls"`
	Input  int `json:"input_tokens"`
	// System is the part of Input that is constant, which a provider can cache.
	System int `json:"system_tokens"`
	Output int `json:"output_tokens"`
}

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.Calls += other.Calls
	u.Failed += other.Failed
	u.Input += other.Input
	u.System += other.System
	u.Output += other.Output
}

// Meter counts the calls of the models that it wraps. The zero Meter is ready,
// and it is safe for concurrent use.
type Meter struct {
	mu      sync.Mutex
	usage   Usage
	systems sync.Map // token counts by system text, which is long and repeats
}

// Usage returns the cost so far.
func (m *Meter) Usage() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.usage
}

// Wrap returns the model with its calls counted. Put it outside a cache, so
// that a resumed run reports the same cost as a fresh one.
func (m *Meter) Wrap(model llms.Model) llms.Model {
	return llm.Decorate(model, func(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
		response, err := generate(ctx, model, messages, options)
		cost := Usage{Calls: 1, Failed: 1}
		if err == nil {
			cost = m.price(messages, llm.ReplyText(response))
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		m.usage.Add(cost)
		return response, err
	})
}

func (m *Meter) price(messages []llms.MessageContent, reply string) Usage {
	cost := Usage{Calls: 1, Output: tokens.Count(reply)}
	for _, message := range messages {
		text := llm.MessageText(message)
		if message.Role != llms.ChatMessageTypeSystem {
			cost.Input += tokens.Count(text)
			continue
		}
		count, ok := m.systems.Load(text)
		if !ok {
			count = tokens.Count(text)
			m.systems.Store(text, count)
		}
		cost.System += count.(int)
	}
	cost.Input += cost.System
	return cost
}
