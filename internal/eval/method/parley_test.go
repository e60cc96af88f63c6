package method

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/state"
)

func TestParleyReadsEachTurnBeforeItsReply(t *testing.T) {
	r := track(t, "parley", Config{Set: load(t, "multiwoz")},
		`<T1><sum>food</sum><new>restaurant</new><want slot="food" q="thai">thai</want><want slot="area" q="north">north</want></T1>`,
		`<T1><sum>books</sum><any slot="area" q="Book it"/></T1>`,
		`<T1><sum>taxi</sum><new>taxi</new><max slot="arrive_by" q="by 18:30">18:30</max></T1>`)
	require.Len(t, r.requests, 3)
	assert.NotContains(t, r.requests[0][0], "Kitchen")
	assert.Contains(t, r.requests[1][0], "Kitchen")

	assert.Equal(t, map[string]string{"restaurant-food": "thai"}, r.predictions[0].Slots)
	assert.Len(t, r.predictions[0].Rejected, 1, "nobody said north")
	assert.Empty(t, r.predictions[1].Rejected)
	assert.False(t, r.predictions[1].NewTopic)
	assert.True(t, r.predictions[2].NewTopic)
	assert.Equal(t, "taxi", r.predictions[2].Domain)
	assert.Equal(t, map[string]string{"restaurant-food": "thai", "restaurant-area": "dontcare", "taxi-arriveby": "18:30"}, r.predictions[2].Slots)
}

func TestAPairsLastWordCountsButASecondUsersCommentDoesNot(t *testing.T) {
	const reply = `<T1><sum>a</sum><new>restaurant</new><want slot="food" q="Greek">greek</want></T1>
<T2><sum>b</sum><want slot="food" q="Thai">thai</want></T2>`
	joint := load(t, "multiuser")
	assert.Equal(t, "thai", track(t, "parley", Config{Set: joint}, reply).predictions[0].Slots["restaurant-food"])

	// The second user speaks first here, and so opens the goal.
	led := load(t, "multiwoz")
	led.Party, led.Dialogues = dataset.Led, joint.Dialogues
	assert.Equal(t, "thai", track(t, "parley", Config{Set: led}, reply).predictions[0].Slots["restaurant-food"])
}

func TestATurnThatParleyCouldNotReadHasNoPrediction(t *testing.T) {
	for _, prediction := range track(t, "parley", Config{Set: load(t, "multiwoz")}, "No.").predictions {
		assert.Error(t, prediction.Err)
	}
}

func TestParleyWithoutAModelIsOfflineAndFollowsEdits(t *testing.T) {
	set := load(t, "cases")
	method, err := New("parley", Config{Set: set})
	require.NoError(t, err)
	dialogue := set.Dialogues[slices.IndexFunc(set.Dialogues, func(d dataset.Dialogue) bool { return d.ID == "edit-changes-the-day" })]
	predictions := method.Track(t.Context(), dialogue)
	last := predictions[len(predictions)-1]
	require.NoError(t, last.Err)
	assert.True(t, slices.ContainsFunc(last.Goals, func(goal state.Goal) bool {
		return goal.Slots["date"].Value == dialogue.Goals[0].Slots["date"].Value
	}), "the edited date is in %v", last.Goals)
}

func TestParleysAblations(t *testing.T) {
	const change = `<new>restaurant</new><want slot="food" q="thai">thai</want>`
	r := track(t, "parley-no-summary", Config{Set: load(t, "multiwoz")}, "<T1>"+change+"</T1>", "<T1/>")
	assert.NotContains(t, strings.ToLower(r.system), "<sum")
	assert.Contains(t, r.system, string(state.Commissive))
	require.NoError(t, r.predictions[2].Err)
	assert.Equal(t, "thai", r.predictions[2].Slots["restaurant-food"])

	r = track(t, "parley-no-act", Config{Set: load(t, "multiwoz")}, "<T1><sum>s</sum>"+change+"</T1>")
	assert.NotContains(t, r.system, string(state.Commissive))
	assert.NotContains(t, r.system, "ACT")
	assert.Contains(t, r.system, "<sum>")
	assert.Equal(t, "thai", r.predictions[0].Slots["restaurant-food"])
}
