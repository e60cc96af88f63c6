package metric

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The expected values are those of NLTK 3.8's pk and windowdiff, given segeval's window.
func TestWindowErrors(t *testing.T) {
	for _, c := range []struct {
		gold, predicted []int
		pk, windowDiff  float64
	}{
		{[]int{4, 4}, []int{4, 4}, 0, 0},
		{[]int{4, 4}, []int{8}, 2.0 / 6, 2.0 / 6},
		{[]int{4, 4}, []int{3, 5}, 2.0 / 6, 2.0 / 6},
		{[]int{5, 5}, []int{2, 2, 6}, 0.5, 0.5},    // 2.5 rounds down
		{[]int{7, 7}, []int{6, 1, 1, 6}, 0.2, 0.6}, // 3.5 rounds up
		{[]int{2, 3, 6}, []int{5, 6}, 2.0 / 9, 2.0 / 9},
		{[]int{8, 4, 10, 10, 8}, []int{8, 1, 3, 12, 16}, 8.0 / 36, 12.0 / 36},
		{[]int{1, 1, 1, 1}, []int{4}, 1, 1},
	} {
		pk, windowDiff := WindowErrors(c.gold, c.predicted)
		assert.InDelta(t, c.pk, pk, 1e-9, "Pk of %v against %v", c.predicted, c.gold)
		assert.InDelta(t, c.windowDiff, windowDiff, 1e-9, "WindowDiff of %v against %v", c.predicted, c.gold)
	}
}

func TestADialogueShorterThanTheWindowHasNoError(t *testing.T) {
	pk, windowDiff := WindowErrors([]int{1, 1}, []int{2})
	assert.Zero(t, pk+windowDiff)
}

// column has n dialogues of so many turns, of which the first right are wholly right.
func column(n, right, turns int) Column {
	c := make(Column, n)
	for i := range c {
		c[i].Of = turns
		if i < right {
			c[i].Sum = float64(turns)
		}
	}
	return c
}

func TestTheIntervalMatchesTheNormalApproximation(t *testing.T) {
	half := 1.96 * math.Sqrt(0.75*0.25/400)
	// Ten turns that stand or fall together tell no more than one.
	for _, turns := range []int{1, 10} {
		got := Mean(column(400, 300, turns))
		assert.InDelta(t, 0.75, got.Value, 1e-9)
		assert.InDelta(t, 0.75-half, got.Low, 0.006)
		assert.InDelta(t, 0.75+half, got.High, 0.006)
		assert.Equal(t, 400*turns, got.Of)
	}
}

func TestMeanPoolsTurnsButAveragesColumns(t *testing.T) {
	a, b := Column{{1, 1}, {0, 3}}, Column{{}, {3, 3}}
	assert.InDelta(t, 0.25, Mean(a).Value, 1e-9)
	assert.InDelta(t, 0.625, Mean(a, b).Value, 1e-9)
	assert.Equal(t, Estimate{1, 1, 1, 3}, Mean(b), "a draw without a trial is passed over")
}

func TestPairingSeesADifferenceThatTheTwoIntervalsHide(t *testing.T) {
	a, b := column(100, 58, 1), column(100, 50, 1)
	assert.Less(t, Mean(a).Low, Mean(b).High)
	got := Difference(a, b)
	assert.InDelta(t, 0.08, got.Value, 1e-9)
	// The quantiles of Binomial(100, 0.08) are 3 and 14.
	assert.InDelta(t, 0.03, got.Low, 0.011)
	assert.InDelta(t, 0.14, got.High, 0.011)
}
