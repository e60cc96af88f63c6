package cli

import (
	"time"

	"github.com/parley-dst/parley/adapters/transcript"
	"github.com/parley-dst/parley/state"
)

// align matches a room's events with what an earlier run stored, and returns
// the place after the last message that is there already.
//
// A chat without times may be given other times in each run. Its edits are moved
// back to the stored messages' clock, or the tracker would take them for new.
func align(events []transcript.Event, stored state.History) (resume int) {
	storedAt := map[string]time.Time{}
	for _, entry := range stored.Entries {
		if entry.Message != nil {
			storedAt[entry.Message.ID] = entry.Message.Time
		}
	}
	shifts := map[string]time.Duration{}
	for i := range events {
		message := &events[i].Message
		at, held := storedAt[message.ID]
		switch shift, seen := shifts[message.ID]; {
		case events[i].Kind == transcript.Post && held && !seen:
			shifts[message.ID], resume = at.Sub(message.Time), i+1
		case events[i].Kind == transcript.Edit:
			message.Edited = message.Edited.Add(shift)
		}
	}
	return resume
}

func messageIDs(history state.History) map[string]bool {
	ids := map[string]bool{}
	for _, entry := range history.Entries {
		if entry.Message != nil {
			ids[entry.Message.ID] = true
		}
	}
	return ids
}

func countEntries(history state.History, match func(state.Entry) bool) (n int) {
	for _, entry := range history.Entries {
		if match(entry) {
			n++
		}
	}
	return n
}
