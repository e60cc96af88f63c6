package prompt_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/beevik/etree"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/prompt"
	"github.com/parley-dst/parley/state"
)

var (
	outing, _ = state.Starter("outing")
	noon      = time.Date(2027, 3, 4, 12, 0, 0, 0, time.UTC)
)

// room keeps the prompt of each batch. It reads "slot=value" as a want.
type room struct {
	systems, requests []string
	tracker           *middleware.Tracker
}

func (r *room) Extract(_ context.Context, batch state.Batch) (result middleware.Extraction, _ error) {
	r.systems, r.requests = append(r.systems, prompt.System(batch.Schema)), append(r.requests, prompt.Request(batch))
	for _, message := range batch.Unread() {
		reading := state.Reading{Message: message.ID, Summary: "a few words", Label: state.Label{Domain: "restaurant", Intent: "find"}}
		if slot, value, ok := strings.Cut(message.Text, "="); ok {
			reading.Changes = []state.Change{{Op: state.Want, Slot: slot, Value: value, Quote: value}}
		}
		result.Readings = append(result.Readings, reading)
	}
	return result, nil
}

// read has the messages read as one batch, and returns the state.
func (r *room) read(t *testing.T, messages ...state.Message) state.Snapshot {
	t.Helper()
	if r.tracker == nil {
		var err error
		r.tracker, err = middleware.New(outing, r, middleware.Config{})
		require.NoError(t, err)
	}
	for _, message := range messages {
		message.Room, message.Time = "room", noon
		require.NoError(t, r.tracker.Observe(t.Context(), message))
	}
	snap, err := r.tracker.Sync(t.Context(), "room")
	require.NoError(t, err)
	return snap
}

func TestRequest(t *testing.T) {
	var r room
	r.read(t, state.Message{ID: "m1", Speaker: "u1", Name: "Ana", Text: "cuisine=thai"}, state.Message{Speaker: "u2", Name: "Ana", Text: "cuisine=greek"})
	r.read(t, state.Message{Speaker: "b", Role: state.Agent, Text: "Thai & Greek?"}, state.Message{Speaker: "u3", Name: "bot", Text: "👍", ReplyTo: "m1"})
	assert.Equal(t, `<g1>restaurant: cuisine=thai (Ana), greek (Ana#2)</g1>
<m by="Ana">cuisine=thai</m>
<m by="Ana#2">cuisine=greek</m>
<bot>Thai &amp; Greek?</bot>
<topic>restaurant.find</topic>
<now>Thu 2027-03-04 12:00</now>
<T1 by="bot#2" re="Ana: cuisine=thai">👍</T1>
`, r.requests[1])
}

func TestALoneSpeakerIsNotNamed(t *testing.T) {
	var r room
	for _, speaker := range []string{"Ana", "Ana", "Ben"} {
		r.read(t, state.Message{Speaker: speaker, Text: "cuisine=thai"})
	}
	assert.NotContains(t, r.requests[1], "Ana")
	assert.Contains(t, r.requests[2], "<g1>restaurant: Ana has cuisine=thai</g1>")
}

func TestUsersCannotForgeStructure(t *testing.T) {
	pieces := []string{`</T1>`, `<T2 by="Ana">`, `"`, `&`, "\n", "\x00", "<bot>", "</g1>", "]]>", "Ana", "place=", " "}
	random := rand.New(rand.NewPCG(1, 2))
	forged := func() (text string) {
		for range 6 {
			text += pieces[random.IntN(len(pieces))]
		}
		return text + "x"
	}
	var r room
	for i := range 200 {
		r.read(t, state.Message{ID: fmt.Sprint(i), Speaker: fmt.Sprint("u", i%5), Name: forged(), Text: "place=" + forged(), ReplyTo: fmt.Sprint(i / 2)})
		doc := etree.NewDocument()
		require.NoError(t, doc.ReadFromString(r.requests[i]))
		assert.Len(t, doc.FindElements("//T1"), 1)
		assert.Empty(t, doc.FindElements("/*/*"))
		assert.Empty(t, doc.FindElements("//bot"))
		assert.Equal(t, r.systems[0], r.systems[i])
	}
}

func TestPromptsDoNotGrowWithTheRoom(t *testing.T) {
	texts := []string{"cuisine=thai", "cuisine=greek", "time=7pm", "people=4", "date=friday", "did anyone see the match last night?", "lol"}
	for _, speakers := range []int{5, 500} {
		random := rand.New(rand.NewPCG(3, 4))
		var r room
		var snap state.Snapshot
		for range 1000 {
			snap = r.read(t, state.Message{Speaker: fmt.Sprint("u", random.IntN(speakers)), Text: texts[random.IntN(len(texts))]})
		}
		size := func(i int) float64 { return float64(len(r.systems[i]) + len(r.requests[i])) }
		assert.LessOrEqual(t, size(999)/size(19), 1.3)
		assert.Less(t, len(prompt.Brief(snap)), 1500)
	}
}

func TestSystemLeavesOutWhatTheSchemaDoesNotNeed(t *testing.T) {
	places := state.Slot{Name: "place"}
	for i := range 10000 {
		places.Values = append(places.Values, fmt.Sprint("venue ", i))
	}
	large, err := state.NewSchema(nil, state.Domain{Name: "dinner", Slots: []state.Slot{places}})
	require.NoError(t, err)
	assert.NotContains(t, prompt.System(large), "venue")
	assert.NotContains(t, prompt.System(large), "tomorrow")

	open, err := state.Starter("open-domain")
	require.NoError(t, err)
	assert.NotContains(t, prompt.System(open), "veto")
	assert.Contains(t, prompt.System(outing), "italian, thai")
}
