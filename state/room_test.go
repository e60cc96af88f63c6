package state_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

// thursday is when the tests' chats start.
var thursday = time.Date(2027, time.March, 4, 18, 0, 0, 0, time.UTC)

const testSchema = `
intents: {chat: pass the time}
domains:
  meal:
    intents: {find: look for a place, book: book it}
    slots:
      cuisine: {type: enum, values: [thai, greek, indian], aliases: {indian: [curry]}}
      place: {required: true, values: [Bangkok Garden, "Luigi's"]}
      date: {type: date}
      time: {type: time, required: true}
      people: {type: int, merge: latest, validate: "min=1,max=20"}
      budget: {type: number, merge: min}
      stars: {type: int, merge: max}
      area: {merge: majority}
      tip: {type: int, merge: owner}
      diet: {merge: union}
      dish: {merge: each}
      outside: {type: bool}
  taxi:
    intents: {find: look for a ride}
    slots:
      to: {required: true}
      time: {type: time}
  weather:
`

func parse(t require.TestingT, source string) *state.Schema {
	schema, err := state.ParseSchema([]byte(source))
	require.NoError(t, err)
	return schema
}

// room takes messages through Check and Add, as a tracker does.
type room struct {
	t       require.TestingT
	fold    *state.Fold
	now     time.Time
	entries []state.Entry
}

func newRoom(t testing.TB) *room { return roomWith(t, parse(t, testSchema)) }

func roomWith(t require.TestingT, schema *state.Schema) *room {
	return &room{t: t, fold: state.NewFold(schema), now: thursday}
}

func (r *room) add(entry state.Entry) {
	entry.Time = r.now
	r.entries = append(r.entries, entry)
	r.fold.Add(entry)
	r.now = r.now.Add(time.Minute)
}

// message returns the room's next message. IDs count the entries: m1, m2 and so on.
func (r *room) message(speaker, text string) state.Message {
	name := strings.ToUpper(speaker[:1]) + speaker[1:]
	return state.Message{ID: fmt.Sprint("m", len(r.entries)+1), Speaker: speaker, Name: name, Time: r.now, Text: text}
}

// read adds a message with a proposed reading, and returns the reading as checked.
func (r *room) read(message state.Message, proposed state.Reading) state.Reading {
	proposed.Message, proposed.Summary = message.ID, cmp.Or(proposed.Summary, "summary of "+message.ID)
	checked := r.fold.Check([]state.Message{message}, []state.Reading{proposed})
	require.Len(r.t, checked, 1)
	r.add(state.Entry{Message: &message, Reading: &checked[0]})
	return checked[0]
}

// talk adds a message that quotes its changes correctly.
func (r *room) talk(speaker string, label state.Label, changes ...state.Change) state.Reading {
	text := "well,"
	for i, c := range changes {
		changes[i].Quote = strings.TrimSpace(fmt.Sprint(c.Op, " ", c.Value))
		text += " " + changes[i].Quote
	}
	return r.read(r.message(speaker, text), state.Reading{Label: label, Changes: changes})
}

// say is talk about the meal.
func (r *room) say(speaker string, changes ...state.Change) state.Reading {
	return r.talk(speaker, state.Label{Domain: "meal"}, changes...)
}

// play says lines such as "ana want thai, want greek" about one slot of the meal.
// A withdrawal is written "withdraw", "withdraw:veto" or "withdraw thai".
func (r *room) play(slot string, lines ...string) {
	for _, line := range lines {
		speaker, rest, _ := strings.Cut(line, " ")
		var changes []state.Change
		for words := range strings.SplitSeq(rest, ", ") {
			verb, value, _ := strings.Cut(words, " ")
			op, part, _ := strings.Cut(verb, ":")
			changes = append(changes, state.Change{Op: state.Op(op), Part: state.Op(part), Slot: slot, Value: value})
		}
		r.say(speaker, changes...)
	}
}

func (r *room) apply(changes ...state.Change) {
	checked, err := r.fold.CheckApp(r.now, changes)
	require.NoError(r.t, err)
	r.add(state.Entry{Changes: checked})
}

// act records a tool's run on the values that the goal has now.
func (r *room) act(goal string, action state.Action) {
	g := r.goal(goal)
	action.Goal, action.Domain, action.Digest = g.ID, g.Domain, g.Digest(action.Slots...)
	action.Key, action.Tool = cmp.Or(action.Key, fmt.Sprint("k", len(r.entries))), cmp.Or(action.Tool, "book")
	r.add(state.Entry{Action: &action})
}

func (r *room) goal(id string) state.Goal {
	goal, ok := r.fold.Snapshot().Goal(id)
	require.True(r.t, ok, "the room has no goal %s", id)
	return goal
}

// slot returns a slot of the first goal.
func (r *room) slot(name string) state.Decision { return r.goal("g1").Slots[name] }

func want(slot, value string) state.Change {
	return state.Change{Op: state.Want, Slot: slot, Value: value}
}

func veto(slot, value string) state.Change {
	return state.Change{Op: state.Veto, Slot: slot, Value: value}
}

func jsonOf(t require.TestingT, value any) string {
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return string(data)
}
