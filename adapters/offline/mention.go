package offline

import (
	"slices"
	"strconv"
	"time"

	"github.com/parley-dst/parley/internal/natural"
)

// mention is a run of words that may be a value. It can have several readings:
// "7" is a number and an hour, "friday" a date and perhaps a listed value.
type mention struct {
	from, to int
	listed   []listed
	number   string
	date     string
	clock    string // "19:30"; if vague, "07:30" may also mean that
	vague    bool
	unknown  bool // words that might be a name or other free text
}

// titled reports a known name of a thing, as opposed to a kind of thing.
func (m mention) titled() bool {
	return slices.ContainsFunc(m.listed, func(l listed) bool { return l.slot.title })
}

// valueOf returns the slot's value that the words name, or none if they could
// be several. A whole name beats part of another.
func (m mention) valueOf(slot *slot) string {
	whole := slices.ContainsFunc(m.listed, func(l listed) bool { return !l.short })
	found := ""
	for _, l := range m.listed {
		if l.slot != slot || l.short && whole {
			continue
		}
		if found == "" {
			found = l.value
		} else if l.short && l.value != found {
			return ""
		}
	}
	return found
}

// joined reports two mentions that form a list or a range.
func (s *sentence) joined(a, b mention) bool {
	between := s.words[a.to:b.from]
	if len(between) == 0 {
		return s.words[a.from].clause != s.words[b.from].clause
	}
	return len(between) <= 3 && between[0].is("or", "and", "to", "nor", "/") && between[1:].only(filler)
}

// spans reports the two ends of a range: "between 7 and 9", "7 to 9".
func (s *sentence) spans(a, b mention) bool {
	return s.joined(a, b) && (s.words[a.to].is("to") || s.words[a.to].is("and") && s.words.at(a.from-1).is("between"))
}

// findMentions takes the longest reading at each place.
func (s *sentence) findMentions(sent time.Time, known ...phrases[listed]) {
	for i := 0; i < len(s.words); {
		m, rest := mention{from: i, to: i}, s.words[i:]
		keep := func(n int) bool {
			if i+n > m.to {
				m = mention{from: i, to: i + n}
			}
			return n > 0 && i+n == m.to
		}
		for _, table := range known {
			for n, found := range table.starting(rest) {
				if found = s.plausible(i, i+n, found); len(found) > 0 && keep(n) {
					m.listed = append(m.listed, found...)
				}
			}
		}
		if n, date := dateAt(rest, sent); keep(n) {
			m.date = date
			for j := 0; n > 1 && j < n; j++ { // "this friday" is also the listed value "friday"
				_, found := known[0].longest(rest[j : j+1])
				m.listed = append(m.listed, found...)
			}
		}
		if n, clock, vague := clockAt(rest); keep(n) {
			m.clock, m.vague = clock, vague
		}
		if n, number := numberAt(rest); keep(n) {
			m.number = number
		}
		if m.to > i {
			s.add(m)
		}
		i = max(i+1, m.to)
	}
}

// add records a mention. The words of a name lose their everyday meaning.
func (s *sentence) add(m mention) {
	i, _ := slices.BinarySearchFunc(s.mentions, m, func(a, b mention) int { return a.from - b.from })
	s.mentions = slices.Insert(s.mentions, i, m)
	for i := m.from; i < m.to && !m.unknown; i++ {
		s.words[i].valued = true
		if m.titled() {
			s.words[i].role = 0
		}
	}
}

// plausible drops the values that words more likely spell by chance: a name
// made of everyday words, or one word of a longer name, needs to look like a name.
func (s *sentence) plausible(from, to int, found []listed) []listed {
	words, before := s.words[from:to], s.words.at(from-1)
	looksNamed := before.role&naming != 0 || words[len(words)-1].capital && (from > 0 || len(words) > 1)
	return slices.DeleteFunc(slices.Clone(found), func(l listed) bool {
		switch {
		case l.short && s.words.at(to).capital && s.words.at(to).foreign():
			return true // "Bridge Street" is not the Bridge Hotel
		case looksNamed && words.String() != "i":
			return false
		case l.short:
			return len(words) == 1 && before.text != "the" && len(words[0].text) < 7
		case l.slot.proper:
			return ordinary(words)
		}
		return words.only(filler|approval|negation) || words.String() == "i"
	})
}

// findUnknown adds a mention for each run of words that nothing else accounts for.
func (s *sentence) findUnknown() {
	for i := 0; i < len(s.words); i++ {
		if !s.words[i].foreign() || s.words[i].role != 0 {
			continue
		}
		_, after := s.around(i, i+1)
		m := mention{from: i, to: i + 1 + after.until(func(w word) bool { return !w.foreign() || w.capital }), unknown: true}
		if s.words[i].capital {
			m.from, m.to = s.nameAround(i)
			s.mentions = slices.DeleteFunc(s.mentions, func(other mention) bool { return other.from >= m.from && other.to <= m.to })
		}
		s.add(m)
		i = m.to - 1
	}
}

// nameAround returns the bounds of the capitalised name that holds word i.
func (s *sentence) nameAround(i int) (from, to int) {
	start, end := s.words.clause(i)
	inName := func(w word) bool {
		return w.capital && !w.is("i") && (!w.valued || w.role == 0 && !dayWord.MatchString(w.text) && !monthWord.MatchString(w.text))
	}
	for from = i; from > max(start, 1) && inName(s.words[from-1]); {
		from--
	}
	for to = i + 1; to < end; to++ {
		w, next := s.words[to], s.words[:end].at(to+1)
		joins := (w.is("of") || w.is("and") && w.end-w.start == len("&")) && next.capital && next.foreign()
		// A number belongs to the name in "Pier 39", but not in "Bath 2 nights".
		numbered := w.digits() && len(w.text) <= 3 && (to+1 == end || next.role&(filler|wish) != 0 && !next.is("of"))
		if !inName(w) && !joins && !numbered {
			break
		}
	}
	return from, to
}

func numberAt(words span) (length int, number string) {
	for i, people := range []role{alone, couple} {
		if n := words.until(func(w word) bool { return w.role&people == 0 }); n > 0 {
			return n, strconv.Itoa(i + 1)
		}
	}
	for n := 1; n <= min(2, len(words)); n++ {
		value, ok := natural.Number(words[:n].String())
		if !ok {
			break
		}
		length, number = n, strconv.FormatFloat(value, 'f', -1, 64)
	}
	return length, number
}
