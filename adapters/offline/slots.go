package offline

import (
	"slices"
	"strings"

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
		found[i] = m.fill(s, at, func(slot *slot) bool { return taken[slot] || !s.goal.Slots[slot.Name].Value.IsZero() })
	}
	return slices.DeleteFunc(found, func(f filling) bool { return f.slot == nil })
}

// fill picks the slot for one mention. Slots that are full lose a tie.
func (m *reader) fill(s *sentence, at mention, full func(*slot) bool) filling {
	scores, values := map[*slot]float64{}, map[*slot]string{}
	for _, slot := range s.domain.slots {
		if value, score := m.fit(s, at, slot); value != "" && score >= sure {
			if full != nil && full(slot) {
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
		return s.clock(at, slot), m.timeFit(s, at, slot)
	case slot.kind == state.Date:
		return at.date, sure + m.draw(s, at, slot)
	case slot.kind == state.Text && at.unknown:
		return s.words[at.from:at.to].in(m.message.Text), m.textFit(s, at, slot)
	}
	if value := at.valueOf(slot); value != "" && !m.loose(s, at, slot) {
		return value, sure + m.draw(s, at, slot)
	}
	// One slot's name may be another's place: the restaurant as a taxi's destination.
	if i := slices.IndexFunc(at.listed, func(l listed) bool { return l.slot.proper }); i >= 0 && slot.proper && !slot.title {
		return at.valueOf(at.listed[i].slot), 1.2 * m.draw(s, at, slot)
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
		return s.pull(at, slot) + 0.85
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
	before, after := s.around(at.from, at.to)
	expected := before.last().is("at", "around", "after", "before", "by", "until") || slices.Contains(m.asked, slot) ||
		strings.Contains(at.number, ".") || len(s.goal.Slots[slot.Name].Evidence) > 0 && m.soleSubject(s, slot)
	if at.number != "" && (!expected || after.at(0).foreign() || s.measures(at) || s.words[at.from].is("one") && after.at(0).is("of")) {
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

// soleSubject reports that a slot is the one with numbers or hours that was last
// changed, so that a bare "make it 8" means it.
func (m *reader) soleSubject(s *sentence, target *slot) bool {
	last := m.lastChanged(func(slot *slot) bool { return slot.domain == s.domain && (slot.numeric() || slot.kind == state.Time) })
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

// measures reports a number that has some unit, be it a slot's or not.
func (s *sentence) measures(at mention) bool {
	_, after := s.around(at.from, at.to)
	return s.counted(at) || after.at(0).role&unit != 0 || after.at(0).is("of")
}

// countFit scores a number, which needs a unit, a cue or a question to mean anything.
func (m *reader) countFit(s *sentence, at mention, slot *slot) (score float64) {
	if at.number == "" || slot.kind == state.Int && strings.Contains(at.number, ".") {
		return 0
	}
	before, after := s.around(at.from, at.to)
	free := !after.at(0).foreign() && !s.measures(at)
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
	if score >= sure || !free || pronoun || before.last().is("at") {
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
	words := s.words[at.from:at.to]
	if len(words) > longest || m.person(words) {
		return 0
	}
	alone := before.foreign()+after.foreign() == 0
	wanted := before.has(wish|negation) || after.has(wish|refusal)
	open := !slot.proper && len(slot.Values) == 0
	// A capital says little at the start of a sentence, or in shouting.
	name := words[0].capital && (at.from > 0 || wanted || len(words) > 1) && !shouted(words.in(m.message.Text))

	if pull := s.pull(at, slot); pull > 1.5 && (open || slot.proper && (name || s.introduces(at))) {
		return pull
	}
	switch {
	case slot.title && before.last().role&naming != 0 && s.topical():
		return 2 * sure
	case !alone:
	case slices.Contains(m.asked, slot) && m.strange == words.foreign() && !s.words.has(story|courtesy|anything|doubt) && (name || len(s.words) <= len(words)+2):
		return 1.1 * sure
	case name && slot.proper && len(slot.Cues) == 0:
		if lead := before.last(); lead.is("in") && slot.title || lead.is("with", "from", "by", "near", "and") && !s.listedWith(at) {
			return 0
		} else if wanted || s.topical() && lead.is("at", "in") || s.listedWith(at) {
			return sure
		}
	case !name && open && wanted && after.only(filler|wish|courtesy) && m.justDiscussed(slot):
		return sure
	}
	return 0
}

func shouted(text string) bool { return len(text) > 3 && text == strings.ToUpper(text) }

// listedWith reports a mention that follows another in a list of choices.
func (s *sentence) listedWith(at mention) bool {
	return s.words.at(at.from-1).is("or") && slices.ContainsFunc(s.mentions, func(other mention) bool { return other.to == at.from-1 })
}

// introduces reports lower-case words that stand where only a place can: "from
// elm court", "a cab to the airport", but not "need to sort".
func (s *sentence) introduces(at mention) bool {
	before, after := s.around(at.from, at.to)
	if before.last().is("the") {
		return before.at(len(before)-2).is("from", "to") && (s.topical() || before.contains("from"))
	}
	return after.only(filler|wish) || after.at(0).is("to", "at", "by", "on", "for") && before.last().is("from") ||
		before.last().is("from")
}
