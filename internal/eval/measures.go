package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/parley-dst/parley/internal/eval/metric"
	"github.com/parley-dst/parley/internal/eval/score"
)

// Measures holds estimates by the name of the measure.
type Measures map[string]metric.Estimate

// Measure adds up the marks of a run.
func Measure(turns []score.Turn) Measures {
	measures := Measures{}
	var domains []metric.Column
	all := columns(turns)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		measures[name] = metric.Mean(all[name])
		if strings.HasPrefix(name, score.DomainJGA) {
			domains = append(domains, all[name])
		}
	}
	if len(domains) > 0 {
		measures[score.DomainJGA+"mean"] = metric.Mean(domains...)
	}
	return measures
}

// Compare returns this run's measures less another's, on the turns that both scored.
func Compare(these, others []score.Turn) (Measures, error) {
	type place struct {
		dialogue string
		turn     int
	}
	byPlace := map[place]score.Turn{}
	for _, turn := range others {
		byPlace[place{turn.Dialogue, turn.Number}] = turn
	}
	var ours, theirs []score.Turn
	for _, turn := range these {
		if other, ok := byPlace[place{turn.Dialogue, turn.Number}]; ok {
			ours, theirs = append(ours, shared(turn, other)), append(theirs, shared(other, turn))
		}
	}
	differences, before := Measures{}, columns(theirs)
	for name, column := range columns(ours) {
		differences[name] = metric.Difference(column, before[name])
	}
	if len(differences) == 0 {
		return nil, errors.New("the two runs have no scored turn in common")
	}
	return differences, nil
}

// shared returns the turn with only the measures that other has too.
func shared(turn, other score.Turn) score.Turn {
	turn.Scores = maps.Clone(turn.Scores)
	maps.DeleteFunc(turn.Scores, func(name string, _ metric.Ratio) bool { return other.Scores[name].Of == 0 })
	return turn
}

// columns pools each measure by dialogue.
func columns(turns []score.Turn) map[string]metric.Column {
	rows := map[string]int{}
	for _, turn := range turns {
		if _, ok := rows[turn.Dialogue]; !ok {
			rows[turn.Dialogue] = len(rows)
		}
	}
	all := map[string]metric.Column{}
	for _, turn := range turns {
		row := rows[turn.Dialogue]
		for name, ratio := range turn.Scores {
			if all[name] == nil {
				all[name] = make(metric.Column, len(rows))
			}
			all[name][row] = all[name][row].Plus(ratio)
		}
	}
	return all
}

// WriteScores writes the marks as JSON Lines, a turn on each.
func WriteScores(w io.Writer, turns []score.Turn) error {
	encoder := json.NewEncoder(w)
	for _, turn := range turns {
		if err := encoder.Encode(turn); err != nil {
			return err
		}
	}
	return nil
}

// ReadScores reads what WriteScores wrote.
func ReadScores(r io.Reader) ([]score.Turn, error) {
	var turns []score.Turn
	for decoder := json.NewDecoder(r); ; {
		var turn score.Turn
		err := decoder.Decode(&turn)
		if errors.Is(err, io.EOF) && len(turns) > 0 {
			return turns, nil
		}
		noTrials := slices.ContainsFunc(slices.Collect(maps.Values(turn.Scores)), func(r metric.Ratio) bool { return r.Of < 1 })
		if err != nil || turn.Number < 1 || noTrials {
			return nil, fmt.Errorf("line %d is not the scores of a turn", len(turns)+1)
		}
		turns = append(turns, turn)
	}
}
