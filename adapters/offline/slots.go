package offline

import (
	"slices"
	"strings"
	"unicode"

	"github.com/parley-dst/parley/state"
)

// sure is the score that a slot needs to take a mention.
const sure = 1.0

// filling is a mention as the value of a slot.
type filling struct {
	mention
	slot  *slot
	value string
}

// fillings gives each mention of a sentence to the slot that fits it best, if one clearly does.
func (m *reader) fillings(s *sentence) []filling {
	found := make([]filling, len(s.mentions))
	taken := map[*slot]bool{}
	for i, at := range s.mentions {
		found[i] = m.fill(s, at, nil)
		taken[found[i].slot] = true
	}
	for i, at := range slices.Backward(s.mentions) {
		if found[i].slot != nil {
			continue
		}
		// In "2 or 3 nights" and "between 7 and 9pm", the last value speaks for the one before.
		if i+1 < len(found) && found[i+1].slot != nil && !at.unknown && s.joined(at, s.mentions[i+1]) {
			if value, _ := m.fit(s, at, found[i+1].slot); value != "" && (at.listed == nil || !s.spans(at, s.mentions[i+1])) {
				found[i] = filling{at, found[i+1].slot, value}
				continue
			}
		}
		// A tie is settled by elimination: "Ely to York" starts from Ely.
		found[i] = m.fill(s, at, taken)
	}
	return slices.DeleteFunc(found, func(f filling) bool { return f.slot == nil })
}

// fill picks the slot for one mention. Given the slots that the sentence has taken,
// it breaks a tie against those, and then against slots that have a value.
func (m *reader) fill(s *sentence, at mention, taken map[*slot]bool) filling {
	scores, values := map[*slot]float64{}, map[*slot]string{}
	for _, slot := range s.domain.slots {
		if value, score := m.fit(s, at, slot); value != "" && score >= sure {
			if taken[slot] {
				score -= 0.02
			} else if taken != nil && !s.goal.Slots[slot.Name].Value.IsZero() {
				score -= 0.01
			}
			scores[slot], values[slot] = score, value
		}
	}
	slot, _ := best(scores)
	return filling{at, slot, values[slot]}
}

// fit returns a mention as a slot's value, and how well it fits there.
func (m *reader) fit(s *sentence, at mention, slot *slot) (value string, score float64) {
	switch {
	case slot.numeric():
		return at.number, m.countFit(s, at, slot)
	case slot.kind == state.Time && at.clock != "":
		return m.clock(s, at, slot), m.timeFit(s, at, slot)
	case slot.kind == state.Date:
		return at.date, sure + m.draw(s, at, slot)
	case slot.kind == state.Text && at.unknown, slot.open() && at.number != "" && s.pull(at, slot) >= 2*strong:
		_, after := s.around(at.from, at.to)
		end := at.to
		if slot.open() { // "the Q3 budget" is one subject
			end += after.until(func(w word) bool { return !w.foreign() })
		}
		return s.words[at.from:end].in(m.message.Text), m.textFit(s, at, slot)
	}
	if value := at.valueOf(slot); value != "" && !m.loose(s, at, slot) {
		return value, sure + m.draw(s, at, slot)
	}
	// One slot's name may be another's place: the restaurant as a taxi's destination.
	if i := slices.IndexFunc(at.listed, func(l listed) bool { return l.slot.proper }); i >= 0 && slot.proper && !slot.title {
		if value := at.valueOf(at.listed[i].slot); len(slot.Values) == 0 || m.lists(slot, value) {
			return value, 1.2 * m.draw(s, at, slot)
		}
	}
	return "", 0
}

// loose reports a value that only repeats what is under discussion: "a hotel"
// where hotel is also a kind of hotel, or "the museum" once one is chosen.
func (m *reader) loose(s *sentence, at mention, slot *slot) bool {
	if slot.kind != state.Enum || slices.Contains(m.asked, slot) {
		return false
	}
	if s.words[at.from].stem == slot.domain.stem && at.to == at.from+1 {
		return !slices.ContainsFunc(s.mentions, func(other mention) bool {
			return other.valueOf(slot) != "" && other.valueOf(slot) != at.valueOf(slot)
		})
	}
	return s.words.at(at.from-1).role&pointer != 0 && m.titleOf(s.goal).holds(s.words[at.from])
}

