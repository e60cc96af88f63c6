package middleware

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/internal/llm"
	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/prompt"
	"github.com/parley-dst/parley/state"
)

// How much history an inner chain sees: messages, and characters of each.
const (
	historyLength = 24
	historyLine   = 2000
)

// briefing is what the model that replies is told about the room.
type briefing struct {
	state      string
	history    []*state.Message
	transcript string // the history as langchaingo's buffers print it
}

func brief(ctx context.Context, turn Turn) (*briefing, error) {
	if !turn.Tracker().config.Concurrent || slices.Contains(turn.Chain.GetInputKeys(), StateKey) {
		if err := turn.wait(ctx); err != nil {
			return nil, err
		}
	}
	snap, messages, err := turn.room.ledger.Setting(ctx, turn.id, turn.seq, historyLength)
	if err != nil {
		return nil, err
	}
	lines := append([]string{prompt.Brief(snap)}, turn.Notes...)
	b := &briefing{state: strings.Join(append(lines, "The message to answer is from "+displayName(&turn.Message)+"."), "\n"), history: messages}
	var transcript strings.Builder
	transcript.Grow(64 * len(messages))
	for _, message := range messages {
		prefix := "\nHuman: "
		if message.Role == state.Agent {
			prefix = "\nAI: "
		}
		transcript.WriteString(prefix)
		transcript.WriteString(historyText(message))
	}
	b.transcript = strings.TrimPrefix(transcript.String(), "\n")
	return b, nil
}

// chatMessages returns the history as a buffer with ReturnMessages would.
func (b *briefing) chatMessages() []llms.ChatMessage {
	messages := make([]llms.ChatMessage, len(b.history))
	for i, message := range b.history {
		if messages[i] = (llms.HumanChatMessage{Content: historyText(message)}); message.Role == state.Agent {
			messages[i] = llms.AIChatMessage{Content: historyText(message)}
		}
	}
	return messages
}

// historyText keeps a message to one line, so that it cannot pass for another's.
func historyText(message *state.Message) string {
	text := plain.Line(message.Text, historyLine)
	if message.Role == state.Agent {
		return text
	}
	return displayName(message) + ": " + text
}

func displayName(message *state.Message) string {
	return plain.Name(cmp.Or(message.Name, message.Speaker))
}

// Model returns a model that, when called within a turn, adds the room's history
// and state to a prompt that lacks them. Build an agent on it, since most agents'
// prompts print neither. Outside a turn it changes nothing.
func Model(model llms.Model) llms.Model {
	return llm.Decorate(model, func(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
		if b := scopeOf(ctx).briefing; b != nil {
			messages = b.addTo(messages)
		}
		return model.GenerateContent(ctx, messages, options...)
	})
}

// addTo puts what is missing ahead of the first human message's text. Users'
// words stay out of the system part, and every provider takes this form.
func (b *briefing) addTo(messages []llms.MessageContent) []llms.MessageContent {
	var missing string
	if !mentions(messages, b.transcript) {
		missing = "Earlier in this chat:\n" + b.transcript + "\n\n"
	}
	if !mentions(messages, b.state) {
		missing += b.state + "\n\n"
	}
	i := slices.IndexFunc(messages, func(m llms.MessageContent) bool { return m.Role == llms.ChatMessageTypeHuman })
	if missing == "" || i < 0 {
		return messages
	}
	messages = slices.Clone(messages)
	parts := slices.Clone(messages[i].Parts)
	if j := slices.IndexFunc(parts, func(p llms.ContentPart) bool { _, ok := p.(llms.TextContent); return ok }); j >= 0 {
		parts[j] = llms.TextPart(missing + parts[j].(llms.TextContent).Text)
	} else {
		parts = slices.Insert(parts, 0, llms.ContentPart(llms.TextPart(missing)))
	}
	messages[i].Parts = parts
	return messages
}

func mentions(messages []llms.MessageContent, text string) bool {
	return slices.ContainsFunc(messages, func(message llms.MessageContent) bool {
		return slices.ContainsFunc(message.Parts, func(part llms.ContentPart) bool {
			content, ok := part.(llms.TextContent)
			return ok && strings.Contains(content.Text, text)
		})
	})
}
