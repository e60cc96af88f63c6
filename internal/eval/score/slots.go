package score

import (
	"slices"
	"strconv"
	"strings"

	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/internal/natural"
)

func (s *Scorer) slots(turn *Turn, dialogue dataset.Dialogue, predicted map[string]string, classes map[string]class) {
	gold := dialogue.Turns[turn.Number-1].Gold.Slots
	wrong, exact := map[string]bool{}, true // wrong is by domain
	for _, key := range s.set.Slots {
		right := s.variants.accept(gold[key], predicted[key])
		exact = exact && variants(nil).accept(gold[key], predicted[key])
		turn.mark("slot_accuracy", right)
		turn.mark("class_"+classes[key].String(), right)
		if !right {
			domain, _, _ := strings.Cut(key, "-")
			wrong[domain] = true
			turn.note(key, strings.Join(gold[key], "|"), predicted[key])
		}
	}
	turn.mark("jga", len(wrong) == 0)
	turn.mark("jga_exact", exact)
	turn.mark(byLength("jga", dialogue), len(wrong) == 0)
	for _, domain := range dialogue.Domains {
		turn.mark(DomainJGA+domain, !wrong[domain])
	}
}

// DomainJGA starts the name of each per-domain JGA.
const DomainJGA = "jga_domain_"

// variants holds the pairs of canonical values that count as the same.
type variants map[[2]string]bool

func newVariants(spellings map[string][]string) variants {
	pairs := variants{}
	for value, others := range spellings {
		for _, other := range others {
			a, b := canonical(value), canonical(other)
			pairs[[2]string{a, b}], pairs[[2]string{b, a}] = true, true
		}
	}
	return pairs
}

// accept reports whether a predicted value is one of the gold ones. No value matches no gold.
func (v variants) accept(gold []string, predicted string) bool {
	if len(gold) == 0 || dataset.Unset(predicted) {
		return len(gold) == 0 && dataset.Unset(predicted)
	}
	got := canonical(predicted)
	return slices.ContainsFunc(gold, func(value string) bool {
		want := canonical(value)
		return want == got || v[[2]string{want, got}]
	})
}

// canonical removes the differences of form between two values: case, spacing,
// punctuation, a leading "the", and the way of writing a number, time or truth.
func canonical(value string) string {
	value = strings.ToLower(strings.TrimSpace(value))
	if number, ok := natural.Number(value); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	if clock, ok := natural.Clock(value); ok {
		return clock
	}
	switch value {
	case "true", "free": // MultiWOZ 2.1 labels some parking "free"
		return "yes"
	case "false":
		return "no"
	}
	return dataset.Squash(strings.ReplaceAll(strings.TrimPrefix(value, "the "), "&", "and"))
}
