package state_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

func TestQuotes(t *testing.T) {
	for _, c := range []struct {
		text, quote string
		holds       bool
	}{
		{"Thai for me", "thai", true},
		{"not\n  THAI!", " not thai ", true},
		{"at 7 pm", "7pm", true},
		{"Luigi’s, please", "luigi's", true},
		{"cafe\u0301 first", "CAFÉ", true},
		{"ΟΔΟΣ", "οδος", true},
		{"Thailand has good thai", "thai", true},
		{"th\u200bai", "thai", true},
		{"greek for me", "thai", false},
		{"thai is not bad", "not thai", false},
		{"thai", "", false},
		{"thai", " \u200b\n", false},

		{"off to Thailand", "thai", false},
		{"I cannot", "not", false},
		{"14 of us", "4", false},
		{"7.50 each", "50", false},
		{"1,200 each", "1", false},
		{"at 19:30", "30", false},
		{"I can't do friday", "I can", false},
		{"room 4, please", "4", true},
		{"4-5 of us", "5", true},
		{"Luigi's", "Luigi", true},
		{"тайская кухня", "тай", false},
		{"明日は韓国料理がいい", "韓国料理", true},
		{"ラーメン4人で", "4", true},
		{"อยากกินอาหารไทย", "อาหารไทย", true},
		{"피자가 좋아", "피자", true},

		{"👍", "👍", true},
		{"yes👍🏽", "👍", true},
		{"❤️", "❤", true},
		{"thai🍜", "thai", true},
		{"👎", "👍", false},
		{"thai 👎", "thai 👍", false},
		{"thai", "thai 👍", false},
	} {
		r := newRoom(t)
		change := state.Change{Op: state.Want, Slot: "cuisine", Value: "thai", Quote: c.quote}
		reading := r.read(r.message("ana", c.text), state.Reading{Changes: []state.Change{change}})
		assert.Equal(t, c.holds, len(reading.Changes) == 1, "%q in %q", c.quote, c.text)
		assert.Equal(t, c.holds, len(reading.Rejected) == 0, "%q in %q", c.quote, c.text)
	}
}

func TestARejectedChangeLeavesTheEarlierValue(t *testing.T) {
	for reason, change := range map[string]state.Change{
		`no slot "music"`:            want("music", "jazz"),
		`no slot "people" in "moon"`: {Op: state.Want, Domain: "moon", Slot: "people", Value: "5"},
		"not a valid int":            want("people", "lots"),
		"breaks the rule":            want("people", "200"),
		"the value is empty":         want("people", ""),
		"not one of the allowed":     veto("cuisine", "martian"),
		"longer than 200":            want("place", strings.Repeat("x", 201)),
		"cannot have bounds":         {Op: state.AtMost, Slot: "cuisine", Value: "thai"},
		`no part "all"`:              {Op: state.Withdraw, Slot: "people", Part: "all"},
		`the change "settle"`:        {Op: state.Settle, Slot: "people", Value: "5"},
		`the change "leave"`:         {Op: state.Leave, Speaker: "ana"},
		`the change "assign"`:        {Op: state.Assign, Speaker: "ana"},
	} {
		t.Run(reason, func(t *testing.T) {
			r := newRoom(t)
			r.say("ana", want("people", "4"))
			r.say("ana", change, want("time", "7pm"))

			assert.Equal(t, "4", r.slot("people").Value.String())
			assert.Equal(t, "19:00", r.slot("time").Value.String(), "the rest of the message counts")
			rejected := r.fold.Snapshot().Rejected
			require.Len(t, rejected, 1)
			assert.Contains(t, rejected[0].Reason, reason)
			assert.Equal(t, []string{"m2", "ana"}, []string{rejected[0].Message, rejected[0].Speaker})
		})
	}
}

func TestAChangeBelongsToTheAuthorOfItsMessage(t *testing.T) {
	r := newRoom(t)
	r.say("cara", want("cuisine", "thai"))
	r.say("ben",
		state.Change{Op: state.Want, Slot: "diet", Value: "vegan", Speaker: "cara", Name: "Cara"},
		state.Change{Op: state.Withdraw, Slot: "cuisine", Speaker: "cara"})
	assert.JSONEq(t, `{"ben":{"want":["vegan"]}}`, jsonOf(t, r.slot("diet").Speakers))
	assert.JSONEq(t, `{"cara":{"want":["thai"]}}`, jsonOf(t, r.slot("cuisine").Speakers))
	assert.Equal(t, "Ben", r.goal("g1").Name("ben"))
}

