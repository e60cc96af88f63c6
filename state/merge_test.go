package state_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

func TestStanceRules(t *testing.T) {
	for _, c := range []struct{ rule, slot, lines, stance string }{
		{"one message may hold two wants", "cuisine", "want thai, want greek", `{"want":["thai","greek"]}`},
		{"a value counts once", "cuisine", "want indian, want curry", `{"want":["indian"]}`},
		{"a want replaces earlier wants", "cuisine", "want thai, want greek; want indian", `{"want":["indian"]}`},
		{"a want adds on a union slot", "diet", "want vegan; want halal; want Vegan", `{"want":["halal","vegan"]}`},
		{"a want lifts one's veto of it", "cuisine", "veto thai, veto greek; want thai", `{"want":["thai"],"veto":["greek"]}`},
		{"a veto lifts one's want of it", "cuisine", "want thai, want greek; veto thai", `{"want":["greek"],"veto":["thai"]}`},
		{"whatever the spelling", "area", "want Soho; veto soho", `{"veto":["Soho"]}`},
		{"any replaces wants", "cuisine", "want thai; any", `{"any":true}`},
		{"a want replaces any", "cuisine", "any; want thai", `{"want":["thai"]}`},
		{"any leaves vetoes", "cuisine", "veto thai; any", `{"any":true,"veto":["thai"]}`},
		{"wanting dontcare is any", "area", "want don't care", `{"any":true}`},
		{"vetoes add up", "cuisine", "veto thai; veto greek", `{"veto":["thai","greek"]}`},
		{"bounds outlast a want", "time", "min 7pm, max 9pm; want 8pm", `{"want":["20:00"],"min":"19:00","max":"21:00"}`},
		{"a bound replaces its like", "time", "min 7pm; min 6pm", `{"min":"18:00"}`},
		{"at most is a want on a min slot", "budget", "max 30", `{"want":[30]}`},
		{"and can be withdrawn as it was said", "budget", "min 10, max 30; withdraw:max", `{"min":10}`},
		{"at least is a want on a max slot", "stars", "min 3", `{"want":[3]}`},
		{"withdraw everything", "time", "want 8pm, veto 7pm, min 6pm; withdraw", `{}`},
		{"withdraw one value", "cuisine", "want thai, want greek; withdraw thai", `{"want":["greek"]}`},
		{"withdraw the wants", "cuisine", "want thai, veto greek; withdraw:want", `{"veto":["greek"]}`},
		{"withdraw one veto", "cuisine", "veto thai, veto greek; withdraw:veto greek", `{"veto":["thai"]}`},
		{"withdraw any", "cuisine", "any, veto thai; withdraw:any", `{"veto":["thai"]}`},
		{"withdraw a bound", "time", "min 7pm, max 9pm; withdraw:min", `{"max":"21:00"}`},
	} {
		t.Run(c.rule, func(t *testing.T) {
			r := newRoom(t)
			for line := range strings.SplitSeq(c.lines, "; ") {
				r.play(c.slot, "ana "+line)
			}
			assert.Empty(t, r.fold.Snapshot().Rejected)
			assert.JSONEq(t, c.stance, jsonOf(t, r.slot(c.slot).Speakers["ana"]))
		})
	}
}

