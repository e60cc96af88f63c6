package eval

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/internal/eval/metric"
	"github.com/parley-dst/parley/internal/eval/score"
)

func turn(dialogue string, number int, right bool, measures ...string) score.Turn {
	scores := map[string]metric.Ratio{}
	for _, name := range measures {
		scores[name] = metric.Hit(right)
	}
	return score.Turn{Dialogue: dialogue, Number: number, Scores: scores}
}

func TestCompareUsesOnlyWhatBothRunsScored(t *testing.T) {
	ours := []score.Turn{turn("a", 1, true, "jga", "short"), turn("b", 1, false, "jga"), turn("c", 1, false, "jga")}
	theirs := []score.Turn{turn("b", 1, false, "jga", "short"), turn("a", 1, false, "jga"), turn("a", 2, true, "jga")}

	var file bytes.Buffer
	require.NoError(t, WriteScores(&file, theirs))
	theirs, err := ReadScores(&file)
	require.NoError(t, err)

	differences, err := Compare(ours, theirs)
	require.NoError(t, err)
	assert.Equal(t, Measures{"jga": {Value: 0.5, Low: 0, High: 1, Of: 2}}, differences)
	assert.Len(t, ours[0].Scores, 2, "the run's own scores are left whole")

	_, err = Compare(ours[2:], theirs)
	assert.ErrorContains(t, err, "no scored turn in common")
}

func TestReportsKeepControlCharactersFromTheTerminal(t *testing.T) {
	failed := turn("room\x1b[2J", 1, false, "jga")
	failed.Failure = "down\x1b[31m\njga 1.0"
	var out strings.Builder
	require.NoError(t, Report{Turns: []score.Turn{failed}}.WriteText(&out))
	assert.NotContains(t, out.String(), "\x1b")
	assert.NotContains(t, out.String(), "\njga 1.0")
	assert.Contains(t, out.String(), "1 turns have no prediction")
}
