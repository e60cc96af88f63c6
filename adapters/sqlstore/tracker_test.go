package sqlstore_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/chains"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/state/store"
)

// literal reads "dish: pad thai" as a want. Its summaries repeat the whole
// message, which is the worst case for erasure.
type literal struct{}

func (literal) Extract(_ context.Context, batch state.Batch) (extraction middleware.Extraction, _ error) {
	for _, message := range batch.Unread() {
		reading := state.Reading{Message: message.ID, Summary: message.Text, Label: state.Label{Domain: "restaurant"}}
		if slot, value, ok := strings.Cut(message.Text, ": "); ok {
			reading.Changes = []state.Change{{Op: state.Want, Slot: slot, Value: value, Quote: value}}
		}
		extraction.Readings = append(extraction.Readings, reading)
	}
	return extraction, nil
}

// parrot is a chain that repeats what it is told.
var parrot = chains.NewTransform(func(_ context.Context, inputs map[string]any, _ ...chains.ChainCallOption) (map[string]any, error) {
	return map[string]any{"output": fmt.Sprint("Noted, ", inputs["input"])}, nil
}, []string{"input"}, []string{"output"})

var outing = func() *state.Schema {
	schema, err := state.Starter("outing")
	if err != nil {
		panic(err)
	}
	return schema
}()