func TestCheckTakesOneSummarisedReadingForEachMessageOfAPerson(t *testing.T) {
	fold := newRoom(t).fold
	thai := []state.Change{{Op: state.Want, Slot: "cuisine", Value: "thai", Quote: "thai"}}
	checked := fold.Check([]state.Message{
		{ID: "skipped", Speaker: "ana", Text: "thai"},
		{ID: "unsummarised", Speaker: "ana", Text: "thai"},
		{ID: "offer", Speaker: "bot", Role: state.Agent, Text: "thai?"},
		{ID: "first", Speaker: "ana", Text: "thai"},
		{ID: "second", Speaker: "ben", Text: "sure"},
	}, []state.Reading{
		{Message: "second", Summary: "quotes the message before", Act: "shouting", Changes: thai},
		{Message: "invented", Summary: "no such message", Changes: thai},
		{Message: "unsummarised", Summary: " ", Changes: thai},
		{Message: "offer", Summary: "the bot has no stance", Changes: thai},
		{Message: "first", Summary: "wants\nThai", Act: "Directive", Changes: thai, SetAside: "forged", Rejected: []state.Rejection{{Reason: "forged"}}},
		{Message: "first", Summary: "repeated"},
	})
	require.Len(t, checked, 2)
	assert.Equal(t, state.Reading{
		Message: "first", Summary: "wants Thai", Act: state.Directive, Label: state.Label{Domain: "meal", Goal: "g1"},
		Changes: []state.Change{{Op: state.Want, Goal: "g1", Domain: "meal", Slot: "cuisine", Value: "thai", Quote: "thai"}},
	}, checked[0])
	assert.Empty(t, checked[1].Act)
	assert.Empty(t, checked[1].Changes)
	assert.Empty(t, fold.Snapshot().Goals, "checking leaves the fold as it is")
}

func TestLimitsOnAStanceAndAMessageAreReported(t *testing.T) {
	r := newRoom(t)
	var vetoes []state.Change
	for i := range 70 {
		vetoes = append(vetoes, veto("area", fmt.Sprint("zone ", i)))
	}
	r.say("ana", vetoes...)
	r.say("ana", veto("area", "Soho"))
	assert.Len(t, r.slot("area").Speakers["ana"].Veto, 64)
	rejected := r.fold.Snapshot().Rejected
	require.Len(t, rejected, 2)
	assert.Contains(t, rejected[0].Reason, "at most 64 changes")
	assert.Contains(t, rejected[1].Reason, "at most 64 wants and vetoes")
}

func TestWhatCouldNotBeReadStaysUnclearUntilItsSpeakerClearsIt(t *testing.T) {
	for name, clarification := range map[string]state.Change{"restate": veto("cuisine", "thai"), "confirm": {Op: state.Confirm}} {
		t.Run(name, func(t *testing.T) {
			r := newRoom(t)
			r.say("ben", veto("cuisine", "siamese"), want("cuisine", "greek"))
			r.say("ben", want("time", "7pm"))
			r.say("ana", want("cuisine", "greek"), state.Change{Op: state.Confirm})
			assert.Equal(t, []state.Question{{Slot: "cuisine", Speakers: []string{"ben"}}}, r.goal("g1").Next().Unclear)

			r.say("ben", clarification)
			assert.Empty(t, r.goal("g1").Unclear)
		})
	}
}

func TestAMessageSetAsideCastsDoubtOnItsAuthorsGoals(t *testing.T) {
	r := newRoom(t)
	r.say("ana", want("cuisine", "thai"))
	r.talk("ben", state.Label{Domain: "taxi"}, want("to", "home"))
	r.add(state.Entry{Message: new(r.message("ana", "???")), Reading: &state.Reading{SetAside: "the model refused it"}})
	assert.Len(t, r.goal("g1").Unclear, 1)
	assert.Empty(t, r.goal("g2").Unclear)
	assert.Equal(t, "the model refused it", r.fold.Snapshot().Rejected[0].Reason)
}

func TestCheckAppRefusesWhatCannotBeDone(t *testing.T) {
	r := newRoom(t)
	r.say("ana", want("cuisine", "thai"))
	before := r.fold.Snapshot()
	for cause, change := range map[string]state.Change{
		"no such change":    {Op: "book", Goal: "g1"},
		"no speaker":        {Op: state.Want, Goal: "g1", Slot: "people", Value: "4"},
		`no goal "g9"`:      {Op: state.Drop, Goal: "g9"},
		"no such goal":      {Op: state.Drop, Domain: "taxi"},
		"not in domain":     {Op: state.Drop, Goal: "g1", Domain: "taxi"},
		"that has slots":    {Op: state.Open, Domain: "weather"},
		"breaks the rule":   {Op: state.Settle, Goal: "g1", Slot: "people", Value: "0"},
		"cannot be settled": {Op: state.Settle, Goal: "g1", Slot: "dish", Value: "soup"},
	} {
		button := state.Change{Op: state.Want, Slot: "people", Value: "4", Speaker: "ben"}
		_, err := r.fold.CheckApp(r.now, []state.Change{button, change})
		assert.ErrorContains(t, err, cause)
		assert.ErrorContains(t, err, "change 2")
	}
	assert.Equal(t, before, r.fold.Snapshot())
}
