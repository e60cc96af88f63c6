package middleware

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/schema"

	"github.com/parley-dst/parley/state"
)

// ErrNoMessage is returned by a wrapped chain whose context lacks WithMessage.
// There is no default room, since everyone would share it.
var ErrNoMessage = errors.New("the context names no room and speaker: use middleware.WithMessage")

// botSpeaker is the speaker ID of stored replies.
const botSpeaker = "bot"

// Bot is a chain that tracks each exchange. One Bot serves any number of rooms at once.
type Bot struct {
	tracker *Tracker
	chain   chains.Chain
	handler Handler
}

var _ chains.Chain = (*Bot)(nil)

// Wrap returns a chain that stores each message, has it read, runs the plugins
// (the first is outermost) and the inner chain, and stores the reply.
//
// The inner chain's own memory would mix rooms, so it is left unused: its
// variable gets the room's history, followed by the state. A template can place
// them itself with StateKey and HistoryKey. For prompts that print neither, see Model.
func (t *Tracker) Wrap(chain chains.Chain, plugins ...Plugin) *Bot {
	handler := runChain
	for _, plugin := range slices.Backward(plugins) {
		handler = plugin(handler)
	}
	return &Bot{tracker: t, chain: chain, handler: handler}
}

// Tracker returns the tracker that made the bot.
func (b *Bot) Tracker() *Tracker { return b.tracker }

// GetMemory implements chains.Chain. The bot keeps its history in the tracker.
func (b *Bot) GetMemory() schema.Memory { return memory.NewSimple() }

// GetInputKeys implements chains.Chain: the inner keys that the bot does not supply.
func (b *Bot) GetInputKeys() []string { return inputKeys(b.chain) }

// GetOutputKeys implements chains.Chain.
func (b *Bot) GetOutputKeys() []string { return b.chain.GetOutputKeys() }

// Call implements chains.Chain. The context must come from WithMessage.
func (b *Bot) Call(ctx context.Context, inputs map[string]any, options ...chains.ChainCallOption) (map[string]any, error) {
	var reply Reply
	var err error
	switch s := scopeOf(ctx); {
	case s.message != nil:
		reply, err = b.answer(ctx, *s.message, inputs, options)
	case s.turn != nil && s.turn.Tracker() == b.tracker: // within another bot, which stores the exchange
		turn := *s.turn
		turn.Chain, turn.Inputs, turn.Options = b.chain, maps.Clone(inputs), options
		reply, err = b.handler(turnScope(ctx, turn).on(ctx), turn)
	default:
		err = ErrNoMessage
	}
	if err != nil {
		return nil, err
	}
	outputs := make(map[string]any, len(reply.Outputs)+1)
	if keys := b.GetOutputKeys(); len(keys) > 0 {
		outputs[keys[0]] = reply.Text
	}
	maps.Copy(outputs, reply.Outputs)
	return outputs, nil
}

// Answer is chains.Run for a message, with the whole Reply.
func (b *Bot) Answer(ctx context.Context, message state.Message, options ...chains.ChainCallOption) (Reply, error) {
	return b.answer(ctx, message, nil, options)
}

func (b *Bot) answer(ctx context.Context, message state.Message, inputs map[string]any, options []chains.ChainCallOption) (reply Reply, err error) {
	keys := b.GetInputKeys()
	input := inputText(inputs, keys)
	if message.Text == "" && input == "" && len(inputs) > 0 && len(keys) > 1 {
		return reply, fmt.Errorf("%w: the chain has several inputs, so WithMessage must give the Text", state.ErrInvalidMessage)
	}
	message.Text = cmp.Or(message.Text, input)
	if message, err = b.tracker.admit(message); err != nil {
		return reply, err
	}
	turn := Turn{Message: message, Chain: b.chain, Inputs: make(map[string]any, len(inputs)), Options: options}
	maps.Copy(turn.Inputs, inputs)
	err = b.tracker.in(ctx, message.Room, func(r *room) error {
		turn.exchange = &exchange{room: r, id: message.ID, text: cmp.Or(input, message.Text)}
		reply, err = b.exchange(ctx, turn)
		return err
	})
	return reply, err
}

// inputText finds the user's words among a chain's inputs.
func inputText(inputs map[string]any, keys []string) string {
	key := "input"
	if len(keys) == 1 {
		key = keys[0]
	}
	text, _ := inputs[key].(string)
	return text
}

// exchange stores the message, waits for the room's earlier turns, and answers
// unless a reply is stored already.
func (b *Bot) exchange(ctx context.Context, turn Turn) (Reply, error) {
	r, id := turn.room, b.replyID(turn.Message)
	receipt, err := r.ledger.Add(ctx, turn.Message)
	if err != nil || receipt.Erased {
		return Reply{ID: id, Repeated: receipt.Erased, Sent: receipt.Erased}, err
	}
	if turn.seq = receipt.Seq; !slices.Contains(scopeOf(ctx).held, r) {
		if err := turn.queue(ctx); err != nil {
			return Reply{}, err
		}
		defer func() { <-r.turns }()
	}
	// A redelivery may have overtaken this delivery in the queue.
	if reply, found, err := storedReply(ctx, r, id, receipt.Repeated); err != nil || found {
		return reply, err
	}
	if receipt.Repeated { // its first handling never finished, though another replica may have read it
		if _, err := r.ledger.Head(ctx); err != nil {
			return Reply{}, err
		}
	}
	if b.tracker.config.Concurrent {
		r.read(ctx, turn.seq)
	}
	reply, err := b.handler(turnScope(ctx, turn).on(ctx), turn)
	if err != nil {
		return Reply{}, err
	}
	reply.ID = id
	message := state.Message{Room: r.name, ID: id, Speaker: botSpeaker, Role: state.Agent, Text: validText(reply.Text), ReplyTo: turn.id}
	if added, err := r.ledger.AddReply(ctx, message, storable(reply.Outputs)); err != nil || added {
		return reply, err
	}
	reply, _, err = storedReply(ctx, r, id, true) // another replica was first
	return reply, err
}

// queue waits for the room's earlier turns, and has the message read meanwhile.
// If one of them waits for the state in vain, this turn has waited along with it.
func (e *exchange) queue(ctx context.Context) error {
	r := e.room
	select {
	case r.turns <- struct{}{}:
		return nil
	default:
	}
	start, timeouts := time.Now(), r.timeouts.Load()
	r.read(ctx, e.seq)
	select {
	case r.turns <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if r.timeouts.Load() > timeouts {
		e.waited = time.Since(start)
	}
	return nil
}

func storedReply(ctx context.Context, r *room, id string, anywhere bool) (Reply, bool, error) {
	stored, found, err := r.ledger.Reply(ctx, id, anywhere)
	return Reply{ID: id, Text: stored.Text, Outputs: stored.Outputs, Repeated: true, Sent: stored.Sent}, found, err
}

// replyID is the same for each delivery of a message. The output keys tell apart
// two bots that answer it as stages of one SequentialChain.
func (b *Bot) replyID(message state.Message) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", message.ID, b.GetOutputKeys()))
	return fmt.Sprintf("reply-%x", sum[:10])
}

// storable returns the outputs that have a JSON form.
func storable(outputs map[string]any) map[string]any {
	outputs = maps.Clone(outputs)
	maps.DeleteFunc(outputs, func(_ string, value any) bool {
		_, err := json.Marshal(value)
		return err != nil
	})
	return outputs
}
