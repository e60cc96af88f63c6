package state_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

const day = 24 * time.Hour

// readyRoom has a meal, g1, that Ana owns and that is ready.
func readyRoom(t *testing.T) *room {
	r := newRoom(t)
	r.say("ana", want("place", "Luigi's"), want("time", "7pm"))
	return r
}

func TestReadiness(t *testing.T) {
	r := newRoom(t)
	for _, step := range []struct {
		slot, line string
		missing    []string
	}{
		{"cuisine", "ana want thai", []string{"place", "time"}},
		{"place", "ana any", []string{"place", "time"}},
		{"time", "ana want 7pm", []string{"place"}},
		{"place", "ben want Luigi's", nil},
		{"cuisine", "ben want greek", nil},
		{"time", "ben want 8pm", []string{"time"}},
	} {
		r.play(step.slot, step.line)
		assert.Equal(t, step.missing, r.goal("g1").Missing, step.line)
		assert.Equal(t, step.missing == nil, r.goal("g1").Ready, step.line)
	}
}

func TestAFurtherGoalStartsEmptyAndTalkResumesTheLastOne(t *testing.T) {
	r := readyRoom(t)
	r.talk("ben", state.Label{Domain: "meal", Goal: "new"}, want("date", "saturday"))
	assert.Equal(t, "ben", r.goal("g2").Owner)
	assert.Len(t, r.goal("g2").Slots, 1)

	r.talk("ana", state.Label{Domain: "taxi"}, want("time", "6pm"))
	r.say("ana", want("time", "9pm"))
	r.talk("ana", state.Label{Goal: "g1"})
	r.say("ana", want("people", "2"))
	for id, clock := range map[string]string{"g1": "19:00", "g2": "21:00", "g3": "18:00"} {
		assert.Equal(t, clock, r.goal(id).Slots["time"].Value.String())
	}
	current, _ := r.fold.Snapshot().Current("meal")
	assert.Equal(t, "g1", current.ID)
	assert.Contains(t, current.Slots, "people")
}

func TestAMadeUpGoalIDKeepsItsMeaningThroughABatch(t *testing.T) {
	r := readyRoom(t)
	var messages []state.Message
	var readings []state.Reading
	for i, label := range []state.Label{{Domain: "taxi"}, {Domain: "meal", Goal: "g2"}, {Domain: "meal", Goal: "g1"}, {Domain: "meal", Goal: "g2"}} {
		messages = append(messages, state.Message{ID: fmt.Sprint(i), Speaker: "ana", Time: r.now, Text: "hm"})
		readings = append(readings, state.Reading{Message: fmt.Sprint(i), Summary: "hm", Label: label})
	}
	var goals []string
	for _, reading := range r.fold.Check(messages, readings) {
		goals = append(goals, reading.Goal)
	}
	assert.Equal(t, []string{"g2", "g3", "g1", "g3"}, goals)
}

func TestOnlyTheOwnerOrTheAppDropsAGoal(t *testing.T) {
	r := readyRoom(t)
	r.say("ben", state.Change{Op: state.Drop})
	assert.Equal(t, state.Opened, r.goal("g1").Status)
	assert.Contains(t, r.fold.Snapshot().Rejected[0].Reason, "owner")

	r.apply(state.Change{Op: state.Assign, Goal: "g1", Speaker: "ben"})
	r.say("ben", state.Change{Op: state.Drop})
	assert.Equal(t, state.Dropped, r.goal("g1").Status)
	assert.False(t, r.goal("g1").Ready)

	r.apply(state.Change{Op: state.Reopen, Goal: "g1"})
	assert.True(t, r.goal("g1").Ready)
	r.apply(state.Change{Op: state.Drop, Domain: "meal"})
	assert.Equal(t, state.Dropped, r.goal("g1").Status)
}

func TestAfterADropOnlyAStanceOpensANewGoal(t *testing.T) {
	r := readyRoom(t)
	r.say("ana", state.Change{Op: state.Drop})
	r.say("ben")
	r.talk("ben", state.Label{Goal: "g1"}, want("time", "8pm"))
	assert.Len(t, r.fold.Snapshot().Goals, 1)
	assert.Equal(t, "19:00", r.slot("time").Value.String())
	assert.Contains(t, r.fold.Snapshot().Rejected[0].Reason, "called off")

	r.say("ben", want("time", "8pm"))
	assert.Len(t, r.goal("g2").Slots, 1)
}