func newTracker(t testing.TB, s store.Store) *middleware.Tracker {
	tracker, err := middleware.New(outing, literal{}, middleware.Config{Store: s, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	return tracker
}

// said returns the nth message of the room "lunch". They are a second apart.
func said(n int, speaker, text string) state.Message {
	return state.Message{
		Room: "lunch", ID: fmt.Sprint("m", n), Speaker: speaker, Text: text,
		Time: time.Date(2027, 3, 4, 12, 0, n, 0, time.UTC),
	}
}

// chat stores the messages and has them read.
func chat(t testing.TB, tracker *middleware.Tracker, messages ...state.Message) state.Snapshot {
	for _, message := range messages {
		require.NoError(t, tracker.Observe(t.Context(), message))
	}
	snap, err := tracker.Sync(t.Context(), "lunch")
	require.NoError(t, err)
	return snap
}

// orders returns n of Ann's messages, from number first on.
func orders(first, n int) (messages []state.Message) {
	for i := first; i < first+n; i++ {
		messages = append(messages, said(i, "ann", fmt.Sprint("dish: soup number ", i)))
	}
	return messages
}

func TestErasedTextLeavesTheDatabase(t *testing.T) {
	const secret, name = "quokka pie", "Bartholomew"
	message := said(1, "ben", "dish: "+secret)
	message.Name = name
	erasures := map[string]struct {
		erase func(context.Context, *middleware.Tracker) error
		gone  []string
	}{
		"Forget":     {func(ctx context.Context, t *middleware.Tracker) error { return t.Forget(ctx, "lunch", "ben") }, []string{secret, name}},
		"DeleteRoom": {func(ctx context.Context, t *middleware.Tracker) error { return t.DeleteRoom(ctx, "lunch") }, []string{secret, name, "soup"}},
		"Delete":     {func(ctx context.Context, t *middleware.Tracker) error { return t.Delete(ctx, "lunch", "m1") }, []string{secret, name}},
		"Expire": {func(ctx context.Context, t *middleware.Tracker) error {
			return t.Expire(ctx, message.Time.Add(time.Second))
		}, []string{secret, name}},
		"Edit": {func(ctx context.Context, t *middleware.Tracker) error {
			return t.Edit(ctx, said(1, "ben", "dish: something else that is a good deal longer"))
		}, []string{secret}},
	}
	// Of 20 messages a tracker keeps all in memory, and of 100 it does not.
	for _, age := range []int{20, 100} {
		for method, erasure := range erasures {
			t.Run(fmt.Sprint(method, "/after", age), func(t *testing.T) {
				inBoth(t, func(t *testing.T, b backend) {
					s := b.open(t)
					tracker := newTracker(t, s)
					chat(t, tracker, message)
					chat(t, tracker, orders(2, age)...)
					require.True(t, b.contents(t).has(secret))

					require.NoError(t, erasure.erase(t.Context(), tracker))
					chat(t, newTracker(t, s), message) // A redelivery, to another replica.

					left := b.contents(t)
					for _, text := range erasure.gone {
						assert.False(t, left.has(text), "%q is still there", text)
					}
					assert.Equal(t, method != "DeleteRoom", left.has("soup number 5"), "others' words")
				})
			})
		}
	}
}

func TestForgetTakesRepliesAndUnreadMessages(t *testing.T) {
	inBoth(t, func(t *testing.T, b backend) {
		tracker := newTracker(t, b.open(t))
		chat(t, tracker, orders(1, 40)...)
		_, err := tracker.Wrap(parrot).Answer(t.Context(), said(41, "ben", "place: Quokka Hut"))
		require.NoError(t, err)
		require.NoError(t, tracker.Observe(t.Context(), said(42, "ben", strings.Repeat("Quokka ", 9000))))
		require.True(t, b.contents(t).has("Noted, place: Quokka"))

		require.NoError(t, tracker.Forget(t.Context(), "lunch", "ben"))
		assert.False(t, b.contents(t).has("uokka"))
	})
}

func TestOddBytesAreAlikeInEveryStore(t *testing.T) {
	history := func(t *testing.T, s store.Store) state.History {
		odd := said(3, "cara", "\x00")
		odd.Name = "C\x00a\xffra"
		chat(t, newTracker(t, s), said(1, "ann", "dish: pad\x00thai"), said(2, "ben", "dish: cr\xe8me \xf0\x9f"), odd)
		history, err := newTracker(t, s).History(t.Context(), "lunch")
		require.NoError(t, err)
		return history
	}
	want := history(t, store.NewMemory())
	require.Equal(t, "dish: pad\x00thai", want.Entries[0].Message.Text)
	require.Equal(t, "dish: cr\uFFFDme \uFFFD", want.Entries[1].Message.Text)
	inBoth(t, func(t *testing.T, b backend) { assert.Equal(t, want, history(t, b.open(t))) })
}

func TestDamagedRecord(t *testing.T) {
	inBoth(t, func(t *testing.T, b backend) {
		s := b.open(t)
		chat(t, newTracker(t, s), orders(1, 3)...)
		records, _, err := s.Read(t.Context(), "lunch", 1, 1)
		require.NoError(t, err)
		b.exec(t, `UPDATE parley_records SET data = $1 WHERE seq = 2`, []byte(strings.Replace(string(records[0].Data), "soup", "soap", 1)))

		tracker := newTracker(t, s)
		_, err = tracker.Snapshot(t.Context(), "lunch")
		assertNamesRoomAndCause(t, err, "record 2 is damaged")

		require.NoError(t, tracker.DeleteRoom(t.Context(), "lunch"), "a damaged room can still be erased")
		assert.False(t, b.contents(t).has("soap"))
	})
}

func TestDamagedCheckpointIsRebuilt(t *testing.T) {
	inBoth(t, func(t *testing.T, b backend) {
		s := b.open(t)
		want := chat(t, newTracker(t, s), orders(1, 200)...)
		checkpoint, err := s.Checkpoint(t.Context(), "lunch")
		require.NoError(t, err)
		require.NotEmpty(t, checkpoint)

		for _, damaged := range [][]byte{{0}, checkpoint[:len(checkpoint)/2], []byte(strings.ReplaceAll(string(checkpoint), "soup", "soap"))} {
			b.exec(t, `UPDATE parley_checkpoints SET data = $1`, damaged)
			assert.Equal(t, want, chat(t, newTracker(t, s)))
			rebuilt, err := s.Checkpoint(t.Context(), "lunch")
			require.NoError(t, err)
			assert.NotEqual(t, damaged, rebuilt)
		}
	})
}

func TestLostTablesAreNotAnEmptyRoom(t *testing.T) {
	inBoth(t, func(t *testing.T, b backend) {
		tracker := newTracker(t, b.open(t))
		chat(t, tracker, orders(1, 3)...)
		b.exec(t, `DROP TABLE parley_rooms`)

		_, err := tracker.Snapshot(t.Context(), "lunch")
		assertNamesRoomAndCause(t, err, "parley_rooms")
		_, err = tracker.Wrap(parrot).Answer(t.Context(), said(4, "ben", "hello"))
		assertNamesRoomAndCause(t, err, "parley_rooms")
	})
}
