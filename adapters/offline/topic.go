package offline

import (
	"cmp"
	"slices"

	"github.com/parley-dst/parley/state"
)

// switchLead is how far another domain must lead the current one to take over.
const switchLead = 0.55

// evidence scores the domains that a sentence speaks of.
func (m *reader) evidence(s *sentence) map[*domain]float64 {
	scores := map[*domain]float64{}
	// A sign that many domains share says little, unless it is their very name.
	add := func(signs map[*domain]float64) {
		for d, weight := range signs {
			if weight <= weak*1.5 {
				weight /= float64(len(signs))
			}
			scores[d] += weight
		}
	}
	for _, h := range s.hits {
		if s.slight(h) {
			continue
		}
		signs := map[*domain]float64{}
		for _, c := range h.cues {
			weight := c.weight
			switch {
			case c.domain == nil || c.intent != "":
				continue
			case c.slot != nil:
				weight *= weak
			case s.landmark(h.from):
				weight *= 0.1
			}
			signs[c.domain] = max(signs[c.domain], weight)
		}
		add(signs)
	}
	for _, mention := range s.mentions {
		signs := map[*domain]float64{}
		for _, l := range mention.listed {
			switch {
			case !m.meant(s, mention):
			case l.slot.title && !s.landmark(mention.from):
				signs[l.slot.domain] = strong
			case !l.slot.title:
				signs[l.slot.domain] = max(signs[l.slot.domain], weak*1.5)
			}
		}
		add(signs)
	}
	return scores
}

var placeWords = []string{"from", "to", "near", "as", "between", "leave", "leaving", "by", "after", "before"}

// landmark reports that word i only locates something else: "near the hotel", "to Luigi's".
func (s *sentence) landmark(i int) bool {
	before := s.words.at(i - 1)
	if before.role&pointer != 0 {
		return slices.Contains(placeWords, s.words.at(i-2).text) || s.words.at(i-2).text == "at" && s.words.at(i-3).stem == "arriv"
	}
	return s.words[i].valued && slices.Contains(placeWords, before.text)
}

// placeSentences gives each sentence its domain and goal. A sentence stays in
// the domain before it until another clearly leads.
func (m *reader) placeSentences() {
	current := m.subject()
	if m.bot == nil && m.prior.Reading != nil && m.message.ReplyTo != "" {
		current = cmp.Or(m.domains[m.prior.Reading.Domain], current)
	}
	if current == nil && len(m.order) == 1 {
		current = m.order[0]
	}
	for i, s := range m.sentences {
		scores := m.evidence(s)
		top := current
		for _, d := range m.order {
			if scores[d] > scores[top] {
				top = d
			}
		}
		if current == nil || len(current.slots) == 0 || scores[top]-scores[current] >= switchLead {
			current = top
		}
		s.domain = current
		for j := i - 1; j >= 0 && m.sentences[j].domain == nil && current != nil; j-- {
			m.sentences[j].domain = current
		}
	}
	for _, s := range m.sentences {
		if s.domain != nil && len(s.domain.slots) > 0 {
			s.goal = m.goalFor(s)
		}
	}
}

// goalFor returns the goal that a sentence means: a further one if it says so,
// the one whose opening words it alone repeats ("the birthday dinner"), or the last discussed.
func (m *reader) goalFor(s *sentence) state.Goal {
	goals := slices.DeleteFunc(m.goals(), func(g state.Goal) bool { return g.Domain != s.domain.Name })
	if len(goals) == 0 {
		return state.Goal{}
	}
	if slices.ContainsFunc(s.words, func(w word) bool { return w.role&further != 0 && w.text == "separate" }) && m.topical(s) {
		return state.Goal{ID: m.state.NextGoal}
	}
	if len(goals) == 1 {
		return goals[0]
	}
	scores := map[int]float64{}
	for i, goal := range goals {
		for _, w := range split(goal.About) {
			if slices.ContainsFunc(s.words, func(own word) bool { return own.foreign() && own.stem == w.stem }) {
				scores[i]++
			}
		}
		if m.message.ReplyTo != "" && m.prior.Reading != nil && m.prior.Reading.Goal == goal.ID {
			scores[i] += strong / 2
		}
	}
	i, _ := best(scores)
	return goals[i]
}

// topical reports that a sentence names its own domain.
func (m *reader) topical(s *sentence) bool {
	return slices.ContainsFunc(s.hits, func(h hit) bool { return h.names(s.domain) })
}

// names reports a phrase that stands for a domain, as "dinner" does for a restaurant.
func (h hit) names(d *domain) bool {
	return slices.ContainsFunc(h.cues, func(c cue) bool { return c.domain == d && c.slot == nil && c.intent == "" && c.weight > weak })
}

// label says what the message is about, and whether that is a new topic.
func (m *reader) label() state.Reading {
	var labels []state.Label
	for _, s := range slices.Backward(m.sentences) {
		if s.domain == nil || slices.ContainsFunc(labels, func(l state.Label) bool { return l.Domain == s.domain.Name }) {
			continue
		}
		changed := slices.ContainsFunc(m.changes, func(c state.Change) bool { return c.Domain == s.domain.Name })
		if changed || len(labels) == 0 && m.onTopic(s.domain) {
			labels = append(labels, state.Label{Domain: s.domain.Name, Intent: m.intent(s.domain), Goal: s.goal.ID})
		}
	}
	current := m.state.Segment()
	if len(labels) == 0 {
		labels = []state.Label{{Domain: state.Other, Intent: m.intent(nil)}}
	}
	return state.Reading{Label: labels[0], Also: labels[1:], NewTopic: labels[0].Domain != current.Domain}
}

// onTopic judges a message that changes nothing: it is in a domain if it speaks
// of it, or if it follows on and brings up little else.
func (m *reader) onTopic(d *domain) bool {
	score := 0.0
	for _, s := range m.sentences {
		score += m.evidence(s)[d]
	}
	follows := m.state.Segment().Domain == d.Name
	switch foreign := m.foreign(); {
	case score > weak*1.5:
		return true
	case !follows:
		return score > 0 && foreign <= 1
	case m.bot != nil:
		return foreign <= 2 || score > 0 || m.has(wish|approval|courtesy|details)
	default:
		return foreign <= 1 || score > 0 && foreign <= 3
	}
}

// intent returns the intent that the words point to, or else the one in force, or else the first.
func (m *reader) intent(d *domain) string {
	intents, name := m.schema.Intents(), state.Other
	if d != nil {
		intents, name = slices.Concat(d.Intents, intents), d.Name
	}
	scores := map[string]float64{}
	for _, s := range m.sentences {
		for _, h := range s.hits {
			before, _ := s.around(h.from, h.to)
			if d != nil && h.names(d) && len(d.Intents) > 0 || before.has(story) || s.negated(h.from, h.to) {
				continue
			}
			for _, c := range h.cues {
				if c.intent != "" && (c.domain == nil || c.domain == d) {
					scores[c.intent] += c.weight
				}
			}
		}
	}
	found := ""
	if current := m.state.Segment(); current.Domain == name {
		found = current.Intent
	}
	for _, intent := range intents {
		if found == "" || scores[intent.Name] > scores[found] {
			found = intent.Name
		}
	}
	return found
}
