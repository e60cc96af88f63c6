package offline

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	snowball "github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// word is a word, a number or a sign, with what is known about it.
type word struct {
	text       string // lower case, without accents or apostrophes
	stem       string
	start, end int  // offsets in the message
	capital    bool // it starts with a capital letter
	clause     int
	role       role // of the English phrase that covers it
	cued       bool // it is part of a cue
	valued     bool // it is part of a mention
}

// foreign reports a word that neither the schema nor everyday planning talk
// accounts for. Such words are the sign that a sentence is about something else.
func (w word) foreign() bool {
	return w.role&^service == 0 && !w.cued && !w.valued && strings.ContainsFunc(w.text, unicode.IsLetter) && w.text[0] != '@'
}

func (w word) is(texts ...string) bool { return slices.Contains(texts, w.text) }

func (w word) digits() bool { return w.text != "" && w.text[0] >= '0' && w.text[0] <= '9' }

// span is a run of words.
type span []word

func (s span) has(roles role) bool {
	return slices.ContainsFunc(s, func(w word) bool { return w.role&roles != 0 })
}

func (s span) contains(texts ...string) bool {
	return slices.ContainsFunc(s, func(w word) bool { return w.is(texts...) })
}

// until counts the words before the first that matches.
func (s span) until(match func(word) bool) int {
	if i := slices.IndexFunc(s, match); i >= 0 {
		return i
	}
	return len(s)
}

func (s span) last() word { return s.at(len(s) - 1) }

// only reports that every word has one of the roles.
func (s span) only(roles role) bool {
	return !slices.ContainsFunc(s, func(w word) bool { return w.role&roles == 0 })
}

func (s span) foreign() (count int) {
	for _, w := range s {
		if w.foreign() {
			count++
		}
	}
	return count
}

// at returns a word, or none if i is out of range.
func (s span) at(i int) word {
	if i < 0 || i >= len(s) {
		return word{}
	}
	return s[i]
}

// clause returns the bounds of the clause around word i.
func (s span) clause(i int) (from, to int) {
	from, to = i, i
	for from > 0 && s[from-1].clause == s[i].clause {
		from--
	}
	for to < len(s) && s[to].clause == s[i].clause {
		to++
	}
	return from, to
}

// in returns the words as the message wrote them.
func (s span) in(text string) string { return text[s[0].start:s[len(s)-1].end] }

func (s span) String() string {
	texts := make([]string, len(s))
	for i, w := range s {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

// token matches, in this order: a link, a date, a number, a few abbreviations, a
// word with its clitics (also when set apart, as in "does n't"), or any other sign.
var token = regexp.MustCompile(`(?i)https?://\S+|\d{4}-\d\d-\d\d|(?:\B-)?\d+(?:[:.,/]\d+)*(?:(?:st|nd|rd|th|[a-z])\b)?|[ap]\.m\b\.?|(?:st|mrs?|dr)\.|\+1\b|b ?(?:&|and) ?b\b|` +
	`@?\pL[\pL\pM\pN]*(?:(?: n)?['’]\pL+| ['’](?:s|d|m|ll|re|ve)\b)*|\n|[^\s\pM\pZ\p{Cf}]`)

// split cuts text into words and signs, with short forms spelt out.
func split(text string) span {
	var words span
	for _, at := range token.FindAllStringIndex(text, -1) {
		written := text[at[0]:at[1]]
		first, _ := utf8.DecodeRuneInString(written)
		form := simplify(written)
		if written == "-" && words.last().digits() && at[1] < len(text) && unicode.IsDigit(rune(text[at[1]])) {
			form = "to" // 7-9pm
		}
		if long, ok := shortForms[form]; ok {
			form = long
		} else if long, ok := shortForms[strings.ReplaceAll(form, "'", "")]; ok {
			form = long
		}
		for part := range strings.SplitSeq(strings.ReplaceAll(form, "'", ""), " ") {
			if strings.Trim(part, `-_*"“”‘~`) != "" {
				words = append(words, word{text: part, stem: snowball.Stem(part, false), start: at[0], end: at[1], capital: unicode.IsUpper(first)})
			}
		}
	}
	return words
}

// simplify lowers a word and takes out its accents and the stretching of "yesss".
func simplify(written string) string {
	var letters []rune
	stretched := false
	for _, r := range norm.NFKD.String(strings.ToLower(written)) {
		n := len(letters)
		switch {
		case r == ' ' || unicode.Is(unicode.Mn, r):
		case r == '’':
			letters = append(letters, '\'')
		case stretched && r == letters[n-1]:
		case unicode.IsLetter(r) && n > 1 && letters[n-1] == r && letters[n-2] == r:
			letters, stretched = letters[:n-1], true
		default:
			letters, stretched = append(letters, r), false
		}
	}
	return string(letters)
}

// Keys under which a phrase table knows a word.
func byText(w word) string { return w.text + " " }
func byStem(w word) string { return w.stem + " " }

// byName lets "guest houses" meet "guesthouse" and "cheaply" meet "cheap", but
// keeps "parking" from "park" and "1 5" from "15".
func byName(w word) string {
	if w.digits() {
		return w.text + " "
	}
	text := w.text
	for _, ending := range []string{"ly", "s", "e", "i", "y"} {
		if len(text)-len(ending) >= 3 {
			text = strings.TrimSuffix(text, ending)
		}
	}
	return text
}

// phrases finds runs of words in time that does not depend on how many it holds.
type phrases[T any] struct {
	key   func(word) string
	table map[string][]T // the start of a phrase is present, with no meanings
}

func newPhrases[T any](key func(word) string) phrases[T] { return phrases[T]{key, map[string][]T{}} }

func (p phrases[T]) add(phrase span, meaning T) {
	key := ""
	for _, w := range phrase {
		key += p.key(w)
		if _, ok := p.table[key]; !ok {
			p.table[key] = nil
		}
	}
	p.table[key] = append(p.table[key], meaning)
}

// starting yields the length and meanings of each phrase that words start with, shortest first.
func (p phrases[T]) starting(words span) iter.Seq2[int, []T] {
	return func(yield func(int, []T) bool) {
		key := ""
		for i, w := range words {
			key += p.key(w)
			meanings, ok := p.table[key]
			if !ok && i > 0 || len(meanings) > 0 && !yield(i+1, meanings) {
				return
			}
		}
	}
}

func (p phrases[T]) longest(words span) (length int, meanings []T) {
	for n, found := range p.starting(words) {
		length, meanings = n, found
	}
	return length, meanings
}

// list yields the phrases of a comma-separated list, in which "{a|b|}" stands for each of its choices.
func list(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		pending := strings.Split(strings.ReplaceAll(text, "\n", " "), ",")
		for i := 0; i < len(pending); i++ {
			before, rest, open := strings.Cut(pending[i], "{")
			if choices, after, _ := strings.Cut(rest, "}"); open {
				for choice := range strings.SplitSeq(choices, "|") {
					pending = append(pending, before+choice+after)
				}
			} else if phrase := split(before); len(phrase) > 0 && !yield(phrase) {
				return
			}
		}
	}
}