// draw is what the cues and the question before add to a slot's score.
func (m *reader) draw(s *sentence, at mention, slot *slot) float64 {
	if slices.Contains(m.asked, slot) {
		return max(0.85, s.pull(at, slot)+0.3)
	}
	return s.pull(at, slot)
}

// pull is how strongly the cues in a mention's clause point to a slot. Near
// cues count most, and those before it more than those after.
func (s *sentence) pull(at mention, slot *slot) float64 {
	before, after := s.around(at.from, at.to)
	main, slight := 0.0, 0.0
	for _, h := range s.hits {
		weight := h.weight(slot)
		switch {
		case weight == 0:
		case h.to <= at.from && h.from >= at.from-len(before):
			if gap := s.words[h.to:at.from].gap(); !s.slight(h) {
				main = max(main, 2*weight/(1+gap/2))
			} else if gap == 0 {
				slight = max(slight, 2*weight)
			}
		case h.from >= at.to && h.to <= at.to+len(after) && !s.slight(h):
			main = max(main, weight/float64(2+h.from-at.to))
		}
	}
	if slot.kind == state.Time { // in "leave by 10", the verb says more than the preposition
		return main + slight/5
	}
	return max(main, slight)
}

// gap measures the words between a cue and its value. Articles and other values hardly part them.
func (s span) gap() (gap float64) {
	for _, w := range s {
		if w.valued {
			gap += 0.3
		} else if w.role&pointer == 0 {
			gap++
		}
	}
	return gap
}

// timeFit scores a time. A bare number is an hour only where one is expected
// and nothing is counted: "at 7", but not "at 7 Elm Road".
func (m *reader) timeFit(s *sentence, at mention, slot *slot) float64 {
	before, _ := s.around(at.from, at.to)
	expected := before.last().is("at", "around", "after", "before", "by", "until") || slices.Contains(m.asked, slot) ||
		strings.Contains(at.number, ".") || len(s.goal.Slots[slot.Name].Evidence) > 0 && m.soleSubject(s, slot)
	if at.number != "" && (!expected || before.last().is("in", "on", "the", "number") || !s.unmeasured(at)) {
		return 0
	}
	score := sure + s.pull(at, slot)
	if slices.Contains(m.asked, slot) {
		score += 0.5
	}
	if s.bound(at)&slot.limit != 0 {
		score += 0.1
	}
	return score
}

// soleSubject reports that a slot is the only one with numbers or hours that the
// sentence names, or else that was last changed, so that a bare "make it 8" means it.
func (m *reader) soleSubject(s *sentence, target *slot) bool {
	measured := func(slot *slot) bool { return slot.domain == s.domain && (slot.numeric() || slot.kind == state.Time) }
	last := m.lastChanged(measured)
	if named := slices.DeleteFunc(s.named(0, len(s.words)), func(slot *slot) bool { return !measured(slot) }); len(named) > 0 {
		last = named
	}
	return len(last) == 1 && last[0] == target && s.words.has(wish|approval|negation|increase|floor|ceiling)
}

// counted reports a number that is followed by the unit of some slot.
func (s *sentence) counted(at mention) bool {
	return at.number != "" && slices.ContainsFunc(s.hits, func(h hit) bool {
		return s.isUnit(h, at) && slices.ContainsFunc(h.cues, func(c cue) bool { return c.slot != nil && c.slot.numeric() && c.weight > weak })
	})
}

// isUnit reports a cue that stands where a number's unit would: "4 people", "2 more rooms".
func (s *sentence) isUnit(h hit, at mention) bool {
	return h.from >= at.to && h.from <= at.to+1 && s.words[h.from].clause == s.words[at.from].clause && !s.slight(h) &&
		(h.from == at.to || s.words[at.to].role&increase != 0)
}

// unmeasured reports a number that no noun follows, be it a slot's unit or not.
func (s *sentence) unmeasured(at mention) bool {
	_, after := s.around(at.from, at.to)
	next := after.at(0)
	noun := next.role&^(everyday|service) == 0 && !next.valued && !stopWord(next.text) && strings.ContainsFunc(next.text, unicode.IsLetter)
	return !noun && !next.is("of", "other", "options") && !s.counted(at)
}

