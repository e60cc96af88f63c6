package offline

import (
	"slices"

	"github.com/parley-dst/parley/state"
)

// readReply reads what a message says about the one it answers: yes, no, me too.
func (m *reader) readReply() {
	if m.prior.Message == nil || len(m.sentences) == 0 {
		return
	}
	if m.bot != nil {
		m.answerBot()
		return
	}
	s := m.sentences[0]
	_, end := s.words.clause(0)
	opening := s.words[:end]
	// Without a reply mark, only a message that says nothing else is sure to mean the one before.
	bare := m.foreign() == 0 && len(m.changes) == 0 && !slices.ContainsFunc(m.sentences, func(s *sentence) bool { return s.question || len(s.mentions) > 0 })
	if m.prior.Reading == nil || m.prior.Message.Speaker == m.message.Speaker || !bare && (m.message.ReplyTo == "" || opening.foreign() > 0) {
		return
	}
	theirs := m.prior.Reading.Changes
	for _, change := range theirs {
		slot := m.slot(change)
		if slot == nil || m.touched[slot] && !slices.ContainsFunc(m.changes, func(c state.Change) bool { return c.Quote == opening.in(m.message.Text) && m.slot(c) == slot }) {
			continue
		}
		personal := slot.Merge == state.ByUnion || slot.Merge == state.ByEach || slot.Merge == state.ByMin || slot.Merge == state.ByMax
		switch {
		case opening.has(echo) && change.Op != state.Withdraw:
		case change.Op != state.Want || personal || len(m.changes) > 0 && m.touched[slot] && m.changes[0].Op != state.Want:
			continue
		case opening.has(refusal) && len(theirs) == 1:
			change.Op = state.Veto
		case !opening.has(approval) || opening.has(negation|refusal|doubt|story|courtesy):
			continue
		}
		change.Quote = opening.in(m.message.Text)
		m.record(change)
	}
}

// agreement returns where the message says yes, if it does.
func (m *reader) agreement() (*sentence, int) {
	for _, s := range m.sentences {
		for i, w := range s.words {
			before, after := s.around(i, i+1)
			if w.role&approval != 0 && !before.has(negation|anything|doubt) && (len(before) <= 4 && before.foreign() == 0) && !after.at(0).foreign() {
				return s, i
			}
		}
	}
	return nil, 0
}

// answerBot reads a yes or no to the bot's question, and the taking of its offer.
func (m *reader) answerBot() {
	first := m.sentences[0]
	if len(m.asked) > 0 && !m.has(anything) && first.words[0].role&(approval|negation) != 0 &&
		!slices.ContainsFunc(m.asked, func(s *slot) bool { return s.kind != state.Bool || m.touched[s] }) {
		for _, slot := range m.asked {
			m.change(first, 0, state.Want, slot, slot.truth(first.words[0].role&approval != 0))
		}
	}
	s, at := m.agreement()
	agreed := s != nil
	if !agreed {
		s, at = m.followUp()
	}
	if s == nil {
		return
	}
	offers := map[*slot][]string{}
	for _, said := range m.bot.sentences {
		if said.domain == nil {
			continue
		}
		for _, f := range m.bot.fillings(said) {
			proposed := said.question || said.words.has(wish) || slices.ContainsFunc(said.mentions, mention.titled) && f.slot.Type.Ordered() && f.number == ""
			if !said.negated(f.from, f.to) && (f.slot.title && !f.unknown || agreed && proposed && f.slot.limit == 0 && (said.question || f.slot.Type.Ordered()) && !f.unknown) && !slices.Contains(offers[f.slot], f.value) {
				offers[f.slot] = append(offers[f.slot], f.value)
			}
		}
	}
	for _, d := range m.order {
		for _, slot := range d.slots {
			if len(offers[slot]) == 1 && !m.touched[slot] && (!slot.title || !m.turnsAway(d)) {
				m.change(s, at, state.Want, slot, offers[slot][0])
			}
		}
	}
}

// followUp returns where the message asks to book what was offered, or how to reach it.
func (m *reader) followUp() (*sentence, int) {
	for _, s := range m.sentences {
		for i, w := range s.words {
			if (w.role&details != 0 || w.stem == "book" || w.stem == "reserv") && !s.negated(i, i+1) {
				return s, i
			}
		}
	}
	return nil, 0
}

// turnsAway reports a message that asks for something other than the offer in a domain.
func (m *reader) turnsAway(d *domain) bool {
	return slices.ContainsFunc(m.sentences, func(s *sentence) bool {
		return s.domain == d && s.words.has(another) && !s.words.has(details) && len(m.changes) == 0
	})
}

// readReferences reads values that are given by pointing at another goal: "the
// same day", "from the hotel".
func (m *reader) readReferences(s *sentence) {
	for i, w := range s.words {
		if w.role&same == 0 {
			continue
		}
		_, end := s.words.clause(i)
		if as := slices.IndexFunc(s.words[i:end], func(w word) bool { return w.text == "as" || w.valued }); as >= 0 {
			end = i + as
		}
		for _, slot := range s.named(i, min(end, i+6)) {
			if value := m.elsewhere(s, slot); value != "" && !m.touched[slot] {
				m.change(s, i, state.Want, slot, value)
			}
		}
	}
	for _, h := range s.hits {
		if s.words.at(h.from-1).role&pointer == 0 {
			continue
		}
		for _, goal := range m.goals() {
			if d := m.domains[goal.Domain]; d != s.domain && h.names(d) {
				m.placeOf(s, h, goal)
			}
		}
	}
}

// placeOf gives the name of another goal's place to the slot that a cue picks for it.
func (m *reader) placeOf(s *sentence, h hit, goal state.Goal) {
	for _, source := range m.domains[goal.Domain].slots {
		if name := goal.Slots[source.Name].Value; source.title && !name.IsZero() && !name.DontCare() {
			at := mention{from: h.from, to: h.to, listed: []listed{{slot: source, value: name.String()}}}
			scores := map[*slot]float64{}
			for _, slot := range s.domain.slots {
				if value, score := m.fit(s, at, slot); value != "" && score >= sure {
					scores[slot] = score
				}
			}
			if slot, _ := best(scores); slot != nil && !m.touched[slot] {
				m.change(s, h.from, state.Want, slot, name.String())
			}
		}
	}
}

// elsewhere returns the value that a like slot has in another goal: one that the
// sentence names, or else the last discussed.
func (m *reader) elsewhere(s *sentence, target *slot) (found string) {
	for _, goal := range m.goals() {
		d := m.domains[goal.Domain]
		for _, source := range d.slots {
			value := goal.Slots[source.Name].Value
			alike := source.Name == target.Name || source.kind == state.Date && target.kind == state.Date
			if goal.ID == s.goal.ID || !alike || value.IsZero() || value.DontCare() {
				continue
			}
			if found == "" || slices.ContainsFunc(s.hits, func(h hit) bool { return h.names(d) }) {
				found = value.String()
			}
		}
	}
	return found
}
