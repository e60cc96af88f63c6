package offline

import (
	"cmp"
	"slices"

	"github.com/parley-dst/parley/state"
)

// room is what is known just before a message.
type room struct {
	*index
	state  state.Snapshot
	fold   *state.Fold
	past   []state.Entry // messages, oldest first
	quoted []state.Entry
	cut    map[string]span // the words of the goals' values and summaries, which each message needs again
}

func newRoom(index *index, batch state.Batch) *room {
	past := slices.DeleteFunc(slices.Clone(batch.Earlier), func(e state.Entry) bool { return e.Message == nil })
	fold := cmp.Or(batch.Fold, state.NewFold(batch.Schema)).Clone()
	return &room{index: index, state: batch.State, fold: fold, past: past, quoted: batch.Quoted, cut: map[string]span{}}
}

// pass moves on past an entry. A fresh reading is checked first, as the tracker will check it.
func (r *room) pass(entry state.Entry, fresh bool) {
	if fresh {
		entry.Reading = &r.fold.Check([]state.Message{*entry.Message}, []state.Reading{*entry.Reading})[0]
	}
	r.fold.Add(entry)
	r.state = r.fold.View()
	if entry.Message != nil {
		r.past = append(r.past, entry)
	}
}

func (r *room) wordsOf(text string) span {
	if _, ok := r.cut[text]; !ok {
		r.cut[text] = bare(text)
	}
	return r.cut[text]
}

// answered returns the message that one replies to, or else the one before it, or else none.
func (r *room) answered(message state.Message) state.Entry {
	for _, entries := range [][]state.Entry{r.past, r.quoted} {
		for _, entry := range slices.Backward(entries) {
			if message.ReplyTo == "" || entry.Message.ID == message.ReplyTo {
				return entry
			}
		}
	}
	return state.Entry{}
}
