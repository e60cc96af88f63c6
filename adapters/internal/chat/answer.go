package chat

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

const (
	// maxPending is the most answers that one room may be owed. Further
	// messages are stored and not answered.
	maxPending = 100
	// maxTries and sendTimeout limit the posting of one part of a reply.
	maxTries    = 6
	sendTimeout = 3 * time.Minute
	// recordTimeout limits the noting of a reply as sent.
	recordTimeout = 10 * time.Second
)

// Sender posts one part of a reply, counted from 0, and returns the platform's ID
// for it. The text is escaped and within the limit. An error is retried, unless it
// comes from backoff.Permanent; a backoff.RetryAfterError sets the wait.
type Sender func(ctx context.Context, part int, text string) (id string, err error)

// enqueue has a message answered after the room's earlier ones, unless an
// earlier delivery of it is still in line.
func (h *Hub) enqueue(message state.Message, send Sender) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	owed := h.pending[message.Room]
	switch {
	case h.closed:
		return errClosed
	case owed[message.ID]:
		return nil
	case len(owed) >= maxPending:
		h.Logger.Warn("parley: too many messages wait for a reply", "room", message.Room, "unanswered", message.ID)
		return nil
	case owed == nil:
		owed = map[string]bool{}
		h.pending[message.Room] = owed
	}
	owed[message.ID] = true
	h.answers.Go(message.Room, func() {
		if err := h.answer(message, send); err != nil {
			h.Logger.ErrorContext(h.work, "parley: reply failed", "room", message.Room, "message", message.ID, "error", err)
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		if delete(owed, message.ID); len(owed) == 0 {
			delete(h.pending, message.Room)
		}
	})
	return nil
}

func (h *Hub) answer(message state.Message, send Sender) error {
	reply, err := h.ask(message)
	if err != nil || reply.Sent {
		return err
	}
	var ids []string
	for part, text := range h.format.Split(reply.Text) {
		id, err := h.post(send, part, text)
		if err != nil && part == 0 {
			return fmt.Errorf("send: %w", err)
		} else if err != nil { // people can answer the parts that they have
			return errors.Join(fmt.Errorf("send part %d: %w", part+1, err), h.record(message.Room, reply.ID, ids))
		}
		ids = append(ids, id)
	}
	return h.record(message.Room, reply.ID, ids)
}

// ask runs the bot. Like net/http, it keeps a panic from ending the program.
func (h *Hub) ask(message state.Message) (_ middleware.Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the bot panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(h.work, h.timeout)
	defer cancel()
	if err := ctx.Err(); err != nil {
		return middleware.Reply{}, err
	}
	return h.bot.Answer(ctx, message)
}

func (h *Hub) post(send Sender, part int, text string) (string, error) {
	ctx, cancel := context.WithTimeout(h.work, sendTimeout)
	defer cancel()
	return backoff.Retry(ctx, func() (string, error) { return send(ctx, part, text) }, backoff.WithMaxTries(maxTries))
}

// record links a reply to its IDs in the chat, even while the hub is aborting.
func (h *Hub) record(room, reply string, ids []string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(h.work), recordTimeout)
	defer cancel()
	if err := Retry(ctx, recordTimeout, func() error { return h.tracker.Sent(ctx, room, reply, ids...) }); err != nil {
		return fmt.Errorf("note the reply as sent: %w", err)
	}
	return nil
}

// Retry repeats a write to the tracker, with growing pauses, until it succeeds,
// cannot succeed, or has been tried for the given time. It tries at least once.
func Retry(ctx context.Context, patience time.Duration, write func() error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := write()
		if errors.Is(err, middleware.ErrClosed) || errors.Is(err, errClosed) || errors.Is(err, state.ErrInvalidMessage) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithMaxElapsedTime(max(patience, 1))) // zero would mean for ever
	return err
}
