package dataset

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/adapters/transcript"
	"github.com/parley-dst/parley/state"
)

const (
	woz       = "../testdata/woz/dialogues.json"
	multiUser = "../testdata/multiuser.jsonlist"
	dialSeg   = "../testdata/dialseg.json"
	sgd       = "../testdata/sgd"
	cases     = "../../../testdata/cases"
)

func read(t *testing.T, kind, path string, options Options) *Set {
	t.Helper()
	set, err := Read(kind, path, options)
	require.NoError(t, err)
	return set
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestMultiWOZ(t *testing.T) {
	set := read(t, "multiwoz", woz, Options{})
	assert.Len(t, set.Slots, 30)
	assert.Equal(t, Solo, set.Party)
	assert.NotEmpty(t, set.Variants, "label_maps.json is beside the file")

	first := set.Dialogues[0]
	assert.Equal(t, []string{"restaurant", "taxi"}, first.Domains)
	assert.Equal(t, map[string][]string{"restaurant-food": {"thai"}, "restaurant-area": {"centre"}}, first.Turns[0].Gold.Slots)
	assert.Equal(t, []string{"18:30"}, first.Turns[2].Gold.Slots["taxi-arriveby"])
	assert.NotContains(t, first.Turns[2].Gold.Slots, "taxi-leaveat")
	assert.Equal(t, state.Agent, first.Turns[0].Reply[0].Role)
	assert.Equal(t, map[string][]string{"hotel-area": {"east", "north"}, "hotel-parking": {"yes"}}, set.Dialogues[1].Turns[0].Gold.Slots)
}

func TestVenuesComeOnlyFromTheDatabase(t *testing.T) {
	values := func(options Options) []string {
		slot, _ := read(t, "multiwoz", woz, options).Schema.Slot("taxi", "destination")
		return slot.Values
	}
	assert.Empty(t, values(Options{}))
	assert.Equal(t, []string{"saint anne's kitchen", "elm lodge", "the old mill"}, values(Options{DB: "../testdata/woz/db"}))
}

func TestMultiUserJoinsTheStates(t *testing.T) {
	set := read(t, "multiuser", multiUser, Options{MultiWOZ: woz})
	require.Len(t, set.Dialogues, 1)
	assert.Contains(t, strings.Join(set.Notes, "\n"), "1 of the 2 dialogues")
	pair := set.Dialogues[0].Turns
	assert.Equal(t, SecondUser, pair[0].Said[0].Speaker)

	alone := read(t, "multiuser", multiUser, Options{MultiWOZ: woz, SingleUser: true}).Dialogues[0].Turns
	assert.Equal(t, read(t, "multiwoz", woz, Options{}).Dialogues[0].Turns[:2], alone)
	require.Len(t, pair, 2)
	assert.Equal(t, alone[1].Gold, pair[1].Gold)
}

func TestSegmentsAreReadByUtteranceOrByPair(t *testing.T) {
	starts := func(options Options) (found []bool) {
		for _, turn := range read(t, "dialseg", dialSeg, options).Dialogues[0].Turns {
			found = append(found, turn.Gold.NewTopic)
		}
		return found
	}
	assert.Equal(t, []bool{true, false, false, true, false, false}, starts(Options{}))
	assert.Equal(t, []bool{true, false, false}, starts(Options{Pairs: true}))
	assert.Len(t, read(t, "tiage", dialSeg, Options{}).Schema.Domains(), 1)
}

func TestSGD(t *testing.T) {
	for _, path := range []string{sgd, sgd + "/dialogues_001.json"} {
		set := read(t, "sgd", path, Options{})
		assert.Equal(t, []string{"films1-title", "films1-subtitles", "weather1-city"}, set.Slots, "price is only a result")
		assert.Equal(t, Gold{Domain: "Weather_1", Intent: "GetWeather", NewTopic: true, Slots: map[string][]string{
			"films1-title": {"Low Tide"}, "weather1-city": {"NYC", "New York"},
		}}, set.Dialogues[0].Turns[1].Gold)
		last := set.Dialogues[0].Turns[2].Gold
		_, known := set.Schema.Intent(last.Domain, last.Intent)
		assert.True(t, known, "NONE is an intent of every service")
		assert.False(t, last.NewTopic)
	}
}

func TestCases(t *testing.T) {
	for _, path := range []string{cases, cases + "/outing.chats.jsonl", cases + "/outing.gold.jsonl"} {
		set := read(t, "cases", path, Options{})
		assert.Len(t, set.Dialogues, 36)
		edited := set.Dialogues[slices.IndexFunc(set.Dialogues, func(d Dialogue) bool { return d.ID == "edit-changes-the-day" })]
		assert.True(t, slices.ContainsFunc(edited.Turns[0].Said, func(l Line) bool { return l.Kind == transcript.Edit }))
		assert.Equal(t, "restaurant", edited.Turns[len(edited.Turns)-1].Gold.Domain)
		assert.NotEmpty(t, edited.Goals)
	}
}

func TestCasesWithSegmentsLabelEveryTurn(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "my.yaml", "domains: {taxi: {intents: {find: ask, book: order}}}")
	write(t, dir, "my.chats.jsonl", `{"id":"1","speaker":"u","text":"cab fares?"}
{"id":"2","speaker":"bot","role":"agent","text":"Ten."}
{"id":"3","speaker":"u","text":"book it"}
{"id":"4","speaker":"bot","role":"agent","text":"Done."}
{"id":"5","speaker":"u","text":"seen the match?"}`)
	write(t, dir, "my.gold.jsonl", `{"room":"my.chats","segments":[{"first":"1","domain":"taxi","intent":"find"},
		{"first":"3","domain":"taxi","intent":"book"},{"first":"5","domain":"other","new_topic":true}]}`)
	set := read(t, "cases", dir, Options{})
	assert.True(t, set.Labelled.Has(Topics))
	var gold []Gold
	for _, turn := range set.Dialogues[0].Turns {
		gold = append(gold, turn.Gold)
	}
	assert.Equal(t, []Gold{{Domain: "taxi", Intent: "find", NewTopic: true}, {Domain: "taxi", Intent: "book"}, {Domain: "other", NewTopic: true}}, gold)
}

