package metric

import (
	"math"
	"math/rand/v2"
	"slices"
)

const resamples = 2000

// Ratio is a score that can be added up: Sum out of Of.
type Ratio struct {
	Sum float64 `json:"sum"`
	Of  int     `json:"of"`
}

// Hit is one trial, right or wrong.
func Hit(right bool) Ratio {
	if right {
		return Ratio{Sum: 1, Of: 1}
	}
	return Ratio{Of: 1}
}

// Plus pools two ratios.
func (r Ratio) Plus(other Ratio) Ratio { return Ratio{r.Sum + other.Sum, r.Of + other.Of} }

// Column holds one measure's ratio for each dialogue of a run.
type Column []Ratio

// pooled is the measure over the picked dialogues, or NaN if it applies to none of them.
func (c Column) pooled(picks []int) float64 {
	var total Ratio
	for _, i := range picks {
		total = total.Plus(c[i])
	}
	return total.Sum / float64(total.Of)
}

// Estimate is a figure with its 95% interval.
type Estimate struct {
	Value, Low, High float64
	// Of counts the trials behind it.
	Of int
}

// Mean estimates the mean of the columns' pooled ratios: for one column, the
// measure itself. The columns have one length, and each has at least one trial.
func Mean(columns ...Column) Estimate {
	return bootstrap(columns, func(picks []int) (sum float64) {
		for _, column := range columns {
			sum += column.pooled(picks)
		}
		return sum / float64(len(columns))
	})
}

// Difference estimates a less b, where both score the same dialogues. Pairing
// them gives a narrower interval than their own two would.
func Difference(a, b Column) Estimate {
	return bootstrap([]Column{a}, func(picks []int) float64 { return a.pooled(picks) - b.pooled(picks) })
}

// bootstrap is the percentile bootstrap. It draws whole dialogues, since one
// wrong slot stays wrong for the turns that follow. It is deterministic.
func bootstrap(columns []Column, statistic func(picks []int) float64) Estimate {
	var estimate Estimate
	picks := make([]int, len(columns[0]))
	for i := range picks {
		picks[i] = i
		for _, column := range columns {
			estimate.Of += column[i].Of
		}
	}
	estimate.Value = statistic(picks)

	random := rand.New(rand.NewPCG(1, 2))
	values := make([]float64, 0, resamples)
	for range resamples {
		for i := range picks {
			picks[i] = random.IntN(len(picks))
		}
		if value := statistic(picks); !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	tail := len(values) / 40
	estimate.Low, estimate.High = values[tail], values[len(values)-1-tail]
	return estimate
}
