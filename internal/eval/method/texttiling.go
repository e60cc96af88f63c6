package method

import (
	"context"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/parley-dst/parley/internal/eval/dataset"
)

// tileBlock is how many turns on each side of a gap are compared.
const tileBlock = 4

var stopWords = strings.Fields(`a about all also am an and any are as at be but by can could d did do does for from had has
	have he her his how i if in is it its just ll m me my no not of on or our re s she so some t than that the their them
	then there they this to too us ve very was we were what when where which who will with would yes you your`)

// textTiling is Hearst's TextTiling with a turn as the unit of text: a topic
// starts where the words on the two sides of a gap have least in common.
func textTiling(config Config) Method {
	return reader(func(_ context.Context, turns []dataset.Turn) []Prediction {
		predictions := make([]Prediction, len(turns))
		predictions[0].NewTopic = true
		for _, gap := range deepValleys(smooth(cohesion(turns))) {
			predictions[gap+1].NewTopic = true
		}
		return predictions
	}).method(dataset.Topics, config.Live)
}

// cohesion returns, for the gap after each turn, the cosine of the blocks around it.
func cohesion(turns []dataset.Turn) []float64 {
	scores := make([]float64, len(turns)-1)
	for gap := range scores {
		before := wordCounts(turns[max(0, gap+1-tileBlock) : gap+1])
		after := wordCounts(turns[gap+1 : min(len(turns), gap+1+tileBlock)])
		if shared := dot(before, after); shared > 0 {
			scores[gap] = shared / math.Sqrt(dot(before, before)*dot(after, after))
		}
	}
	return scores
}

func wordCounts(turns []dataset.Turn) map[string]float64 {
	counts := map[string]float64{}
	for _, turn := range turns {
		for _, line := range slices.Concat(turn.Said, turn.Reply) {
			for word := range strings.FieldsFuncSeq(strings.ToLower(line.Text), func(r rune) bool { return !unicode.IsLetter(r) }) {
				if !slices.Contains(stopWords, word) {
					counts[strings.TrimSuffix(word, "s")]++
				}
			}
		}
	}
	return counts
}

func dot(a, b map[string]float64) (sum float64) {
	for word, count := range a {
		sum += count * b[word]
	}
	return sum
}

// smooth averages each score with its neighbours.
func smooth(scores []float64) []float64 {
	smoothed := make([]float64, len(scores))
	for i := range scores {
		smoothed[i] = mean(scores[max(0, i-1):min(len(scores), i+2)])
	}
	return smoothed
}

// deepValleys returns the local minima whose depth, the climb to the peaks on
// both sides, passes Hearst's cutoff: the mean less half a standard deviation.
func deepValleys(scores []float64) []int {
	var valleys []int
	var depths, squares []float64
	for i := 1; i < len(scores)-1; i++ {
		if scores[i] >= scores[i-1] || scores[i] > scores[i+1] {
			continue
		}
		left, right := i, i
		for left > 0 && scores[left-1] >= scores[left] {
			left--
		}
		for right < len(scores)-1 && scores[right+1] >= scores[right] {
			right++
		}
		depth := scores[left] + scores[right] - 2*scores[i]
		valleys, depths, squares = append(valleys, i), append(depths, depth), append(squares, depth*depth)
	}
	average := mean(depths)
	cutoff := average - math.Sqrt(max(0, mean(squares)-average*average))/2
	var deep []int
	for i, valley := range valleys {
		if depths[i] >= cutoff {
			deep = append(deep, valley)
		}
	}
	return deep
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum / float64(max(1, len(values)))
}
