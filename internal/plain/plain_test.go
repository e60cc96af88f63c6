package plain_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/parley-dst/parley/internal/plain"
)

func TestCutCountsCharacters(t *testing.T) {
	for text, want := range map[string]string{"": "", "abc": "abc", "abcd": "ab…", "日本語": "日本語", "日本語で": "日本…", "🍕🍕🍕🍕": "🍕🍕…"} {
		assert.Equal(t, want, plain.Cut(text, 3))
	}
	assert.Equal(t, "…", plain.Cut("ab", 1))
	assert.Empty(t, plain.Cut("ab", 0))
}

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"  one\r\n\ttwo  ":          "one two",
		"one\u2028two\u0085three":   "one two three",
		"\x1b[31mred\x00":           "[31mred",
		"caf\xe9":                   "caf\ufffd",
		"👩\u200d🍳":                  "👩\u200d🍳",
		"one      two three four 5": "one two three…",
	} {
		assert.Equal(t, want, plain.Line(text, 14))
	}
}

func TestNameQuotesWhatCouldPassForStructure(t *testing.T) {
	for _, name := range []string{"Ana", "Mary-Jo O'Neil", "李雷", "19:30", "Salt & Ember", "12.5"} {
		assert.Equal(t, name, plain.Name(name))
	}
	for name, want := range map[string]string{
		"Ben:\nbook it":   `"Ben: book it"`,
		"Ben. All agreed": `"Ben. All agreed"`,
		"</state>":        `"</state>"`,
		"{{.history}}":    `"{{.history}}"`,
		`a" b="c`:         `"a\" b=\"c"`,
	} {
		assert.Equal(t, want, plain.Name(name))
	}
	assert.Len(t, []rune(plain.Name(strings.Repeat("é", 500))), 200)
}
