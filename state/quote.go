package state

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// source is a message's text, prepared for looking up quotes.
type source struct {
	letters string // the text in one case, without spacing
	apart   []bool // by offset in letters: a word may start or end here
}

// unspaced are the scripts that do not mark where words end. Hangul has spaces,
// but joins particles to the word before.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan,
}

func inWord(r rune) bool {
	const prolongedSound = 'ー' // Japanese, though Unicode gives it no script
	if r < utf8.RuneSelf {
		return unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return unicode.In(r, unicode.L, unicode.N, unicode.M) && !unicode.In(r, unspaced...) && r != prolongedSound
}

// joins reports a mark at which a quote must not be cut, since half of "7.50",
// "19:30" or "can't" says something else.
func joins(before, mark, after rune) bool {
	return strings.ContainsRune(".,:", mark) && unicode.IsDigit(before) && unicode.IsDigit(after) ||
		before == 'n' && mark == '\'' && after == 't'
}

func newSource(text string) source {
	var letters []byte
	var apart []bool
	earlier, previous := ' ', ' '
	for _, r := range norm.NFKC.String(text) {
		switch {
		case unicode.IsSpace(r) || unicode.IsControl(r):
			previous = ' '
			continue
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector):
			continue
		case r == '’' || r == '‘':
			r = '\''
		case r == '“' || r == '”':
			r = '"'
		}
		r = unicode.ToLower(unicode.ToUpper(r))
		apart = append(apart, !inWord(previous) || !inWord(r))
		if joins(earlier, previous, r) {
			apart[len(apart)-2], apart[len(apart)-1] = false, false
		}
		letters = utf8.AppendRune(letters, r)
		for len(apart) < len(letters) {
			apart = append(apart, false)
		}
		earlier, previous = previous, r
	}
	return source{string(letters), append(apart, true)}
}

// holds checks that a quote occurs in the text as whole words, whatever its case and spacing.
func (s source) holds(quote string) error {
	sought := newSource(quote).letters
	if sought == "" {
		return errors.New("the change has no quote")
	}
	for from := 0; ; from++ {
		i := strings.Index(s.letters[from:], sought)
		if i < 0 {
			return errors.New("the quote is not in the message")
		}
		if from += i; s.apart[from] && s.apart[from+len(sought)] {
			return nil
		}
	}
}
