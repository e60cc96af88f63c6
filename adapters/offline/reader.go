package offline

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/state"
)

// maxSummary is the length of a summary, which is the start of the message.
const maxSummary = 120

// reader reads one message.
type reader struct {
	*room
	message   state.Message
	sentences []*sentence
	held      phrases[listed] // the free text that the room's goals hold
	prior     state.Entry     // the message answered, if any
	bot       *reader         // prior, if the bot wrote it
	asked     []*slot         // what the bot, or else the message answered, asked for
	engaged   bool            // the message is meant for the bot
	changes   []state.Change
	touched   map[*slot]bool
}

func (r *room) read(message state.Message) state.Reading {
	m := r.parse(message, r.heldValues())
	m.listen()
	m.placeSentences()
	for _, s := range m.sentences {
		if s.domain != nil {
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
func (r *room) parse(message state.Message, held phrases[listed]) *reader {
	m := &reader{room: r, message: message, held: held, sentences: sentences(message.Text), touched: map[*slot]bool{}}
	for _, s := range m.sentences {
		s.findMentions(message.Time, r.values, held)
		s.findCues(r.cues)
		s.findUnknown()
	}
	return m
}

// heldValues indexes the free text in the goals, so that "york" is known once somebody has voted for York.
func (r *room) heldValues() phrases[listed] {
	held := newPhrases[listed](byName)
	for _, goal := range r.goals() {
		for _, slot := range r.domains[goal.Domain].slots {
			seen := map[state.Value]bool{{}: true}
			for _, said := range goal.Slots[slot.Name].Evidence {
				if slot.kind == state.Text && !seen[said.Value] {
					seen[said.Value] = true
					held.add(bare(said.Value.String()), listed{slot: slot, value: said.Value.String()})
				}
			}
		}
	}
	return held
}

// listen works out whom the message answers and what was asked.
func (m *reader) listen() {
	prior, ok := m.answered(m.message)
	m.engaged = !ok || strings.Contains(m.message.Text, "@")
	if !ok {
		return
	}
	m.prior = prior
	other := m.parse(*prior.Message, m.held)
	if prior.Message.Role == state.Agent {
		m.bot, m.engaged = other, true
	}
	other.placeSentences()
	for _, s := range other.sentences {
		if s.domain != nil && (s.question || m.bot != nil && s.words.has(wish) && len(s.mentions) == s.words.foreign()) {
			m.asked = append(m.asked, s.named(0, len(s.words))...)
		}
	}
}

// change records a change whose evidence is the clause around word i.
func (m *reader) change(s *sentence, i int, op state.Op, slot *slot, value string) {
	change := state.Change{Op: op, Domain: slot.domain.Name, Slot: slot.Name, Value: value, Quote: s.quote(m.message.Text, i)}
	if slot.domain == s.domain {
		change.Goal = s.goal.ID
	}
	m.record(change)
}

// maxChanges is more than a reading may hold, so that the checks report the excess.
const maxChanges = 100

func (m *reader) record(change state.Change) {
	repeats := func(old state.Change) bool { old.Quote = change.Quote; return old == change }
	if len(m.changes) < maxChanges && !slices.ContainsFunc(m.changes, repeats) {
		m.changes = append(m.changes, change)
	}
	if slot := m.slot(change); slot != nil {
		m.touched[slot] = true
	}
}

func (x *index) slot(change state.Change) *slot {
	if d := x.domains[change.Domain]; d != nil {
		if i := slices.IndexFunc(d.slots, func(s *slot) bool { return s.Name == change.Slot }); i >= 0 {
			return d.slots[i]
		}
	}
	return nil
}

// has reports a word with one of the roles anywhere in the message.
func (m *reader) has(roles role) bool {
	return slices.ContainsFunc(m.sentences, func(s *sentence) bool { return s.words.has(roles) })
}

func (m *reader) foreign() (count int) {
	for _, s := range m.sentences {
		count += s.words.foreign()
	}
	return count
}

func (m *reader) act() state.Act {
	switch {
	case strings.Contains(m.message.Text, "?") || m.engaged && m.has(wish):
		return state.Directive
	case len(m.changes) == 0 && m.has(courtesy):
		return state.Acknowledgment
	}
	return state.Constative
}

// best returns the key with the highest score, and its lead over the next.
func best[K comparable](scores map[K]float64) (winner K, lead float64) {
	ranked := slices.SortedFunc(maps.Keys(scores), func(a, b K) int { return cmp.Compare(scores[b], scores[a]) })
	if len(ranked) == 0 {
		return winner, 0
	}
	lead = scores[ranked[0]]
	if len(ranked) > 1 {
		lead -= scores[ranked[1]]
	}
	if lead <= 0 {
		return winner, 0
	}
	return ranked[0], lead
}
