package natural

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// thisWeek is one word, so that dropping fillers does not leave the British "friday week".
const thisWeek = "this-week"

var (
	dayOffsets = map[string]int{
		"yesterday": -1, "today": 0, "tonight": 0, "tonite": 0,
		"morning": 0, "afternoon": 0, "evening": 0,
		"tomorrow": 1, "tmrw": 1, "tmr": 1, "day after tomorrow": 2,
	}
	fillers    = []string{"on", "the", "of", "this", "coming"}
	partsOfDay = []string{"morning", "afternoon", "evening", "night"}
	ordinal    = regexp.MustCompile(`^(\d{1,2})(st|nd|rd|th)$`)
)

// Date reads a day relative to now, in now's zone, and returns the form
// "2027-03-05". It takes that form itself, "tomorrow", "friday", "next friday",
// "in 3 days", "the 14th", "14 May" and "Friday, May 14th 2027".
//
// A weekday or a date without a year is the next such day, today included.
// "Next friday" lies in the following Monday-to-Sunday week. All-numeric forms
// such as 01/02 are refused, and so is a weekday that contradicts its date.
func Date(text string, now time.Time) (string, bool) {
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return text, true
	}
	// Noon in UTC keeps day arithmetic clear of daylight saving.
	today := time.Date(now.Year(), now.Month(), now.Day(), 12, 0, 0, 0, time.UTC)
	words := dateWords(text)
	if days, ok := daysAhead(words, today); ok {
		return today.AddDate(0, 0, days).Format(time.DateOnly), true
	}
	day, ok := calendarDay(words, today)
	return day.Format(time.DateOnly), ok
}

func dateWords(text string) []string {
	text = strings.ReplaceAll(strings.ToLower(text), "this week", thisWeek)
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,.", r) })
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(fillers, word) })
	if n := len(words); n > 1 && slices.Contains(partsOfDay, words[n-1]) {
		words = words[:n-1]
	}
	for i, word := range words {
		if word == "sept" {
			word = "sep"
		}
		words[i] = ordinal.ReplaceAllString(word, "$1")
	}
	return words
}

func daysAhead(words []string, today time.Time) (int, bool) {
	phrase := strings.Join(words, " ")
	if days, ok := dayOffsets[phrase]; ok {
		return days, true
	}
	if len(words) == 3 && words[0] == "in" {
		count, ok := Number(words[1])
		if words[1] == "a" {
			count, ok = 1, true
		}
		span := map[string]int{"day": 1, "week": 7}[strings.TrimSuffix(words[2], "s")]
		return int(count) * span, ok && span > 0 && count >= 0 && count < 1000
	}
	if day, ok := weekday(phrase); ok {
		return int(day-today.Weekday()+7) % 7, true
	}
	if day, ok := weekday(strings.TrimSuffix(phrase, " "+thisWeek)); ok {
		days := sinceMonday(day) - sinceMonday(today.Weekday())
		return days, days >= 0
	}
	for _, name := range []string{
		strings.TrimPrefix(phrase, "next "), strings.TrimPrefix(phrase, "next week "), strings.TrimSuffix(phrase, " next week"),
	} {
		if day, ok := weekday(name); ok {
			return 7 + sinceMonday(day) - sinceMonday(today.Weekday()), true
		}
	}
	return 0, false
}

func sinceMonday(day time.Weekday) int { return int(day+6) % 7 }

func weekday(word string) (time.Weekday, bool) {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(day.String()), word) {
			return day, true
		}
	}
	return 0, false
}

func calendarDay(words []string, today time.Time) (time.Time, bool) {
	if len(words) > 1 {
		if named, ok := weekday(words[0]); ok {
			day, ok := calendarDay(words[1:], today)
			return day, ok && day.Weekday() == named
		}
	}
	phrase := strings.Join(words, " ")
	for _, layout := range []string{"2 January", "January 2", "2 Jan", "Jan 2", "2"} {
		if day, err := time.Parse(layout+" 2006", phrase); err == nil && layout != "2" {
			return day, true
		}
		if said, err := time.Parse(layout, phrase); err == nil {
			day := today
			for day.Day() != said.Day() || layout != "2" && day.Month() != said.Month() {
				day = day.AddDate(0, 0, 1)
			}
			return day, true
		}
	}
	day, err := time.Parse(time.DateOnly, phrase)
	return day, err == nil
}
