package score

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/parley-dst/parley/internal/eval/dataset"
)

// class is where a gold value comes from, in TripPy's terms (Heck et al.).
type class int

const (
	none     class = iota // the slot is empty
	dontCare              // the user does not mind
	copied                // the user says it
	isTrue                // a yes
	isFalse               // a no
	refer                 // it is another slot's value
	inform                // the agent says it
)

func (c class) String() string {
	return [...]string{"none", "dontcare", "copy", "true", "false", "refer", "inform"}[c]
}

// classify moves the classes on to the last of the turns. A value keeps the
// class that it had when it was set.
func classify(classes map[string]class, turns []dataset.Turn) {
	now, before := turns[len(turns)-1].Gold.Slots, map[string][]string{}
	if len(turns) > 1 {
		before = turns[len(turns)-2].Gold.Slots
	}
	maps.DeleteFunc(classes, func(key string, _ class) bool { return len(now[key]) == 0 })
	for key, values := range now {
		if len(values) > 0 && !slices.Equal(values, before[key]) {
			classes[key] = origin(key, values, turns)
		}
	}
}

// origin looks for a new value in the user's turn, the agent's words before it,
// the other slots, and the agent's earlier words, in that order. A value found
// nowhere is one that the user put in other words.
func origin(key string, values []string, turns []dataset.Turn) class {
	if c, ok := map[string]class{dataset.DontCare: dontCare, "yes": isTrue, "no": isFalse}[canonical(values[0])]; ok {
		return c
	}
	earlier := turns[:len(turns)-1]
	if len(earlier) == 0 || mention(turns[len(turns)-1].Said, values) {
		return copied
	}
	previous := earlier[len(earlier)-1]
	if mention(previous.Reply, values) {
		return inform
	}
	for other, held := range previous.Gold.Slots {
		if other != key && variants(nil).accept(held, values[0]) {
			return refer
		}
	}
	if slices.ContainsFunc(earlier, func(turn dataset.Turn) bool { return mention(turn.Reply, values) }) {
		return inform
	}
	return copied
}

// longestValue is the most words that mention takes as one value.
const longestValue = 10

// mention reports whether a run of words in the lines is one of the values.
func mention(lines []dataset.Line, values []string) bool {
	for _, value := range values {
		want := canonical(value)
		for _, line := range lines {
			words := strings.FieldsFunc(line.Text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(".,?!", r) })
			for i, word := range words {
				run := ""
				for _, next := range words[i:min(len(words), i+longestValue)] {
					if run += dataset.Squash(next); run == want || !strings.HasPrefix(want, run) {
						break
					}
				}
				if run == want || canonical(word) == want {
					return true
				}
			}
		}
	}
	return false
}
