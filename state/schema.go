package state

import (
	"strings"
	"unicode"
)

// Other is the domain of talk that lies outside the schema.
const Other = "other"

// Type is the kind of value that a slot holds.
type Type string

// The slot types. The zero Type means Text.
const (
	Text   Type = "text"
	Enum   Type = "enum"
	Int    Type = "int"
	Number Type = "number"
	Bool   Type = "bool"
	Date   Type = "date" // as 2027-03-05
	Time   Type = "time" // as 19:30
)

// Ordered reports whether values of the type can have bounds.
func (t Type) Ordered() bool { return t == Int || t == Number || t == Date || t == Time }

// Merge is the rule that turns the speakers' stances into the group's value. A
// value is allowed if nobody vetoes it and it lies within everyone's bounds.
type Merge string

// The merge rules. The zero Merge means ByConsensus.
const (
	ByConsensus Merge = "consensus" // the allowed value that everyone with a want lists
	ByLatest    Merge = "latest"    // the most recent want, if allowed
	ByMin       Merge = "min"       // the lowest want, if allowed
	ByMax       Merge = "max"       // the highest want, if allowed
	ByMajority  Merge = "majority"  // the value with the most wants less vetoes
	ByOwner     Merge = "owner"     // the want of the goal's owner
	ByUnion     Merge = "union"     // everyone's wants, as a list
	ByEach      Merge = "each"      // each speaker's own want
)

// Intent is something that a speaker may be trying to do.
type Intent struct {
	Name        string
	Description string
}

// Domain is a subject of conversation. One that has slots can hold goals.
type Domain struct {
	Name        string
	Description string
	Intents     []Intent
	Slots       []Slot
}

// Slot is one thing to be decided in a goal.
type Slot struct {
	Name        string
	Description string
	Type        Type
	// Values are the only values of an Enum. For Text they are known values
	// that other spellings snap to.
	Values []string
	// Aliases gives other words for a value.
	Aliases map[string][]string
	// Cues are words that point to this slot, for extractors without a model.
	Cues []string
	// Required keeps the goal from being ready without a value.
	Required bool
	Merge    Merge
	// Validate holds go-playground/validator rules for the typed value.
	Validate string

	spellings map[string]string // spelling of a value or alias -> value
}

// Schema is a checked set of domains and intents. It never changes and is safe
// for concurrent use. Callers must not modify what its methods return.
type Schema struct {
	intents     []Intent
	domains     []Domain
	byName      map[string]*Domain
	fingerprint string
}

// Intents returns the intents that apply to every domain, Other included.
func (s *Schema) Intents() []Intent { return s.intents }

// Domains returns the domains in the order they were given.
func (s *Schema) Domains() []Domain { return s.domains }

// Fingerprint differs between schemas that differ.
func (s *Schema) Fingerprint() string { return s.fingerprint }

// Domain finds a domain. Here and in Slot and Intent, letter case and the
// separators in a name do not matter.
func (s *Schema) Domain(name string) (Domain, bool) {
	if domain := s.byName[nameKey(name)]; domain != nil {
		return *domain, true
	}
	return Domain{}, false
}

// Slot finds a slot of a domain.
func (s *Schema) Slot(domain, name string) (Slot, bool) {
	found, _ := s.Domain(domain)
	return named(found.Slots, name, func(slot Slot) string { return slot.Name })
}

// Intent finds an intent that applies to a domain: its own or a shared one.
func (s *Schema) Intent(domain, name string) (Intent, bool) {
	nameOf := func(intent Intent) string { return intent.Name }
	found, _ := s.Domain(domain)
	if intent, ok := named(found.Intents, name, nameOf); ok {
		return intent, true
	}
	return named(s.intents, name, nameOf)
}

func named[T any](items []T, name string, nameOf func(T) string) (found T, ok bool) {
	for _, item := range items {
		if nameOf(item) == name {
			return item, true
		}
	}
	key := nameKey(name)
	for _, item := range items {
		if nameKey(nameOf(item)) == key {
			return item, true
		}
	}
	return found, false
}

func nameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
