package page

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

// chat builds a room's history from scripted readings.
type chat struct {
	t       testing.TB
	schema  *state.Schema
	fold    *state.Fold
	now     time.Time
	entries []state.Entry
}

func newChat(t testing.TB) *chat {
	schema, err := state.Starter("outing")
	require.NoError(t, err)
	return &chat{t: t, schema: schema, fold: state.NewFold(schema), now: time.Date(2027, time.March, 4, 18, 0, 0, 0, time.UTC)}
}

func (c *chat) add(entry state.Entry) {
	entry.Time, c.now = c.now, c.now.Add(time.Minute)
	c.entries = append(c.entries, entry)
	c.fold.Add(entry)
}

func (c *chat) message(name, text string) *state.Message {
	return &state.Message{ID: fmt.Sprint("m", len(c.entries)+1), Speaker: strings.ToLower(name), Name: name, Time: c.now, Text: text}
}

// say adds a message. Its label is "domain intent goal", or the start of that.
func (c *chat) say(name, text, label, summary string, changes ...state.Change) {
	message, words := c.message(name, text), append(strings.Fields(label), "", "", "")
	reading := state.Reading{
		Message: message.ID, Summary: summary, Changes: changes, Label: state.Label{Domain: words[0], Intent: words[1], Goal: words[2]},
		NewTopic: label != "" && words[1] != "book",
	}
	c.add(state.Entry{Message: message, Reading: &c.fold.Check([]state.Message{*message}, []state.Reading{reading})[0]})
}

func (c *chat) history(name string) state.History {
	history := state.Replay(c.schema, c.entries)
	history.State.Room = name
	return history
}

func said(op state.Op, slot, value, quote string) state.Change {
	return state.Change{Op: op, Slot: slot, Value: value, Quote: quote}
}

// dinner is the chat in docs/page.png.
func dinner(t testing.TB) *chat {
	c := newChat(t)
	c.say("Ana", "Dinner on Friday? I fancy Thai, say 7pm", "restaurant find", "Ana proposes Thai on Friday at seven",
		said(state.Want, "date", "friday", "on Friday"), said(state.Want, "cuisine", "thai", "I fancy Thai"), said(state.Want, "time", "7pm", "say 7pm"))
	c.say("Ben", "friday works but please not thai again", "", "Ben takes Friday and rules out Thai",
		said(state.Want, "date", "friday", "friday works"), said(state.Veto, "cuisine", "thai", "not thai"))
	c.say("Cara", "I'm in for Friday, vegan, and 30 a head at most", "", "Cara joins, with a diet and a budget",
		said(state.Want, "date", "friday", "in for Friday"), said(state.Want, "diet", "vegan", "vegan"), said(state.AtMost, "budget", "30", "30 a head at most"))
	c.say("Ben", "I'll get us a cab from the station", "taxi find", "Ben offers a taxi from the station",
		said(state.Want, "from", "the station", "from the station"))
	c.say("Cara", "Greek then? Table for 300 😄 I can't do before 6:30", "restaurant find", "Cara suggests Greek, from half past six",
		said(state.Want, "cuisine", "greek", "Greek then?"), said(state.Want, "people", "300", "Table for 300"), said(state.AtLeast, "time", "18:30", "can't do before 6:30"))
	c.say("Ana", "Greek is fine. Book the Olive Tree for 3", "restaurant book", "Ana gives way and asks for a table",
		said(state.Want, "cuisine", "greek", "Greek is fine"), said(state.Want, "place", "olive tree", "the Olive Tree"), said(state.Want, "people", "3", "for 3"))
	return c
}

// busy is a chat in which people keep changing their minds, about one goal after another.
func busy(t testing.TB, messages, speakers, goals int) *chat {
	c := newChat(t)
	slots := []string{"people", "budget", "dish", "place"}
	for i := range messages {
		name, value := fmt.Sprint("Person ", i%speakers), fmt.Sprint(1+i%17)
		switch {
		case i%(messages/goals) == 0:
			c.say(name, "what about next week?", "restaurant find new", "starts another plan")
		case i%25 == 24:
			c.say(name, "did you see the match?", "other", "asks about football")
		default:
			label := map[bool]string{true: "restaurant find"}[i%25 == 0]
			c.say(name, "I would say "+value+", if that suits", label, "asks for "+value, said(state.Want, slots[i/3%len(slots)], value, "say "+value))
		}
	}
	return c
}
