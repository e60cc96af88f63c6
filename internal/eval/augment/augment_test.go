package augment

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/internal/eval/ask/asktest"
	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/state"
)

// generate runs on a dialogue of three turns. Each task's replies are given in
// order, and the last repeats. It returns the requests by task.
func generate(t *testing.T, seed int64, replies map[string][]string) ([]dataset.Remark, map[string][]string, error) {
	t.Helper()
	set, err := dataset.Read("multiwoz", "../testdata/woz/dialogues.json", dataset.Options{})
	require.NoError(t, err)
	requests := map[string][]string{}
	model := asktest.Model(func(task string, conversation []string) (string, error) {
		if replies[task] == nil {
			return "", errors.New("outage")
		}
		requests[task] = append(requests[task], conversation[0])
		return replies[task][min(len(requests[task]), len(replies[task]))-1], nil
	})
	remarks, err := Generator{Model: model, Seed: seed}.Dialogue(t.Context(), set.Dialogues[0])
	return remarks, requests, err
}

func TestADraftIsRetriedThreeTimesAndThenTheTurnIsLeftAlone(t *testing.T) {
	remarks, requests, err := generate(t, 1, map[string][]string{
		chooseTask:   {"Commissives, not a constative", "directive", "Acknowledgement."},
		writeTask:    {strings.Repeat("word ", 20), `User2: "I will pay."`, "a", "b", "c", "d", "Thanks!"},
		validateTask: {"True", "False", "False", "not true", "False", "**True**"},
	})
	require.NoError(t, err)
	assert.Equal(t, []dataset.Remark{{Text: "I will pay.", Act: state.Commissive}, {}, {Text: "Thanks!", Act: state.Acknowledgment}}, remarks)

	writes := requests[writeTask]
	require.Len(t, writes, 7)
	assert.Contains(t, writes[0], "Fixed slots: [restaurant-area=centre, restaurant-food=thai]")
	assert.Equal(t, 3, strings.Count(writes[5], "Refused"))
	assert.Contains(t, writes[6], "centre .\nuser2: I will pay.\nagent: Saint", "the history holds the earlier remarks")

	assert.Equal(t, []Share{{"constative", 0, 0}, {"directive", 0, 0}, {"commissive", 1, 1.0 / 3}, {"acknowledgment", 1, 1.0 / 3}, {"none", 1, 1.0 / 3}}, Spread(remarks))
}

func TestTheOptionsAreShuffledBySeed(t *testing.T) {
	asked := func(seed int64) []string {
		remarks, requests, err := generate(t, seed, map[string][]string{chooseTask: {"no idea"}})
		require.NoError(t, err)
		assert.Equal(t, make([]dataset.Remark, 3), remarks)
		return requests[chooseTask]
	}
	first := asked(1)
	assert.Equal(t, first, asked(1))
	assert.NotEqual(t, first, asked(2))
}

func TestAFailedCallIsAnErrorAndNotASilentTurn(t *testing.T) {
	_, _, err := generate(t, 1, map[string][]string{chooseTask: {"directive"}, writeTask: {"Hi."}})
	assert.EqualError(t, err, `dialogue "A1.json", turn 1: outage`)
}
