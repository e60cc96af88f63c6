package cli

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCasesOffline(t *testing.T) {
	args := []string{"track", "--schema", outing, "--json", cases}
	got := parley(t, "", args...).ok(t)
	assert.Contains(t, got.err, "offline extractor")
	assert.Equal(t, got.out, parley(t, "", args...).out, "a second run")

	gold, err := os.ReadFile("../../testdata/cases/outing.gold.jsonl")
	require.NoError(t, err)
	rooms := got.rooms(t)
	for i, want := range (result{out: string(gold)}).rooms(t) {
		assert.Equal(t, want.Room, rooms[i].Room, "rooms come in the order of the file")
	}
}

func TestPlainLinesGiveATable(t *testing.T) {
	got := parley(t, "Dinner\nAna: I'd like thai food\nBen: not thai\n", "track", "--schema", "outing", "-").ok(t)
	assert.Regexp(t, `cuisine +conflict +- +thai +not thai`, got.out)
	assert.NotContains(t, got.out, "\x1b")
	assert.Contains(t, got.err, `taken as a title, not a message: "Dinner"`)
}

func TestEachProvider(t *testing.T) {
	for _, provider := range []string{"openai", "anthropic", "ollama"} {
		got := track(t, "Ana: cuisine=thai\nBot: When?\nBen: time=7pm\n", "--model", provider+":test", "--base-url", newModel(t, nil).url).ok(t)
		assert.Equal(t, "thai", got.value(t, "cuisine"), provider)
		assert.Equal(t, "19:00", got.value(t, "time"), provider)
		assert.Equal(t, "parley: 2 model calls: 200 input tokens (0 cached), 14 output tokens\n", got.err, provider)
	}
}

func TestEachPrintsAfterEveryRead(t *testing.T) {
	m := newModel(t, nil)
	chat := script("a m0 bot hello", "a m1 ana people=2", "b n1 cy people=9", "a m2 ben people=3", "a m3 bot ok", "a m4 bot and?", "a m5 ana people=4", "a m6 bot done")
	var lines []string
	for _, room := range track(t, chat, m.flags("--each")...).ok(t).rooms(t) {
		lines = append(lines, fmt.Sprint(room.After, " ", room.Messages, " ", room.Goals[0].Slots["people"].Value))
	}
	assert.Equal(t, []string{"m2 3 3", "m5 6 4", "n1 1 9"}, lines)
	assert.EqualValues(t, 3, m.calls.Load())
}

func TestJSONHoldsEverySegment(t *testing.T) {
	chat := strings.Repeat("Ana: let's find a restaurant for dinner\nBen: we need a taxi\n", 60)
	assert.Len(t, track(t, chat).ok(t).rooms(t)[0].Segments, 120)
}

func TestEditsDeletionsAndRedeliveries(t *testing.T) {
	chat := script("r m1 ana time=7pm", "r m2 ana time=8pm", "r m3 ben cuisine=thai", "r m4 bot ok",
		"r m2 ana delete", "r m3 ben edit cuisine=greek", "r m3 ben cuisine=thai", "r m2 ana time=8pm")
	got := track(t, chat, newModel(t, nil).flags()...).ok(t)
	assert.Equal(t, "19:00", got.value(t, "time"))
	assert.Equal(t, "greek", got.value(t, "cuisine"))
	assert.Equal(t, 3, got.rooms(t)[0].Messages)
}

func TestWhatTomorrowMeans(t *testing.T) {
	flags := newModel(t, nil).flags
	const timed = `{"speaker":"a","time":"2027-03-04T18:00:00-08:00","text":"date=tomorrow"}`
	assert.Equal(t, "2027-03-05", track(t, timed, flags()...).value(t, "date"))
	assert.Equal(t, "2027-03-06", track(t, timed, flags("--tz", "Asia/Tokyo")...).value(t, "date"))
	assert.Equal(t, "2027-03-05", track(t, "Ana: date=tomorrow", flags("--date", "2027-03-04")...).value(t, "date"))
	assert.Equal(t, "2027-04-04", track(t, "03/04/27, 23:50 - Ana: date=tomorrow", flags("--date-order", "dmy", "--tz", "Asia/Tokyo")...).value(t, "date"))

	path, saved := save(t, "chat.txt", "Ana: date=tomorrow"), time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
	require.NoError(t, os.Chtimes(path, saved, saved))
	assert.Equal(t, "2026-05-02", parley(t, "", flags("track", "--schema", outing, "--json", "--tz", "UTC", path)...).value(t, "date"))
}

