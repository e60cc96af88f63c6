package offline

import (
	"cmp"
	"slices"

	"github.com/parley-dst/parley/state"
)

// switchLead is how far another domain must lead the current one to take over.
const switchLead = 0.5

// signs returns how strongly a phrase speaks of each domain. Unless it names
// them, a phrase that many domains share says little.
func (h hit) signs() map[*domain]float64 {
	signs := map[*domain]float64{}
	for _, c := range h.cues {
		if c.slot != nil || c.intent != "" {
			c.weight *= weak
		}
		if c.domain != nil {
			signs[c.domain] = max(signs[c.domain], c.weight)
		}
	}
	for d, weight := range signs {
		if weight < kin {
			signs[d] = weight / float64(len(signs))
		}
	}
	return signs
}

// evidence scores the domains that a sentence speaks of. The best sign counts
// in full and further ones in part.
func (m *reader) evidence(s *sentence) map[*domain]float64 {
	top, sum := map[*domain]float64{}, map[*domain]float64{}
	add := func(at int, signs map[*domain]float64) {
		for d, weight := range signs {
			weight *= s.prominence(at)
			top[d], sum[d] = max(top[d], weight), sum[d]+weight
		}
	}
	for _, h := range s.hits {
		if !s.slight(h) {
			add(h.from, h.signs())
		}
	}
	for _, at := range s.mentions {
		if len(at.listed) == 0 || !m.meant(s, at) {
			continue
		}
		signs := map[*domain]float64{}
		for _, l := range at.listed {
			signs[l.slot.domain] = max(signs[l.slot.domain], l.slot.sign())
		}
		for d := range signs {
			signs[d] /= float64(len(signs))
		}
		add(at.from, signs)
	}
	for d := range top {
		top[d] += (sum[d] - top[d]) / 3
	}
	return top
}

// sign is how strongly one of the slot's values speaks of its domain. A place
// that things merely start from or go to says least.
func (s *slot) sign() float64 {
	switch {
	case s.title:
		return strong
	case s.proper:
		return weak
	}
	return kin
}

// prominence weighs word i as the subject of its sentence. "A taxi" is what is
// asked for, while "to the hotel" only locates it.
func (s *sentence) prominence(i int) float64 {
	before, _ := s.around(i, i+1)
	for distance := 1; distance <= 3; distance++ {
		w, next := before.at(len(before)-distance), s.words[max(0, i-distance+1)]
		switch {
		case w.is("a", "an"):
			return 1.4 - 0.01*float64(min(i, 20)) // the first of two is the subject
		case w.is("from", "near", "as", "between", "leave", "leaving", "before"),
			w.is("to") && (next.role&pointer != 0 || next.valued || next.capital),
			w.is("at") && before.at(len(before)-distance-1).stem == "arriv":
			return 0.2
		}
	}
	return 1
}

// placeSentences gives each sentence its domain and goal. A sentence stays in
// the domain before it until another clearly leads.
func (m *reader) placeSentences(current *domain) {
	for i, s := range m.sentences {
		s.scores = m.evidence(s)
		if len(m.asked) > 0 && m.bot != nil && i == 0 { // an answer seldom changes the subject
			s.scores[current] += weak
		}
		top := current
		for _, d := range m.order {
			if s.scores[d] > s.scores[top] {
				top = d
			}
		}
		if _, lead := best(s.scores); current == nil && (lead > 0 || s.scores[top] >= switchLead) || s.scores[top]-s.scores[current] >= switchLead {
			current = top
		}
		s.domain = current
		for j := i - 1; j >= 0 && current != nil && m.sentences[j].domain == nil; j-- {
			m.sentences[j].domain = current
		}
	}
	for _, s := range m.sentences {
		s.goal, s.goalID = m.goalFor(s)
	}
}

// goalFor returns the goal that a sentence means: a further one if it says so,
// the one whose opening words it repeats ("the birthday dinner"), the one replied
// to, or the last discussed. Where there is no choice, the ID is left to the checks.
func (m *reader) goalFor(s *sentence) (goal state.Goal, id string) {
	goals := slices.DeleteFunc(slices.Clone(m.goals), func(g state.Goal) bool { return m.domains[g.Domain] != s.domain })
	switch {
	case len(goals) == 0:
		return state.Goal{}, ""
	case s.words.has(further) && s.topical():
		return state.Goal{}, m.state.NextGoal
	case len(goals) == 1:
		return goals[0], ""
	}
	scores := map[int]float64{}
	for i, goal := range goals {
		for _, w := range s.words {
			if w.foreign() && m.about(goal, w.stem) {
				scores[i]++
			}
		}
		if m.message.ReplyTo != "" && m.prior.Reading != nil && m.prior.Reading.Goal == goal.ID {
			scores[i] += weak
		}
	}
	i, _ := best(scores)
	return goals[i], goals[i].ID
}

