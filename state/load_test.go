package state_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/parley-dst/parley/state"
)

const cleanSchema = `domains:
  meal:
    description: café 🍕
    intents:
      find: look/compare
    slots:
      people: {type: int, required: true, merge: latest}
      place:
`

func TestSchemaAsPeopleSaveIt(t *testing.T) {
	const asJSON = `{
	"domains": {"meal": {
		"description": "café 🍕", "intents": {"find": "look/compare"},
		"slots": {"people": {"type": "int", "required": true, "merge": "latest"}, "place": {}}
	}}
}`
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		return encoded
	}
	crlf := strings.ReplaceAll(cleanSchema, "\n", "\r\n")
	escaped := strings.NewReplacer("é", `\u00e9`, "🍕", `\ud83c\udf55`, "/", `\/`).Replace(asJSON)
	for name, source := range map[string]string{
		"byte-order mark":             "\ufeff" + cleanSchema,
		"CRLF":                        crlf,
		"UTF-16LE with CRLF":          utf16(unicode.LittleEndian, crlf),
		"UTF-16BE":                    utf16(unicode.BigEndian, cleanSchema),
		"blank lines and a comment":   "\n# My schema\n\n" + strings.ReplaceAll(cleanSchema, "\n", "\n\n"),
		"document markers":            "---\n" + cleanSchema + "---\n",
		"no final line break":         strings.TrimSpace(cleanSchema),
		"other letter case":           strings.NewReplacer("domains", "Domains", "type: int", "TYPE: Int", "latest", "Latest", "true", "True").Replace(cleanSchema),
		"JSON indented with tabs":     asJSON,
		"JSON with a byte-order mark": "\ufeff" + asJSON,
		"JSON in UTF-16":              utf16(unicode.LittleEndian, asJSON),
		"JSON escaped to ASCII":       escaped,
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, parse(t, cleanSchema).Domains(), parse(t, source).Domains())
		})
	}
}

func TestMistakesInAFileAreNamed(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"empty":            {"# nothing\n", "the schema is empty"},
		"no content":       {"domains:\n", "neither domains nor intents"},
		"a list":           {"- meal\n", `schema:1: schema: expected "name: value" pairs`},
		"a title line":     {"My schema\ndomains:\n  meal:\n", "line 2"},
		"tabs":             {"domains:\n\tmeal:\n", "line 2"},
		"Windows-1252":     {"domains:\n  caf\xe9 au lait:\n", "UTF-8"},
		"two documents":    {"domains: {a: }\n---\ndomains: {b: }\n", "schema:2: a schema is one YAML document"},
		"unknown key":      {"domains:\n  meal:\n    slot:\n", "schema:3: domains.meal.slot: unknown key; expected one of [description intents slots]"},
		"repeated key":     {"domains: {a: }\nDomains: {b: }\n", "schema:2: domains: the key is given twice"},
		"repeated name":    {"domains:\n  day_trip:\n  Day Trip:\n", "schema:3: domains.Day Trip: the name is given twice"},
		"reserved name":    {"domains:\n  Other:\n", "schema:2: domains.Other: the name is reserved"},
		"markup in a name": {"domains:\n  <b>:\n", "schema:2: domains.<b>: a name cannot hold"},
		"intents as list":  {"intents: [find]\n", `schema:1: intents: expected "name: value" pairs`},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := state.ParseSchema([]byte(c.source))
			assert.ErrorContains(t, err, c.want)
		})
	}
}

