// Package chat holds what the Discord, Slack and Telegram adapters share. An
// adapter translates events and posts text. A Hub stores the events, answers in
// each room's order, and sees the replies delivered.
package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// maxName is the most characters that always fit in state.MaxID bytes.
const maxName = state.MaxID / 4

var errClosed = errors.New("the adapter is closed")

// Hub connects one platform to a bot. It is safe for concurrent use.
//
// Its methods that take an event return nil once the event may be acknowledged:
// it is stored, or it never can be. After an error, they can be called again.
type Hub struct {
	Logger *slog.Logger

	bot     *middleware.Bot
	tracker *middleware.Tracker
	format  Format
	timeout time.Duration

	work    context.Context // of the answers; ends when Close stops waiting
	abort   context.CancelFunc
	answers Lanes

	mu      sync.Mutex
	pending map[string]map[string]bool // by room, the IDs of the messages being answered
	closed  bool
}

// NewHub returns a hub whose answers see ctx's values but outlast it. A zero
// timeout means two minutes for each answer, and a nil logger slog.Default().
func NewHub(ctx context.Context, bot *middleware.Bot, format Format, timeout time.Duration, logger *slog.Logger) (*Hub, error) {
	if bot == nil {
		return nil, errors.New("an adapter needs a bot")
	}
	if timeout < 0 {
		return nil, errors.New("an adapter's Timeout cannot be negative")
	}
	h := &Hub{
		Logger: cmp.Or(logger, slog.Default()), bot: bot, tracker: bot.Tracker(), format: format,
		timeout: cmp.Or(timeout, 2*time.Minute), pending: map[string]map[string]bool{},
	}
	h.work, h.abort = context.WithCancel(context.WithoutCancel(ctx))
	return h, nil
}

// Room joins a platform's name and IDs, widest first, into a room's name.
func Room(parts ...string) string { return strings.Join(parts, ":") }

// Hear stores a message. Unless send is nil, it then has it answered in the background.
func (h *Hub) Hear(ctx context.Context, message state.Message, send Sender) error {
	if strings.TrimSpace(message.Text) == "" {
		return nil
	}
	message.Name = plain.Line(message.Name, maxName)
	err := h.tracker.Observe(ctx, message)
	if errors.Is(err, middleware.ErrIDReused) {
		// Platforms do not reuse IDs: this is a redelivery in which a mentioned
		// person's name has changed. Bot.Answer must find the same text.
		if send == nil {
			return nil
		}
		renamed := message
		renamed.Edited = message.Time
		err = h.tracker.Edit(ctx, renamed)
	}
	if err != nil || send == nil {
		return h.settle(ctx, message.Room, err)
	}
	return h.enqueue(message, send)
}

// Edit stores a message's new text. It is never answered.
func (h *Hub) Edit(ctx context.Context, message state.Message) error {
	message.Name = plain.Line(message.Name, maxName)
	return h.settle(ctx, message.Room, h.tracker.Edit(ctx, message))
}

// Delete erases messages. It may wait for a model, so ctx should have a deadline.
func (h *Hub) Delete(ctx context.Context, room string, ids ...string) error {
	for _, id := range ids {
		if err := h.settle(ctx, room, h.tracker.Delete(ctx, room, id)); err != nil {
			return err
		}
	}
	return nil
}

// DeleteRoom erases a room whose channel was deleted.
func (h *Hub) DeleteRoom(ctx context.Context, room string) error {
	return h.settle(ctx, room, h.tracker.DeleteRoom(ctx, room))
}

// Leave takes a speaker out of a room.
func (h *Hub) Leave(ctx context.Context, room, speaker string) error {
	return h.settle(ctx, room, h.tracker.Apply(ctx, room, state.Change{Op: state.Leave, Speaker: speaker}))
}

// LeaveAll takes a speaker out of every room whose name extends scope, such as
// the channels of a server.
func (h *Hub) LeaveAll(ctx context.Context, scope, speaker string) error {
	for room, err := range h.tracker.Rooms(ctx, Room(scope, "")) {
		if err == nil {
			err = h.Leave(ctx, room, speaker)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// settle drops an event that would be refused however often it came.
func (h *Hub) settle(ctx context.Context, room string, err error) error {
	if errors.Is(err, state.ErrInvalidMessage) {
		h.Logger.WarnContext(ctx, "parley: event dropped", "room", room, "error", err)
		return nil
	}
	return err
}

// Close takes on no more answers and waits for those it owes. If ctx ends
// first, it cancels them.
func (h *Hub) Close(ctx context.Context) error {
	defer h.abort()
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	select {
	case <-h.answers.Passed(""):
		return nil
	case <-ctx.Done():
		return fmt.Errorf("stopped with replies unsent: %w", ctx.Err())
	}
}

// Drain is Close with the time that one answer may take.
func (h *Hub) Drain() error {
	ctx, cancel := context.WithTimeout(h.work, h.timeout)
	defer cancel()
	return h.Close(ctx)
}
