package cli

import (
	"io"
	"sync"

	"github.com/parley-dst/parley/adapters/transcript"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// tally adds up, over all rooms, what the printed state does not tell. Above all,
// no message is passed over or mixed with another chat's without a word.
type tally struct {
	mu       sync.Mutex
	repeated int // messages that the store had already
	erased   int // messages that the store had erased
	foreign  int // messages in the same rooms that are not from this chat
	setAside int
	stale    staleError
}

func (t *tally) add(events []transcript.Event, before, after state.History, failure error) {
	standing := map[string]bool{} // by ID; false once the chat deletes it
	for _, event := range events {
		if _, known := standing[event.Message.ID]; !known || event.Kind == transcript.Delete {
			standing[event.Message.ID] = event.Kind != transcript.Delete
		}
	}
	had, has := messageIDs(before), messageIDs(after)

	t.mu.Lock()
	defer t.mu.Unlock()
	for id := range had {
		if _, ours := standing[id]; ours {
			t.repeated++
		} else {
			t.foreign++
		}
	}
	for id, stands := range standing {
		if stands && !has[id] {
			t.erased++
		}
	}
	t.setAside += countEntries(after, func(e state.Entry) bool { return e.Reading != nil && e.Reading.SetAside != "" })
	if after.State.Stale {
		t.stale.rooms++
		t.stale.unread += after.State.Unread
		if t.stale.cause == nil {
			t.stale.cause = failure
		}
	}
}

func (t *tally) report(w io.Writer, usage middleware.Usage) {
	for _, note := range []struct {
		n      int
		format string
	}{
		{t.repeated, "the store already had %s of this chat"},
		{t.erased, "left out %s erased from the store earlier; use --room to start afresh"},
		{t.foreign, "the state includes %s stored earlier and not in this chat; use --room to keep chats apart"},
		{t.setAside, "set aside %s that could not be read; see the rejections"},
	} {
		if note.n > 0 {
			say(w, note.format, count(note.n, "message"))
		}
	}
	if usage.Calls > 0 {
		say(w, "%s: %d input tokens (%d cached), %d output tokens", count(usage.Calls, "model call"), usage.Input, usage.Cached, usage.Output)
	}
}

func (t *tally) failure() error {
	if t.stale.rooms == 0 {
		return nil
	}
	return &t.stale
}