func TestMistakesInASlotHaveTheirPlace(t *testing.T) {
	const head = "domains:\n  meal:\n    slots:\n      s:\n" // the slot's keys start on line 5
	for keys, want := range map[string]string{
		"type: integer":                          `:5: domains.meal.slots.s.type: "integer" is not one of`,
		"Type: integer":                          `:5: domains.meal.slots.s.type: "integer" is not one of`,
		"type: int|merge: vote":                  `:6: domains.meal.slots.s.merge: "vote" is not one of`,
		"merge: min":                             ":5: domains.meal.slots.s.merge: min needs a type that has an order",
		"type: enum":                             ":4: domains.meal.slots.s: an enum needs values",
		"type: int|values: [1]":                  ":6: domains.meal.slots.s.values: only enum and text",
		"values: thai":                           ":5: domains.meal.slots.s.values: expected a list",
		"required: maybe":                        ":5: domains.meal.slots.s.required: expected true or false",
		"type: enum|values: [Thai, thai]":        `:6: domains.meal.slots.s.values: "thai" could mean both`,
		"type: enum|values: [a]|aliases: {b: }":  `:7: domains.meal.slots.s.aliases: "b" is not one of`,
		"aliases: {a: [x], b: [x]}":              `:5: domains.meal.slots.s.aliases: "x" could mean both`,
		"validate: nonsense":                     `:5: domains.meal.slots.s.validate: rule "nonsense"`,
		"type: int|validate: min=1,max=many":     `:6: domains.meal.slots.s.validate: rule "max=many"`,
		"type: bool|validate: min=1":             `:6: domains.meal.slots.s.validate: rule "min=1"`,
		"type: date|validate: min=3":             "it would count characters",
		"validate: file":                         "it depends on the machine",
		"validate: eqfield=x":                    "a slot is checked alone",
		"type: int|validate: omitzero,min=1,max": `rule "max"`,
	} {
		t.Run(keys, func(t *testing.T) {
			_, err := state.ParseSchema([]byte(head + "        " + strings.ReplaceAll(keys, "|", "\n        ")))
			assert.ErrorContains(t, err, want)
		})
	}
}

func TestLoadSchemaListsEveryMistakeWithFileAndLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "meal.yaml")
	_, err := state.LoadSchema(path)
	require.ErrorIs(t, err, os.ErrNotExist)

	require.NoError(t, os.WriteFile(path, []byte("domains:\r\n  meal:\r\n    slots:\r\n      a: {type: x}\r\n      b: {merge: y}\r\n"), 0o600))
	_, err = state.LoadSchema(path)
	assert.ErrorContains(t, err, path+":4: domains.meal.slots.a.type")
	assert.ErrorContains(t, err, path+":5: domains.meal.slots.b.merge")
}

func TestSchemaDefaultsOrderAndLookup(t *testing.T) {
	schema := parse(t, testSchema)
	var names []string
	for _, domain := range schema.Domains() {
		names = append(names, domain.Name)
	}
	assert.Equal(t, []string{"meal", "taxi", "weather"}, names)

	place, ok := schema.Slot("MEAL", "Place")
	require.True(t, ok)
	assert.Equal(t, state.Text, place.Type)
	assert.Equal(t, state.ByConsensus, place.Merge)

	for _, domain := range []string{"meal", "weather", state.Other} {
		_, ok = schema.Intent(domain, "chat")
		assert.True(t, ok, "a top-level intent applies to %s", domain)
	}
	_, ok = schema.Intent("taxi", "book")
	assert.False(t, ok, "a domain's intent applies to it alone")

	assert.Len(t, parse(t, "intents: {ask: a question}").Intents(), 1, "intents alone make a schema")
}

func TestSchemaBuiltInGo(t *testing.T) {
	slots := []state.Slot{{Name: "people", Type: state.Int, Required: true, Merge: state.ByLatest}, {Name: "place"}}
	meal := state.Domain{Name: "meal", Description: "café 🍕", Intents: []state.Intent{{Name: "find", Description: "look/compare"}}, Slots: slots}
	schema, err := state.NewSchema(nil, meal)
	require.NoError(t, err)
	assert.Equal(t, parse(t, cleanSchema).Fingerprint(), schema.Fingerprint())

	slots[0].Required = false
	assert.True(t, schema.Domains()[0].Slots[0].Required, "the schema has its own copy")
	changed, err := state.NewSchema(nil, meal)
	require.NoError(t, err)
	assert.NotEqual(t, schema.Fingerprint(), changed.Fingerprint())

	slots[1].Type = state.Enum
	_, err = state.NewSchema(nil, meal)
	assert.EqualError(t, err, "domains.meal.slots.place: an enum needs values")
}

func TestStarters(t *testing.T) {
	require.Equal(t, []string{"meeting", "open-domain", "outing"}, state.Starters())
	for _, name := range state.Starters() {
		schema, err := state.Starter(name)
		require.NoError(t, err)
		source, err := state.StarterSource(name)
		require.NoError(t, err)
		assert.Equal(t, schema.Fingerprint(), parse(t, string(source)).Fingerprint())
		if name == "open-domain" {
			assert.Len(t, schema.Intents(), 4)
			assert.Len(t, schema.Domains(), 49)
		}
	}
	_, err := state.Starter("picnic")
	assert.ErrorContains(t, err, "meeting, open-domain, outing")
}
