package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/state/store"
)

// ErrIDReused reports a message whose ID the room knows with other content.
var ErrIDReused = fmt.Errorf("%w: its ID already belongs to a different message", state.ErrInvalidMessage)

// ErrActed refuses a claim for a message whose tool has succeeded on that goal before.
var ErrActed = errors.New("the message has been acted on already")

// Receipt tells how a message was stored.
type Receipt struct {
	Seq      int64 // its position in the log
	Repeated bool  // the room had it already
	Erased   bool  // and has since erased it
}

// Add stores a message. Storing it again, even after an edit, changes nothing.
func (l *Ledger) Add(ctx context.Context, message state.Message) (receipt Receipt, err error) {
	err = l.locked(ctx, func() error {
		head, err := l.append(ctx, nil, record{key: messageKey(message.ID), Message: &message})
		if receipt.Seq = head.Seq; !errors.Is(err, store.ErrDuplicate) {
			return err
		}
		known, _, err := l.get(ctx, messageKey(message.ID))
		receipt = Receipt{Seq: known.seq, Repeated: true, Erased: known.erased()}
		if err == nil && known.Message != nil && !known.was(message) {
			return fmt.Errorf("message %q: %w", message.ID, ErrIDReused)
		}
		return err
	})
	return receipt, err
}

// was reports that a message is the record's, now or before an edit. If an edit
// overtook the original, the original's text is unknown and any will do.
func (r record) was(message state.Message) bool {
	return r.Message.Speaker == message.Speaker && (r.Message.Text == message.Text ||
		slices.Contains(r.Former, fingerprint(message.Text)) || slices.Contains(r.Former, ""))
}

// Reply is a stored reply of the bot.
type Reply struct {
	Text    string
	Outputs map[string]any
	// Sent reports that it reached the chat, or was erased and never should.
	Sent bool
}

// AddReply stores the bot's reply as the room's latest message, and reports false
// if it has one with that ID. A reply to an erased message is stored as erased,
// since it may repeat the words.
func (l *Ledger) AddReply(ctx context.Context, reply state.Message, outputs map[string]any) (added bool, err error) {
	err = l.with(ctx, 0, func(b *book) error {
		asked, err := l.entry(ctx, b, reply.ReplyTo)
		if err != nil {
			return err
		}
		r := record{key: messageKey(reply.ID)}
		if reply.Time = b.frontier(); asked.Message != nil {
			r.Message, r.To, r.Outputs = &reply, asked.Message.Speaker, outputs
		}
		at := b.Head
		_, err = l.append(ctx, &at, r)
		if added = err == nil; errors.Is(err, store.ErrDuplicate) {
			return nil
		}
		return err
	})
	return added, err
}

// Reply returns a stored reply, and whether there is one. Unless anywhere is
// set it looks only among the latest messages, which spares the store a query.
func (l *Ledger) Reply(ctx context.Context, id string, anywhere bool) (Reply, bool, error) {
	if !anywhere {
		err := l.with(ctx, 0, func(b *book) error {
			anywhere = b.byID[id] != nil
			return nil
		})
		if err != nil || !anywhere {
			return Reply{}, false, err
		}
	}
	r, found, err := l.get(ctx, messageKey(id))
	if err != nil || r.Message == nil {
		return Reply{Sent: found}, found, l.failed(err)
	}
	_, sent, err := l.get(ctx, sentKey(id))
	return Reply{r.Message.Text, r.Outputs, sent}, true, l.failed(err)
}

// Sent notes that a reply reached the chat, where it has the given IDs.
func (l *Ledger) Sent(ctx context.Context, reply string, ids []string) error {
	records := make([]record, len(ids), len(ids)+1)
	for i, id := range ids {
		records[i] = record{key: messageKey(id), Alias: reply}
	}
	return l.locked(ctx, func() error {
		for _, r := range append(records, record{key: sentKey(reply)}) { // one by one, since some may be there
			if _, err := l.append(ctx, nil, r); err != nil && !errors.Is(err, store.ErrDuplicate) {
				return err
			}
		}
		return nil
	})
}

// Apply stores changes made by the app, all or none. Relative dates count from now.
func (l *Ledger) Apply(ctx context.Context, now time.Time, changes []state.Change) error {
	return l.with(ctx, Latest, func(b *book) error {
		checked, err := b.fold().CheckApp(now, changes)
		if err != nil || len(checked) == 0 {
			return err
		}
		return l.commit(ctx, record{key: freshKey(), Changes: checked, At: b.frontier(), Made: now})
	})
}

// Act stores the action that decide derives from the state, with nothing in
// between. The state is stale if it lacks anything up to a log position. An
// error from decide is returned as it is.
func (l *Ledger) Act(ctx context.Context, upTo int64, decide func(state.Snapshot) (state.Action, error)) (state.Action, error) {
	var action state.Action
	var refusal error
	err := l.with(ctx, Latest, func(b *book) error {
		var decided state.Action
		if decided, refusal = decide(b.describe(b.fold().Snapshot(), l.room, upTo)); refusal != nil {
			return refusal
		}
		action = decided
		decided.Slots = slices.Clone(decided.Slots)
		r := record{key: freshKey(), Action: &decided, At: b.frontier(), Made: time.Now()}
		if decided.Message != "" && decided.Outcome == state.Succeeded {
			r.key = successKey(decided)
		} else if decided.Message != "" && decided.Outcome == state.Unknown {
			if _, acted, err := l.get(ctx, successKey(decided)); err != nil {
				return err
			} else if acted {
				return ErrActed
			}
		}
		return l.commit(ctx, r)
	})
	if refusal != nil {
		return state.Action{}, refusal
	}
	return action, err
}
