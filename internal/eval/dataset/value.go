package dataset

import (
	"strings"
	"unicode"

	"github.com/parley-dst/parley/state"
)

// Squash keeps the letters and digits of a name, in lower case.
func Squash(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// SlotKey names a slot however a schema or a file spells it, as in "train-leaveat".
func SlotKey(domain, slot string) string { return Squash(domain) + "-" + Squash(slot) }

func slotKeys(schema *state.Schema) []string {
	var keys []string
	for _, domain := range schema.Domains() {
		for _, slot := range domain.Slots {
			keys = append(keys, SlotKey(domain.Name, slot.Name))
		}
	}
	return keys
}

// Unset reports the words that data sets and models use for a slot with no value.
func Unset(value string) bool {
	word := Squash(value)
	return word == "" || word == "none" || word == "notmentioned"
}
