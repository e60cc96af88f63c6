package natural

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var clock = regexp.MustCompile(`^(\d{1,2})(?:[:.h](\d\d)(?::00)?)? ?(?:([ap])\.? ?m\.?)?$`)

// Clock reads "19:30", "7.30 pm", "7pm" or "noon" and returns the form "19:30".
// Without am or pm the time is on the 24-hour clock; a bare hour is refused
// unless it is past 12.
func Clock(text string) (string, bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	switch text {
	case "noon", "midday":
		return "12:00", true
	case "midnight", "24:00":
		return "00:00", true
	}
	match := clock.FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	hour, _ := strconv.Atoi(match[1])
	minute, _ := strconv.Atoi(match[2])
	switch half := match[3]; {
	case half == "" && match[2] == "" && hour <= 12, half == "a" && hour > 12, half == "p" && hour == 0:
		return "", false
	case half == "a":
		hour %= 12
	case half == "p" && hour < 12:
		hour += 12
	}
	return fmt.Sprintf("%02d:%02d", hour, minute), hour < 24 && minute < 60
}
