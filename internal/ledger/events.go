package ledger

import (
	"slices"

	"github.com/parley-dst/parley/state"
)

// watch returns a function that announces what has changed in the book since,
// changes of topic only if topics is set.
//
// Until an edited message is read again, the state lacks what it said: a veto
// with a typo fixed would seem lifted. So the events wait for that reading, and
// then tell the difference from before the edit.
func (l *Ledger) watch(topics bool) func() {
	if l.notify == nil || l.book == nil {
		return func() {}
	}
	view := func() state.Snapshot { return l.book.describe(l.book.fold().View(), l.room, 0) }
	before := l.book.announced
	if before == nil || !l.book.rereading() { // another replica may have read the edit
		before = new(view())
	}
	return func() {
		switch {
		case l.book == nil:
		case l.book.rereading():
			l.book.announced = before
		default:
			l.book.announced = nil
			l.notify(slices.DeleteFunc(state.Events(*before, view()), func(e state.Event) bool { return !topics && e.Kind == state.TopicChanged }))
		}
	}
}

// rereading reports an edited message that is unread.
func (b *book) rereading() bool {
	return slices.ContainsFunc(b.Tail[b.fronted:], func(it *item) bool { return it.Revision > 0 && it.Unread() })
}
