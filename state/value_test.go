package state_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

func slotOf(t testing.TB, keys string) state.Slot {
	slot, _ := parse(t, "domains: {d: {slots: {s: {"+keys+"}}}}").Slot("d", "s")
	return slot
}

func TestParse(t *testing.T) {
	const refused = ""
	// By the slot's keys, the JSON that words become.
	for keys, cases := range map[string]map[string]string{
		"type: text":   {"  York \n Road ": `"York Road"`, "4": `"4"`, " ": refused, strings.Repeat("é", 201): refused},
		"type: int":    {"4": "4", "four": "4", "4.0": "4", "-0": "0", "1,200": "1200", "4.5": refused, "a few": refused, "99999999999999999999": refused},
		"type: number": {"$32.50": "32.5", "-3": "-3", "32,50": refused, "NaN": refused, "1e9": refused},
		"type: bool":   {"Yes": "true", "false": "false", "maybe": refused},
		"type: date":   {"friday": `"2027-03-05"`, "2027-12-01": `"2027-12-01"`, "2027-02-30": refused, "soon": refused},
		"type: time":   {"7:30\u202fPM": `"19:30"`, "9:05": `"09:05"`, "25:00": refused},

		"type: enum, values: [thai, gluten-free], aliases: {Thai: [pad see ew]}": {
			"THAI": `"thai"`, "Pad See Ew": `"thai"`, "gluten free": `"gluten-free"`, "glutten-free": `"gluten-free"`, "greek": refused,
		},
		"values: [Salt & Ember, The Olive Tree, Café Luigi's, Boston, Harbour Pier 39]": {
			"salt and ember": `"Salt & Ember"`, "olive tree": `"The Olive Tree"`, "the oliv tree": `"The Olive Tree"`, "cafe luigi’s": `"Café Luigi's"`,
			"Somewhere Else": `"Somewhere Else"`, "Bolton": `"Bolton"`, "Harbour Pier 35": `"Harbour Pier 35"`,
		},
		"values: [Casa Verde, Casa Verdi]":          {"casa verda": `"casa verda"`},
		"type: int, aliases: {12: [a dozen]}":       {"a dozen": "12"},
		"type: date, aliases: {tomorrow: [mañana]}": {"mañana": `"2027-03-05"`},

		`type: int, validate: "min=1,max=20"`:       {"1": "1", "twenty": "20", "0": refused, "21": refused, "100": refused},
		`type: int, validate: "required,max=3"`:     {"0": "0", "4": refused},
		`type: int, validate: "omitempty,min=1"`:    {"0": refused},
		`type: int, validate: "omitzero,min=1"`:     {"0": refused},
		`type: int, validate: "oneof=2 4"`:          {"two": "2", "3": refused},
		`type: number, validate: "gt=0"`:            {"0.5": "0.5", "0": refused},
		`type: bool, validate: required`:            {"no": "false"},
		`validate: "email|e164"`:                    {"ana@example.com": `"ana@example.com"`, "+15555550100": `"+15555550100"`, "ana": refused},
		`validate: "max=4"`:                         {"café": `"café"`, "cafés": refused},
		`type: date, validate: "startswith=2027-0"`: {"today": `"2027-03-04"`, "1 December": refused},
	} {
		slot := slotOf(t, keys)
		for words, want := range cases {
			value, err := slot.Parse(words, thursday)
			if want == refused {
				assert.Error(t, err, "{%s} took %q as %s", keys, words, value)
			} else if assert.NoError(t, err, "{%s} %q", keys, words) {
				assert.JSONEq(t, want, jsonOf(t, value), "{%s} %q", keys, words)
			}
		}
	}
}

func TestRelativeDatesCountFromTheMessageInItsZone(t *testing.T) {
	r := newRoom(t)
	r.now = time.Date(2027, time.March, 31, 23, 30, 0, 0, time.FixedZone("", -8*60*60)) // already 1 April in UTC
	reading := r.say("ana", want("date", "tomorrow"))
	assert.Equal(t, "2027-04-01", reading.Changes[0].Value, "the log holds the resolved date")
}

func TestValuesSurviveJSON(t *testing.T) {
	r := newRoom(t)
	r.say("ana", want("people", "4"), want("budget", "12.5"), want("outside", "no"), want("place", "4"),
		want("diet", "nuts & <seeds>"), want("diet", "halal"), want("dish", "soup"), veto("cuisine", "thai"))
	for name, decision := range r.goal("g1").Slots {
		var back state.Value
		require.NoError(t, json.Unmarshal([]byte(jsonOf(t, decision.Value)), &back))
		assert.Equal(t, decision.Value, back, name)
	}
	assert.Equal(t, "nuts & <seeds>, halal", r.slot("diet").Value.String())
	assert.Equal(t, "soup", r.slot("dish").Value.BySpeaker()["ana"].String())
	assert.Nil(t, r.slot("dish").Value.List())
	assert.True(t, r.slot("cuisine").Value.IsZero())
}

func TestMessageValidate(t *testing.T) {
	assert.NoError(t, state.Message{Room: "r", Speaker: "s"}.Validate(), "the text may be empty")
	assert.NoError(t, state.Message{Room: "r", Speaker: "s", Text: strings.Repeat("a", 64<<10)}.Validate())
	for cause, message := range map[string]state.Message{
		"no room":    {Speaker: "s"},
		"no speaker": {Room: "r"},
		"role":       {Room: "r", Speaker: "s", Role: "system"},
		"64 KiB":     {Room: "r", Speaker: "s", Text: strings.Repeat("a", state.MaxText+1)},
		"the name":   {Room: "r", Speaker: "s", Name: strings.Repeat("a", state.MaxID+1)},
		"NUL":        {Room: "r", Speaker: "s", ID: "a\x00"},
		"UTF-8":      {Room: "r\xff", Speaker: "s"},
	} {
		assert.ErrorIs(t, message.Validate(), state.ErrInvalidMessage)
		assert.ErrorContains(t, message.Validate(), cause)
	}
}
