package state_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/parley-dst/parley/state"
)

// The properties run on fixed seeds. Try others with -rapid.seed.
func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

var (
	speakers = rapid.SampledFrom([]string{"ana", "ben", "cara"})
	domains  = rapid.SampledFrom([]string{"", "", "meal", "meal", "taxi", "weather", "other", "moon"})
	goalIDs  = rapid.SampledFrom([]string{"", "", "", "", "g1", "g2", "new"})
	ops      = rapid.SampledFrom([]state.Op{
		state.Want, state.Want, state.Want, state.Veto, state.Any, state.AtLeast, state.AtMost, state.Withdraw,
		state.Confirm, state.Drop, state.Open, state.Reopen, state.Settle, state.Assign, state.Join, state.Leave,
	})
	wordsBySlot = map[string][]string{
		"cuisine": {"thai", "curry", "martian"}, "place": {"luigis", "A & <B>"}, "time": {"7pm", "8pm"}, "date": {"tomorrow"},
		"people": {"4", "0"}, "budget": {"9.5", "30"}, "stars": {"3", "5"}, "area": {"Soho", "soho", "Kew"}, "tip": {"5", "10"},
		"diet": {"vegan", "nuts & seeds"}, "dish": {"soup", "pie"}, "outside": {"yes", "no"}, "to": {"home"}, "music": {"jazz"},
	}
	changes = rapid.Custom(func(t *rapid.T) state.Change {
		slot := rapid.SampledFrom(slices.Sorted(maps.Keys(wordsBySlot))).Draw(t, "slot")
		return state.Change{
			Op: ops.Draw(t, "op"), Goal: goalIDs.Draw(t, "goal"), Speaker: speakers.Draw(t, "speaker"),
			Slot: slot, Value: rapid.SampledFrom(wordsBySlot[slot]).Draw(t, "value"),
		}
	})
)

func talkAtRandom(t *rapid.T, r *room, speaker string) {
	label := state.Label{Domain: domains.Draw(t, "domain"), Goal: goalIDs.Draw(t, "goal")}
	r.talk(speaker, label, rapid.SliceOfN(changes, 0, 4).Draw(t, "changes")...)
}

// liveAtRandom adds messages, changes by the app, actions and pauses.
func liveAtRandom(t *rapid.T, r *room) {
	for range rapid.IntRange(5, 40).Draw(t, "entries") {
		switch goals := r.fold.Snapshot().Goals; rapid.IntRange(0, 9).Draw(t, "kind") {
		case 5, 6:
			if checked, err := r.fold.CheckApp(r.now, []state.Change{changes.Draw(t, "change")}); err == nil {
				r.add(state.Entry{Changes: checked})
			}
		case 7:
			if len(goals) > 0 {
				outcome := rapid.SampledFrom([]state.Outcome{state.Succeeded, state.Failed, state.Unknown}).Draw(t, "outcome")
				r.act(rapid.SampledFrom(goals).Draw(t, "goal").ID, state.Action{Outcome: outcome, Slots: []string{"time"}, Undo: rapid.Bool().Draw(t, "undo")})
			}
		case 8:
			r.now = r.now.Add(time.Duration(rapid.IntRange(1, 40).Draw(t, "days")) * day)
		default:
			talkAtRandom(t, r, speakers.Draw(t, "speaker"))
		}
	}
}

// forAnyRoom checks a property of rooms with a random past.
func forAnyRoom(t *testing.T, property func(*rapid.T, *room)) {
	schema := parse(t, testSchema)
	rapid.Check(t, func(t *rapid.T) {
		r := roomWith(t, schema)
		liveAtRandom(t, r)
		property(t, r)
	})
}

func TestFoldingFromAnyCheckpointEqualsFoldingInOneGo(t *testing.T) {
	schema := parse(t, testSchema)
	forAnyRoom(t, func(t *rapid.T, r *room) {
		fold := state.NewFold(schema)
		for i, entry := range r.entries {
			if rapid.Bool().Draw(t, fmt.Sprint("checkpoint before ", i)) {
				checkpoint := jsonOf(t, fold)
				fold = state.NewFold(schema)
				require.NoError(t, json.Unmarshal([]byte(checkpoint), fold))
			}
			var stored state.Entry
			require.NoError(t, json.Unmarshal([]byte(jsonOf(t, entry)), &stored))
			fold.Add(stored)
		}
		require.Equal(t, r.fold.Snapshot(), fold.Snapshot())
		require.Equal(t, jsonOf(t, r.fold), jsonOf(t, fold))
	})
}

func TestNoMessageChangesAnotherSpeakersStance(t *testing.T) {
	forAnyRoom(t, func(t *rapid.T, r *room) {
		for range 5 {
			speaker := speakers.Draw(t, "speaker")
			others := func(goal state.Goal) map[string]state.Stance {
				stances := map[string]state.Stance{}
				for slot, decision := range goal.Slots {
					for id, stance := range decision.Speakers {
						if id != speaker {
							stances[slot+" "+id] = stance
						}
					}
				}
				return stances
			}
			before := r.fold.Snapshot()
			talkAtRandom(t, r, speaker)
			for _, goal := range r.fold.Snapshot().Goals {
				was, _ := before.Goal(goal.ID)
				require.Equal(t, others(was), others(goal))
			}
		}
	})
}

func TestSnapshotsAndClonesShareNothingWithTheFold(t *testing.T) {
	forAnyRoom(t, func(t *rapid.T, r *room) {
		checkpoint := jsonOf(t, r.fold)
		wipe(reflect.ValueOf(new(r.fold.Snapshot())).Elem())
		require.Equal(t, checkpoint, jsonOf(t, r.fold))

		snap, clone := r.fold.Snapshot(), r.fold.Clone()
		taken := jsonOf(t, snap)
		liveAtRandom(t, r)
		require.Equal(t, taken, jsonOf(t, snap))
		require.Equal(t, checkpoint, jsonOf(t, clone))
	})
}

func TestSnapshotsSurviveJSON(t *testing.T) {
	forAnyRoom(t, func(t *rapid.T, r *room) {
		var back state.Snapshot
		require.NoError(t, json.Unmarshal([]byte(jsonOf(t, r.fold.Snapshot())), &back))
		require.Equal(t, r.fold.Snapshot(), back)
	})
}

// wipe zeroes, in place, everything that a caller can reach from v.
func wipe(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				wipe(v.Field(i))
			}
		}
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			wipe(item)
		}
		v.Clear()
	}
}

func TestAViewIsAlwaysTheSnapshot(t *testing.T) {
	schema := parse(t, testSchema)
	forAnyRoom(t, func(t *rapid.T, r *room) {
		fold := state.NewFold(schema)
		for i, entry := range r.entries {
			if entry.Message != nil {
				message := *entry.Message
				message.Name, entry.Message = fmt.Sprint("name ", i/4), &message
				if i%7 == 0 {
					entry.Reading = &state.Reading{SetAside: "unreadable"}
				}
			}
			fold.Add(entry)
			require.Equal(t, fold.Snapshot(), fold.View())
			if op := []state.Op{state.Join, state.Leave}[i/3%2]; i%3 == 0 {
				fold.Add(state.Entry{Changes: []state.Change{{Op: op, Speaker: speakers.Draw(t, "member")}}})
				require.Equal(t, fold.Snapshot(), fold.View())
			}
		}
	})
}
