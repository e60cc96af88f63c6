package offline

import (
	"slices"

	"github.com/parley-dst/parley/state"
)

// readReferences reads values that are given by pointing at another goal.
func (m *reader) readReferences(s *sentence) {
	for i, w := range s.words {
		switch {
		case w.role&same != 0:
			m.readSame(s, i)
		case w.role&bothPlaces != 0 && w.is("between"):
			m.readBetween(s, i)
		}
	}
}

// readSame reads "the same day" and "the same price range as the hotel".
func (m *reader) readSame(s *sentence, i int) {
	_, after := s.around(i, i+1)
	end := i + 1 + min(5, after.until(func(w word) bool { return w.is("as") || w.valued }))
	for _, slot := range s.named(i, end) {
		if value := m.elsewhere(s, slot); value != "" && !m.touched[slot] && !s.negated(i, end) {
			m.change(s, i, state.Want, slot, value)
		}
	}
}

// elsewhere returns the value that a like slot has in another goal: one that the
// sentence names, or else the last discussed.
func (m *reader) elsewhere(s *sentence, target *slot) (found string) {
	for _, goal := range m.goals {
		d := m.domains[goal.Domain]
		for _, source := range d.slots {
			value := goal.Slots[source.Name].Value
			alike := source.Name == target.Name || source.kind == state.Date && target.kind == state.Date
			if goal.ID == s.goal.ID || !alike || value.IsZero() || value.DontCare() || value.List() != nil || value.BySpeaker() != nil {
				continue
			}
			if found == "" || slices.ContainsFunc(s.hits, func(h hit) bool { return h.names(d) }) {
				found = value.String()
			}
		}
	}
	return found
}

// readBetween reads a ride "between the two places", which runs from the one chosen first.
func (m *reader) readBetween(s *sentence, i int) {
	var places []listed
	for _, goal := range m.goals {
		if title := m.titleOf(goal); title.slot != nil {
			places = append(places, title)
		}
	}
	if len(places) != 2 {
		return
	}
	for j, preposition := range []string{"to", "from"} {
		_, cues := m.cues.longest(split(preposition))
		for _, c := range cues {
			if c.slot != nil && c.slot.domain == s.domain && c.slot.proper && !m.touched[c.slot] {
				m.change(s, i, state.Want, c.slot, places[j].value)
			}
		}
	}
}

// titleOf returns the name of the thing that a goal has settled on, or none.
func (c *setting) titleOf(goal state.Goal) listed {
	if d := c.domains[goal.Domain]; d != nil {
		for _, slot := range d.slots {
			if name := goal.Slots[slot.Name].Value; slot.title && !name.IsZero() && !name.DontCare() {
				return listed{slot: slot, value: name.String()}
			}
		}
	}
	return listed{}
}

// holds reports that a value has the word in it.
func (l listed) holds(sought word) bool {
	return slices.ContainsFunc(split(l.value), func(w word) bool { return w.stem == sought.stem })
}

// findPlaces adds a mention for each "the hotel" or "the gallery" that stands
// for the place chosen in another domain's goal.
func (m *reader) findPlaces(s *sentence) {
	if !slices.ContainsFunc(s.domain.slots, func(slot *slot) bool { return slot.proper && !slot.title }) {
		return
	}
	for i, w := range s.words {
		lead := s.words.at(i - 2)
		pointed := (lead.cued && !lead.is("for") || lead.is("at")) && s.words.at(i-1).is("the", "my", "our")
		if !pointed || w.role != 0 && !w.cued || s.words.at(i+1).foreign() {
			continue
		}
		at := slices.IndexFunc(s.mentions, func(at mention) bool { return at.from == i })
		if at >= 0 && s.mentions[at].titled() {
			continue
		}
		for _, goal := range m.goals {
			title := m.titleOf(goal)
			stands := func(h hit) bool { return h.from == i && h.names(title.slot.domain) }
			if title.slot == nil || title.slot.domain == s.domain || !title.holds(w) && !slices.ContainsFunc(s.hits, stands) {
				continue
			}
			if at >= 0 {
				s.mentions = slices.Delete(s.mentions, at, at+1)
			}
			s.add(mention{from: i, to: i + 1, listed: []listed{title}})
			break
		}
	}
}
