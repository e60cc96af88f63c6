// Package natural reads one number, time or date as it is written in English.
// It refuses whatever has two readings rather than guess.
package natural

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	units = strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve
		thirteen fourteen fifteen sixteen seventeen eighteen nineteen`)
	tens = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")

	// Commas only ever group thousands, so that "32,50" is refused, not misread.
	digits = regexp.MustCompile(`^\p{Sc}? ?(-?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) ?\p{Sc}?$`)
)

// Number reads "4", "$1,200.50", "four" or "twenty-five".
func Number(text string) (float64, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if match := digits.FindStringSubmatch(text); match != nil {
		n, err := strconv.ParseFloat(strings.ReplaceAll(match[1], ",", ""), 64)
		return n, err == nil
	}
	if n := slices.Index(units, text); n >= 0 {
		return float64(n), true
	}
	first, rest, compound := strings.Cut(strings.ReplaceAll(text, "-", " "), " ")
	ten, unit := slices.Index(tens, first), 0
	if compound {
		unit = slices.Index(units[:10], rest)
	}
	return float64(20 + 10*ten + unit), ten >= 0 && (!compound || unit > 0)
}