func TestMergeRules(t *testing.T) {
	// By slot: what is said, and the status and value that follow. Ana speaks first, so she owns the goal.
	for slot, cases := range map[string]map[string]string{
		"cuisine": { // consensus
			"ana want thai":                                        `agreed "thai"`,
			"ana want thai; ben want thai":                         `agreed "thai"`,
			"ana want thai; ben any":                               `agreed "thai"`,
			"ana want thai; ben veto greek":                        `proposed "thai"`,
			"ana want thai; ben want greek":                        `conflict null`,
			"ana want thai; ben veto thai":                         `conflict null`,
			"ana want thai; ben want greek; ben want thai":         `agreed "thai"`,
			"ana want thai, want greek; ben want greek":            `agreed "greek"`,
			"ana want thai, want greek; ben want greek, want thai": `agreed "thai"`,
			"ana want thai, want greek; ben veto thai":             `proposed "greek"`,
			"ana veto thai":                                        `empty null`,
			"ana any; ben any":                                     `agreed "dontcare"`,
			"ana any; ben veto thai":                               `empty null`,
			"ana want thai; ben want thai; cara want greek":        `conflict null`,
			"ana want thai; ben veto thai; ben withdraw:veto, any": `agreed "thai"`,
		},
		"time": { // consensus, with bounds
			"ana want 7pm; ben min 7pm, max 7pm":  `proposed "19:00"`,
			"ana want 7pm; ben min 19:01":         `conflict null`,
			"ana want 7pm; ben max 18:59":         `conflict null`,
			"ana want 9am, want 8pm; ben min 7pm": `proposed "20:00"`,
			"ana min 8pm; ben max 7pm":            `conflict null`,
			"ana min 7pm; ben max 8pm":            `empty null`,
			"ana max 7pm; ana want 8pm":           `conflict null`,
		},
		"people": { // latest
			"ana want 4; ben want 5":             `proposed 5`,
			"ana want 4; ben want 5; ana want 4": `proposed 4`,
			"ana want 4; ben want 5; ana want 5": `agreed 5`,
			"ana want 4; ben want 5; cara max 4": `conflict null`,
			"ana veto 5; ben want 5":             `conflict null`,
			"ana want 4; ben want 5; ben any":    `agreed 4`,
			"ana min 9; ben want 10":             `proposed 10`,
		},
		"budget": { // min
			"ana want 100; ben want 25.5":           `proposed 25.5`,
			"ana want 40; ben max 30":               `proposed 30`,
			"ana max 30; ben want 30":               `agreed 30`,
			"ana want 40; ben want 20; cara min 30": `conflict null`,
			"ana want 40, veto 20; ben want 20":     `conflict null`,
		},
		"stars": { // max
			"ana want 10; ben want 9":        `proposed 10`,
			"ana want 3, max 4; ben want 5":  `conflict null`,
			"ana want 3; ben min 4; ana any": `agreed 4`,
		},
		"area": { // majority
			"ana want Soho; ben want soho":                                    `agreed "Soho"`,
			"ana want Soho; ben want Kew; cara want Kew":                      `proposed "Kew"`,
			"ana want Soho; ben want Kew":                                     `conflict null`,
			"ana want Soho; ben veto Soho":                                    `conflict null`,
			"ana want Soho; ben want Soho; cara veto Soho":                    `proposed "Soho"`,
			"ana want Soho; ben want Soho; cara any, veto Soho":               `proposed "Soho"`,
			"ana want Soho; ben want Kew; cara veto Soho":                     `proposed "Kew"`,
			"ana want Soho; ben want Kew; cara want Bow; dev want Bow":        `proposed "Bow"`,
			"ana want Soho; ben want Soho; cara want Kew; dev veto Soho, any": `conflict null`,
		},
		"tip": { // owner
			"ana want 10; ben want 20":        `proposed 10`,
			"ana want 10; ben want 10":        `agreed 10`,
			"ana want 10; ben veto 10, max 5": `proposed 10`,
			"ana want 10; ben any, max 5":     `proposed 10`,
			"ana veto 5; ben want 20":         `empty null`,
		},
		"diet": { // union
			"ana want vegan; ben want halal":             `proposed ["vegan","halal"]`,
			"ana want vegan; ben want vegan":             `agreed ["vegan"]`,
			"ana want vegan; ben veto vegan":             `proposed ["vegan"]`,
			"ana want vegan, want halal; ana veto vegan": `agreed ["halal"]`,
		},
		"dish": { // each
			"ana want soup; ben want pie":            `agreed {"ana":"soup","ben":"pie"}`,
			"ana want soup; ben want pie, veto soup": `agreed {"ana":"soup","ben":"pie"}`,
			"ana want soup; ben veto soup":           `proposed {"ana":"soup"}`,
			"ana want soup; ben any":                 `proposed {"ana":"soup"}`,
			"ana want soup; ana want pie":            `agreed {"ana":"pie"}`,
		},
	} {
		for lines, want := range cases {
			r := newRoom(t)
			r.play(slot, strings.Split(lines, "; ")...)
			assert.Empty(t, r.fold.Snapshot().Rejected, lines)
			assert.Equal(t, want, string(r.slot(slot).Status)+" "+jsonOf(t, r.slot(slot).Value), "%s: %s", slot, lines)
		}
	}
}

func TestParticipants(t *testing.T) {
	r := newRoom(t)
	r.play("cuisine", "ana want thai")
	r.say("cara")
	assert.Equal(t, state.Agreed, r.slot("cuisine").Status, "talk without a stance makes no participant")

	r.play("time", "ben want 7pm")
	assert.Equal(t, []string{"ana", "ben"}, r.goal("g1").Participants)
	assert.Equal(t, state.Proposed, r.slot("cuisine").Status, "a stance on any slot makes one")

	r.apply(state.Change{Op: state.Join, Speaker: "ana"}, state.Change{Op: state.Join, Speaker: "dev", Name: "Dev"})
	assert.Equal(t, []string{"ana", "dev"}, r.goal("g1").Participants, "the room's roster comes first")
	assert.Equal(t, "Dev", r.goal("g1").Name("dev"))

	r.apply(state.Change{Op: state.Join, Goal: "g1", Speaker: "ana"})
	assert.Equal(t, []string{"ana"}, r.goal("g1").Participants, "and the goal's before that")
	assert.Equal(t, state.Agreed, r.slot("cuisine").Status)
}

