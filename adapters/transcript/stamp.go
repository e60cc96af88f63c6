package transcript

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parley-dst/parley/internal/natural"
)

// DateOrder is the order of day, month and year in a numeric date.
type DateOrder string

// The date orders.
const (
	DMY DateOrder = "dmy"
	MDY DateOrder = "mdy"
	YMD DateOrder = "ymd"
)

// firstYear is when WhatsApp came out. An order that gives an earlier date is wrong.
const firstYear = 2009

var (
	androidEnd   = regexp.MustCompile(`\pZ\p{Pd}\pZ`) // an editor may have changed the spaces or the dash
	iosEnd       = regexp.MustCompile(`\]\pZ?`)
	datePattern  = regexp.MustCompile(`(\d{1,4})[./-] ?(\d{1,2})[./-] ?(\d{1,4})\.?`)
	clockPattern = regexp.MustCompile(`(\d{1,2}[:.]\d\d)(?:[:.]([0-5]\d))?`)

	// stampMarks takes out what phones put in and around a stamp to steer its layout.
	stampMarks = strings.NewReplacer("\ufeff", "", "\u200e", "", "\u200f", "", "\u202a", "", "\u202c", "", "\u202f", " ", "\u00a0", " ")
	filler     = strings.NewReplacer(" ", "", ",", "", ".", "")

	// halves holds what may stand beside the date and the clock, and the half of the day that it means.
	halves = map[string]string{
		"": "", "à": "", "às": "", "um": "", "kl": "", "klo": "",
		"am": "am", "vorm": "am", "öö": "am", "午前": "am", "오전": "am", "上午": "am", "凌晨": "am", "清晨": "am", "早上": "am",
		"pm": "pm", "nachm": "pm", "ös": "pm", "午後": "pm", "오후": "pm", "下午": "pm", "中午": "pm", "傍晚": "pm", "晚上": "pm",
	}
)

// stamp is the date and time that open a WhatsApp line, before the date's order is known.
type stamp struct {
	date    string
	numbers [3]int
	clock   string
	second  int
	layout  layout
}

// layout tells an export's own stamps from those pasted into a message.
type layout struct{ brackets, clockFirst bool }

// cutStamp splits "[date, time] rest" (iOS) or "date, time - rest" (Android).
func cutStamp(line string) (s stamp, rest string, ok bool) {
	const longest = 64
	line = strings.TrimLeft(line, " \t\ufeff\u200e\u200f")
	end := androidEnd
	if line, s.layout.brackets = strings.CutPrefix(line, "["); s.layout.brackets {
		end = iosEnd
	}
	at := end.FindStringIndex(line[:min(len(line), longest)])
	if at == nil {
		return s, "", false
	}
	head, rest := stampMarks.Replace(line[:at[0]]), line[at[1]:]

	date := datePattern.FindStringSubmatch(head)
	if date == nil {
		return s, "", false
	}
	before, after, _ := strings.Cut(head, date[0])
	head = before + " " + after
	clock := clockPattern.FindStringSubmatch(head)
	if clock == nil {
		return s, "", false
	}
	half, ok := halves[strings.ToLower(filler.Replace(strings.Replace(head, clock[0], "", 1)))]
	s.date, s.clock, s.layout.clockFirst = date[0], clock[1]+half, before != ""
	s.second, _ = strconv.Atoi(clock[2]) // none is zero
	for i := range s.numbers {
		s.numbers[i], _ = strconv.Atoi(date[i+1])
	}
	return s, rest, ok
}

// day reads the date in one order, and reports whether there is such a day.
func (s stamp) day(order DateOrder) (time.Time, bool) {
	part := func(letter byte) int { return s.numbers[strings.IndexByte(string(order), letter)] }
	year, month := part('y'), time.Month(part('m'))
	if year < 100 {
		year += 2000
	}
	day := time.Date(year, month, part('d'), 0, 0, 0, 0, time.UTC)
	return day, year >= firstYear && day.Year() == year && day.Month() == month
}

func (s stamp) time(order DateOrder, zone *time.Location) (time.Time, error) {
	day, ok := s.day(order)
	if !ok {
		return day, fmt.Errorf("%q is not a date in the order %s", s.date, order)
	}
	words, _ := natural.Clock(s.clock)
	clock, err := time.Parse("15:04", words)
	if err != nil {
		return day, fmt.Errorf("%q is not a time of day", s.clock)
	}
	return time.Date(day.Year(), day.Month(), day.Day(), clock.Hour(), clock.Minute(), s.second, 0, zone), nil
}

// dateOrder finds the one order in which all the dates exist and run forward.
func dateOrder(posts []post) (DateOrder, error) {
	orders := []DateOrder{DMY, MDY, YMD}
	for _, p := range posts {
		orders = slices.DeleteFunc(orders, func(order DateOrder) bool { _, ok := p.day(order); return !ok })
		if len(orders) == 0 {
			return "", errorAt(p.line, "%q is not a date, or not in the order of the dates above", p.date)
		}
	}
	forward := slices.DeleteFunc(slices.Clone(orders), func(order DateOrder) bool { return span(posts, order) < 0 })
	if len(forward) > 0 {
		orders = forward
	}
	// Nearly every 25/03/27 could have its year first, and hardly any does. That
	// order stays in the running only if it brings the messages closer together.
	if last := len(orders) - 1; last > 0 && orders[last] == YMD && span(posts, YMD) >= span(posts, orders[0]) {
		orders = orders[:last]
	}
	for _, p := range posts {
		one, _ := p.day(orders[0])
		for _, order := range orders[1:] {
			if other, _ := p.day(order); !one.Equal(other) {
				const long = "2 January 2006"
				return "", errorAt(p.line, "%w: %s may be %s (%s) or %s (%s)",
					ErrDateOrder, p.date, one.Format(long), orders[0], other.Format(long), order)
			}
		}
	}
	return orders[0], nil
}

// span is the time from the first date to the last, or -1 if a date steps back
// by more than the day that a change of zone explains.
func span(posts []post, order DateOrder) time.Duration {
	first, _ := posts[0].day(order)
	last := first
	for _, p := range posts {
		day, _ := p.day(order)
		if last.Sub(day) > 24*time.Hour {
			return -1
		}
		last = day
	}
	return last.Sub(first).Abs()
}
