package ledger

import (
	"context"
	"slices"
	"strings"

	"github.com/parley-dst/parley/state"
)

// Head reads what others have written and returns the log's position.
func (l *Ledger) Head(ctx context.Context) (seq int64, err error) {
	err = l.with(ctx, Latest, func(b *book) error {
		seq = b.Head.Seq
		return nil
	})
	return seq, err
}

// Backlog returns 0 if all up to a log position is folded in, or else how much is unread.
func (l *Ledger) Backlog(ctx context.Context, upTo int64) (unread int, err error) {
	err = l.with(ctx, upTo, func(b *book) error {
		if b.behind(upTo) {
			unread = b.unread + len(b.Revisions)
		}
		return nil
	})
	return unread, err
}

// Snapshot returns the state, which is stale if it lacks anything up to a log position.
func (l *Ledger) Snapshot(ctx context.Context, upTo int64) (snap state.Snapshot, err error) {
	err = l.with(ctx, upTo, func(b *book) error {
		snap = b.describe(b.fold().Snapshot(), l.room, upTo)
		return nil
	})
	return snap, err
}

// History replays the whole log.
func (l *Ledger) History(ctx context.Context) (state.History, error) {
	records, err := l.all(ctx)
	if err != nil {
		return state.History{}, l.failed(err)
	}
	b, aliases := newBook(l.schema), map[string]string{}
	for _, r := range records {
		if r.Alias != "" {
			aliases[strings.TrimPrefix(r.key, messagePrefix)] = r.Alias
		} else if r.Message != nil && aliases[r.Message.ReplyTo] != "" {
			r.Message.ReplyTo = aliases[r.Message.ReplyTo]
		}
		b.absorb(r)
	}
	history := state.Replay(l.schema, entriesOf(b.Tail))
	history.State.Room, history.State.Stale = l.room, b.behind(Latest)
	history.State.Unread += len(b.Revisions)
	return history, nil
}

// Entry returns a message with its reading, if the room has that message.
func (l *Ledger) Entry(ctx context.Context, id string) (entry state.Entry, err error) {
	err = l.with(ctx, 0, func(b *book) error {
		entry, err = l.entry(ctx, b, id)
		return err
	})
	return entry, err
}

func (l *Ledger) entry(ctx context.Context, b *book, id string) (state.Entry, error) {
	if it := b.byID[id]; it != nil {
		return it.Entry, nil
	}
	r, _, err := l.message(ctx, id)
	if err != nil || r.Message == nil {
		return state.Entry{}, err
	}
	read, _, err := l.get(ctx, readingKey(r.Message.ID, len(r.Former)))
	return state.Entry{Time: r.Message.Time, Message: r.Message, Reading: read.Reading}, err
}

// Setting returns what answering a message takes, which the caller must not
// modify: the state, and up to limit messages that lead up to it, oldest first.
// The bot's replies to them count even if they were stored later.
func (l *Ledger) Setting(ctx context.Context, id string, upTo int64, limit int) (snap state.Snapshot, messages []*state.Message, err error) {
	err = l.with(ctx, upTo, func(b *book) error {
		snap = b.describe(b.fold().View(), l.room, upTo)
		at := len(b.Tail)
		messages = make([]*state.Message, 0, min(limit, at))
		if it := b.byID[id]; it != nil {
			at = b.position(it)
		}
		for i := len(b.Tail) - 1; i >= 0 && len(messages) < limit; i-- {
			if m := b.Tail[i].Message; m != nil && (i < at || m.Role == state.Agent) {
				messages = append(messages, m)
			}
		}
		return nil
	})
	slices.Reverse(messages)
	return snap, messages, err
}
