package middleware

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parley-dst/parley/internal/ledger"
	"github.com/parley-dst/parley/state"
)

var (
	// ErrStale accompanies a snapshot that lacks messages, since they could not be read.
	ErrStale = errors.New("the state is stale")
	// ErrClosed is returned by a tracker after Close.
	ErrClosed = errors.New("the tracker is closed")
	// ErrIDReused refuses a message whose ID the room knows with another speaker
	// or text. It is a state.ErrInvalidMessage.
	ErrIDReused = ledger.ErrIDReused
)

// Tracker keeps the state of any number of rooms. It is safe for concurrent use,
// and any number of trackers may share a store.
type Tracker struct {
	schema    *state.Schema
	extractor Extractor
	config    Config
	calls     chan struct{} // one slot for each extraction in flight
	rooms     *rooms

	aborted context.Context // ends when Close gives up waiting
	abort   context.CancelFunc
}

// New returns a tracker. It starts nothing and does not touch the store.
func New(schema *state.Schema, extractor Extractor, config Config) (*Tracker, error) {
	switch {
	case schema == nil:
		return nil, errors.New("a tracker needs a schema")
	case extractor == nil:
		return nil, errors.New("a tracker needs an extractor")
	case config.Timeout < 0 || config.Parallel < 0 || config.Batch < 0 || config.ReadAfter < 0:
		return nil, errors.New("a tracker's Timeout, Parallel, Batch and ReadAfter cannot be negative")
	}
	t := &Tracker{schema: schema, extractor: extractor, config: config.withDefaults()}
	t.calls, t.rooms = make(chan struct{}, t.config.Parallel), newRooms(t.newRoom)
	t.aborted, t.abort = context.WithCancel(context.Background())
	return t, nil
}

// Schema returns the schema that the tracker was made with.
func (t *Tracker) Schema() *state.Schema { return t.schema }

// Observe stores a message that needs no reply, without waiting for a model.
// Observing a message again changes nothing.
func (t *Tracker) Observe(ctx context.Context, message state.Message) error {
	message, err := t.admit(message)
	if err != nil {
		return err
	}
	return t.in(ctx, message.Room, func(r *room) error {
		receipt, err := r.ledger.Add(ctx, message)
		if err == nil && !receipt.Repeated && message.Role != state.Agent {
			r.heard(receipt.Seq)
		}
		return err
	})
}

// admit checks a message and gives it the form in which it is stored.
func (t *Tracker) admit(message state.Message) (state.Message, error) {
	if err := message.Validate(); err != nil {
		return message, err
	}
	if message.ID == "" {
		message.ID = rand.Text()
	}
	if message.Time.IsZero() {
		message.Time = time.Now()
	}
	message.Time = t.local(message.Time)
	message.Text, message.Name = validText(message.Text), validText(message.Name)
	return message, nil
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func (t *Tracker) local(at time.Time) time.Time {
	if t.config.Location != nil {
		at = at.In(t.config.Location)
	}
	return at.Round(0) // a store keeps no monotonic reading
}

// Snapshot returns a room's state without calling a model. It is stale if messages are unread.
func (t *Tracker) Snapshot(ctx context.Context, name string) (snap state.Snapshot, err error) {
	err = t.in(ctx, name, func(r *room) error {
		snap, err = r.ledger.Snapshot(ctx, ledger.Latest)
		return err
	})
	return snap, err
}

// Sync reads what is unread when it is called, and returns the state. If reading
// fails, it returns the stale state and an ErrStale that names the cause.
func (t *Tracker) Sync(ctx context.Context, name string) (snap state.Snapshot, err error) {
	err = t.in(ctx, name, func(r *room) error {
		head, err := r.ledger.Head(ctx)
		if err != nil {
			return err
		}
		failure := r.catchUp(ctx, ctx, head)
		if snap, err = r.ledger.Snapshot(ctx, head); err == nil && snap.Stale && failure != nil {
			return fmt.Errorf("room %q: %w: %w", name, ErrStale, failure)
		}
		return err
	})
	return snap, err
}

// History returns a room's whole past, without calling a model. Unlike the other
// methods that read, its cost grows with the room's age.
func (t *Tracker) History(ctx context.Context, name string) (history state.History, err error) {
	err = t.in(ctx, name, func(r *room) error {
		history, err = r.ledger.History(ctx)
		return err
	})
	return history, err
}

// Rooms lists the stored rooms whose names start with a prefix, in byte order.
// An error ends the list.
func (t *Tracker) Rooms(ctx context.Context, prefix string) iter.Seq2[string, error] {
	const page = 256
	return func(yield func(string, error) bool) {
		// A store lists what sorts above a name, and the prefix may be a room itself.
		_, last := utf8.DecodeLastRuneInString(prefix)
		for after := prefix[:len(prefix)-last]; ; {
			names, err := t.config.Store.Rooms(ctx, after, page)
			if err != nil {
				yield("", err)
				return
			}
			for _, after = range names {
				if strings.HasPrefix(after, prefix) {
					if !yield(after, nil) {
						return
					}
				} else if after > prefix {
					return
				}
			}
			if len(names) < page {
				return
			}
		}
	}
}

// Apply makes changes for the app, such as a button press or a roster. They need
// no model and no quote, and take effect together or not at all.
func (t *Tracker) Apply(ctx context.Context, name string, changes ...state.Change) error {
	return t.in(ctx, name, func(r *room) error { return r.ledger.Apply(ctx, t.local(time.Now()), changes) })
}

// Sent notes that a reply reached the chat, so that a redelivery does not send it
// again. The IDs are those that the platform gave it; messages may reply to them.
func (t *Tracker) Sent(ctx context.Context, name, replyID string, platformIDs ...string) error {
	if err := checkIDs(name, append([]string{replyID}, platformIDs...)...); err != nil {
		return err
	}
	return t.in(ctx, name, func(r *room) error { return r.ledger.Sent(ctx, replyID, platformIDs) })
}

// checkIDs holds IDs to the rules for a message's.
func checkIDs(room string, ids ...string) error {
	for _, id := range ids {
		if id == "" {
			return fmt.Errorf("%w: an ID is empty", state.ErrInvalidMessage)
		}
		if err := (state.Message{Room: room, ID: id, Speaker: "-"}).Validate(); err != nil {
			return err
		}
	}
	return nil
}

// Close refuses new work and waits for the turns, extractions and events in
// flight. If ctx ends first, it cancels the extractions. Unread messages stay
// in the store for the next tracker.
func (t *Tracker) Close(ctx context.Context) error {
	defer t.abort()
	idle, busy := t.rooms.close()
	for _, r := range busy {
		r.stopTimer()
	}
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// in runs do with a room held in memory.
func (t *Tracker) in(ctx context.Context, name string, do func(*room) error) error {
	if err := checkIDs(name, "-"); err != nil {
		return err
	}
	_, inTurn := TurnFrom(ctx) // a turn in flight may finish its work after Close
	r, err := t.rooms.acquire(name, inTurn)
	if err != nil {
		return err
	}
	defer t.rooms.release(r)
	return do(r)
}
