// Package xmlparse turns a model's reply to a request from package prompt into
// readings. It takes what models really write: prose, code fences or reasoning
// around the XML, bare & and <, any letter case, and mismatched or unclosed tags.
package xmlparse

import (
	"cmp"
	"encoding/xml"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/parley-dst/parley/state"
)

var goalID = regexp.MustCompile(`^[gG]\d+$`)

// Parse returns the complete readings in a reply, in the batch's order. They are
// proposals, which still have to pass state's checks.
//
// A message gets no reading if its element is missing, cut off or without a
// summary, or if the reply reads it twice in different ways. Elements for
// messages that the batch lacks are ignored.
func Parse(reply string, batch state.Batch) []state.Reading {
	unread := batch.Unread()
	found := make([][]state.Reading, len(unread))
	for _, turn := range turns(reply) {
		if turn.number < 1 || turn.number > len(unread) {
			continue
		}
		if reading, ok := read(turn.xml, batch.Schema); ok {
			reading.Message = unread[turn.number-1].ID
			found[turn.number-1] = append(found[turn.number-1], reading)
		}
	}
	var readings []state.Reading
	for _, all := range found {
		if len(all) > 0 && !slices.ContainsFunc(all[1:], func(r state.Reading) bool { return differ(r, all[0]) }) {
			readings = append(readings, all[0])
		}
	}
	return readings
}

func differ(a, b state.Reading) bool {
	a.Summary, a.Act = b.Summary, b.Act
	return !reflect.DeepEqual(a, b)
}

func read(turn string, schema *state.Schema) (reading state.Reading, ok bool) {
	doc := etree.NewDocument()
	doc.ReadSettings = etree.ReadSettings{Permissive: true, Entity: xml.HTMLEntity}
	if doc.ReadFromString(turn) != nil {
		return reading, false
	}
	for _, e := range doc.Root().ChildElements() {
		text := strings.TrimSpace(e.Text())
		switch kinds[e.Tag] {
		case summaryTag:
			reading.Summary = cmp.Or(reading.Summary, text)
		case actTag:
			reading.Act = state.Act(strings.Replace(strings.ToLower(cmp.Or(text, e.Tag)), "gement", "gment", 1))
		case topicTag:
			reading.Label, reading.NewTopic = label(text, e, schema), reading.NewTopic || e.Tag == "new"
		case alsoTag:
			reading.Also = append(reading.Also, label(text, e, schema))
		default:
			reading.Changes = append(reading.Changes, change(text, e))
		}
	}
	reading.Goal = cmp.Or(reading.Goal, strings.ToLower(attribute(doc.Root(), "goal")))
	return reading, reading.Summary != ""
}

// label reads "domain.intent", or a domain, a goal or an intent alone.
func label(text string, e *etree.Element, schema *state.Schema) state.Label {
	domain, intent, both := strings.Cut(text, ".")
	label := state.Label{Domain: strings.TrimSpace(domain), Intent: strings.TrimSpace(intent), Goal: strings.ToLower(attribute(e, "goal"))}
	if _, known := schema.Domain(label.Domain); known {
		return label
	}
	if goalID.MatchString(label.Domain) {
		label.Domain, label.Goal = "", strings.ToLower(label.Domain)
	} else if _, shared := schema.Intent("", label.Domain); shared && !both {
		label.Domain, label.Intent = state.Other, label.Domain
	}
	return label
}

func change(text string, e *etree.Element) state.Change {
	c := state.Change{
		Op: state.Op(e.Tag), Slot: attribute(e, "slot"), Value: cmp.Or(text, attribute(e, "value")),
		Goal: strings.ToLower(attribute(e, "goal")), Domain: attribute(e, "domain"), Part: state.Op(strings.ToLower(attribute(e, "part"))),
	}
	// A value that stands in the message word for word is its own quote.
	c.Quote = cmp.Or(attribute(e, "q"), attribute(e, "quote"), c.Value)
	if home, slot, ok := strings.Cut(c.Slot, "."); ok && goalID.MatchString(home) {
		c.Goal, c.Slot = strings.ToLower(home), slot
	} else if ok {
		c.Domain, c.Slot = home, slot
	}
	return c
}

func attribute(e *etree.Element, name string) string {
	return strings.TrimSpace(e.SelectAttrValue(name, ""))
}