func TestMessagesWithoutTimesKeepTheirOrder(t *testing.T) {
	var chat strings.Builder
	for i := range 200 {
		fmt.Fprintf(&chat, "Ana: people=%d\n", 20-i%20)
	}
	assert.Equal(t, "1", track(t, chat.String(), newModel(t, nil).flags()...).ok(t).value(t, "people"))
}

func TestRoomsRunSideBySideWithinTheLimit(t *testing.T) {
	var flying, most atomic.Int32
	full := make(chan struct{})
	release := sync.OnceFunc(func() { close(full) })
	m := newModel(t, func(int, string, http.ResponseWriter, *http.Request) bool {
		defer flying.Add(-1)
		if n := flying.Add(1); n == 3 {
			release()
		} else if n > 3 {
			most.Store(n)
		}
		<-full
		return false
	})
	assert.Len(t, track(t, exchanges(12, 1), m.flags("--parallel", "3")...).ok(t).rooms(t), 12)
	assert.Zero(t, most.Load())
}

// exchanges is a chat in which, in each room, a person and the bot take turns.
func exchanges(rooms, turns int) string {
	var lines []string
	for room := range rooms {
		for turn := range turns {
			lines = append(lines, fmt.Sprintf("r%d u%d ana people=2", room, turn), fmt.Sprintf("r%d b%[2]d bot ok", room, turn))
		}
	}
	return script(lines...)
}

func TestAModelThatIsDownFailsFast(t *testing.T) {
	for cause, fail := range map[string]func(http.ResponseWriter, *http.Request){
		"503":                 func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"401":                 func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"--timeout of 200ms":  func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"no complete reading": func(w http.ResponseWriter, r *http.Request) { answer(w, r, "I like turtles.") },
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			down := newModel(t, func(_ int, _ string, w http.ResponseWriter, r *http.Request) bool { fail(w, r); return true })
			chat, store, timeout := exchanges(6, 30), newStore(t), "1m"
			if strings.HasPrefix(cause, "--timeout") {
				timeout = "200ms"
			}
			got := track(t, chat, down.flags("--store", store, "--timeout", timeout, "--parallel", "1")...)
			assert.Equal(t, exitStale, got.status)
			assert.Contains(t, got.err, "6 rooms stale, with 180 messages unread")
			assert.Contains(t, got.err, cause)
			assert.Less(t, down.calls.Load(), int32(45))
			for _, room := range got.rooms(t) {
				assert.True(t, room.Stale)
				assert.Equal(t, 60, room.Messages)
			}
			assert.Equal(t, "2", track(t, chat, newModel(t, nil).flags("--store", store)...).ok(t).value(t, "people"), "a later run reads them")
		})
	}
}

func TestAPassingFaultIsMadeGood(t *testing.T) {
	m := newModel(t, func(call int, _ string, w http.ResponseWriter, _ *http.Request) bool {
		if call%4 == 1 {
			w.WriteHeader(http.StatusForbidden)
		}
		return call%4 == 1
	})
	assert.False(t, track(t, exchanges(1, 20), m.flags()...).ok(t).rooms(t)[0].Stale)
}

func TestOneUnreadableMessageStopsNoOtherRoom(t *testing.T) {
	m := newModel(t, func(_ int, request string, w http.ResponseWriter, _ *http.Request) bool {
		refused := strings.Contains(request, "poison</T")
		if refused {
			w.WriteHeader(http.StatusBadRequest)
		}
		return refused
	})
	got := track(t, script("a m1 ana poison", "b m1 ana poison", "b m2 ben people=3", "c m1 cy people=4"), m.flags()...)
	assert.Equal(t, exitStale, got.status)
	rooms := got.rooms(t)
	assert.Equal(t, []bool{true, false, false}, []bool{rooms[0].Stale, rooms[1].Stale, rooms[2].Stale})
	assert.Contains(t, got.err, "set aside 1 message")
}

func TestHTML(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chat.html")
	track(t, script("first m1 ana <script>alert(1)</script>", "second m1 ben marzipan"), "--html", path).ok(t)
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(page), "marzipan")
	assert.NotContains(t, string(page), "<script>alert")
}

func TestChatTextCannotSteerTheTerminal(t *testing.T) {
	const chat = `{"room":"r\u001b[2J\u009b","speaker":"a\u009b","text":"thai food please"}`
	got := track(t, chat).ok(t)
	assert.Equal(t, "r\x1b[2J\u009b", got.rooms(t)[0].Room)
	table := parley(t, "title\x1b[2J\n"+chat, "track", "--schema", outing, "-").ok(t)
	assert.NotRegexp(t, `[\x1b\x9b]`, got.out+table.out+table.err)
}
