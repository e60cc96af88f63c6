// Package metric is the arithmetic of an evaluation: segmentation errors, and
// ratios with their bootstrap intervals.
package metric

import "math"

// WindowErrors compares two segmentations of the same messages, each given as
// the lengths of its segments. A window slides over the messages. Pk is the
// share of its positions at which only one side has a boundary in it, and
// WindowDiff the share at which the counts of boundaries differ.
//
// The window is segeval's default, which published scores use: half the mean
// gold segment, rounded to even, and at least 2.
func WindowErrors(gold, predicted []int) (pk, windowDiff float64) {
	want, got := segmentNumbers(gold), segmentNumbers(predicted)
	size := max(2, int(math.RoundToEven(float64(len(want))/float64(2*len(gold)))))
	positions := len(want) - size
	if positions < 1 {
		return 0, 0
	}
	for i := range positions {
		wanted, found := want[i+size]-want[i], got[i+size]-got[i]
		if (wanted == 0) != (found == 0) {
			pk++
		}
		if wanted != found {
			windowDiff++
		}
	}
	return pk / float64(positions), windowDiff / float64(positions)
}

// segmentNumbers returns the number of the segment that each message is in.
func segmentNumbers(lengths []int) []int {
	var numbers []int
	for segment, length := range lengths {
		for range length {
			numbers = append(numbers, segment)
		}
	}
	return numbers
}
