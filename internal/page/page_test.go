package page

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

func render(t testing.TB, schema *state.Schema, rooms ...state.History) []byte {
	var out bytes.Buffer
	require.NoError(t, Write(&out, schema, rooms...))
	return out.Bytes()
}

func valueAt[T any](t *track[T], step int) (value T) {
	if t != nil {
		if i, _ := slices.BinarySearch(t.At, step+1); i > 0 {
			return t.Values[i-1]
		}
	}
	return value
}

func TestTheDifferencesAddUpToTheFoldAtEveryStep(t *testing.T) {
	c := busy(t, 120, 5, 2)
	c.say("Person 1", "never mind", "", "takes it back", said(state.Withdraw, "budget", "", "never mind"))
	c.add(state.Entry{Changes: []state.Change{{Op: state.Settle, Goal: "g2", Domain: "restaurant", Slot: "people", Value: "9"}}})
	c.add(state.Entry{Changes: []state.Change{{Op: state.Leave, Speaker: "person 2"}}})
	c.add(state.Entry{Changes: []state.Change{{Op: state.Join, Speaker: "newcomer"}}})
	view, fold := newRoom(c.schema, c.history("")), state.NewFold(c.schema)

	for step, entry := range c.entries {
		fold.Add(entry)
		for i, want := range fold.Snapshot().Goals {
			got := view.Goals[i]
			require.Equal(t, heading{want.Status, want.Ready, view.speakerOf[want.Owner], want.Next().String()}, valueAt(&got.Heading, step))
			for id, who := range view.speakerOf {
				require.Equal(t, slices.Contains(want.Participants, id), valueAt(got.Members[who], step))
			}
			for _, slot := range got.Slots {
				decision := want.Slots[slot.Name]
				require.Equal(t, verdict{decision.Status, groupValue(decision), decision.Settled}, valueAt(&slot.Group, step))
				wanted, shown := map[string][]string{}, map[string][]string{}
				for _, s := range decision.Evidence {
					wanted[s.Speaker] = append(wanted[s.Speaker], s.Message+s.Value.String())
				}
				for id, who := range view.speakerOf {
					for _, s := range valueAt(slot.Stances[who], step) {
						shown[id] = append(shown[id], c.entries[s.Step].Message.ID+s.Text)
					}
				}
				require.Equal(t, wanted, shown, "%s.%s at step %d", got.ID, slot.Name, step)
			}
		}
	}
}

func TestGoalsThatTheFoldLetsGoOfShowHowTheyEnded(t *testing.T) {
	c := newChat(t)
	for range 12 {
		c.say("Ana", "another", "restaurant find new", "another plan")
	}
	c.now = c.now.Add(60 * 24 * time.Hour)
	c.say("Ana", "hello?", "other", "greets")
	goals := newRoom(c.schema, c.history("")).Goals
	require.Len(t, goals, 12)
	for _, g := range goals {
		assert.Equal(t, state.Opened, valueAt(&g.Heading, 11).Status)
		assert.Equal(t, state.Dropped, valueAt(&g.Heading, 12).Status)
	}
}

func TestAChangeThatTheFoldRefusesShowsOnlyAsRejected(t *testing.T) {
	c := dinner(t)
	c.say("Ben", "call it off", "", "calls it off", said(state.Drop, "", "", "call it off"))
	view := newRoom(c.schema, c.history(""))
	assert.Empty(t, view.Steps[6].Changes)
	assert.Equal(t, rejection{6, 1, "drop", "call it off", "only the goal's owner can call it off"}, view.Rejected[1])
}

func TestSpeakersWithOneNameAreToldApart(t *testing.T) {
	c := newChat(t)
	for _, id := range []string{"u1", "u2"} {
		c.add(state.Entry{Message: &state.Message{ID: id, Speaker: id, Name: "Robin"}})
	}
	speakers := newRoom(c.schema, c.history("")).Speakers
	assert.Equal(t, []string{"Robin (u1)", "Robin (u2)"}, []string{speakers[0].Name, speakers[1].Name})
}

func TestSizeIsLinearInMessagesAndSpeakers(t *testing.T) {
	size := func(messages, speakers int) float64 {
		c := busy(t, messages, speakers, 1)
		return float64(len(render(t, c.schema, c.history(""))) - len(render(t, c.schema)))
	}
	assert.Less(t, size(2000, 5)/size(200, 5), 11.0)
	assert.Less(t, size(800, 400)/size(200, 100), 4.4)
}

func TestWriteIsRepeatableAndReportsAFailedWrite(t *testing.T) {
	c := busy(t, 50, 5, 2)
	assert.Equal(t, render(t, c.schema, c.history("")), render(t, c.schema, c.history("")))

	closed, err := os.CreateTemp(t.TempDir(), "page")
	require.NoError(t, err)
	require.NoError(t, closed.Close())
	assert.ErrorIs(t, Write(closed, c.schema), os.ErrClosed)
}

func BenchmarkWrite(b *testing.B) {
	for _, size := range [][3]int{{1000, 5, 3}, {10_000, 5, 3}, {10_000, 5, 100}, {1000, 500, 1}, {10_000, 500, 1}} {
		b.Run(fmt.Sprintf("messages=%d/speakers=%d/goals=%d", size[0], size[1], size[2]), func(b *testing.B) {
			c := busy(b, size[0], size[1], size[2])
			history := c.history("")
			for b.Loop() {
				b.ReportMetric(float64(len(render(b, c.schema, history))), "page-bytes")
			}
		})
	}
}
