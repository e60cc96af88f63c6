package natural_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/internal/natural"
)

// check expects a reader to take some texts and refuse others.
func check[T any](t *testing.T, read func(string) (T, bool), taken map[string]T, refused ...string) {
	t.Helper()
	for text, want := range taken {
		if got, ok := read(text); assert.True(t, ok, "refused %q", text) {
			assert.Equal(t, want, got, "%q", text)
		}
	}
	for _, text := range refused {
		got, ok := read(text)
		assert.False(t, ok, "took %q as %v", text, got)
	}
}

func from(now time.Time) func(string) (string, bool) {
	return func(text string) (string, bool) { return natural.Date(text, now) }
}

func TestNumber(t *testing.T) {
	check(t, natural.Number, map[string]float64{
		"4": 4, " -3 ": -3, "0.5": 0.5, "$1,200.50": 1200.5, "30 €": 30, "¥4000": 4000, "1,000,000": 1e6,
		"zero": 0, "Four": 4, "nineteen": 19, "twenty": 20, "twenty-five": 25, "ninety nine": 99,
	}, "", "many", "32,50", "1,20", "1.2.3", "4-5", "4 or 5", "1e3", "NaN", "Inf", "0x10", "twenty ten", "twenty zero", "five twenty", "twenty-")
}

func TestClock(t *testing.T) {
	check(t, natural.Clock, map[string]string{
		"19:30": "19:30", "7:05": "07:05", "19:30:00": "19:30", "19h30": "19:30", "19": "19:00", "00:15": "00:15",
		"7pm": "19:00", "7.30 PM": "19:30", "7 p.m.": "19:00", "7am": "07:00", "19:30pm": "19:30",
		"12am": "00:00", "12:30am": "00:30", "12pm": "12:00", "Noon": "12:00", "midnight": "00:00", "24:00": "00:00",
	}, "", "7", "12", "0pm", "13am", "24:30", "25:00", "7:60", "7:5", "7-8pm", "evening")
}

func TestDate(t *testing.T) {
	thursday := time.Date(2027, time.March, 4, 18, 0, 0, 0, time.UTC)
	check(t, from(thursday), map[string]string{
		"2026-01-31": "2026-01-31", "Today": "2027-03-04", "tonight": "2027-03-04", "this evening": "2027-03-04",
		"tomorrow night": "2027-03-05", "the day after tomorrow": "2027-03-06", "yesterday": "2027-03-03",
		"in 3 days": "2027-03-07", "in a week": "2027-03-11", "in two weeks": "2027-03-18",

		"thursday": "2027-03-04", "Fri": "2027-03-05", "on Friday evening": "2027-03-05", "this coming monday": "2027-03-08",
		"friday this week": "2027-03-05", "next friday": "2027-03-12", "next monday": "2027-03-08", "next sunday": "2027-03-14",
		"tues next week": "2027-03-09", "next week, friday": "2027-03-12",

		"the 14th": "2027-03-14", "the 3rd": "2027-04-03", "14 May": "2027-05-14", "the 1st of March": "2028-03-01",
		"Sept. 2": "2027-09-02", "feb 29": "2028-02-29", "Friday, May 14th 2027": "2027-05-14", "friday the 12th": "2027-03-12",
	}, "", "soon", "next week", "last friday", "the weekend", "May", "01/02", "1.2.2027", "2027-02-30", "30 February", "the 32nd",
		"Monday, May 14th 2027", "in 1.5 weeks", "in -2 days", "in 3 months",
		"friday week",      // this Friday or, in Britain, the one after
		"monday this week", // already past
	)
}

func TestDateAtTheEdgesOfTheCalendar(t *testing.T) {
	zone, err := time.LoadLocation("America/Los_Angeles")
	require.NoError(t, err)
	beforeDaylightSaving := time.Date(2027, time.March, 13, 23, 30, 0, 0, zone)
	check(t, from(beforeDaylightSaving), map[string]string{"today": "2027-03-13", "tomorrow": "2027-03-14"})
	sunday := time.Date(2028, time.December, 31, 0, 0, 0, 0, zone)
	check(t, from(sunday), map[string]string{"tomorrow": "2029-01-01", "next monday": "2029-01-01", "next sunday": "2029-01-07"})
	check(t, from(time.Date(2027, time.February, 1, 0, 0, 0, 0, zone)), map[string]string{"the 31st": "2027-03-31"})
}
