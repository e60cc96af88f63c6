package ledger

import (
	"context"
	"fmt"
	"slices"

	"github.com/parley-dst/parley/state"
)

// Edit gives a message new text, which then needs reading. If others have
// written since and are still unread, the edit is stored and waits for them, so
// that they are read against the text that they saw. It returns the log position
// that a reader must reach, or 0 if the edit changes nothing.
func (l *Ledger) Edit(ctx context.Context, edit state.Message) (seq int64, err error) {
	err = l.with(ctx, Latest, func(b *book) error {
		if seq > 0 { // stored on an earlier try
			return l.revise(ctx)
		}
		known, found, err := l.get(ctx, messageKey(edit.ID))
		stored := record{key: freshKey(), Revision: &edit}
		switch {
		case err != nil || found && known.Message == nil:
			return err
		case !found:
			stored = record{key: known.key, Message: &edit, Former: []string{""}}
		case known.Message.Speaker != edit.Speaker:
			return fmt.Errorf("%w: only its author can edit message %q", state.ErrInvalidMessage, edit.ID)
		default:
			for _, waiting := range b.Revisions {
				if waiting.Message.ID == edit.ID {
					known = known.revised(waiting.Message)
				}
			}
			if !known.yieldsTo(edit) {
				return nil
			}
		}
		at := b.Head
		head, err := l.append(ctx, &at, stored)
		if err != nil {
			return err
		}
		if seq = head.Seq; !found {
			return nil
		}
		return l.revise(ctx)
	})
	return seq, err
}

// yieldsTo reports an edit that changes the text, and is neither overtaken nor a redelivery.
func (r record) yieldsTo(edit state.Message) bool {
	if edit.Edited.Equal(r.Message.Edited) {
		return edit.Text != r.Message.Text && !slices.Contains(r.Former, fingerprint(edit.Text))
	}
	return edit.Text != r.Message.Text && edit.Edited.After(r.Message.Edited)
}

func (r record) revised(edit state.Message) record {
	message := *r.Message
	r.Former = append(slices.Clip(r.Former), fingerprint(message.Text))
	message.Text, message.Edited, r.Message = edit.Text, edit.Edited, &message
	return r
}

// revise carries out the stored edits, in order, until one still has to wait.
func (l *Ledger) revise(ctx context.Context) error {
	for len(l.book.Revisions) > 0 {
		next := l.book.Revisions[0]
		old, _, err := l.get(ctx, messageKey(next.Message.ID))
		if err != nil || l.book.answered(old, next.Seq) {
			return err
		}
		updated := old
		if old.Message != nil {
			updated = old.revised(next.Message)
		}
		read, err := l.entry(ctx, l.book, next.Message.ID)
		if err != nil {
			return err
		}
		if read.Reading != nil {
			updated.Named = newGoals(state.Snapshot{}, []state.Entry{read})
		}
		if err := l.replace(ctx, old, updated, next.Key); err != nil {
			return err
		}
	}
	return nil
}

// answered reports that, up to a log position, someone else wrote after a
// message and is still unread.
func (b *book) answered(r record, upTo int64) bool {
	if r.Message == nil || b.unread == 0 {
		return false
	}
	from := b.position(&item{Entry: state.Entry{Time: r.Message.Time}, Seq: r.seq})
	return slices.ContainsFunc(b.Tail[from:], func(it *item) bool {
		// An edited message is read against the text as it is now.
		return it.Seq <= upTo && it.Unread() && it.Revision == 0 && it.Message.Speaker != r.Message.Speaker
	})
}

// Answered returns the log position to read up to before a message is deleted,
// so that those who answered it keep what they agreed to. It is 0 if there is none.
func (l *Ledger) Answered(ctx context.Context, id string) (seq int64, err error) {
	err = l.with(ctx, Latest, func(b *book) error {
		r, _, err := l.message(ctx, id)
		if b.answered(r, Latest) {
			seq = b.Head.Seq
		}
		return err
	})
	return seq, err
}

// Delete erases a message and its reading. An unknown ID is remembered, in case
// the deletion overtook its message.
func (l *Ledger) Delete(ctx context.Context, id string) error {
	return l.with(ctx, Latest, func(b *book) error {
		old, found, err := l.message(ctx, id)
		switch {
		case err != nil || found && old.erased():
			return err
		case !found:
			return l.commit(ctx, record{key: old.key})
		}
		var edits []string
		for _, waiting := range b.Revisions {
			if waiting.Message.ID == old.Message.ID {
				edits = append(edits, waiting.Key)
			}
		}
		return l.replace(ctx, old, record{key: old.key}, edits...)
	})
}

// replace rewrites a message's record, and erases its reading and the given stored edits.
func (l *Ledger) replace(ctx context.Context, old, updated record, edits ...string) error {
	b, announce := l.book, l.watch(false) // the segments may shift, but nobody has changed the subject
	changed := []record{updated}
	for _, key := range edits {
		changed = append(changed, record{key: key})
	}
	var recent *item
	if old.Message != nil {
		changed = append(changed, record{key: readingKey(old.Message.ID, len(old.Former))})
		recent = b.byID[old.Message.ID]
	}
	// A recent message is changed in the book. An older one needs a replay.
	at := b.Head
	var checkpoint []byte
	if l.book = nil; recent != nil {
		b.remove(recent)
		b.absorb(updated)
		b.Revisions = slices.DeleteFunc(b.Revisions, func(r revision) bool { return slices.Contains(edits, r.Key) })
		b.Head.Epoch++
		b.saved, checkpoint = 0, b.checkpoint()
	}
	if err := l.rewrite(ctx, at, changed, checkpoint); err != nil {
		return err
	}
	if recent != nil {
		l.book = b
	} else if err := l.refresh(ctx); err != nil {
		return err
	}
	announce()
	return nil
}
