package offline

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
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

func (s *sentence) add(m mention) {
	s.mentions = append(s.mentions, m)
	for i := m.from; i < m.to; i++ {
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
		first := s.words[i]
		if !first.foreign() {
			continue
		}
		from, to := i, i+1
		_, end := s.words.clause(i)
		if first.capital {
			for from > 1 && s.words[from-1].capital && !s.words[from-1].valued && s.words[from-1].clause == first.clause && s.words[from-1].text != "i" {
				from--
			}
		}
		for ; to < end; to++ {
			w, next := s.words[to], s.words.at(to+1)
			joins := (w.text == "of" || w.end-w.start == 1 && w.text == "and") && next.capital && next.foreign()
			if first.capital && (!w.capital && !joins || w.valued || w.text == "i") || !first.capital && !w.foreign() {
				break
			}
		}
		// A number belongs to the name in "Pier 39", but not in "Bath 2 nights".
		if k := slices.IndexFunc(s.mentions, func(m mention) bool { return m.from == to && m.number != "" }); k >= 0 &&
			first.capital && to < end && (to+1 == end || s.words[to+1].role&(filler|wish) != 0 && s.words[to+1].text != "of") {
			s.mentions, to = slices.Delete(s.mentions, k, k+1), to+1
		}
		s.mentions = append(s.mentions, mention{from: from, to: to, unknown: true})
		i = to - 1
	}
	slices.SortFunc(s.mentions, func(a, b mention) int { return a.from - b.from })
}

func numberAt(words span) (int, string) {
	for people, role := range []role{alone, couple} {
		if n := slices.IndexFunc(append(slices.Clip(words[:min(len(words), 5)]), word{}), func(w word) bool { return w.role&role == 0 }); n > 0 {
			return n, strconv.Itoa(people + 1)
		}
	}
	for n := min(2, len(words)); n > 0; n-- {
		if number, ok := natural.Number(words[:n].String()); ok && (n == 1 || len(words[0].text) > 4) {
			return n, strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	return 0, ""
}

var (
	hourAndMinute = regexp.MustCompile(`^(\d{1,2})(?:[:.](\d\d))?$`)
	// minutesPast holds the spoken ways to put minutes before an hour.
	minutesPast = map[string]time.Duration{"half past": 30, "half": 30, "quarter past": 15, "quarter to": -15}
)

// clockAt reads a time. It is vague if it could lie before or after noon.
func clockAt(words span) (length int, clock string, vague bool) {
	for n := min(2, len(words)-1); n > 0; n-- {
		if minutes, ok := minutesPast[words[:n].String()]; ok {
			length, clock, vague = clockAt(words[n : n+1+min(1, len(words)-n-1)])
			if hour, err := time.Parse("15:04", clock); err == nil && hour.Minute() == 0 {
				return n + length, hour.Add(minutes * time.Minute).Format("15:04"), vague
			}
			return 0, "", false
		}
	}
	text := words[0].text
	if hour, ok := natural.Number(text); ok && text[0] > '9' {
		text = strconv.Itoa(int(hour))
	}
	parts := hourAndMinute.FindStringSubmatch(text)
	if parts == nil {
		if clock, ok := natural.Clock(text); ok {
			return 1, clock, false
		}
		return 0, "", false
	}
	length = 1
	switch next := words.at(1).text; {
	case next == "am" || next == "pm":
		clock, ok := natural.Clock(text + next)
		if !ok {
			return 0, "", false
		}
		return 2, clock, false
	case next == "oclock":
		length = 2
	}
	if parts[2] == "" {
		text += ":00"
	}
	clock, ok := natural.Clock(text)
	if !ok {
		return 0, "", false
	}
	return length, clock, text[0] != '0' && clock < "12:00"
}

var (
	dayWord   = regexp.MustCompile(`^((mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(days?)?|today|tonight|tomorrow|\d\d?(st|nd|rd|th)|\d{4}-\d\d-\d\d)$`)
	monthWord = regexp.MustCompile(`^(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)$`)
	dateJoins = strings.Fields("this next coming the of in a day days week weeks after morning afternoon evening night")
)

// dateAt reads the longest date that words start with.
func dateAt(words span, sent time.Time) (int, string) {
	var texts []string
	length, date, anchored := 0, "", false
	for i, w := range words[:min(len(words), 6)] {
		_, isNumber := natural.Number(w.text)
		isDay, isMonth := dayWord.MatchString(w.text), monthWord.MatchString(w.text)
		if !isNumber && !isDay && !isMonth && !slices.Contains(dateJoins, w.text) || i == 0 && (w.text == "the" || w.text == "of") {
			break
		}
		if texts = append(texts, w.text); isDay {
			texts[i] = strings.Replace(w.text, "days", "day", 1) // "friday's good"
		}
		anchored = anchored || isDay || isMonth || i > 0 && (words[0].text == "in" || words[0].text == "this") && !isNumber
		// A bare number ends a date only after its month, or as its year.
		complete := !slices.Contains(dateJoins[:6], w.text) && (!isNumber || len(w.text) == 4 || monthWord.MatchString(words.at(i-1).text))
		if anchored && complete {
			if day, ok := natural.Date(strings.Join(texts, " "), sent); ok {
				length, date = i+1, day
			}
		}
	}
	return length, date
}
