package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Value is a slot's value: text, a number or a boolean; a list under ByUnion;
// or one value per speaker under ByEach. The zero Value is no value. Values are
// immutable and comparable with ==.
type Value struct {
	form form
	text string // plain for a string, JSON otherwise
}

type form uint8

const (
	noForm form = iota
	stringForm
	numberForm
	boolForm
	compoundForm
)

const dontCare = "dontcare"

func stringValue(text string) Value { return Value{stringForm, text} }

func numberValue(n float64) Value {
	return Value{numberForm, strconv.FormatFloat(n+0, 'f', -1, 64)} // adding zero turns -0 into 0
}

func compoundValue[T []Value | map[string]Value](parts T) Value {
	data, _ := json.Marshal(parts) // Values always encode
	return Value{compoundForm, string(data)}
}

// IsZero reports that there is no value.
func (v Value) IsZero() bool { return v.form == noForm }

// DontCare reports that those who spoke will take any value.
func (v Value) DontCare() bool { return v == stringValue(dontCare) }

// List returns the members of a ByUnion value, or nil.
func (v Value) List() []Value { return parts[[]Value](v) }

// BySpeaker returns the members of a ByEach value by speaker ID, or nil.
func (v Value) BySpeaker() map[string]Value { return parts[map[string]Value](v) }

func parts[T any](v Value) (members T) {
	if v.form == compoundForm {
		_ = json.Unmarshal([]byte(v.text), &members) // the other shape leaves it nil
	}
	return members
}

// String returns the value for display: "thai", "4", "19:30" or "vegan, halal".
func (v Value) String() string {
	if v.form != compoundForm {
		return v.text
	}
	var words []string
	for _, member := range v.List() {
		words = append(words, member.String())
	}
	each := v.BySpeaker()
	for _, speaker := range slices.Sorted(maps.Keys(each)) {
		words = append(words, speaker+": "+each[speaker].String())
	}
	return strings.Join(words, ", ")
}

// MarshalJSON writes a plain JSON value, or null.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.form == stringForm {
		return json.Marshal(v.text)
	}
	return []byte(cmp.Or(v.text, "null")), nil
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (v *Value) UnmarshalJSON(data []byte) error {
	var plain any
	if err := json.Unmarshal(data, &plain); err != nil {
		return err
	}
	switch plain := plain.(type) {
	case nil:
		*v = Value{}
	case string:
		*v = stringValue(plain)
	case float64:
		*v = numberValue(plain)
	case bool:
		*v = Value{boolForm, strconv.FormatBool(plain)}
	default:
		var compact bytes.Buffer
		if err := json.Compact(&compact, data); err != nil {
			return err
		}
		*v = Value{compoundForm, compact.String()}
	}
	return nil
}

// typed returns the Go value that validator rules apply to.
func (v Value) typed(kind Type) any {
	switch kind {
	case Int:
		return int64(v.number())
	case Number:
		return v.number()
	case Bool:
		return v.text == "true"
	default:
		return v.text
	}
}

func (v Value) number() float64 {
	n, _ := strconv.ParseFloat(v.text, 64)
	return n
}

// compareValues orders two values of one slot. Dates and times sort as text.
func compareValues(a, b Value) int {
	if a.form == numberForm {
		return cmp.Compare(a.number(), b.number())
	}
	return strings.Compare(a.text, b.text)
}
