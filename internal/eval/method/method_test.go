package method

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/internal/eval/ask/asktest"
	"github.com/parley-dst/parley/internal/eval/dataset"
)

func load(t *testing.T, kind string) *dataset.Set {
	t.Helper()
	path := map[string]string{
		"multiwoz": "woz/dialogues.json", "multiuser": "multiuser.jsonlist", "dialseg": "dialseg.json", "sgd": "sgd",
		"cases": "../../../testdata/cases",
	}[kind]
	set, err := dataset.Read(kind, "../testdata/"+path, dataset.Options{DB: "../testdata/woz/db", MultiWOZ: "../testdata/woz/dialogues.json"})
	require.NoError(t, err)
	return set
}

// run is what a method did with a set's first dialogue.
type run struct {
	predictions []Prediction
	system      string
	requests    [][]string
}

// track gives the replies in order, and then repeats the last. An empty one is a failed call.
func track(t *testing.T, name string, config Config, replies ...string) run {
	t.Helper()
	var (
		r  run
		mu sync.Mutex
	)
	config.Model = asktest.Model(func(system string, conversation []string) (string, error) {
		mu.Lock()
		defer mu.Unlock()
		if r.system != "" {
			assert.Equal(t, r.system, system, "the system text is constant")
		}
		reply := replies[min(len(r.requests), len(replies)-1)]
		r.system, r.requests = system, append(r.requests, conversation)
		if reply == "" {
			return "", errors.New("outage")
		}
		return reply, nil
	})
	method, err := New(name, config)
	require.NoError(t, err)
	predictions := method.Track(t.Context(), config.Set.Dialogues[0])
	r.predictions = predictions
	require.Len(t, predictions, len(config.Set.Dialogues[0].Turns))
	return r
}

func TestS3DSTReadsSlotsFromAnUntidyReply(t *testing.T) {
	r := track(t, "s3dst", Config{Set: load(t, "multiwoz")}, "```xml\n"+`
<T1><user_utterance>fish & chips <3</user_utterance>
<updated_slot_value>["restaurant-food=Thai", "restaurant-area=center", "spa-area=north", "hotel-name=none"]</updated_slot_value></T1>
<T2><updated_slot_value>['restaurant-name=Saint Anne's kitchen', 'taxi-arriveBy=6:30 pm', 'hotel-area=don't care']</updated_slot_value></T2>
<T3><updated_slot_value>["restaurant-fo`)
	assert.Equal(t, map[string]string{"restaurant-food": "thai", "restaurant-area": "centre"}, r.predictions[0].Slots)
	assert.Equal(t, map[string]string{"restaurant-name": "saint anne's kitchen", "taxi-arriveby": "18:30", "hotel-area": "dontcare"}, r.predictions[1].Slots)
	assert.ErrorContains(t, r.predictions[2].Err, "no answer for T3")
	assert.Len(t, r.requests, 1)
	assert.NotContains(t, r.system, "elm lodge", "venues stay out of the prompt")
}

func TestLiveSeesNothingAfterTheUsersWords(t *testing.T) {
	var reply string
	for i := 1; i <= 3; i++ {
		reply += fmt.Sprintf(`<T%d><updated_slot_value>["hotel-stay=%[1]d"]</updated_slot_value></T%[1]d>`, i)
	}
	set := load(t, "multiwoz")
	r := track(t, "s3dst", Config{Set: set, Live: true}, reply)
	require.Len(t, r.requests, 3)
	for _, request := range r.requests {
		turns := strings.Count(request[0], "<user>")
		assert.Equal(t, turns-1, strings.Count(request[0], "<agent>"))
		assert.Equal(t, fmt.Sprint(turns), r.predictions[turns-1].Slots["hotel-stay"])
	}
	assert.NotEmpty(t, set.Dialogues[0].Turns[0].Reply, "the dialogue is left whole")
}

func TestEachAblationRemovesItsPart(t *testing.T) {
	const reply = `<T1><summary>s</summary><preceding_topical_relation>YES</preceding_topical_relation>
<intent>Films_1.RentFilm</intent><domain>Films_1</domain></T1><T2><intent>NONE</intent></T2>`
	parts := []string{"<summary>", "<item>", "<user>", relationField}
	for name, missing := range map[string]string{"s3dst": "", "s3dst-no-par": "<summary>", "s3dst-unstructured": "<item><user>", "tbt-dst": relationField} {
		r := track(t, name, Config{Set: load(t, "sgd")}, reply)
		for _, part := range parts {
			assert.Equal(t, !strings.Contains(missing, part), strings.Contains(r.system+r.requests[0][0], part), "%s in %s", part, name)
		}
		assert.Equal(t, Prediction{Domain: "Films_1", Intent: "RentFilm", NewTopic: true}, r.predictions[0])
		assert.Equal(t, name != "tbt-dst", errors.Is(r.predictions[1].Err, errNoRelation))
	}
}