// topical reports that a sentence names its own domain.
func (s *sentence) topical() bool {
	return slices.ContainsFunc(s.hits, func(h hit) bool { return h.names(s.domain) })
}

// names reports a phrase that stands for a domain, as "dinner" does for a restaurant.
func (h hit) names(d *domain) bool {
	return slices.ContainsFunc(h.cues, func(c cue) bool { return c.domain == d && c.slot == nil && c.intent == "" && c.weight >= kin })
}

// label says what the message is about, and whether that is a new topic. Its
// last subject is the one that the talk goes on with.
func (m *reader) label() state.Reading {
	var labels []state.Label
	seen := map[*domain]bool{nil: true}
	for _, s := range slices.Backward(m.sentences) {
		if seen[s.domain] {
			continue
		}
		seen[s.domain] = true
		changed := slices.ContainsFunc(m.changes, func(c state.Change) bool { return c.Domain == s.domain.Name })
		if changed || len(labels) == 0 && m.onTopic(s.domain) || s.topical() && s.words.has(wish) {
			labels = append(labels, state.Label{Domain: s.domain.Name, Intent: m.intent(s.domain), Goal: s.goalID})
		}
	}
	if len(labels) == 0 {
		labels = []state.Label{{Domain: state.Other, Intent: m.intent(nil)}}
	}
	return state.Reading{Label: labels[0], Also: labels[1:], NewTopic: labels[0].Domain != m.state.Segment().Domain}
}

// onTopic judges a message that changes nothing. It is in a domain if it speaks
// of it, or if it follows on and brings up little else.
func (m *reader) onTopic(d *domain) bool {
	score, words, strange := 0.0, 0, 0
	for _, s := range m.sentences {
		score, words = score+s.scores[d], words+len(s.words)
		for _, w := range s.words {
			if w.foreign() && w.role == 0 && !w.capital && !m.heard[w.stem] {
				strange++
			}
		}
	}
	switch {
	case score >= switchLead:
		return true
	case m.state.Segment().Domain != d.Name:
		return score > 0 && strange == 0
	}
	if len(d.slots) == 0 && score == 0 && m.standsAlone() {
		return false
	}
	return strange <= 1 || strange*4 <= words || m.has(details) || m.has(wish|courtesy) && strange*3 <= words
}

// standsAlone reports a question about something new, which needs nothing said before it.
func (m *reader) standsAlone() bool {
	words := m.sentences[0].words
	return words[0].is("who", "what", "why", "when") && !words.has(details) &&
		!words.contains("it", "they", "their", "that", "there", "he", "she", "about", "you") &&
		slices.ContainsFunc(words, func(w word) bool { return w.foreign() && w.role == 0 && !m.heard[w.stem] })
}

// intent returns the intent that the words point to, or else the one in force.
// Failing both, a remark is chat if the schema has that, and anything else has the first intent.
func (m *reader) intent(d *domain) string {
	intents, name := m.schema.Intents(), state.Other
	if d != nil {
		intents, name = slices.Concat(d.Intents, intents), d.Name
	}
	scores := map[string]float64{}
	for _, s := range m.sentences {
		for _, h := range s.hits {
			before, _ := s.around(h.from, h.to)
			if s.domain != d && d != nil || d != nil && h.names(d) && len(d.Intents) > 0 || before.has(story) || s.negated(h.from, h.to) {
				continue
			}
			for _, c := range h.cues {
				// Among friends, "I changed my mind" is no request to change a booking.
				if c.intent != "" && (c.domain == nil || c.domain == d && (c.weight > weak || m.engaged || s.topical())) {
					scores[c.intent] += c.weight
				}
			}
		}
	}
	found := ""
	if current := m.state.Segment(); current.Domain == name {
		found = current.Intent
	} else if _, cues := m.cues.longest(split("chat")); !m.asks() {
		if i := slices.IndexFunc(cues, func(c cue) bool { return c.domain == nil }); i >= 0 {
			found = cues[i].intent
		}
	}
	for _, intent := range intents {
		if found == "" || scores[intent.Name] > scores[found] {
			found = intent.Name
		}
	}
	return found
}

// startingDomain returns the domain that a message is in unless it says
// otherwise. Small talk does not displace a goal.
func (m *reader) startingDomain() *domain {
	d := m.domains[m.state.Segment().Domain]
	if m.message.ReplyTo != "" && m.prior.Reading != nil {
		d = cmp.Or(m.domains[m.prior.Reading.Domain], d)
	}
	switch {
	case d == nil && len(m.goals) > 0:
		return m.domains[m.goals[0].Domain]
	case d == nil && len(m.order) == 1:
		return m.order[0]
	}
	return d
}
