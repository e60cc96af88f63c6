package offline_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/adapters/offline"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// monday is when every test chat takes place.
var monday = time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)

func starter(t testing.TB, name string) *state.Schema {
	t.Helper()
	schema, err := state.Starter(name)
	require.NoError(t, err)
	return schema
}

func newTracker(t testing.TB, schema *state.Schema, extractor middleware.Extractor, batch int) *middleware.Tracker {
	t.Helper()
	tracker, err := middleware.New(schema, extractor, middleware.Config{Batch: batch})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, tracker.Close(context.Background())) })
	return tracker
}

// history tracks one room's messages in batches of the given size.
func history(t testing.TB, schema *state.Schema, messages []state.Message, batch int) state.History {
	t.Helper()
	tracker := newTracker(t, schema, offline.New(), batch)
	for _, message := range messages {
		require.NoError(t, tracker.Observe(t.Context(), message))
	}
	_, err := tracker.Sync(t.Context(), messages[0].Room)
	require.NoError(t, err)
	past, err := tracker.History(t.Context(), messages[0].Room)
	require.NoError(t, err)
	return past
}

// alone is a batch of one message in an empty room.
func alone(schema *state.Schema, text string) state.Batch {
	message := state.Message{Room: "r", ID: "1", Speaker: "ana", Time: monday, Text: text}
	return state.Batch{Schema: schema, Entries: []state.Entry{{Time: monday, Message: &message}}}
}

func TestBatchingChangesNothing(t *testing.T) {
	schema, err := state.LoadSchema("../../testdata/cases/outing.yaml")
	require.NoError(t, err)
	file, err := os.Open("../../testdata/cases/outing.chats.jsonl")
	require.NoError(t, err)
	defer file.Close()

	rooms := map[string][]state.Message{}
	for decoder := json.NewDecoder(file); decoder.More(); {
		var line struct {
			state.Message
			Event string
		}
		require.NoError(t, decoder.Decode(&line))
		if line.Event == "" {
			rooms[line.Room] = append(rooms[line.Room], line.Message)
			// One long room as well, in which goals pile up and are called off.
			long := line.Message
			long.Room, long.Time = "all", monday.Add(time.Duration(len(rooms["all"]))*time.Minute)
			if long.ID = line.Room + line.ID; line.ReplyTo != "" {
				long.ReplyTo = line.Room + line.ReplyTo
			}
			rooms["all"] = append(rooms["all"], long)
		}
	}
	require.Greater(t, len(rooms), 30)
	for name, messages := range rooms {
		single := history(t, schema, messages, 1)
		for _, size := range []int{3, 24} {
			assert.Equal(t, single, history(t, schema, messages, size), "%s in batches of %d", name, size)
		}
	}
}

func TestOneExtractorServesManySchemasAtOnce(t *testing.T) {
	extractor := offline.New()
	var group sync.WaitGroup
	for i := range 40 {
		flavour := fmt.Sprintf("flavour%c", 'a'+i%20)
		schema, err := state.NewSchema(nil, state.Domain{Name: "order", Slots: []state.Slot{{Name: "scoop", Type: state.Enum, Values: []string{flavour}}}})
		require.NoError(t, err)
		group.Go(func() {
			got, err := extractor.Extract(t.Context(), alone(schema, "I want "+flavour))
			if assert.NoError(t, err) && assert.Len(t, got.Readings[0].Changes, 1) {
				assert.Equal(t, flavour, got.Readings[0].Changes[0].Value)
			}
		})
	}
	group.Wait()
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := offline.New().Extract(ctx, alone(starter(t, "outing"), "dinner?"))
	assert.ErrorIs(t, err, context.Canceled)
}

