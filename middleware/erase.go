package middleware

import (
	"context"
	"errors"
	"time"

	"github.com/parley-dst/parley/state"
)

// Edit replaces the text of the message with the same Room, ID and Speaker, and
// never waits for a model or runs a tool. Once it is read, the state is what it
// would have been, except that others' agreement stays with the value they saw.
//
// Edited is when the edit was made; zero means now. An edit that is older than
// the last, or leaves the text alone, does nothing.
func (t *Tracker) Edit(ctx context.Context, message state.Message) error {
	if err := checkIDs(message.Room, message.ID); err != nil {
		return err
	}
	message, err := t.admit(message)
	if err != nil {
		return err
	}
	if message.Edited.IsZero() {
		message.Edited = time.Now().Round(0)
	}
	return t.in(ctx, message.Room, func(r *room) error {
		seq, err := r.ledger.Edit(ctx, message)
		if err == nil && seq > 0 {
			r.heard(seq)
		}
		return err
	})
}

// Delete erases a message, and the state becomes what it would have been without
// it. Others keep what they agreed to, so their unread messages are read first.
// That wait is as short as a reply's, and the message is erased however it ends.
func (t *Tracker) Delete(ctx context.Context, name, id string) error {
	if err := checkIDs(name, id); err != nil {
		return err
	}
	return t.in(ctx, name, func(r *room) error {
		upTo, err := r.ledger.Answered(ctx, id)
		if err != nil {
			return err
		}
		r.await(ctx, upTo, 0)
		return r.ledger.Delete(ctx, id)
	})
}

// Forget erases a speaker from a room: their text, name, quotes and stances, the
// bot's replies to them, and from their first message on, everyone's summaries
// and the words in rejected changes. Only the IDs of their messages stay, so
// that a redelivery cannot bring them back.
// Other people's own words, and the bot's replies to those, are left alone.
func (t *Tracker) Forget(ctx context.Context, name, speaker string) error {
	if err := checkIDs(name, speaker); err != nil {
		return err
	}
	return t.in(ctx, name, func(r *room) error { return r.ledger.Forget(ctx, speaker) })
}

// DeleteRoom erases all that a room holds, except its name and message IDs.
func (t *Tracker) DeleteRoom(ctx context.Context, name string) error {
	return t.in(ctx, name, func(r *room) error { return r.ledger.Clear(ctx) })
}

// Expire erases, in every room, the messages, changes and finished actions from
// before a time, except the room's roster. It reads the whole store, so run it as
// a periodic job. A room that fails does not stop the others.
func (t *Tracker) Expire(ctx context.Context, before time.Time) error {
	var failures []error
	for name, err := range t.Rooms(ctx, "") {
		if err == nil {
			err = t.in(ctx, name, func(r *room) error { return r.ledger.Expire(ctx, before) })
		}
		if failures = append(failures, err); ctx.Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}
