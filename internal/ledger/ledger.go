// Package ledger keeps one room's log in a store and its fold in memory. It
// knows the stored form, and nothing of models.
//
// Whatever is derived from the state is appended on condition that the log has
// not moved, and derived again if it has. Replicas need nothing else.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/state/store"
)

const (
	pageSize          = 512
	checkpointEvery   = 64  // records
	maxCheckpointTail = 256 // a longer tail is a backlog, cheaper to read again than to write
)

// Latest is the log position that covers everything stored.
const Latest = math.MaxInt64

// Ledger is one room. It is safe for concurrent use, and its errors name the room.
type Ledger struct {
	store  store.Store
	schema *state.Schema
	room   string
	notify func([]state.Event)

	lock   chan struct{}
	book   *book // nil until needed
	weight atomic.Int64
}

// New returns a room's ledger without touching the store. Unless notify is nil,
// it gets the events that this ledger's writes cause, and must not block.
func New(s store.Store, schema *state.Schema, room string, notify func([]state.Event)) *Ledger {
	return &Ledger{store: s, schema: schema, room: room, notify: notify, lock: make(chan struct{}, 1)}
}

// Weight estimates the bytes of recent and unread messages held in memory.
func (l *Ledger) Weight() int { return int(l.weight.Load()) }

// failed names the room in an error, which may be nil.
func (l *Ledger) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("room %q: %w", l.room, err)
}

// locked runs do with the ledger to itself. The end of ctx only stops a wait for
// that, so a caller who has run out of time can still learn what memory holds.
func (l *Ledger) locked(ctx context.Context, do func() error) error {
	select {
	case l.lock <- struct{}{}:
	default:
		select {
		case l.lock <- struct{}{}:
		case <-ctx.Done():
			return l.failed(ctx.Err())
		}
	}
	defer func() { <-l.lock }()
	if err := do(); err != nil {
		return l.failed(err)
	}
	if l.book != nil {
		l.weight.Store(int64(l.book.weight))
	}
	return nil
}

// with runs do on a book that has reached a log position, and again on a newer
// one for as long as its write loses a race.
func (l *Ledger) with(ctx context.Context, atLeast int64, do func(*book) error) error {
	return l.locked(ctx, func() error {
		for ; ; atLeast = Latest {
			if l.book == nil || l.book.Head.Seq < atLeast {
				if err := l.refresh(ctx); err != nil {
					return err
				}
			}
			if err := do(l.book); !errors.Is(err, store.ErrConflict) {
				return err
			}
		}
	})
}

// refresh brings the book up to the log's head.
func (l *Ledger) refresh(ctx context.Context) error {
	b := l.book
	l.book = nil // a failure must not leave half a page behind
	for attempt := 0; ; attempt++ {
		if b == nil && attempt < 2 {
			checkpoint, err := l.store.Checkpoint(ctx, l.room)
			if err != nil {
				return err
			}
			b, attempt = restore(l.schema, checkpoint), 1
		}
		if b == nil {
			b = newBook(l.schema)
		}
		if whole, err := l.scan(ctx, &b.Head, b.absorb); err != nil {
			return err
		} else if whole {
			l.book = b
			l.tidy(ctx)
			return nil
		}
		b = nil
	}
}

// scan visits the records after a head, and moves it to the log's. It reports
// false if visit does, or if the log was rewritten since that head.
func (l *Ledger) scan(ctx context.Context, at *store.Head, visit func(record) bool) (bool, error) {
	for {
		page, head, err := l.store.Read(ctx, l.room, at.Seq, pageSize)
		if err != nil || at.Seq > 0 && (head.Epoch != at.Epoch || head.Seq < at.Seq) {
			return false, err
		}
		for _, stored := range page {
			r, err := decodeRecord(stored)
			if err != nil || !visit(r) {
				return false, err
			}
		}
		if *at = head; len(page) < pageSize {
			return true, nil
		}
		at.Seq = page[len(page)-1].Seq
	}
}

// all returns the whole log at one instant.
func (l *Ledger) all(ctx context.Context) ([]record, error) {
	for {
		var records []record
		whole, err := l.scan(ctx, &store.Head{}, func(r record) bool {
			records = append(records, r)
			return true
		})
		if err != nil || whole {
			return records, err
		}
	}
}

// tidy keeps the book small and its checkpoint recent.
func (l *Ledger) tidy(ctx context.Context) {
	b := l.book
	b.compact()
	if b.Head.Seq-b.saved < checkpointEvery {
		return
	}
	if checkpoint := b.checkpoint(); checkpoint != nil {
		// A checkpoint is only a cache, and the next write reports a failing store.
		_ = l.store.SaveCheckpoint(ctx, l.room, b.Head.Epoch, checkpoint)
		b.saved = b.Head.Seq
	}
}

// checkpoint returns the book in its stored form, or nil if it holds a backlog.
func (b *book) checkpoint() []byte {
	if len(b.Tail) > maxCheckpointTail {
		return nil
	}
	data, _ := encode(b) // all of it has been encoded before, as records
	return data
}

// append stores records, on condition that the log is at a head unless that is
// nil, and adds them to the book if it has everything before them.
func (l *Ledger) append(ctx context.Context, at *store.Head, records ...record) (store.Head, error) {
	stored, err := encodeAll(records)
	if err != nil {
		return store.Head{}, err
	}
	head, err := l.store.Append(ctx, l.room, at, stored...)
	if err != nil {
		return head, err
	}
	before := store.Head{Seq: head.Seq - int64(len(records)), Epoch: head.Epoch}
	if l.book == nil && before == (store.Head{}) {
		l.book = newBook(l.schema)
	}
	if l.book == nil || l.book.Head != before {
		return head, nil
	}
	for i, r := range records {
		if r.seq = before.Seq + int64(i) + 1; !l.book.absorb(r) {
			l.book = nil
			return head, nil
		}
	}
	l.book.Head = head
	l.tidy(ctx)
	return head, nil
}

// commit appends what was derived from the book, unless the log has moved.
func (l *Ledger) commit(ctx context.Context, records ...record) error {
	announce := l.watch(true)
	at := l.book.Head
	if _, err := l.append(ctx, &at, records...); err != nil {
		return err
	}
	announce()
	return nil
}

// get returns a record, which is erased if it is a tombstone, and whether the key is taken.
func (l *Ledger) get(ctx context.Context, key string) (record, bool, error) {
	stored, found, err := l.store.Get(ctx, l.room, key)
	if err != nil || !found {
		return record{key: key}, false, err
	}
	r, err := decodeRecord(stored)
	return r, true, err
}

// message is get for a message's ID, or for the ID under which a reply was sent.
func (l *Ledger) message(ctx context.Context, id string) (record, bool, error) {
	r, found, err := l.get(ctx, messageKey(id))
	if err == nil && r.Alias != "" {
		return l.get(ctx, messageKey(r.Alias))
	}
	return r, found, err
}
