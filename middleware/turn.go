package middleware

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tmc/langchaingo/chains"

	"github.com/parley-dst/parley/state"
)

// Handler answers a turn.
type Handler func(context.Context, Turn) (Reply, error)

// Plugin wraps a Handler, as middleware does in net/http. It may change the turn
// before it passes it on, change the reply, or answer by itself.
type Plugin func(Handler) Handler

// Turn is one message that the bot has to answer. The message is stored already.
type Turn struct {
	Message state.Message
	// Chain is what the innermost handler runs, with Inputs and Options. If a
	// plugin swaps in a chain that lacks one input, it gets the user's text.
	Chain   chains.Chain
	Inputs  map[string]any
	Options []chains.ChainCallOption
	// Notes are sentences that the chain's prompt shows after the state.
	Notes []string

	*exchange
}

// exchange is what all copies of a Turn share.
type exchange struct {
	room *room
	id   string // of the message
	seq  int64  // the log position that the state must reach
	text string // what the caller gave the chain
	read sync.Once
	// waited is the time in the queue that counts as waiting for the state.
	waited time.Duration
}

var errNoExchange = errors.New("this turn does not come from a tracker")

// Reply is the bot's answer to a turn.
type Reply struct {
	// ID names the reply in the room's log. The tracker sets it.
	ID   string
	Text string
	// Outputs holds whatever else the chain returned.
	Outputs map[string]any
	// Repeated marks the stored reply to a message that was delivered again.
	// Sent adds that Tracker.Sent was called for it, or that it has been erased.
	Repeated, Sent bool
}

// Tracker returns the tracker that the turn belongs to.
func (t Turn) Tracker() *Tracker {
	if t.exchange == nil {
		return nil
	}
	return t.room.tracker
}

// State returns the room's state. The first call waits, for at most
// Config.Timeout, until the turn's message is read; if it is not, the state is stale.
func (t Turn) State(ctx context.Context) (state.Snapshot, error) {
	if err := t.wait(ctx); err != nil {
		return state.Snapshot{}, err
	}
	return t.room.ledger.Snapshot(ctx, t.seq)
}

// Reading returns what the turn's own message was read as, whatever others have
// said since. It waits like State, and is zero if the message is still unread.
// The caller must not modify its slices.
func (t Turn) Reading(ctx context.Context) (state.Reading, error) {
	if err := t.wait(ctx); err != nil {
		return state.Reading{}, err
	}
	entry, err := t.room.ledger.Entry(ctx, t.id)
	if entry.Reading == nil {
		return state.Reading{}, err
	}
	return *entry.Reading, err
}

// Stale reports, without waiting, that the turn's message or an earlier one is unread.
func (t Turn) Stale(ctx context.Context) bool {
	if t.exchange == nil {
		return true
	}
	unread, err := t.room.ledger.Backlog(ctx, t.seq)
	return err != nil || unread > 0
}

func (e *exchange) wait(ctx context.Context) error {
	if e == nil {
		return errNoExchange
	}
	e.read.Do(func() { e.room.await(ctx, e.seq, e.waited) })
	return nil
}

// scope is what a context says about the chat. The latest one hides the others.
type scope struct {
	message *state.Message
	turn    *Turn
	state   *state.Snapshot
	// briefing is set while an inner chain runs.
	briefing *briefing
	// held lists the rooms whose turn an enclosing call is answering.
	held []*room
}

type scopeKey struct{}

func scopeOf(ctx context.Context) scope {
	s, _ := ctx.Value(scopeKey{}).(scope)
	return s
}

func (s scope) on(ctx context.Context) context.Context { return context.WithValue(ctx, scopeKey{}, s) }

// withoutScope keeps a turn from leaking into extraction, which may use the same model.
func withoutScope(ctx context.Context) context.Context { return scope{}.on(ctx) }

// WithMessage tells a wrapped chain who is speaking, and where. Room and Speaker
// are required. An empty Text is taken from the chain's input. A message with an
// ID is answered once: calling again returns the stored reply.
func WithMessage(ctx context.Context, message state.Message) context.Context {
	return scope{message: &message, held: scopeOf(ctx).held}.on(ctx)
}

func turnScope(ctx context.Context, turn Turn) scope {
	held := scopeOf(ctx).held
	if turn.exchange != nil && !slices.Contains(held, turn.room) {
		held = append(slices.Clip(held), turn.room)
	}
	return scope{turn: &turn, held: held}
}

// TurnFrom returns the turn that a plugin, chain or tool is running in.
func TurnFrom(ctx context.Context) (Turn, bool) {
	if turn := scopeOf(ctx).turn; turn != nil {
		return *turn, true
	}
	return Turn{}, false
}

// WithState makes StateFrom return a snapshot, for testing a tool or chain alone.
func WithState(ctx context.Context, snap state.Snapshot) context.Context {
	s := scopeOf(ctx)
	s.state = &snap
	return s.on(ctx)
}

// StateFrom returns the state inside a wrapped chain or its tools, as Turn.State
// does. It reports false outside a turn, and if the store fails.
func StateFrom(ctx context.Context) (state.Snapshot, bool) {
	s := scopeOf(ctx)
	if s.state != nil {
		return *s.state, true
	}
	if s.turn == nil {
		return state.Snapshot{}, false
	}
	snap, err := s.turn.State(ctx)
	return snap, err == nil
}
