package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/state/store"
)

// window is how many read entries stay in the tail. They give prompts their
// context, and let late messages and edits land without a replay.
const window = 32

// item is an entry with its place in the log.
type item struct {
	state.Entry
	Seq      int64 `json:"seq"`
	Revision int   `json:"revision,omitempty"`
	// Named is that of an edited message's record, until it has a new reading.
	Named []state.Label `json:"named,omitempty"`
}

// compareItems gives the order of folding: as sent, and then as stored.
func compareItems(a, b *item) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Seq, b.Seq)) }

// weight estimates the bytes that the item holds.
func (it *item) weight() int {
	const overhead = 512
	if it.Message == nil {
		return overhead
	}
	return overhead + len(it.Message.Text)
}

// revision is a stored edit that has not replaced its message yet.
type revision struct {
	Key     string        `json:"key"`
	Seq     int64         `json:"seq"`
	Message state.Message `json:"message"`
}

// book is what memory holds of a room. Its exported fields are the checkpoint.
type book struct {
	Schema string     `json:"schema"`
	Head   store.Head `json:"head"`
	// Base is the fold of all entries before Tail, the last of them from Sealed.
	Base   *state.Fold `json:"base"`
	Sealed time.Time   `json:"sealed,omitzero"`
	// Tail holds the latest entries in order, and every unread one.
	Tail      []*item    `json:"tail"`
	Revisions []revision `json:"revisions,omitempty"`
	Messages  int        `json:"messages"`

	byID   map[string]*item // the messages in Tail
	unread int
	weight int
	saved  int64 // Head.Seq of the last checkpoint
	// front is Base with the first fronted entries of Tail, none of them unread. It may be nil.
	front   *state.Fold
	fronted int
	// announced is the state that the events so far describe, while further ones wait. See watch.
	announced *state.Snapshot
}

func newBook(schema *state.Schema) *book {
	return &book{Schema: schema.Fingerprint(), Base: state.NewFold(schema), byID: map[string]*item{}}
}

// restore returns the book in a checkpoint, or nil if it is damaged or from another schema.
func restore(schema *state.Schema, checkpoint []byte) *book {
	b := newBook(schema)
	if decode(checkpoint, b) != nil || b.Schema != schema.Fingerprint() {
		return nil
	}
	for _, it := range b.Tail {
		b.count(it, +1)
	}
	b.saved = b.Head.Seq
	return b
}

// absorb takes in the log's next record. It reports false if the record belongs
// before the tail, so that the room must be folded afresh.
func (b *book) absorb(r record) bool {
	switch {
	case r.Message != nil:
		return b.insert(&item{Entry: state.Entry{Time: r.Message.Time, Message: r.Message}, Seq: r.seq, Revision: len(r.Former), Named: r.Named})
	case len(r.Changes) > 0 || r.Action != nil:
		return b.insert(&item{Entry: state.Entry{Time: r.At, Changes: r.Changes, Action: r.Action}, Seq: r.seq})
	case r.Revision != nil:
		b.Revisions = append(b.Revisions, revision{r.key, r.seq, *r.Revision})
	case r.Reading != nil:
		if it := b.byID[r.Reading.Message]; it != nil && it.Unread() {
			it.Reading, it.Named = r.Reading, nil
			b.unread--
		}
	}
	return true
}

func (b *book) insert(it *item) bool {
	if !b.Sealed.IsZero() && it.Time.Before(b.Sealed) {
		return false
	}
	b.Tail = slices.Insert(b.Tail, b.touch(it), it)
	b.count(it, +1)
	if it.Message != nil {
		b.Messages++
	}
	return true
}

func (b *book) remove(it *item) {
	i := b.touch(it)
	b.Tail = slices.Delete(b.Tail, i, i+1)
	b.count(it, -1)
	b.Messages--
}

// position returns where an item is, or belongs, in the tail.
func (b *book) position(it *item) int {
	i, _ := slices.BinarySearchFunc(b.Tail, it, compareItems)
	return i
}

// touch returns an item's position, and forgets whatever was folded past it.
func (b *book) touch(it *item) int {
	i := b.position(it)
	if i < b.fronted {
		b.front, b.fronted = nil, 0
	}
	return i
}

// count keeps the tallies as an item enters (+1) or leaves (-1) the tail.
func (b *book) count(it *item, sign int) {
	b.weight += sign * it.weight()
	if it.Unread() {
		b.unread += sign
	}
	if it.Message != nil && sign > 0 {
		b.byID[it.Message.ID] = it
	} else if it.Message != nil {
		delete(b.byID, it.Message.ID)
	}
}

// firstUnread returns the position of the first unread entry, or the tail's length.
func (b *book) firstUnread() int {
	i := b.fronted
	for i < len(b.Tail) && !b.Tail[i].Unread() {
		i++
	}
	return i
}

// compact moves the read entries beyond the window into the base.
func (b *book) compact() {
	n := b.firstUnread() - window
	if n <= 0 {
		return
	}
	for _, it := range b.Tail[:n] {
		b.Base.Add(it.Entry)
		b.Sealed = it.Time
		b.count(it, -1)
	}
	clear(b.Tail[:n])
	b.Tail = b.Tail[n:]
	if b.fronted -= n; b.fronted < 0 {
		b.front, b.fronted = nil, 0
	}
	if n > maxCheckpointTail { // a replay left a large array and map behind
		b.Tail = slices.Clone(b.Tail)
		b.byID, b.unread, b.weight = map[string]*item{}, 0, 0
		for _, it := range b.Tail {
			b.count(it, +1)
		}
	}
}

// foldAt returns the fold of everything before a position at or after the first
// unread entry. The caller must not add to it.
func (b *book) foldAt(end int) *state.Fold {
	if b.front == nil {
		b.front = b.Base.Clone()
	}
	for first := b.firstUnread(); b.fronted < first; b.fronted++ {
		b.front.Add(b.Tail[b.fronted].Entry)
	}
	fold := b.front
	for _, it := range b.Tail[b.fronted:end] {
		if it.Unread() {
			continue
		}
		if fold == b.front {
			fold = fold.Clone()
		}
		fold.Add(it.Entry)
	}
	return fold
}

func (b *book) fold() *state.Fold { return b.foldAt(len(b.Tail)) }

// frontier is the time of the latest entry. Replies and the app's changes take
// it, so that they fold last whatever this machine's clock says.
func (b *book) frontier() time.Time {
	if len(b.Tail) == 0 {
		return b.Sealed
	}
	return b.Tail[len(b.Tail)-1].Time
}

// behind reports that something stored at or before a log position is not folded in.
func (b *book) behind(upTo int64) bool {
	return len(b.Revisions) > 0 && b.Revisions[0].Seq <= upTo ||
		b.unread > 0 && slices.ContainsFunc(b.Tail[b.fronted:], func(it *item) bool { return it.Seq <= upTo && it.Unread() })
}

// describe adds what a fold does not know. The state is stale if it is behind the log position.
func (b *book) describe(snap state.Snapshot, room string, upTo int64) state.Snapshot {
	snap.Room, snap.Messages, snap.Unread, snap.Stale = room, b.Messages, b.unread+len(b.Revisions), b.behind(upTo)
	return snap
}

func entriesOf(items []*item) []state.Entry {
	entries := make([]state.Entry, len(items))
	for i, it := range items {
		entries[i] = it.Entry
	}
	return entries
}
