package chattest

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

// conversation plays one group chat, with an edit and redeliveries, through the
// adapter and straight into a second tracker. Every adapter must match that
// reference, and so the others, in all but the form of its IDs.
func conversation(t *testing.T, r *Rig, p Platform) {
	chatter := []Line{
		{N: 1, From: Ana, Text: "Dinner on friday? I want thai"},
		{N: 2, From: Ben, Text: "I'd rather have greek"},
		{N: 3, From: Cara, Text: "not italian, and I'm vegan"},
	}
	edit := Line{N: 2, From: Ben, Text: "I want thai too"}
	question := Line{N: 4, From: Cara, Text: "can we get a table for 3 at 7pm?", Mention: true}

	p.say(chatter...)
	p.Deliver(p.Edit(edit))
	p.say(question)
	r.Posts(1)
	p.say(question, chatter[1])
	p.Deliver(p.Edit(edit))
	p.Stop()

	reference := NewRig(t)
	for _, line := range chatter {
		require.NoError(t, reference.Bot.Tracker().Observe(t.Context(), p.message(line)))
	}
	require.NoError(t, reference.Bot.Tracker().Edit(t.Context(), p.message(edit)))
	_, err := reference.Bot.Answer(t.Context(), p.message(question))
	require.NoError(t, err)

	got := r.State(p.Group)
	assert.JSONEq(t, asJSON(t, reference.State(p.Group)), asJSON(t, got))
	goal, _ := got.Current("restaurant")
	for slot, value := range map[string]string{"cuisine": "thai", "date": "2027-03-05", "time": "19:00", "people": "3"} {
		assert.Equal(t, value, goal.Slots[slot].Value.String(), slot)
	}
	assert.Len(t, r.Posts(0), 1)
	assert.EqualValues(t, 1, r.turns.Load())
	assert.Empty(t, r.Log())
}

func (p Platform) message(line Line) state.Message {
	if line.Mention {
		line.Text = "@" + Self.Name + " " + line.Text
	}
	return state.Message{
		Room: p.Group, ID: p.MessageID(line.N), Speaker: p.SpeakerID(line.From.N), Name: line.From.Name,
		Time: Time(line.N), Text: line.Text,
	}
}

func asJSON(t *testing.T, snap state.Snapshot) string {
	data, err := json.Marshal(snap)
	require.NoError(t, err)
	return string(data)
}
