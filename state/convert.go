package state

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"github.com/parley-dst/parley/internal/natural"
)

// maxValue is the most characters in a value.
const maxValue = 200

// epoch stands in for a message's time where there is none.
var epoch = time.Unix(0, 0).UTC()

// Parse converts words to the slot's type and applies its rules. Relative dates
// count from sent, in its zone. The slot must come from a Schema.
func (s Slot) Parse(words string, sent time.Time) (Value, error) {
	return s.admit(s.respell(words), sent)
}

// admit is Parse without the search for near spellings, which a stored value has had.
func (s Slot) admit(words string, sent time.Time) (Value, error) {
	value, err := s.convert(words, sent)
	if err != nil || s.Validate == "" {
		return value, err
	}
	if ok, _ := passes(value.typed(s.Type), s.Validate); !ok {
		return Value{}, fmt.Errorf("%q breaks the rule %s", value, s.Validate)
	}
	return value, nil
}

func (s Slot) convert(words string, sent time.Time) (Value, error) {
	words = strings.Join(strings.Fields(words), " ")
	if words == "" {
		return Value{}, errors.New("the value is empty")
	}
	if utf8.RuneCountInString(words) > maxValue {
		return Value{}, fmt.Errorf("the value is longer than %d characters", maxValue)
	}
	known := false
	if len(s.spellings) > 0 {
		var value string
		if value, known = s.spellings[spelling(words)]; known {
			words = value
		}
	}
	if s.Type == Enum && !known {
		return Value{}, fmt.Errorf("%q is not one of the allowed values", words)
	}
	value, ok := typedValue(s.Type, words, sent)
	if !ok {
		return Value{}, fmt.Errorf("%q is not a valid %s", words, s.Type)
	}
	return value, nil
}

func typedValue(kind Type, words string, sent time.Time) (Value, bool) {
	switch kind {
	case Int, Number:
		n, ok := natural.Number(words)
		return numberValue(n), ok && math.Abs(n) < 1<<53 && (kind == Number || n == math.Trunc(n))
	case Bool:
		truth, ok := truths[strings.ToLower(words)]
		return Value{boolForm, truth}, ok
	case Date:
		day, ok := natural.Date(words, sent)
		return stringValue(day), ok
	case Time:
		clock, ok := natural.Clock(words)
		return stringValue(clock), ok
	default:
		return stringValue(words), true
	}
}

var truths = map[string]string{"true": "true", "yes": "true", "false": "false", "no": "false"}

// respell returns the known value that words misspell, or else the words. Short
// names and names that differ in a digit are too often different things
// (Boston, Bolton; Pier 39, Pier 35), so they never match.
func (s Slot) respell(words string) string {
	if len(s.spellings) == 0 || len(words) > 4*maxValue {
		return words
	}
	key := spelling(words)
	limit := min(2, (utf8.RuneCountInString(key)-2)/6)
	if _, exact := s.spellings[key]; exact || limit < 1 {
		return words
	}
	found := ""
	for known, value := range s.spellings {
		if max(len(known)-len(key), len(key)-len(known)) > limit || known[0] != key[0] ||
			levenshtein.ComputeDistance(key, known) > limit || digitsOf(known) != digitsOf(key) {
			continue
		}
		if found != "" && found != value {
			return words
		}
		found = value
	}
	if found == "" {
		return words
	}
	return found
}

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

// spelling reduces a name to what tells it from others: not its case, Latin
// accents, spacing, light punctuation or leading "the".
func spelling(words string) string {
	words = strings.TrimPrefix(strings.ToLower(norm.NFKD.String(strings.TrimSpace(words))), "the ")
	numeric := strings.ContainsAny(words, "0123456789") // 1.5 is not 15
	return strings.Map(func(r rune) rune {
		accent := r >= 0x300 && r <= 0x36f
		if accent || unicode.IsSpace(r) || strings.ContainsRune("_'’", r) || !numeric && strings.ContainsRune("-.,", r) {
			return -1
		}
		return r
	}, strings.ReplaceAll(words, "&", "and"))
}
