package table

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/rivo/uniseg"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

// said is one message and the change that it makes to the restaurant goal.
type said struct {
	name        string
	op          state.Op
	slot, value string
}

func fold(t testing.TB, chat ...said) state.Snapshot {
	schema, err := state.LoadSchema("../../testdata/cases/outing.yaml")
	require.NoError(t, err)
	f := state.NewFold(schema)
	for i, s := range chat {
		m := state.Message{ID: fmt.Sprint("m", i+1), Speaker: "id of " + s.name, Name: s.name, Text: "so", Time: time.Unix(1.8e9, 0)}
		readings := f.Check([]state.Message{m}, []state.Reading{{
			Message: m.ID, Summary: "says so", Label: state.Label{Domain: "restaurant", Intent: "find"},
			Changes: []state.Change{{Op: s.op, Slot: s.slot, Value: s.value, Quote: "so"}},
		}})
		f.Add(state.Entry{Time: m.Time, Message: &m, Reading: &readings[0]})
	}
	snapshot := f.Snapshot()
	snapshot.Room, snapshot.Messages = "dinner", len(chat)
	return snapshot
}

func render(t *testing.T, snapshot state.Snapshot) string {
	var out strings.Builder
	require.NoError(t, Write(&out, snapshot))
	return out.String()
}

func crowd(t testing.TB, speakers int) state.Snapshot {
	var chat []said
	for i := range speakers {
		name := fmt.Sprintf("p%03d", i)
		chat = append(chat, said{name, state.Want, "cuisine", []string{"thai", "thai", "greek"}[i%3]}, said{name, state.Want, "dish", fmt.Sprint("dish ", i)})
	}
	return fold(t, chat...)
}

func TestSlotsAgainstSpeakers(t *testing.T) {
	out := render(t, fold(t,
		said{"Ana", state.Want, "cuisine", "thai"},
		said{"Ben", state.Veto, "cuisine", "thai"},
		said{"Ana", state.Want, "time", "7pm"},
		said{"Ben", state.AtMost, "time", "8pm"},
		said{"Ben", state.Want, "people", "45"},
	))
	assert.Contains(t, out, `Room dinner (5 messages)

g1 restaurant (open, not ready)
  SLOT     STATUS    GROUP  Ana    Ben
  cuisine  conflict  -      thai   not thai
  time     proposed  19:00  19:00  <= 20:00
  Still needed: place, date, people. Conflict over cuisine between Ana and Ben.`)
	assert.Contains(t, out, "Segments\n  m1 to m5  restaurant  find")
	assert.Regexp(t, `Rejected\n  m5  Ben  want people 45  \S`, out)
}

func TestWideCharactersLineUp(t *testing.T) {
	out := render(t, fold(t, said{"山田太郎", state.Want, "place", "寿司 👩‍👩‍👧"}, said{"🙂 Zoe\u0301", state.Want, "place", "Kiln"}))
	var columns []int
	for line := range strings.Lines(out) {
		for _, last := range []string{"🙂 Zoe\u0301\n", "Kiln\n"} {
			if before, found := strings.CutSuffix(line, last); found {
				columns = append(columns, uniseg.StringWidth(before))
			}
		}
	}
	require.Len(t, columns, 2, out)
	assert.Equal(t, columns[0], columns[1], out)
}

func TestChatTextCannotSteerTheTerminal(t *testing.T) {
	const hostile = "x\x1b[2J\u009b1m\r\nFAKE\u202e\a"
	snapshot := fold(t, said{hostile, state.Want, "place", hostile}, said{hostile, state.Want, hostile, hostile}, said{"Ben", state.Want, "place", "Kiln"})
	snapshot.Room, snapshot.Segments[0].First = hostile, hostile
	snapshot.Goals[0].Actions = []state.Action{{Tool: hostile, Result: hostile}}
	out := render(t, snapshot)
	assert.NotRegexp(t, `(?m)^FAKE`, out)
	assert.Equal(t, -1, strings.IndexFunc(out, func(r rune) bool {
		return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
	}), "%q", out)
}

func TestACrowdIsGroupedByStance(t *testing.T) {
	out := render(t, crowd(t, 300))
	assert.Contains(t, out, "thai: p000, p001, p003, p004, and 196 more")
	assert.Contains(t, out, "and 288 more")
	assert.Less(t, strings.Count(out, "\n"), 30)
	for line := range strings.Lines(out) {
		assert.LessOrEqual(t, uniseg.StringWidth(line), defaultWidth)
	}
}

func TestStaleAndEmptyRoomsSaySo(t *testing.T) {
	out := render(t, state.Snapshot{Room: "r", Messages: 2, Unread: 2, Stale: true})
	assert.Equal(t, "Room r (2 messages)\nStale: 2 messages not read yet.\nNo goals.\n", out)
}

func TestColourLeavesTheLayoutAlone(t *testing.T) {
	snapshot := fold(t, said{"Ana", state.Want, "cuisine", "thai"}, said{"Ben", state.Veto, "cuisine", "thai"})
	s := &screen{width: defaultWidth, colour: true}
	s.room(snapshot)
	assert.Contains(t, s.String(), "\x1b[31mconflict\x1b[0m")
	uncolour := strings.NewReplacer("\x1b[0m", "", "\x1b[1m", "", "\x1b[2m", "", "\x1b[31m", "")
	assert.Equal(t, render(t, snapshot), uncolour.Replace(s.String()))
}

func BenchmarkWrite(b *testing.B) {
	for _, speakers := range []int{5, 500} {
		snapshot := crowd(b, speakers)
		b.Run(fmt.Sprint(speakers, " speakers"), func(b *testing.B) {
			for b.Loop() {
				require.NoError(b, Write(io.Discard, snapshot))
			}
		})
	}
}
