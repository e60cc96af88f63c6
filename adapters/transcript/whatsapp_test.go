package transcript_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/parley-dst/parley/adapters/transcript"
	"github.com/parley-dst/parley/state"
)

func TestWhatsAppStamps(t *testing.T) {
	for stamp, want := range map[string]string{
		"3/14/27, 6:02\u202fPM - ":           "18:02:00",
		"3/14/27, 12:02 am - ":               "00:02:00",
		"14/3/2027, 12:02 p.\u00a0m. - ":     "12:02:00",
		"14/03/2027 à 18:02 - ":              "18:02:00",
		"14/03/2027, 18:02\u00a0– ":          "18:02:00",
		"14-03-2027 18.02 - ":                "18:02:00",
		"14.03.27, 6:02 nachm. - ":           "18:02:00",
		"2027/3/14 下午6:02 - ":                "18:02:00",
		"2027. 3. 14. 오전 6:02 - ":            "06:02:00",
		"[14.03.27, 18:02:09] ":              "18:02:09",
		"\ufeff[\ufeff2027-03-14 18:02:09] ": "18:02:09",
		"[3/14/27, 6:02:09 PM] ~\u202f":      "18:02:09",
		"[18:02, 14/03/2027] ":               "18:02:00",
	} {
		assert.Equal(t, []string{"2027-03-14T" + want + "Z Ana/user: a - b: c"}, each(read(t, stamp+"Ana: a - b: c", noon), said), stamp)
	}
}

func TestWhatsAppNoticesOnIOS(t *testing.T) {
	const at = "[14/03/2027, 18:02:09] "
	text := func(m state.Message) string { return m.Speaker + ": " + m.Text }
	newer := at + "Dinner: \u200eMessages and calls are end-to-end encrypted.\n" +
		at + "Ana: \u200eAna added Ben\n" +
		"\u200e" + at + "Ana: \u200eimage omitted\n" +
		at + "\u202a+44 7700 900123\u202c: thai \u200e<This message was edited>\n" +
		at + "Ben:\n"
	assert.Equal(t, []string{"Ana: image omitted", "+44 7700 900123: thai", "Ben: "}, each(read(t, newer, noon), text))

	older := at + "Dinner: \u200eMessages are now secured.\n" + at + "Ana added Ben\n" + at + "Ben: \u200ethai\n"
	assert.Equal(t, []string{"Ben: thai"}, each(read(t, older, noon), text))
}

func TestWhatsAppDateOrder(t *testing.T) {
	export := func(dates string) string { return strings.ReplaceAll(dates+" ", " ", ", 18:00 - Ana: hi\n") }
	firstDay := func(dates string, order transcript.DateOrder) string {
		return read(t, export(dates), transcript.Options{DateOrder: order})[0].Message.Time.Format("2 Jan 06")
	}
	assert.Equal(t, "3 Apr 27", firstDay("03/04/27 13/04/27", ""), "a later date tells")
	assert.Equal(t, "4 Mar 27", firstDay("03/04/27 03/13/27", ""))
	assert.Equal(t, "9 Mar 27", firstDay("09/03/27 02/04/27", ""), "only one order runs forward")
	assert.Equal(t, "3 Mar 27", firstDay("03/03/27", ""), "both orders agree")
	assert.Equal(t, "4 Mar 27", firstDay("27/03/04", ""), "2004 is too early")
	assert.Equal(t, "3 Apr 27", firstDay("03/04/27", transcript.DMY))
	assert.Equal(t, "4 Mar 27", firstDay("03/04/27", "MDY"))

	for dates, want := range map[string]string{
		"03/03/27 03/04/27": "x:2: the date order is ambiguous: 03/04/27 may be 3 April 2027 (dmy) or 4 March 2027 (mdy)",
		"27/03/14 27/03/15": "x:1: the date order is ambiguous: 27/03/14 may be 27 March 2014 (dmy) or 14 March 2027 (ymd)",
	} {
		_, err := transcript.Read(strings.NewReader(export(dates)), "x", noon)
		assert.ErrorIs(t, err, transcript.ErrDateOrder)
		assert.EqualError(t, err, want)
	}
	_, err := transcript.Read(strings.NewReader(export("13/04/27")), "x", transcript.Options{DateOrder: transcript.MDY})
	assert.EqualError(t, err, `x:1: "13/04/27" is not a date in the order mdy`)
}
