package score

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/internal/eval/method"
	"github.com/parley-dst/parley/internal/eval/metric"
	"github.com/parley-dst/parley/state"
)

// totals marks one dialogue of a test file, and returns each measure as {right, of}.
func totals(t *testing.T, kind, path string, dialogue int, predictions ...method.Prediction) map[string][2]float64 {
	t.Helper()
	set, err := dataset.Read(kind, "../testdata/"+path, dataset.Options{})
	require.NoError(t, err)
	sums := map[string][2]float64{}
	for _, turn := range New(set, set.Labelled).Dialogue(set.Dialogues[dialogue], predictions) {
		for name, ratio := range turn.Scores {
			sums[name] = [2]float64{sums[name][0] + ratio.Sum, sums[name][1] + float64(ratio.Of)}
		}
	}
	return sums
}

func slots(pairs ...string) method.Prediction {
	prediction := method.Prediction{Slots: map[string]string{}}
	for i := 0; i < len(pairs); i += 2 {
		prediction.Slots[pairs[i]] = pairs[i+1]
	}
	return prediction
}

var failed = method.Prediction{Err: errors.New("outage")}

func TestSlotMeasures(t *testing.T) {
	base := []string{"restaurant-food", "Thai", "restaurant-area", "centre", "restaurant-people", "two", "restaurant-name", "St Anne's"}
	got := totals(t, "multiwoz", "woz/dialogues.json", 0,
		slots(base[:4]...),
		slots(base...), // right only by the variants
		slots(append(base, "taxi-leaveat", "18:30", "taxi-destination", "the saint annes kitchen")...))
	assert.Equal(t, map[string][2]float64{
		"jga": {2, 3}, "jga_exact": {1, 3}, "jga_turns_01_03": {2, 3}, "jga_domain_restaurant": {3, 3}, "jga_domain_taxi": {2, 3},
		"slot_accuracy": {88, 90},
		"class_copy":    {8, 9},   // food and area thrice, people twice, and the missed time
		"class_inform":  {2, 2},   // the name that the agent gave
		"class_refer":   {1, 1},   // "there"
		"class_none":    {77, 78}, // the time in the wrong slot
	}, got)
}

func TestEitherGoldValueIsRightAndAFailureIsWrongThroughout(t *testing.T) {
	got := totals(t, "multiwoz", "woz/dialogues.json", 1, slots("hotel-area", "north", "hotel-parking", "true"), failed)
	assert.Equal(t, [2]float64{1, 2}, got["jga"])
	assert.Equal(t, [2]float64{30, 60}, got["slot_accuracy"])
	assert.Equal(t, [2]float64{1, 2}, got["class_true"])
	assert.Equal(t, [2]float64{0, 1}, got["class_dontcare"])
}

func TestValuesMatchInAnyFormButNotInMeaning(t *testing.T) {
	for _, same := range [][2]string{{"guest house", "Guesthouse"}, {"09:15", "9:15 am"}, {"a & b", "A and B"}, {"john 's", "John’s"}, {"no", "false"}} {
		assert.True(t, variants(nil).accept(same[:1], same[1]), same)
	}
	for _, different := range [][2]string{{"15", "1.5"}, {"09:15", "9:15 pm"}, {"dontcare", ""}, {"0", ""}, {"hotel", "hotels"}} {
		assert.False(t, variants(nil).accept(different[:1], different[1]), different)
	}
}

func TestLabelMeasures(t *testing.T) {
	got := totals(t, "sgd", "sgd", 0,
		method.Prediction{Domain: "films_1", Intent: "rentfilm"},
		method.Prediction{Domain: "Weather_1", Intent: "GetWeather"},
		method.Prediction{Domain: "Weather_1", Intent: "GetWeather"})
	for name, want := range map[string]float64{"segment_accuracy": 2, "domain_accuracy": 3, "intent_accuracy": 2, "joint_id": 2, "joint_sid": 1} {
		assert.Equal(t, [2]float64{want, 3}, got[name], name)
	}
}

func TestWindowMeasures(t *testing.T) {
	predictions := make([]method.Prediction, 6)
	predictions[4].NewTopic = true // one late: two of the four windows differ
	got := totals(t, "dialseg", "dialseg.json", 0, predictions...)
	assert.Equal(t, map[string][2]float64{"pk": {0.5, 1}, "window_diff": {0.5, 1}, "segment_accuracy": {4, 6}}, got)

	predictions[1] = failed
	assert.Equal(t, [2]float64{1, 1}, totals(t, "dialseg", "dialseg.json", 0, predictions...)["pk"])
}

func TestStances(t *testing.T) {
	goals := func(text string) (goals []state.Goal) {
		require.NoError(t, json.Unmarshal([]byte(text), &goals))
		return goals
	}
	gold := goals(`[{"domain":"meal","slots":{
		"place":{"status":"agreed","value":"The Mill","speakers":{"a":{"want":["The Mill"]}}},
		"diet":{"status":"agreed","value":["vegan","halal"],"speakers":{"a":{"want":["vegan","halal"]}}},
		"time":{"status":"proposed","value":"19:00","speakers":{"a":{"want":["19:00"]}}},
		"budget":{"status":"empty","speakers":{"a":{"min":0}}}}}]`)
	got := goals(`[{"domain":"meal"},{"domain":"meal","slots":{
		"place":{"status":"agreed","value":"mill","speakers":{"a":{"want":["mill"]},"b":{}}},
		"diet":{"status":"agreed","value":["halal","vegan"],"speakers":{"a":{"want":["halal","vegan"]}}},
		"time":{"status":"proposed","value":"19:00","speakers":{"b":{"want":["19:00"]}}},
		"day":{"status":"agreed","value":"dontcare","speakers":{"b":{"any":true}}}}}]`)
	turn := Turn{Scores: map[string]metric.Ratio{}}
	stances(&turn, gold, got)
	assert.Equal(t, map[string]metric.Ratio{"slots_right": {Sum: 2, Of: 5}, "rooms_right": {Of: 1}}, turn.Scores)
	assert.Contains(t, turn.Mistakes, Mistake{"meal#1.time", "proposed 19:00; a want 19:00", "proposed 19:00; b want 19:00"})

	got[1].Status = state.Dropped
	turn.Scores = map[string]metric.Ratio{}
	stances(&turn, gold, got)
	assert.Zero(t, turn.Scores["slots_right"].Sum)
}
