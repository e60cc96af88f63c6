package offline

import (
	"cmp"
	"maps"
	"slices"

	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/state"
)

const (
	// maxSummary is the length of a summary, which is the start of the message.
	maxSummary = 120
	// maxChanges is more than a reading may hold, so that the checks report the excess.
	maxChanges = 100
)

// reader reads one message.
type reader struct {
	*setting
	message   state.Message
	sentences []*sentence
	strange   int // how many of its words are foreign

	prior   state.Entry     // the message answered, if any
	heard   map[string]bool // the stems of its words
	bot     *reader         // the same, parsed, if the bot wrote it
	asked   []*slot         // the slots that it asked about
	engaged bool            // this message is meant for the bot

	changes []state.Change
	touched map[*slot]bool
}

func (r *room) read(message state.Message) state.Reading {
	m := r.setting().parse(message)
	m.placeSentences(m.listen())
	for _, s := range m.sentences {
		if s.domain != nil && len(s.domain.slots) > 0 {
			m.readMentions(s)
			m.readFlags(s)
			m.readReferences(s)
			m.readIndifference(s)
			m.readRetreat(s)
		}
	}
	m.readReply()
	reading := m.label()
	reading.Message, reading.Act, reading.Changes = message.ID, m.act(), m.changes
	reading.Summary = cmp.Or(plain.Line(message.Text, maxSummary), "no words")
	return reading
}

// parse finds what a message's words may mean, whoever wrote it.
func (c *setting) parse(message state.Message) *reader {
	m := &reader{setting: c, message: message, sentences: c.sentences(message.Text), touched: map[*slot]bool{}}
	for _, s := range m.sentences {
		s.findMentions(message.Time, c.values, c.held)
		s.findCues(c.cues)
		s.findUnknown()
		m.strange += s.words.foreign()
	}
	return m
}

// listen works out whom the message answers and what was asked. It returns the
// domain that the talk is in, which the bot may have moved.
func (m *reader) listen() *domain {
	m.prior = m.answered(m.message)
	called, _ := m.find(func(s *sentence, i int) bool { return s.words[i].text[0] == '@' && !m.people[s.words[i].text[1:]] })
	m.engaged = len(m.recent) == 0 || called != nil
	current := m.startingDomain()
	if m.prior.Message == nil {
		return current
	}
	other := m.parse(*m.prior.Message)
	other.placeSentences(current)
	if other.message.Role == state.Agent {
		m.bot, m.engaged = other, true
	}
	m.heard = map[string]bool{}
	for _, s := range other.sentences {
		for _, w := range s.words {
			m.heard[w.stem] = true
		}
		if m.bot != nil && slices.ContainsFunc(s.mentions, mention.titled) {
			current = s.domain
		}
		if s.domain == nil || !s.question && (m.bot == nil || !s.words.has(request)) {
			continue
		}
		if asked := s.askedFor(); len(asked) > 0 && len(m.asked) < len(s.domain.slots) {
			m.asked = append(m.asked, asked...)
			if m.bot != nil {
				current = s.domain
			}
		}
	}
	return current
}

// askedFor returns the slots that a question names, or offers a choice for.
func (s *sentence) askedFor() []*slot {
	asked := s.named(0, len(s.words))
	for i := 1; i < len(s.mentions); i++ {
		for _, l := range s.mentions[i].listed {
			if l.slot.domain == s.domain && s.joined(s.mentions[i-1], s.mentions[i]) && !slices.Contains(asked, l.slot) {
				asked = append(asked, l.slot)
			}
		}
	}
	return asked
}

// change records a change whose evidence is the clause around word i.
func (m *reader) change(s *sentence, i int, op state.Op, slot *slot, value string) {
	m.record(state.Change{Op: op, Goal: s.goalID, Domain: slot.domain.Name, Slot: slot.Name, Value: value, Quote: s.quote(m.message.Text, i)})
}

func (m *reader) record(change state.Change) {
	repeats := func(old state.Change) bool { old.Quote = change.Quote; return old == change }
	if len(m.changes) < maxChanges && !slices.ContainsFunc(m.changes, repeats) {
		m.changes = append(m.changes, change)
	}
	m.touched[m.slot(change)] = true
}

// has reports a word with one of the roles anywhere in the message.
func (m *reader) has(roles role) bool {
	return slices.ContainsFunc(m.sentences, func(s *sentence) bool { return s.words.has(roles) })
}

// asks reports a question or a request.
func (m *reader) asks() bool {
	return slices.ContainsFunc(m.sentences, func(s *sentence) bool {
		return s.question || s.words[0].is("what", "who", "when", "where", "why", "how", "which") ||
			s.words.has(request|booking) || s.words.contains("please", "want", "need", "can", "could")
	})
}

func (m *reader) act() state.Act {
	switch {
	case m.asks():
		return state.Directive
	case len(m.changes) == 0 && m.has(courtesy):
		return state.Acknowledgment
	}
	return state.Constative
}

// best returns the key with the highest score and its lead over the next. A tie has no winner.
func best[K comparable](scores map[K]float64) (winner K, lead float64) {
	ranked := slices.SortedFunc(maps.Keys(scores), func(a, b K) int { return cmp.Compare(scores[b], scores[a]) })
	if len(ranked) > 0 {
		lead = scores[ranked[0]]
	}
	if len(ranked) > 1 {
		lead -= scores[ranked[1]]
	}
	if lead <= 0 {
		return winner, 0
	}
	return ranked[0], lead
}