// FuzzExtract holds that any exchange gets readings, and that their quotes are true.
func FuzzExtract(f *testing.F) {
	for _, seed := range []string{
		"dinner at Luigi's, not before 7pm, 4 of us", "a taxi from the hotel to Pier 39 at half past", "\x00", "’’ - & @", "yes",
		"7️⃣ people™ want thai\u200dfood", "no\xffthai or", "one two three four five six seven 8pm is when I want to have dinner on friday",
		strings.Repeat("I want Thai or ", 40), "between the two, same day, any time, don't mind parking", "日本 sushi 料理",
	} {
		f.Add(seed, seed)
	}
	extractor, schemas := offline.New(), []*state.Schema{starter(f, "outing"), starter(f, "meeting"), starter(f, "open-domain")}
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, schema := range schemas {
			batch := state.Batch{Schema: schema, State: state.NewFold(schema).Snapshot()}
			for i, text := range []string{"a hotel in York with parking, then dinner at Luigi's", first, second, first, second} {
				message := state.Message{Room: "r", ID: fmt.Sprint(i), Speaker: fmt.Sprint("u", i%2), Time: monday, Text: text}
				if i == 3 {
					message.Role = state.Agent
				}
				batch.Entries = append(batch.Entries, state.Entry{Time: monday, Message: &message})
			}
			got, err := extractor.Extract(t.Context(), batch)
			require.NoError(t, err)
			checked := state.NewFold(schema).Check(batch.Unread(), got.Readings)
			require.Len(t, checked, len(batch.Unread()))
			for _, reading := range checked {
				for _, rejection := range reading.Rejected {
					require.NotContains(t, rejection.Reason, "quote")
				}
			}
		}
	})
}

// venues returns a schema that lists n restaurants.
func venues(t testing.TB, n int) *state.Schema {
	t.Helper()
	names := make([]string, n)
	for i := range names {
		word := strings.Map(func(digit rune) rune { return 'f' + digit - '0' }, fmt.Sprintf("%05d", i))
		names[i] = fmt.Sprintf("%s Ka%sa %s", []string{"Golden", "Little", "Casa"}[i%3], word, []string{"Grill", "House"}[i%2])
	}
	domain, _ := starter(t, "outing").Domain("restaurant")
	domain.Slots = append([]state.Slot{{Name: "name", Values: names}}, domain.Slots[2:]...)
	schema, err := state.NewSchema(nil, domain)
	require.NoError(t, err)
	return schema
}

func TestLongListAndLongMessage(t *testing.T) {
	schema := venues(t, 10_000)
	name := schema.Domains()[0].Slots[0].Values[9876]
	text := strings.Repeat("My cat sleeps all day. ", 2800) + "I want " + strings.ToLower(name)
	got, err := offline.New().Extract(t.Context(), alone(schema, text))
	require.NoError(t, err)
	require.Len(t, got.Readings[0].Changes, 1)
	assert.Equal(t, name, got.Readings[0].Changes[0].Value)
}

func BenchmarkExtract(b *testing.B) {
	const line = "Could we do dinner at Golden Kaffffa Grill on Friday after 7pm, for 4 people? "
	texts := [][2]string{
		{"line", line},
		{"4KiB", strings.Repeat(line, 4<<10/len(line))},
		{"64KiB", strings.Repeat(line, state.MaxText/len(line))},
		{"64KiB-numbers", strings.Repeat("7 ", state.MaxText/2)},
		{"64KiB-cues", strings.Repeat("any time ", state.MaxText/9)},
	}
	for _, values := range []int{10, 10_000} {
		schema, extractor := venues(b, values), offline.New()
		_, err := extractor.Extract(b.Context(), alone(schema, line))
		require.NoError(b, err)
		for _, text := range texts {
			b.Run(fmt.Sprintf("values=%d/%s", values, text[0]), func(b *testing.B) {
				for b.Loop() {
					_, _ = extractor.Extract(b.Context(), alone(schema, text[1]))
				}
			})
		}
	}
}

func BenchmarkIndex(b *testing.B) {
	for _, values := range []int{10, 1000, 10_000} {
		batch := state.Batch{Schema: venues(b, values)}
		b.Run(fmt.Sprintf("values=%d", values), func(b *testing.B) {
			for b.Loop() {
				_, _ = offline.New().Extract(b.Context(), batch)
			}
		})
	}
}
