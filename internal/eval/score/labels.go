package score

import (
	"slices"
	"strconv"

	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/internal/eval/method"
	"github.com/parley-dst/parley/internal/eval/metric"
)

// labels marks a turn's boundary, intent and domain, where the gold has them.
func (s *Scorer) labels(turn *Turn, dialogue dataset.Dialogue, prediction method.Prediction) {
	gold := dialogue.Turns[turn.Number-1].Gold
	segment := true
	if s.aspects.Has(dataset.Topics) {
		newTopic := prediction.NewTopic || turn.Number == 1
		if segment = turn.mark("segment_accuracy", newTopic == gold.NewTopic); !segment {
			turn.note(NewTopic, strconv.FormatBool(gold.NewTopic), strconv.FormatBool(newTopic))
		}
	}
	if !s.aspects.Has(dataset.Labels) || gold.Domain+gold.Intent == "" {
		return
	}
	joint := true
	for _, label := range []Mistake{{"domain", gold.Domain, prediction.Domain}, {"intent", gold.Intent, prediction.Intent}} {
		if label.Gold != "" && !turn.mark(label.What+"_accuracy", dataset.Squash(label.Gold) == dataset.Squash(label.Got)) {
			joint = false
			turn.note(label.What, label.Gold, label.Got)
		}
	}
	turn.mark("joint_id", joint)
	turn.mark(byLength("joint_id", dialogue), joint)
	if s.aspects.Has(dataset.Topics) {
		turn.mark("joint_sid", joint && segment)
	}
}

// windows marks a dialogue's segmentation. One with a failed turn gets the worst score.
func windows(last *Turn, dialogue dataset.Dialogue, predictions []method.Prediction) {
	pk, windowDiff := 1.0, 1.0
	if !slices.ContainsFunc(predictions, func(p method.Prediction) bool { return p.Err != nil }) {
		var lengths []int
		for i, turn := range dialogue.Turns {
			if i == 0 || predictions[i].NewTopic {
				lengths = append(lengths, 0)
			}
			lengths[len(lengths)-1] += len(turn.Said) + len(turn.Reply)
		}
		pk, windowDiff = metric.WindowErrors(dialogue.Segments, lengths)
	}
	last.Scores["pk"] = metric.Ratio{Sum: pk, Of: 1}
	last.Scores["window_diff"] = metric.Ratio{Sum: windowDiff, Of: 1}
}