func TestIdleGoalsAreDroppedInMessageTime(t *testing.T) {
	r := readyRoom(t)
	r.talk("ana", state.Label{Domain: "taxi"}, want("to", "home"))
	r.act("g2", state.Action{Outcome: state.Succeeded})
	r.now = r.now.Add(29 * day)
	r.talk("ben", state.Label{Domain: state.Other})
	assert.Equal(t, state.Opened, r.goal("g1").Status)

	r.now = r.now.Add(2 * day)
	r.say("ben", want("time", "8pm"))
	assert.Equal(t, state.Dropped, r.goal("g1").Status)
	assert.Equal(t, state.Done, r.goal("g2").Status)
	assert.Len(t, r.goal("g3").Slots, 1)
}

func TestADoneGoalKeepsItsValuesUntilOneChanges(t *testing.T) {
	r := readyRoom(t)
	for _, outcome := range []state.Outcome{state.Unknown, state.Failed} {
		r.act("g1", state.Action{Key: "first", Outcome: outcome})
		assert.Equal(t, state.Opened, r.goal("g1").Status)
	}
	r.act("g1", state.Action{Outcome: state.Succeeded, Slots: []string{"place", "time"}, Result: "table 12"})
	r.say("ben", want("time", "7pm"), want("dish", "soup"))
	goal := r.goal("g1")
	assert.Equal(t, state.Done, goal.Status, "agreeing, or a slot that the tool does not use, changes nothing")
	assert.Equal(t, "19:00", goal.Slots["time"].Value.String())
	require.Len(t, goal.Actions, 1)
	assert.Equal(t, "table 12", goal.Actions[0].Result)

	r.play("time", "ana want 9pm", "ben want 9pm")
	assert.Equal(t, state.Opened, r.goal("g1").Status)
	assert.Len(t, r.fold.Snapshot().Goals, 1)
}

func TestALateOutcomeDoesNotSupersedeALaterAction(t *testing.T) {
	r := readyRoom(t)
	r.act("g1", state.Action{Key: "at 7", Outcome: state.Unknown})
	late := r.goal("g1").Actions[0]
	r.play("time", "ana want 8pm")
	r.act("g1", state.Action{Key: "at 8", Outcome: state.Succeeded})
	late.Outcome = state.Succeeded
	r.add(state.Entry{Action: &late})
	assert.Equal(t, state.Done, r.goal("g1").Status)
}

func TestUndoReopensAGoal(t *testing.T) {
	r := readyRoom(t)
	r.act("g1", state.Action{Outcome: state.Succeeded})
	r.act("g1", state.Action{Tool: "cancel", Undo: true, Outcome: state.Failed})
	assert.Equal(t, state.Done, r.goal("g1").Status)
	r.act("g1", state.Action{Tool: "cancel", Undo: true, Outcome: state.Succeeded})
	assert.Equal(t, state.Opened, r.goal("g1").Status)
	assert.True(t, r.goal("g1").Actions[0].Undone)
}

func TestSegments(t *testing.T) {
	r := newRoom(t)
	read := func(domain, intent string, newTopic bool) {
		r.read(r.message("ana", "hm"), state.Reading{Label: state.Label{Domain: domain, Intent: intent}, NewTopic: newTopic})
	}
	read("Meal", "Find", false)
	read("", "", false)
	r.add(state.Entry{Message: &state.Message{ID: "m3", Speaker: "bot", Role: state.Agent, Text: "Luigi's?"}})
	read("meal", "book", false)
	read("other", "", true)
	read("football", "", false)
	read("weather", "chat", true)
	read("meal", "find", true)
	read("meal", "find", true)
	r.add(state.Entry{Message: new(r.message("ben", "not read yet"))})

	snap := r.fold.Snapshot()
	assert.Equal(t, []state.Segment{
		{First: "m1", Last: "m3", Domain: "meal", Intent: "find", NewTopic: true},
		{First: "m4", Last: "m4", Domain: "meal", Intent: "book"},
		{First: "m5", Last: "m6", Domain: "other", NewTopic: true},
		{First: "m7", Last: "m7", Domain: "weather", Intent: "chat", NewTopic: true},
		{First: "m8", Last: "m8", Domain: "meal", Intent: "find", NewTopic: true},
		{First: "m9", Last: "m9", Domain: "meal", Intent: "find", NewTopic: true},
	}, snap.Segments)
	assert.Equal(t, "m9", snap.After)
	assert.Len(t, snap.Goals, 1, "returning resumes the goal, and a domain without slots has none")
	assert.Contains(t, snap.Rejected[0].Reason, `no domain "football"`)
}