func TestAByteOrderMarkIsHarmless(t *testing.T) {
	source, err := os.ReadFile(dialSeg)
	require.NoError(t, err)
	marked := write(t, t.TempDir(), "marked.json", "\ufeff"+string(source))
	assert.Equal(t, read(t, "dialseg", dialSeg, Options{}).Dialogues, read(t, "dialseg", marked, Options{}).Dialogues)
}

func TestAFileOfAnotherDataSetIsNamed(t *testing.T) {
	files := map[string]string{
		"multiwoz": woz, "multiuser": multiUser, "dialseg": dialSeg, "sgd": sgd + "/dialogues_001.json", "cases": cases + "/outing.chats.jsonl",
	}
	for kind := range files {
		for other, path := range files {
			if other != kind {
				_, err := Read(kind, path, Options{MultiWOZ: woz})
				require.ErrorContains(t, err, path, "%s as %s", other, kind)
				assert.ErrorContains(t, err, "is not ")
			}
		}
	}
}

func TestAMissingLabelIsNamed(t *testing.T) {
	for _, c := range []struct{ kind, text, want string }{
		{"multiwoz", `{"X": {"log": [{"text": "hi"}, {"text": "hello"}]}}`, `dialogue "X": turn 1 has no state`},
		{"multiwoz", `{"X": {"log": [{"text": "hi"}]}}`, `dialogue "X": turn 1 has no state`},
		{"multiwoz", `{}`, "holds no dialogues"},
		{"multiuser", `{"dialog_id": "Z", "turns": [{}]}`, "1 of the 1 dialogues"},
		{"multiuser", `{"dialog_id": "B2.json", "turns": [{}, {}, {}]}`, "MultiWOZ has states for 2"},
		{"dialseg", `[{"dial_id": 4, "utterances": ["a"]}]`, `dialogue "4": it has no "segments"`},
		{"dialseg", `[{"utterances": ["a"], "segments": [2]}]`, "add up to 2 utterances, but it has 1"},
		{"dialseg", `[{"dial_id": 1, "utterances": ["a"], "segments": [1]}, {"utterances": ["a"], "segments": [1]}]`, `"1" twice`},
		{"sgd", `[{"dialogue_id": "9", "turns": [{"speaker": "USER", "frames": [{}]}]}]`, `dialogue "9": turn 1 has no "active_intent"`},
	} {
		path := write(t, t.TempDir(), "data.json", c.text)
		_, err := Read(c.kind, path, Options{MultiWOZ: woz})
		assert.ErrorContains(t, err, c.want)
		assert.ErrorContains(t, err, path)
	}
}

func TestCasesNeedGoldThatFitsTheChatsAndTheSchema(t *testing.T) {
	for gold, want := range map[string]string{
		``:             `"r": its chat has no gold`,
		`{"room":"r"}`: `none of "goals"`,
		`{"room":"r","segments":[{"first":"x","domain":"taxi"}]}`:     `a segment starts at "x"`,
		`{"room":"q","goals":[]}`:                                     `"q": it has no chat`,
		`{"room":"r","last":{"domain":"x"}}`:                          `no domain "x"`,
		`{"room":"r","goals":[{"domain":"taxi","slots":{"via":{}}}]}`: "no slot taxi.via",
		`{"room":"r","goals":[{"domain":"taxi","slots":{"to":{}}}]}`:  `needs "status" and "speakers"`,
	} {
		dir := t.TempDir()
		write(t, dir, "my.yaml", "domains: {taxi: {slots: {to: {}}}}")
		write(t, dir, "my.chats.jsonl", `{"room":"r","speaker":"u","text":"a cab"}`)
		path := write(t, dir, "my.gold.jsonl", gold)
		_, err := Read("cases", dir, Options{})
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, path)
	}
}

func TestSamplesAreNestedAndIndependentOfFileOrder(t *testing.T) {
	var all []Dialogue
	for i := range 300 {
		all = append(all, Dialogue{ID: strconv.Itoa(i)})
	}
	small := Sample(all, 20, 1)
	assert.Equal(t, Sample(all, 100, 1)[:20], small)
	assert.NotEqual(t, Sample(all, 20, 2), small)
	slices.Reverse(all)
	assert.Equal(t, Sample(all, 20, 1), small)
	assert.Len(t, Sample(all, 0, 1), 300)
	assert.Len(t, Sample(all, 999, 1), 300)
}

func TestRemarksComeBackAsASecondUser(t *testing.T) {
	data, err := WithRemarks(woz, map[string][]Remark{"B2.json": {{}, {Text: "Fine by me.", Act: state.Constative}}})
	require.NoError(t, err)
	set := read(t, "multiwoz", write(t, t.TempDir(), "two.json", string(data)), Options{})
	require.Len(t, set.Dialogues, 1)
	assert.Equal(t, Led, set.Party)

	got, original := set.Dialogues[0], read(t, "multiwoz", woz, Options{}).Dialogues[1]
	assert.Equal(t, original.Domains, got.Domains)
	assert.Equal(t, original.Turns[0], got.Turns[0])
	assert.Equal(t, original.Turns[1].Gold, got.Turns[1].Gold)
	assert.Equal(t, "Fine by me.", got.Turns[1].Said[1].Text)
}
