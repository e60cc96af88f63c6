package chat

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Format is what a platform asks of a message's text.
type Format struct {
	// Limit is the most UTF-16 code units in a message, after escaping. No
	// platform counts more strictly.
	Limit int
	// Escape makes text show as written.
	Escape func(string) string
}

// Split returns text as escaped messages within the limit, or none if it is blank.
// It cuts between paragraphs, lines, words or characters, in that order of preference.
func (f Format) Split(text string) []string {
	var parts []string
	for text = strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")); text != ""; {
		end := f.longest(text)
		if end < len(text) {
			end = breakBefore(text, end)
		}
		parts = append(parts, f.Escape(strings.TrimSpace(text[:end])))
		text = strings.TrimLeftFunc(text[end:], unicode.IsSpace)
	}
	return parts
}

// longest returns the length of the longest start of text that fits.
func (f Format) longest(text string) int {
	whole := func(end int) int {
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end--
		}
		return end
	}
	tooLong := func(end int) bool { return len(utf16.Encode([]rune(f.Escape(text[:whole(end)])))) > f.Limit }
	end := min(len(text), 3*f.Limit) // a code unit takes at most three bytes
	if tooLong(end) {
		end = sort.Search(end, tooLong) - 1
	}
	return whole(end)
}

// breakBefore returns the best place to cut text, at or before end.
func breakBefore(text string, end int) int {
	for _, gap := range []string{"\n\n", "\n", " "} {
		if i := strings.LastIndex(text[:end], gap); i > end/2 {
			return i
		}
	}
	// One more rune tells whether the last character goes on.
	_, size := utf8.DecodeRuneInString(text[end:])
	for characters := uniseg.NewGraphemes(text[:end+size]); characters.Next(); {
		if from, to := characters.Positions(); to > end && from > 0 {
			return from
		}
	}
	return end
}