func TestASnapshotStaysSmallAndAHistoryKeepsEverything(t *testing.T) {
	r := newRoom(t)
	r.say("ana", want("time", "7pm"))
	r.act("g1", state.Action{Outcome: state.Unknown})
	var sizes []int
	for range 2 {
		for range 100 {
			r.read(r.message("ana", "7pm"), state.Reading{Label: state.Label{Domain: "meal", Goal: "new"}, NewTopic: true, Changes: []state.Change{
				{Op: state.Want, Slot: "time", Value: "7pm", Quote: "7pm"}, want("people", "4"),
			}})
		}
		sizes = append(sizes, len(jsonOf(t, r.fold.Snapshot())))
	}
	assert.InEpsilon(t, sizes[0], sizes[1], 0.05)
	assert.Equal(t, state.Opened, r.goal("g1").Status, "a goal with an unresolved action stays")

	r.add(state.Entry{Message: new(r.message("ben", "not read yet"))})
	all := state.Replay(parse(t, testSchema), r.entries).State
	assert.Equal(t, []int{202, 1, 201, 201, 200}, []int{all.Messages, all.Unread, len(all.Goals), len(all.Segments), len(all.Rejected)})
	assert.True(t, all.Stale)
	for i, goal := range all.Goals {
		assert.Equal(t, fmt.Sprint("g", i+1), goal.ID)
	}
}

func TestAfterASchemaChangeWhatNoLongerFitsIsReported(t *testing.T) {
	r := newRoom(t)
	r.say("ana", want("cuisine", "thai"), want("people", "12"), want("area", "Soho"), want("dish", "soup"), want("time", "7pm"))
	r.say("ben", want("cuisine", "greek"), want("time", "8pm"))
	r.talk("ben", state.Label{Domain: "taxi"}, want("to", "home"))

	snap := state.Replay(parse(t, `
domains:
  meal:
    slots:
      cuisine: {type: enum, values: [greek]}
      people: {type: int, validate: max=8}
      area: {type: int}
      time: {type: time, merge: max}`), r.entries).State
	var lost []string
	for _, rejection := range snap.Rejected {
		lost = append(lost, rejection.Speaker+" "+rejection.Value)
	}
	assert.Equal(t, []string{"ana thai", "ana 12", "ana Soho", "ana soup", "ben home"}, lost)
	require.Len(t, snap.Goals, 1)
	assert.Equal(t, "greek", snap.Goals[0].Slots["cuisine"].Value.String())
	assert.Equal(t, "20:00", snap.Goals[0].Slots["time"].Value.String(), "the new merge rule applies")
	assert.NotEmpty(t, snap.Goals[0].Unclear)
	assert.Equal(t, "g3", snap.NextGoal, "an ID is never used again")
}

func TestAfterASchemaChangeOldEntriesReadAsNewOnesWould(t *testing.T) {
	old := roomWith(t, parse(t, "domains: {meal: {slots: {budget: {type: int}}}}"))
	old.say("ana")
	old.play("budget", "ana max 30")

	r := roomWith(t, parse(t, "domains: {Meal: {slots: {budget: {type: int, merge: min}}}}"))
	for _, entry := range old.entries {
		r.add(entry)
	}
	r.play("budget", "ben want 40")
	assert.Len(t, r.fold.Snapshot().Goals, 1, "a domain is the same in another letter case")
	assert.Equal(t, "30", r.slot("budget").Value.String(), "on a min slot a ceiling is a want")
}
