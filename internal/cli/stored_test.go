package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/internal/pgtest"
)

func stored(t *testing.T, store string, args ...string) result {
	return parley(t, "", append([]string{"state", "--schema", outing, "--store", store, "--json"}, args...)...)
}

func forget(t *testing.T, store string, args ...string) result {
	return parley(t, "", append([]string{"forget", "--store", store}, args...)...)
}

func TestTrackingAgainChangesNothing(t *testing.T) {
	for name, open := range map[string]func(testing.TB) string{"sqlite": newStore, "postgres": pgtest.URL} {
		t.Run(name, func(t *testing.T) {
			for room, chat := range map[string]string{
				"plain":  "Ana: people=2\nBot: ok\nBen: people=3\nAna: people=2\n",
				"events": eventful(1),
				"untimed edits": `{"id":"1","speaker":"a","text":"people=2"}
{"id":"1","event":"edit","text":"people=3"}
{"id":"2","speaker":"bot","role":"agent","text":"ok"}
{"id":"1","event":"edit","text":"people=4"}`,
			} {
				m, store := newModel(t, nil), open(t)
				first := track(t, chat, m.flags("--store", store, "--room", room)...).ok(t)
				calls := m.calls.Load()
				again := track(t, chat, m.flags("--store", store, "--room", room)...).ok(t)
				assert.Equal(t, first.out, again.out, room)
				assert.Equal(t, calls, m.calls.Load(), room)
				assert.Contains(t, again.err, "the store already had", room)
				assert.Equal(t, first.out, stored(t, store, room).ok(t).out, room)
			}
		})
	}
}

func TestAnotherChatIsNeverSwallowed(t *testing.T) {
	flags := newModel(t, nil).flags("--store", newStore(t))
	track(t, "Ana: people=2\nBen: yes\n", flags...).ok(t)
	other := track(t, "Ana: people=5\nBen: yes\n", flags...).ok(t)
	assert.Equal(t, 4, other.rooms(t)[0].Messages)
	assert.Contains(t, other.err, "includes 2 messages stored earlier and not in this chat")

	track(t, script("r m1 ana people=2"), flags...).ok(t)
	clash := track(t, script("r m1 ana people=5"), flags...)
	assert.Equal(t, exitFailed, clash.status)
	assert.Regexp(t, `stdin:1: .*already belongs to a different message.*--room`, clash.err)
}

func TestALaterTelegramExportBringsItsEdits(t *testing.T) {
	const export = `{"name":"Dinner","id":1,"messages":[{"id":7,"date":"2027-03-04T18:00:00",%s"from":"Ana","text":"people=%d"}]}`
	flags := newModel(t, nil).flags("--store", newStore(t))
	track(t, fmt.Sprintf(export, "", 2), flags...).ok(t)
	assert.Equal(t, "5", track(t, fmt.Sprintf(export, `"edited":"2027-03-04T19:00:00",`, 5), flags...).ok(t).value(t, "people"))
}

func TestState(t *testing.T) {
	store, page := newStore(t), filepath.Join(t.TempDir(), "page.html")
	assert.Contains(t, stored(t, store).err, "no such file")
	track(t, script("b m1 ana marzipan", "a m1 ben nougat"), "--store", store).ok(t)

	assert.Len(t, stored(t, store).ok(t).rooms(t), 2)
	assert.Equal(t, "parley: the store has no room \"c\"; it has \"a\" \"b\"\n", stored(t, store, "c").err)
	assert.Contains(t, parley(t, "", "state", "--schema", outing, "--store", store, "--html", page, "b").ok(t).out, "Room b (1 message)")
	html, err := os.ReadFile(page)
	require.NoError(t, err)
	assert.Contains(t, string(html), "marzipan")
	assert.NotContains(t, string(html), "nougat")
	assert.Contains(t, stored(t, store, "--html", storeFile(store)).err, "would be overwritten")
}

func TestForget(t *testing.T) {
	line := func(room, speaker, text string, age time.Duration) string {
		return fmt.Sprintf(`{"room":%q,"speaker":%q,"name":"Ana","text":%q,"time":%d}`+"\n", room, speaker, text, time.Now().Add(-age).Unix())
	}
	chat := line("a", "u2", "nougat", 1000*time.Hour) + line("a", "u1", "marzipan", time.Hour) + line("b", "u1", "praline", time.Hour)
	for args, erased := range map[string][]string{
		"--speaker u1 a":   {"marzipan"},
		"--speaker u1":     {"marzipan", "praline"},
		"--all a":          {"nougat", "marzipan"},
		"--older-than 30d": {"nougat"},
	} {
		store := newStore(t)
		track(t, chat, "--store", store).ok(t)
		assert.Contains(t, forget(t, store, strings.Fields(args)...).ok(t).out, "Erased ")
		assert.Contains(t, track(t, chat, "--store", store).ok(t).err, fmt.Sprintf("left out %d message", len(erased)), args)

		var onDisk string
		files, _ := filepath.Glob(storeFile(store) + "*")
		for _, file := range files {
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			onDisk += string(data)
		}
		var gone []string
		for _, word := range []string{"nougat", "marzipan", "praline"} {
			if !strings.Contains(onDisk, word) {
				gone = append(gone, word)
			}
		}
		assert.Equal(t, erased, gone, args)
	}

	store := newStore(t)
	before := track(t, chat, "--store", store).ok(t)
	for args, want := range map[string]string{
		"a":                  "say what to erase",
		"--all":              "needs the names of the rooms",
		"--all a nope":       `no room "nope"`,
		"--all --speaker u1": "none of the others",
		"--speaker ana":      `that name goes with "u1" "u2"`,
		"--speaker u2 b":     `no speaker has the ID "u2"`,
		"--older-than 1d a":  "applies to every room",
		"--older-than -1d":   "not an age",
		"--older-than 0s":    "not an age",
	} {
		got := forget(t, store, strings.Fields(args)...)
		assert.Equal(t, exitFailed, got.status, args)
		assert.Contains(t, got.err, want, args)
	}
	assert.Equal(t, before.out, stored(t, store).out)
}

// eventful is a chat with edits, deletions and a redelivery in each room.
func eventful(rooms int) string {
	var lines []string
	for _, line := range []string{
		"m1 ana cuisine=thai", "m2 ben time=7pm", "m3 bot ok", "m4 ben time=8pm", "m5 ana people=4", "m1 ana edit cuisine=greek",
		"m6 bot ok", "m4 ben delete", "m7 cy people=5", "m8 ana budget=30", "m7 cy edit people=6", "m7 cy edit people=5", "m9 cy diet=vegan",
		"m10 ben diet=halal", "m9 cy delete", "m11 bot ok", "m5 ana people=4", "m12 ben date=friday", "m11 bot delete", "m2 ben edit time=6pm",
	} {
		for room := range rooms {
			lines = append(lines, fmt.Sprint("r", room, " ", line))
		}
	}
	return script(lines...)
}
