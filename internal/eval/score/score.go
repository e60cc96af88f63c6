// Package score marks a method's predictions against a data set's gold, turn by turn.
package score

import (
	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/internal/eval/method"
	"github.com/parley-dst/parley/internal/eval/metric"
)

// Turn holds the marks of one turn. The measures of a whole dialogue, such as
// Pk, are on its last turn.
type Turn struct {
	Dialogue string `json:"dialogue"`
	// Number counts from 1.
	Number   int                     `json:"turn"`
	Scores   map[string]metric.Ratio `json:"scores"`
	Mistakes []Mistake               `json:"mistakes,omitempty"`
	// Failure says why the turn has no prediction, which makes it wrong on every measure.
	Failure string `json:"failure,omitempty"`
}

// NewTopic is what a Mistake about a topic boundary concerns.
const NewTopic = "new topic"

// Mistake is one difference from the gold. An empty side has no value.
type Mistake struct {
	// What is a slot, "domain", "intent" or NewTopic.
	What string `json:"what"`
	Gold string `json:"gold"`
	Got  string `json:"got"`
}

// mark adds one trial to a measure, and reports whether it was right.
func (t *Turn) mark(measure string, right bool) bool {
	right = right && t.Failure == ""
	t.Scores[measure] = t.Scores[measure].Plus(metric.Hit(right))
	return right
}

func (t *Turn) note(what, gold, got string) {
	if t.Failure == "" {
		t.Mistakes = append(t.Mistakes, Mistake{what, gold, got})
	}
}

// Scorer marks the dialogues of one data set. It is safe for concurrent use.
type Scorer struct {
	set      *dataset.Set
	aspects  dataset.Aspect
	variants variants
}

// New returns a scorer of the given aspects of a data set.
func New(set *dataset.Set, aspects dataset.Aspect) *Scorer {
	return &Scorer{set: set, aspects: aspects, variants: newVariants(set.Variants)}
}

// Dialogue marks one prediction for each of the dialogue's turns.
func (s *Scorer) Dialogue(dialogue dataset.Dialogue, predictions []method.Prediction) []Turn {
	turns := make([]Turn, len(dialogue.Turns))
	classes := map[string]class{}
	for i, prediction := range predictions {
		turn := &turns[i]
		*turn = Turn{Dialogue: dialogue.ID, Number: i + 1, Scores: map[string]metric.Ratio{}}
		if prediction.Err != nil {
			turn.Failure = prediction.Err.Error()
		}
		if s.aspects.Has(dataset.Slots) {
			classify(classes, dialogue.Turns[:i+1])
			s.slots(turn, dialogue, prediction.Slots, classes)
		}
		s.labels(turn, dialogue, prediction)
	}
	last := len(turns) - 1
	if s.aspects.Has(dataset.Topics) && dialogue.Segments != nil {
		windows(&turns[last], dialogue, predictions)
	}
	if s.aspects.Has(dataset.Stances) {
		stances(&turns[last], dialogue.Goals, predictions[last].Goals)
	}
	return turns
}

// byLength names the bin of a measure that a dialogue's length puts it in.
func byLength(measure string, dialogue dataset.Dialogue) string {
	bins := []string{"01_03", "04_06", "07_09", "10_up"}
	return measure + "_turns_" + bins[min((len(dialogue.Turns)-1)/3, len(bins)-1)]
}
