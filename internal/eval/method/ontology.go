package method

import (
	"cmp"
	"strings"
	"time"

	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/state"
)

// item is a label or a slot as a baseline's prompt lists it.
type item struct {
	name, description string
	values            []string
}

var relations = []item{
	{name: "YES", description: "a new segment starts: the turn opens the dialogue, or shares no topic or subtopic at all with what came before"},
	{name: "NO", description: "the segment goes on: the turn shares some topic or subtopic with what came before"},
}

// slotItems lists the slots as "domain-slot", with the descriptions that Parley gets.
func slotItems(schema *state.Schema) []item {
	var items []item
	for _, domain := range schema.Domains() {
		for _, slot := range domain.Slots {
			items = append(items, slotItem(domain.Name+"-"+slot.Name, slot))
		}
	}
	return items
}

func slotItem(name string, slot state.Slot) item {
	it := item{name: name, description: slot.Description}
	switch slot.Type {
	case state.Enum:
		it.values = slot.Values
	case state.Bool:
		it.values = []string{"yes", "no"}
	case state.Time:
		it.description += " (24-hour HH:MM)"
	}
	return it
}

func domainItems(set *dataset.Set) []item {
	var items []item
	for _, domain := range set.Schema.Domains() {
		items = append(items, item{name: domain.Name, description: domain.Description})
	}
	if set.Labelled.Has(dataset.Stances) { // only real chats stray from their schema
		items = append(items, item{name: state.Other, description: "none of the above"})
	}
	return items
}

// intentItems puts its domain in front of an intent that is not shared, as S3-DST suggests.
func intentItems(schema *state.Schema) []item {
	var items []item
	for _, intent := range schema.Intents() {
		items = append(items, item{name: intent.Name, description: intent.Description})
	}
	for _, domain := range schema.Domains() {
		for _, intent := range domain.Intents {
			items = append(items, item{name: domain.Name + "." + intent.Name, description: intent.Description})
		}
	}
	return items
}

// labelled makes a prediction of the labels in an answer. wanted says which it must have.
func labelled(wanted dataset.Aspect, field func(name string) string) Prediction {
	intent, relation := field("intent"), strings.ToUpper(field(relationField))
	prediction := Prediction{Domain: field("domain"), Intent: intent[strings.LastIndex(intent, ".")+1:], NewTopic: relation == "YES"}
	if wanted.Has(dataset.Topics) && relation != "YES" && relation != "NO" {
		prediction.Err = errNoRelation
	}
	return prediction
}

// setSlot records a value that a baseline gave, or clears the slot. The value
// gets the spelling that Parley would store, so aliases and venue lists serve
// every method alike. A slot that the schema lacks is ignored.
func setSlot(slots map[string]string, schema *state.Schema, domain, name, value string) {
	slot, ok := schema.Slot(domain, name)
	if !ok {
		return
	}
	key := dataset.SlotKey(domain, name)
	if dataset.Unset(value) {
		delete(slots, key)
		return
	}
	if dataset.Squash(value) == dataset.DontCare {
		slots[key] = dataset.DontCare
		return
	}
	parsed, _ := slot.Parse(value, time.Time{}) // a value that does not fit stays as written
	slots[key] = cmp.Or(parsed.String(), value)
}
