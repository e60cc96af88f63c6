package chat_test

import (
	"fmt"
	"html"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/adapters/internal/chat"
)

func TestSplit(t *testing.T) {
	format := chat.Format{Limit: 12, Escape: html.EscapeString}
	const family = "👨‍👩‍👧" // 8 code units
	for text, want := range map[string][]string{
		" \n":                   nil,
		"twelve chars":          {"twelve chars"},
		"one two\n\nx y z w":    {"one two", "x y z w"},
		"one two three four":    {"one two", "three four"},
		"a bcdefghijklmn":       {"a bcdefghijk", "lmn"},
		"a&b&c&d":               {"a&amp;b&amp;", "c&amp;d"},
		family + family:         {family, family},
		"abcdefghijke\u0301":    {"abcdefghijk", "e\u0301"},
		"bad \xff byte":         {"bad \uFFFD byte"},
		strings.Repeat("語", 13): {strings.Repeat("語", 12), "語"},
	} {
		assert.Equal(t, want, format.Split(text), text)
	}
}

func TestSplitKeepsEveryCharacterWithinTheLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "word", " ", "\n", "\n\n", "&", "語", "🍜", "🇬🇷", strings.Repeat("\u0301", 40)}
	for range 500 {
		var text, shown strings.Builder
		for range random.IntN(60) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		format := chat.Format{Limit: 5 + random.IntN(40), Escape: html.EscapeString}
		for _, part := range format.Split(text.String()) {
			require.NotEmpty(t, part)
			require.LessOrEqual(t, len(utf16.Encode([]rune(part))), format.Limit)
			shown.WriteString(html.UnescapeString(part))
		}
		require.Equal(t, strings.Join(strings.Fields(text.String()), ""), strings.Join(strings.Fields(shown.String()), ""))
	}
}

func BenchmarkSplit(b *testing.B) {
	for _, size := range []int{100, 10_000, 100_000, 1_000_000} {
		text := strings.Repeat("fish & chips ", size/13)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				chat.Format{Limit: 2000, Escape: html.EscapeString}.Split(text)
			}
		})
	}
}
