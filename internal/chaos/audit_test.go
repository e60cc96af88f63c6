package chaos

import (
	"context"
	"encoding/json"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/internal/storeurl"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/state/store"
)

// audit compares the database with what was acknowledged.
type audit struct {
	t       *testing.T
	cluster *cluster
	store   store.Store
	tracker *middleware.Tracker
	replies map[string][]string

	booked            []string
	outcomes          map[string][]state.Outcome // By action key, in order.
	setAside, unknown int
}

func newAudit(t *testing.T, c *cluster, replies map[string][]string) *audit {
	rooms, closer, err := storeurl.Open(t.Context(), c.database.URL)
	require.NoError(t, err)
	t.Cleanup(func() { closer.Close() })
	tracker, err := newTracker(middleware.Config{Store: rooms})
	require.NoError(t, err)
	return &audit{t: t, cluster: c, store: rooms, tracker: tracker, replies: replies, outcomes: map[string][]state.Outcome{}}
}

func (a *audit) room(room string, sent []state.Message) {
	t, ctx := a.t, a.t.Context()
	var snapshots [replicas]json.RawMessage
	for i := range snapshots {
		require.NoError(t, a.cluster.call(ctx, func() int { return i }, "/sync", room, &snapshots[i]))
	}
	history, err := a.tracker.History(ctx, room)
	require.NoError(t, err)
	a.entries(room, sent, history)

	fresh := a.snapshot(room, withoutCheckpoints{a.store})
	assert.JSONEq(t, fresh, a.snapshot(room, a.store), "%s: a start from the checkpoint differs from a fresh fold", room)
	for i, snapshot := range snapshots {
		assert.JSONEq(t, fresh, string(snapshot), "%s: replica %d differs from a fresh fold", room, i)
	}
}

// entries checks the log, and the state against one worked out from the script.
func (a *audit) entries(room string, sent []state.Message, history state.History) {
	t := a.t
	var (
		stored   []state.Message
		readings int
		answered = map[string]int{}
		wants    = map[string]string{}
	)
	for _, entry := range history.Entries {
		switch message := entry.Message; {
		case entry.Action != nil:
			a.outcomes[entry.Action.Key] = append(a.outcomes[entry.Action.Key], entry.Action.Outcome)
		case message.Role == state.Agent:
			answered[message.ReplyTo]++
			assert.Equal(t, []string{message.Text}, slices.Compact(a.replies[message.ReplyTo]), "every delivery of %s gets the stored reply", message.ReplyTo)
		default:
			stored = append(stored, *message)
			require.NotNil(t, entry.Reading, "%s is unread", message.ID)
			readings++
			if entry.Reading.SetAside != "" {
				a.setAside++
			} else if slot, place, _ := strings.Cut(message.Text, " "); message.Text != bookIt {
				wants[message.Speaker+" "+slot] = place
			}
		}
	}
	require.Equal(t, sent, stored, "%s holds each message once, in the order sent", room)
	for _, message := range sent {
		if message.Text == bookIt {
			assert.Equal(t, 1, answered[message.ID], "replies to %s", message.ID)
		}
	}
	records, _, err := a.store.Read(t.Context(), room, 0, math.MaxInt)
	require.NoError(t, err)
	assert.Equal(t, len(history.Entries)+readings, len(records), "%s holds a record beyond its entries and one reading each", room)

	require.Len(t, history.State.Goals, 1, room)
	got := map[string]string{}
	for slot, decision := range history.State.Goals[0].Slots {
		for speaker, stance := range decision.Speakers {
			require.Len(t, stance.Want, 1)
			got[speaker+" "+slot] = stance.Want[0].String()
		}
	}
	assert.Equal(t, wants, got, "%s: each speaker wants what they said last", room)
}

func (a *audit) snapshot(room string, from store.Store) string {
	tracker, err := newTracker(middleware.Config{Store: from})
	require.NoError(a.t, err)
	snap, err := tracker.Snapshot(a.t.Context(), room)
	require.NoError(a.t, err)
	encoded, err := json.Marshal(snap)
	require.NoError(a.t, err)
	return string(encoded)
}

func (a *audit) actions() {
	t := a.t
	lines, err := os.ReadFile(a.cluster.bookings)
	require.NoError(t, err)
	a.booked = strings.Fields(string(lines))
	require.NotEmpty(t, a.booked)
	runs := map[string]int{}
	for _, key := range a.booked {
		runs[key]++
	}
	assert.Len(t, a.booked, len(runs), "an action ran twice")
	assert.Subset(t, slices.Collect(maps.Keys(a.outcomes)), a.booked, "an action ran without a claim")
	for key, outcomes := range a.outcomes {
		if slices.Equal(outcomes, []state.Outcome{state.Unknown}) {
			a.unknown++
			continue
		}
		assert.Equal(t, []state.Outcome{state.Unknown, state.Succeeded}, outcomes, key)
		assert.Equal(t, 1, runs[key], "runs of %s", key)
	}
}

// withoutCheckpoints makes a tracker fold each room from its first record.
type withoutCheckpoints struct{ store.Store }

func (withoutCheckpoints) Checkpoint(context.Context, string) ([]byte, error) { return nil, nil }

func (withoutCheckpoints) SaveCheckpoint(context.Context, string, int64, []byte) error { return nil }
