package offline

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parley-dst/parley/internal/natural"
)

const clockLayout = "15:04"

var (
	hourAndMinute = regexp.MustCompile(`^\d{1,2}([:.]\d\d)?$`)
	// minutesPast holds the spoken ways to put minutes before an hour.
	minutesPast = map[string]time.Duration{"half past": 30, "half": 30, "quarter past": 15, "quarter to": -15}
)

// clockAt reads the time that words start with. It is vague if it could lie before or after noon.
func clockAt(words span) (length int, clock string, vague bool) {
	for n := min(2, len(words)-1); n > 0 && words[0].is("half", "quarter"); n-- {
		if minutes, ok := minutesPast[words[:n].String()]; ok {
			length, clock, vague = hourAt(words[n:])
			if hour, err := time.Parse(clockLayout, clock); err == nil && hour.Minute() == 0 {
				return n + length, hour.Add(minutes * time.Minute).Format(clockLayout), vague
			}
		}
	}
	return hourAt(words)
}

func hourAt(words span) (length int, clock string, vague bool) {
	text, length := words[0].text, 1
	if hour, ok := natural.Number(text); ok && !words[0].digits() {
		text = strconv.Itoa(int(hour))
	}
	switch next := words.at(1); {
	case !hourAndMinute.MatchString(text): // perhaps "noon"
	case next.is("am", "pm"):
		text, length = text+next.text, 2
	default:
		if vague = text[0] != '0'; len(text) <= 2 {
			text += ":00"
		}
		if next.is("oclock") {
			length = 2
		}
	}
	clock, ok := natural.Clock(text)
	if !ok {
		return 0, "", false
	}
	return length, clock, vague && clock < "12:00"
}

// clock places a time without am or pm in the day: by the sentence, by the times
// already proposed, or by the domain. A bare hour that none of them places is dropped.
func (m *reader) clock(s *sentence, at mention, slot *slot) string {
	if !at.vague || s.words.has(early) {
		return at.clock
	}
	near := ""
	if said := s.goal.Slots[slot.Name].Evidence; len(said) > 0 {
		near = said[len(said)-1].Value.String()
	}
	for _, other := range s.mentions {
		if other.clock != "" && !other.vague && other.from > at.from && s.joined(at, other) {
			near = other.clock
		}
	}
	morning, _ := time.Parse(clockLayout, at.clock)
	evening := morning.Add(12 * time.Hour)
	reference, err := time.Parse(clockLayout, near)
	closeTo := func(t time.Time) bool { return err == nil && reference.Sub(t).Abs() <= 3*time.Hour }
	switch {
	case s.words.has(late), !closeTo(morning) && (closeTo(evening) || morning.Hour() < slot.domain.opens || m.leadsUpTo(evening)):
		return evening.Format(clockLayout)
	case at.number != "" && slot.domain.opens == 0 && !closeTo(morning):
		return ""
	}
	return at.clock
}

// leadsUpTo reports a time shortly before one that a goal has, as a taxi's is before dinner.
func (c *setting) leadsUpTo(clock time.Time) bool {
	return slices.ContainsFunc(c.times, func(planned time.Time) bool { return !planned.Before(clock) && planned.Sub(clock) <= 2*time.Hour })
}

var (
	dayWord   = regexp.MustCompile(`^((mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(days?)?|today|tonight|tomorrow|\d\d?(st|nd|rd|th)|\d{4}-\d\d-\d\d)$`)
	monthWord = regexp.MustCompile(`^(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)$`)
	dateLinks = strings.Fields("this next coming the of in a after")
	dateUnits = strings.Fields("day days week weeks morning afternoon evening")
)

// dateAt reads the longest date that words start with.
func dateAt(words span, sent time.Time) (length int, date string) {
	const longest = 6
	if words[0].is("the", "of", "a", "after") {
		return 0, ""
	}
	var texts []string
	anchored := false
	for i, w := range words[:min(len(words), longest)] {
		_, isNumber := natural.Number(w.text)
		isDay, isMonth, isUnit := dayWord.MatchString(w.text), monthWord.MatchString(w.text), slices.Contains(dateUnits, w.text)
		if !isNumber && !isDay && !isMonth && !isUnit && !slices.Contains(dateLinks, w.text) {
			break
		}
		if texts = append(texts, w.text); isDay {
			texts[i] = strings.Replace(w.text, "days", "day", 1) // "friday's good"
		}
		anchored = anchored || isDay || isMonth || isUnit && words[0].is("in", "this") && !words.at(1).is("the")
		// A bare number ends a date only after its month, or as its year.
		complete := isDay || isMonth || isUnit || isNumber && (len(w.text) == 4 || monthWord.MatchString(words.at(i-1).text))
		if !anchored || !complete || isDay && i > 0 && words[0].is("in") {
			continue
		}
		if day, ok := natural.Date(strings.Join(texts, " "), sent); ok {
			length, date = i+1, day
		}
	}
	if next := words.at(1); length == 1 && words[0].digits() && next.clause == words[0].clause && (next.foreign() || next.is("one", "option", "time", "place")) {
		return 0, "" // "the 2nd floor"
	}
	return length, date
}