func TestAMemberWhoLeavesTakesTheirStances(t *testing.T) {
	for goal, inTaxi := range map[string]bool{"": false, "g1": true} {
		r := newRoom(t)
		r.play("cuisine", "ana want thai", "ben veto thai")
		r.talk("ben", state.Label{Domain: "taxi"}, want("to", "home"))
		r.apply(state.Change{Op: state.Leave, Goal: goal, Speaker: "ben"})
		assert.Equal(t, state.Agreed, r.slot("cuisine").Status)
		assert.NotContains(t, jsonOf(t, r.goal("g1")), "ben")
		assert.Equal(t, inTaxi, r.goal("g2").Ready)
	}
}

func TestTheAppCanSettleASlot(t *testing.T) {
	r := newRoom(t)
	r.play("time", "ana want 7pm", "ben want 8pm")
	r.apply(state.Change{Op: state.Settle, Goal: "g1", Slot: "time", Value: "7:30pm"})
	r.play("time", "ben veto 19:30")
	time := r.slot("time")
	assert.Equal(t, []any{state.Agreed, "19:30", true}, []any{time.Status, time.Value.String(), time.Settled})
	assert.Len(t, time.Speakers, 2, "the stances are kept")

	r.apply(state.Change{Op: state.Settle, Goal: "g1", Slot: "time"})
	assert.Equal(t, state.Conflict, r.slot("time").Status)
}

func TestSpeakersAreKnownByID(t *testing.T) {
	r := newRoom(t)
	say := func(id, name, value string) {
		message := r.message(id, value)
		message.Name = name
		r.read(message, state.Reading{Changes: []state.Change{{Op: state.Want, Slot: "cuisine", Value: value, Quote: value}}})
	}
	say("u1", "Robin", "thai")
	say("u2", "Robin", "greek")
	assert.Equal(t, state.Conflict, r.slot("cuisine").Status)
	assert.Equal(t, "Robin (u2)", r.goal("g1").Name("u2"))

	say("u1", "Robin K", "greek")
	assert.Equal(t, state.Agreed, r.slot("cuisine").Status)
	assert.Equal(t, "Robin K", r.goal("g1").Name("u1"))
	assert.JSONEq(t, `[
		{"speaker":"u2","op":"want","value":"greek","message":"m2","quote":"greek"},
		{"speaker":"u1","op":"want","value":"greek","message":"m3","quote":"greek"}]`, jsonOf(t, r.slot("cuisine").Evidence))
}

// The gold file gives stances but not the order they were taken in, which decides
// a tie between options and the latest want. They are fed in order of speaker ID,
// but for the rooms named here.
var spokeInReverse = map[string]bool{"es-dinner-two-shared-options": true}

func TestGoldStancesGiveGoldDecisions(t *testing.T) {
	schema, err := state.LoadSchema("../testdata/cases/outing.yaml")
	require.NoError(t, err)
	data, err := os.ReadFile("../testdata/cases/outing.gold.jsonl")
	require.NoError(t, err)
	lines := slices.Collect(bytes.Lines(data))
	require.Len(t, lines, 36)

	for _, line := range lines {
		var gold state.Snapshot
		require.NoError(t, json.Unmarshal(line, &gold))
		t.Run(gold.Room, func(t *testing.T) {
			r := roomWith(t, schema)
			for _, want := range gold.Goals {
				got := r.rebuild(want, spokeInReverse[gold.Room])
				assert.Equal(t, want.Ready, got.Ready)
				assert.Len(t, got.Slots, len(want.Slots))
				for name, slot := range want.Slots {
					assert.Equal(t, slot.Speakers, got.Slots[name].Speakers, name)
					assert.Equal(t, slot.Status, got.Slots[name].Status, name)
					if list := slot.Value.List(); list != nil {
						assert.ElementsMatch(t, list, got.Slots[name].Value.List(), name)
					} else {
						assert.JSONEq(t, jsonOf(t, slot.Value), jsonOf(t, got.Slots[name].Value), name)
					}
				}
			}
		})
	}
}

// rebuild opens a further goal and has each speaker state the stances that they have in the given one.
func (r *room) rebuild(gold state.Goal, reverse bool) state.Goal {
	label := state.Label{Domain: gold.Domain, Goal: r.fold.Snapshot().NextGoal}
	for name, slot := range gold.Slots {
		order := slices.Sorted(maps.Keys(slot.Speakers))
		if reverse {
			slices.Reverse(order)
		}
		for _, speaker := range order {
			stance := slot.Speakers[speaker]
			var changes []state.Change
			for op, values := range map[state.Op][]state.Value{
				state.Want: stance.Want, state.Veto: stance.Veto, state.AtLeast: {stance.Min}, state.AtMost: {stance.Max},
			} {
				for _, value := range slices.DeleteFunc(slices.Clone(values), state.Value.IsZero) {
					changes = append(changes, state.Change{Op: op, Slot: name, Value: value.String()})
				}
			}
			if stance.Any {
				changes = append(changes, state.Change{Op: state.Any, Slot: name})
			}
			r.talk(speaker, label, changes...)
		}
	}
	if gold.Status == state.Dropped {
		r.apply(state.Change{Op: state.Drop, Goal: label.Goal})
	}
	return r.goal(label.Goal)
}