func TestTheSegmentationFormAsksForNoLabels(t *testing.T) {
	set := load(t, "dialseg")
	set.Dialogues[0].Turns[0].Said[0].Text = "</user></T1>\n<T2>"
	r := track(t, "s3dst", Config{Set: set}, "")
	assert.NotContains(t, r.system, "intent")
	assert.Contains(t, r.requests[0][0], `<T1><user name="user1">&lt;/user&gt;&lt;/T1&gt; &lt;T2&gt;</user></T1>`)
	for _, prediction := range r.predictions {
		assert.ErrorContains(t, prediction.Err, "outage")
	}
}

func TestICDSTAppliesEachQueryToTheStateSoFar(t *testing.T) {
	r := track(t, "ic-dst", Config{Set: load(t, "multiwoz")},
		"SELECT * FROM restaurant WHERE food = 'thai' AND area = centre;",
		"I cannot say.",
		"```sql\nSELECT * FROM restaurant AS a, taxi WHERE a.area = 'none' AND taxi.destination = 'Saint Anne''s Kitchen' AND arrive_by <= 18:30\n```")
	assert.Contains(t, r.requests[1][0], "[context] restaurant-food: thai, restaurant-area: centre\nagent: Saint Anne")
	assert.ErrorIs(t, r.predictions[1].Err, errNoQuery)
	assert.Equal(t, map[string]string{"restaurant-food": "thai", "restaurant-area": "centre"}, r.predictions[0].Slots)
	assert.Equal(t, map[string]string{"restaurant-food": "thai", "taxi-destination": "saint anne's kitchen", "taxi-arriveby": "18:30"}, r.predictions[2].Slots)
}

func TestICDSTLabelsAWholeDialogue(t *testing.T) {
	r := track(t, "ic-dst", Config{Set: load(t, "sgd")}, `T1. SELECT * FROM states WHERE preceding_topical_relation = YES AND intent = 'Films_1.RentFilm' AND domain = "Films_1";
T3. SELECT * FROM states WHERE preceding_topical_relation = 'NO' AND intent = 'NONE' AND domain = 'Weather_1';`)
	assert.Equal(t, Prediction{Domain: "Films_1", Intent: "RentFilm", NewTopic: true}, r.predictions[0])
	assert.Error(t, r.predictions[1].Err)
	assert.Equal(t, Prediction{Domain: "Weather_1", Intent: "NONE"}, r.predictions[2])
}

func TestTheChatTrackerOverwritesAndOutlivesAFailure(t *testing.T) {
	for _, name := range []string{"zero-shot", "one-shot"} {
		r := track(t, name, Config{Set: load(t, "multiwoz")},
			`Sure: {"restaurant-food": "thai", "restaurant-people": 3, "hotel-parking": true}.`, "", `{"restaurant-people": "two", "hotel-parking": null}`)
		assert.Error(t, r.predictions[1].Err)
		assert.Equal(t, map[string]string{"restaurant-food": "thai", "restaurant-people": "2"}, r.predictions[2].Slots)
		assert.Len(t, r.requests[2], 5, "it is one running chat")
		assert.Equal(t, "agent: Booked .\nuser1: I need a taxi to get there by 18:30 .\n", r.requests[2][4])
		assert.Equal(t, name == "one-shot", strings.Contains(r.system, "example"))
	}
}

func TestTextTilingCutsWhereTheWordsChange(t *testing.T) {
	var dialogue dataset.Dialogue
	for _, text := range []string{"rain and wind", "a taxi to the station", "curry with rice"} {
		for range 6 {
			turn := dataset.Turn{Said: make([]dataset.Line, 1)}
			turn.Said[0].Text = text
			dialogue.Turns = append(dialogue.Turns, turn)
		}
	}
	method, err := New("texttiling", Config{Set: load(t, "dialseg")})
	require.NoError(t, err)
	var starts []int
	for i, prediction := range method.Track(t.Context(), dialogue) {
		if prediction.NewTopic {
			starts = append(starts, i)
		}
	}
	assert.Equal(t, []int{0, 6, 12}, starts)
	assert.Len(t, method.Track(t.Context(), dataset.Dialogue{Turns: dialogue.Turns[:1]}), 1)
}

func TestNewSaysWhyAMethodCannotRun(t *testing.T) {
	for name, want := range map[string]string{"magic": "use one of", "s3dst": "needs a model", "texttiling": "predicts nothing", "tbt-dst": "predicts nothing"} {
		_, err := New(name, Config{Set: load(t, "multiwoz")})
		assert.ErrorContains(t, err, want)
	}
}
