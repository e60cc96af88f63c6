// Package plain keeps users' text from passing for structure when it is put in
// a line of a prompt or a record.
package plain

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Cut shortens text to at most limit characters, the last of them "…" if any were lost.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if limit < 1 {
		return ""
	}
	count, end := 0, 0
	for offset := range text {
		if count == limit {
			return text[:end] + "…"
		}
		count, end = count+1, offset
	}
	return text
}

// Line makes text one line of valid UTF-8, with single spaces and no control
// characters, and cuts it to limit characters.
func Line(text string, limit int) string {
	if !isLine(text) {
		text = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, string(utf8.RuneError)), func(r rune) bool {
			return unicode.IsSpace(r) || unicode.IsControl(r)
		}), " ")
	}
	return Cut(text, limit)
}

// isLine reports the usual case, which needs no copy: printable ASCII with single spaces inside.
func isLine(text string) bool {
	previous := byte(' ')
	for i := range len(text) {
		c := text[i]
		if c < ' ' || c > '~' || c == ' ' && previous == ' ' {
			return false
		}
		previous = c
	}
	return previous != ' '
}

// Name returns a name or a value as it is if it is only words, and in quotes if
// it holds anything that could read as a label, a sentence or markup.
func Name(name string) string {
	name = Line(name, 200)
	if strings.ContainsAny(name, `"<>[]{}=;`) || strings.Contains(name, ": ") || strings.Contains(name, ". ") {
		return strconv.Quote(name)
	}
	return name
}
