package sqlstore_test

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// Every later version must open this file as it is. A new format gets a new file.
const fixture = "testdata/format1.db"

var writeFixture = flag.Bool("write-fixture", false, "write "+fixture+" afresh; never do so once its format is released")

func fixtureTracker(t *testing.T, b backend) *middleware.Tracker {
	schema, err := state.LoadSchema("testdata/format1.yaml")
	require.NoError(t, err)
	tracker, err := middleware.New(schema, literal{}, middleware.Config{Store: b.open(t)})
	require.NoError(t, err)
	return tracker
}

func TestWriteFixture(t *testing.T) {
	if !*writeFixture {
		t.Skip("runs only with -write-fixture")
	}
	b, ctx := newSQLite(t), t.Context()
	tracker := fixtureTracker(t, b)
	claim := func(key, tool string) {
		_, err := tracker.Claim(ctx, "lunch", func(state.Snapshot) (state.Action, error) {
			return state.Action{Key: key, Goal: "g1", Tool: tool, Slots: []string{"cuisine", "time"}}, nil
		})
		require.NoError(t, err)
	}

	chat(t, tracker,
		said(1, "ann", "cuisine: thai"), said(2, "ben", "time: 7pm"), said(3, "ben", "time: 8pm"), said(4, "cara", "dish: quokka pie"))
	require.NoError(t, tracker.Edit(ctx, said(1, "ann", "cuisine: greek")))
	require.NoError(t, tracker.Delete(ctx, "lunch", "m3"))
	require.NoError(t, tracker.Forget(ctx, "lunch", "cara"))
	chat(t, tracker, orders(5, 40)...) // Enough for a checkpoint.
	reply, err := tracker.Wrap(parrot).Answer(ctx, said(45, "ben", "book it"))
	require.NoError(t, err)
	require.NoError(t, tracker.Sent(ctx, "lunch", reply.ID, "p1"))
	require.NoError(t, tracker.Apply(ctx, "lunch", state.Change{Op: state.Settle, Goal: "g1", Slot: "people", Value: "4"}))
	claim("booking", "book")
	require.NoError(t, tracker.Resolve(ctx, "lunch", "booking", state.Succeeded, "table 12"))
	claim("deposit", "pay")
	require.NoError(t, tracker.Observe(ctx, said(46, "ben", "dish: moussaka")))
	require.NoError(t, tracker.Close(ctx))

	checkpoint, err := b.open(t).Checkpoint(ctx, "lunch")
	require.NoError(t, err)
	require.NotEmpty(t, checkpoint)

	require.NoError(t, os.RemoveAll(fixture))
	b.exec(t, `VACUUM INTO $1`, fixture)
}

func TestOpensFormat1(t *testing.T) {
	for _, from := range []string{"checkpoint", "log"} {
		t.Run(from, func(t *testing.T) {
			b, ctx := newSQLite(t), t.Context()
			file, err := os.ReadFile(fixture)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(b.address, file, 0o600))
			if from == "log" {
				b.exec(t, `DELETE FROM parley_checkpoints`)
			}
			tracker := fixtureTracker(t, b)

			snap, err := tracker.Snapshot(ctx, "lunch")
			require.NoError(t, err)
			assert.Equal(t, 1, snap.Unread)

			// The edited, the deleted and the forgotten message come again, to no effect.
			snap = chat(t, tracker, said(1, "ann", "cuisine: thai"), said(3, "ben", "time: 8pm"), said(4, "cara", "dish: quokka pie"))
			assert.Equal(t, 45, snap.Messages)
			require.Len(t, snap.Goals, 1)
			goal := snap.Goals[0]
			assert.Equal(t, state.Done, goal.Status)
			assert.Equal(t, []string{"ann", "ben"}, goal.Participants)
			for slot, want := range map[string]string{"cuisine": "greek", "time": "19:00", "people": "4"} {
				assert.Equal(t, want, goal.Slots[slot].Value.String(), slot)
			}
			assert.Equal(t, "[soup number 44]", fmt.Sprint(goal.Slots["dish"].Speakers["ann"].Want))
			assert.Equal(t, "[moussaka]", fmt.Sprint(goal.Slots["dish"].Speakers["ben"].Want))

			var actions []string
			for _, action := range goal.Actions {
				actions = append(actions, fmt.Sprintf("%s %s %q", action.Key, action.Outcome, action.Result))
			}
			assert.Equal(t, []string{`booking succeeded "table 12"`, `deposit unknown ""`}, actions)

			reply, err := tracker.Wrap(parrot).Answer(ctx, said(45, "ben", "book it"))
			require.NoError(t, err)
			assert.True(t, reply.Repeated && reply.Sent, "the reply is known to have been sent")
			assert.Equal(t, "Noted, book it", reply.Text)
		})
	}
}
