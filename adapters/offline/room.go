package offline

import (
	"cmp"
	"slices"
	"time"

	"github.com/parley-dst/parley/state"
)

// room is what is known just before a message.
type room struct {
	*index
	state  state.Snapshot
	fold   *state.Fold   // made only if the state has to move on within a batch
	past   []state.Entry // messages, oldest first
	quoted []state.Entry
	cut    map[string]span // the words of the goals' values and summaries, which each message needs again
}

func newRoom(index *index, batch state.Batch) *room {
	past := slices.DeleteFunc(slices.Clone(batch.Earlier), func(e state.Entry) bool { return e.Message == nil })
	return &room{index: index, state: batch.State, past: past, quoted: batch.Quoted, cut: map[string]span{}}
}

// pass moves on past an entry. A fresh reading is checked first, as the tracker will check it.
func (r *room) pass(entry state.Entry, fresh bool) {
	if r.fold == nil {
		since := entry.Time
		if len(r.past) > 0 {
			since = r.past[len(r.past)-1].Time
		}
		r.fold = resume(r.schema, r.state, since)
	}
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

// resume rebuilds a fold from a snapshot, as far as reading needs it: the
// goals, the stances of those not dropped, and the current segment.
func resume(schema *state.Schema, snap state.Snapshot, now time.Time) *state.Fold {
	fold := state.NewFold(schema)
	say := func(speaker string, reading state.Reading) {
		fold.Add(state.Entry{Time: now, Message: &state.Message{Speaker: speaker}, Reading: &reading})
	}
	goals := slices.SortedFunc(slices.Values(snap.Goals), func(a, b state.Goal) int { return cmp.Compare(a.Recency, b.Recency) })
	for _, goal := range goals {
		say(goal.Owner, state.Reading{Summary: goal.About, Label: state.Label{Domain: goal.Domain, Goal: goal.ID}})
		fold.Add(state.Entry{Time: now, Changes: remake(goal)})
	}
	if segment := snap.Segment(); segment.Domain != "" {
		say("", state.Reading{Label: state.Label{Domain: segment.Domain, Intent: segment.Intent}})
	}
	return fold
}

// remake returns the changes that bring a new goal to where this one is.
func remake(goal state.Goal) (changes []state.Change) {
	add := func(slot string, said state.Statement) {
		changes = append(changes, state.Change{
			Op: said.Op, Goal: goal.ID, Domain: goal.Domain, Slot: slot, Value: said.Value.String(), Speaker: said.Speaker, Name: goal.Names[said.Speaker],
		})
	}
	if goal.Status == state.Dropped {
		add("", state.Statement{Op: state.Drop})
		return changes
	}
	for slot, decision := range goal.Slots {
		if decision.Settled {
			add(slot, state.Statement{Op: state.Settle, Value: decision.Value})
		}
		for _, said := range decision.Evidence {
			add(slot, said)
		}
	}
	return changes
}
