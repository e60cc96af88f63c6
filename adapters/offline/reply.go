package offline

import (
	"slices"

	"github.com/parley-dst/parley/state"
)

// readReply reads what a message says about the one it answers: yes, no, me too.
func (m *reader) readReply() {
	switch {
	case m.prior.Message == nil || len(m.sentences) == 0:
	case m.bot != nil:
		m.answerFlags()
		m.takeOffer()
	case m.has(suggestion):
		m.takeOffer()
	case m.prior.Reading != nil && m.prior.Message.Speaker != m.message.Speaker:
		m.answerPerson()
	}
}

// answerPerson copies the wants that a speaker agrees with. Needs that are each
// person's own, such as a diet or a budget, take a "me too" and not just an "ok".
func (m *reader) answerPerson() {
	s := m.sentences[0]
	_, end := s.words.clause(0)
	opening := s.words[:end]
	// Without a reply mark, only a message that says nothing else is sure to mean the one before.
	bare := m.strange == 0 && len(m.changes) == 0 && !slices.ContainsFunc(m.sentences, func(s *sentence) bool {
		return s.question || len(s.mentions) > 0 || slices.ContainsFunc(s.words, word.digits) || s.words.has(story|doubt)
	})
	if !bare && (m.message.ReplyTo == "" || opening.foreign() > 0) {
		return
	}
	theirs, own := m.prior.Reading.Changes, len(m.changes)
	for _, change := range theirs {
		slot := m.slot(change)
		if slot == nil || !m.live(change.Goal) || slices.ContainsFunc(m.changes[:own], func(c state.Change) bool { return m.slot(c) == slot }) {
			continue
		}
		switch {
		case opening.has(echo) && change.Op != state.Withdraw:
		case change.Op != state.Want || slot.personal():
			continue
		case opening.has(refusal) && len(theirs) == 1:
			change.Op = state.Veto
		case !opening.has(approval) || opening.has(negation|refusal|doubt|story|courtesy) || own == 0 && m.has(negation|refusal):
			continue
		}
		change.Quote = s.quote(m.message.Text, 0)
		m.record(change)
	}
}

// answerFlags reads a yes or no to the bot's question about yes-or-no slots alone.
func (m *reader) answerFlags() {
	s := m.sentences[0]
	if s.words[0].role&(approval|negation) == 0 || m.has(anything) || len(m.offers(false)) > 0 ||
		slices.ContainsFunc(m.asked, func(slot *slot) bool { return slot.kind != state.Bool || slot.domain != s.domain || m.touched[slot] }) {
		return
	}
	for _, slot := range m.asked {
		m.change(s, 0, state.Want, slot, slot.truth(s.words[0].role&approval != 0))
	}
}

// takeOffer gives the speaker what the bot offered, if they say yes to it, ask
// to book it or ask how to reach it. What the speaker says themselves comes first.
func (m *reader) takeOffer() {
	// A yes to "anything else?" takes nothing.
	invited := m.bot != nil && len(m.bot.sentences) > 0 && m.bot.sentences[len(m.bot.sentences)-1].words.contains("else")
	s, at := m.find(func(s *sentence, i int) bool {
		if invited && s.words[i].is("yes") {
			return false
		}
		before, after := s.around(i, i+1)
		return s.words[i].role&approval != 0 && !before.has(negation|anything|doubt) && before.foreign() == 0 && !after.at(0).foreign()
	})
	agreed := s != nil
	if !agreed {
		s, at = m.find(func(s *sentence, i int) bool { return s.words[i].role&(details|booking) != 0 && !s.negated(i, i+1) })
	}
	if s == nil || m.has(cancelling) {
		return
	}
	offers := m.offers(agreed)
	for _, offer := range offers {
		rival := func(other filling) bool { return other.slot == offer.slot && other.value != offer.value }
		wantsAnother := func(s *sentence) bool { return s.domain == offer.slot.domain && s.words.has(another) }
		if !m.touched[offer.slot] && offer.slot.domain == s.domain && !slices.ContainsFunc(offers, rival) && !slices.ContainsFunc(m.sentences, wantsAnother) {
			m.change(s, at, state.Want, offer.slot, offer.value)
		}
	}
}

// find returns the first word that matches.
func (m *reader) find(match func(*sentence, int) bool) (*sentence, int) {
	for _, s := range m.sentences {
		for i := range s.words {
			if match(s, i) {
				return s, i
			}
		}
	}
	return nil, 0
}

// offers returns what the bot last put forward: the things it named, and with
// terms also the values it proposed. Words that only describe a thing are no offer.
func (m *reader) offers(terms bool) (offers []filling) {
	bot := m.bot
	if i := slices.IndexFunc(m.recent, func(e state.Entry) bool { return e.Message.Role == state.Agent }); bot == nil && i >= 0 {
		bot = m.parse(*m.recent[i].Message)
		bot.placeSentences(m.startingDomain())
	}
	if bot == nil {
		return nil
	}
	asking := slices.ContainsFunc(bot.sentences, func(s *sentence) bool { return s.question && !s.words.has(another) })
	for _, s := range bot.sentences {
		if s.domain == nil || s.words.has(done) && !s.question {
			continue
		}
		naming := slices.ContainsFunc(s.mentions, mention.titled)
		for _, f := range bot.fillings(s) {
			when := f.slot.kind == state.Time || f.slot.kind == state.Date
			proposed := f.slot.limit == 0 && (when && (naming || asking) || !naming && s.question)
			if !f.unknown && !s.negated(f.from, f.to) && (f.slot.title || terms && proposed) && len(offers) < maxChanges {
				offers = append(offers, f)
			}
		}
	}
	return offers
}