// countFit scores a number, which needs a unit, a cue or a question to mean anything.
func (m *reader) countFit(s *sentence, at mention, slot *slot) (score float64) {
	if at.number == "" || slot.kind == state.Int && strings.Contains(at.number, ".") {
		return 0
	}
	before, after := s.around(at.from, at.to)
	free := s.unmeasured(at)
	for _, h := range s.hits {
		if s.isUnit(h, at) {
			score = max(score, 4*h.weight(slot))
		} else if free && h.to <= at.from && h.from >= at.from-len(before) {
			if between := s.words[h.to:at.from]; len(between) == 0 || !s.slight(h) && between.only(link|floor|ceiling) {
				score = max(score, 1.5*h.weight(slot))
			}
		}
	}
	pronoun := s.words[at.from].is("one") && len(before)+len(after) > 2 && !before.has(increase)
	if score >= sure || !free || pronoun || before.last().is("at", "in", "on", "by", "the", "number") {
		return score
	}
	if _, err := slot.Parse(at.number, m.message.Time); err != nil {
		return 0
	}
	switch {
	case slices.Contains(m.asked, slot):
		return 1.1 * sure
	case before.foreign()+after.foreign() > 0:
		return 0
	case m.soleSubject(s, slot), s.bound(at)&slot.limit != 0 && !before.has(strict):
		return sure
	}
	return 0
}

// textFit scores words that the schema does not list. They need a cue, a
// question, or the look of a name where only one slot takes names.
func (m *reader) textFit(s *sentence, at mention, slot *slot) float64 {
	const longest = 6
	before, after := s.around(at.from, at.to)
	words, lead := s.words[at.from:at.to], before.last()
	if len(words) > longest || m.person(words) {
		return 0
	}
	wanted := s.putForward(at)
	// A capital says little at the start of a sentence, or in shouting.
	name := (words[0].capital || words[0].digits()) && (at.from > 0 || wanted || len(words) > 1) && !shouted(words.in(m.message.Text))

	switch pull := s.pull(at, slot); {
	case pull > 1.5 && (slot.open() || slot.proper && (name || s.introduces(at))):
		return pull
	case slot.title && lead.role&naming != 0 && s.topical():
		return 2 * sure
	case before.foreign()+after.foreign() > 0 && !lead.is("or") && !after.at(0).is("or"):
	case m.answers(s, at, slot, name):
		return 1.1 * sure
	case name && slot.proper && len(slot.Cues) == 0 && (!slot.title || !lead.is("in")) && (wanted || s.topical() && lead.is("at", "in")):
		return sure
	case !name && slot.open() && wanted && after.only(filler|wish|courtesy) && m.justDiscussed(slot):
		return sure
	}
	return 0
}

// answers reports that words are the answer to a question about a slot, and that the message holds little else.
func (m *reader) answers(s *sentence, at mention, slot *slot, name bool) bool {
	if !slices.Contains(m.asked, slot) || m.strange != s.words[at.from:at.to].foreign() || s.words.has(story|courtesy|anything|doubt) {
		return false
	}
	if name {
		return slot.proper || len(m.asked) == 1
	}
	before, after := s.around(at.from, at.to)
	return before.only(filler|wish|approval|pointer) && after.only(filler|wish|approval)
}

func shouted(text string) bool { return len(text) > 3 && text == strings.ToUpper(text) }

// putForward reports words that stand as a choice: "I vote Porto", "let's try
// Nando's", "Porto for me", but not "let's ask Maria" or "Maria wants Thai".
func (s *sentence) putForward(at mention) bool {
	before, after := s.around(at.from, at.to)
	switch lead := before.last(); {
	case lead.role&(wish|negation) != 0, before.has(wish|negation) && lead.is("try", "to", "at", "in", "the"):
		return true
	case lead.is("or"):
		return slices.ContainsFunc(s.mentions, func(other mention) bool { return other.to == at.from-1 })
	}
	return after.at(0).role&refusal != 0 || after.has(wish) && after.contains("me", "us", "my", "please", "works", "instead")
}

// introduces reports lower-case words that stand where only a place can: "from
// elm court", "a cab to the airport", but not "need to sort".
func (s *sentence) introduces(at mention) bool {
	before, after := s.around(at.from, at.to)
	if before.last().is("the") {
		return before.at(len(before)-2).is("from", "to") && (s.topical() || before.contains("from"))
	}
	verb := before.at(len(before) - 2)
	return before.last().is("from") || before.last().is("to") && verb.role&wish == 0 && after.only(filler|wish) &&
		(before.contains("from") || verb.cued)
}
