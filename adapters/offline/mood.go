package offline

import (
	"slices"

	"github.com/parley-dst/parley/state"
)

// meant reports that a mention states a wish, and is not part of a story, a
// joke or a question about what is so. The more foreign words its clause has,
// the plainer the sign that it needs.
func (m *reader) meant(s *sentence, at mention) bool {
	before, after := s.around(at.from, at.to)
	lead := s.lead(at)
	wished := lead.at(0).role&wish != 0
	endorsed := after.at(0).role&(wish|approval|refusal) != 0
	foreign := before.foreign() + after.foreign()
	chatting := m.state.Segment().Domain == state.Other
	switch {
	case m.idle(s, at):
		return false
	case m.engaged:
		return wished || foreign <= 2
	case s.topical():
		return wished || foreign <= 1 || foreign == 2 && at.listed == nil
	case wished && lead.foreign() == 0:
		return !chatting || !after.at(0).foreign() || s.counted(at)
	case foreign > 1:
		return endorsed && before.foreign() == 0
	case foreign == 1:
		return endorsed || at.unknown || s.counted(at) || wished && (at.listed != nil || s.bound(at) != 0) || len(before) == 0 && after.contains("please")
	case before.has(markers) || after.has(markers):
		return true
	case s.counted(at), at.listed != nil && at.date == "", at.number != "" && before.at(len(before)-2).cued && before.last().is("is"):
		return true
	}
	// With no marker at all, the clause must hold nothing but values, and not answer other talk.
	extra := func(w word) bool { return w.role&filler == 0 && !w.cued && !w.valued }
	return (!chatting || len(s.mentions) > 1) && !slices.ContainsFunc(before, extra) && !slices.ContainsFunc(after, extra)
}

// markers are the roles that take some position on a value.
const markers = wish | approval | negation | refusal | retraction | floor | ceiling | increase | former

// lead returns the words up to a mention from the last that wishes or tells of
// the past, which sets the mood: "we had curry, so I want sushi".
func (s *sentence) lead(at mention) span {
	for i, w := range slices.Backward(s.words[:at.from]) {
		if w.role&(wish|story) != 0 {
			return s.words[i:at.from]
		}
	}
	return s.words[:at.from]
}

// idle reports a mention in a story, a greeting, a joke, a doubt or an inquiry.
// Asking the bot whether a place has something does count as wanting it.
func (m *reader) idle(s *sentence, at mention) bool {
	before, after := s.around(at.from, at.to)
	lead := s.lead(at)
	told := lead.at(0).role&wish == 0 && (lead.has(story) || after.has(story))
	doubted := before[max(0, len(before)-len(lead)):].has(doubt) || after.has(doubt)
	feature := at.listed == nil && at.clock+at.date+at.number == ""
	asked := before.inquires() && !before.has(wish) && !after.has(approval) && !at.titled() && (!feature || !m.engaged)
	return told || doubted || asked || s.words.has(irony) || s.words[at.from].role&(story|courtesy) != 0
}

// passedOver reports a value that another is preferred to: "instead of Thai", or
// after a rival, "than Thai".
func (s *sentence) passedOver(at mention, rivalled bool) bool {
	before, _ := s.around(at.from, at.to)
	lead := before.last()
	if lead.role&pointer != 0 {
		lead = before.at(len(before) - 2)
	}
	return lead.role&former != 0 || rivalled && at.number == "" && at.clock == "" && (lead.is("than", "over") || lead.is("to") && before.contains("prefer"))
}

// objects reports a negation that has no value of its own, and so may concern
// the one before: "Friday isn't ideal".
func (s span) objects() bool {
	rest := s[s.until(func(w word) bool { return w.role&negation != 0 }):]
	return len(rest) > 0 && !slices.ContainsFunc(rest, func(w word) bool { return w.valued || w.cued && !stopWord(w.text) })
}

// bound returns the roles of the phrase that makes a mention a limit, if any.
func (s *sentence) bound(at mention) role {
	const bounds = floor | ceiling | strict
	before, after := s.around(at.from, at.to)
	for _, w := range slices.Backward(before) {
		if w.role&bounds != 0 && (!w.is("by") || at.clock != "" || at.date != "") {
			return w.role & bounds
		}
		if w.role&(link|pointer) == 0 && (!w.cued || w.role&filler != 0 && !w.is("for")) || w.valued {
			break
		}
	}
	for i, w := range after {
		if w.role&bounds != 0 && w.role&(strict|filler) == 0 || w.is("or") && w.role&bounds != 0 {
			if slices.ContainsFunc(after[i:min(len(after), i+4)], func(w word) bool { return w.valued }) {
				break // it belongs to the next value
			}
			return w.role & bounds
		}
		if w.role&(link|pointer) == 0 && !w.cued || w.valued {
			break
		}
	}
	return 0
}

// negated reports that words from..to are ruled out, by "not" before them or "is out" after.
func (s *sentence) negated(from, to int) bool {
	before, after := s.around(from, to)
	if len(after) == 1 && after[0].is("no", "out") && len(before) == 0 {
		return true
	}
	for _, w := range after {
		if w.role&refusal != 0 {
			return true
		}
		if !w.cued && w.role&filler == 0 && !w.is("is") || w.is("and") {
			break
		}
	}
	for i, w := range slices.Backward(before) {
		between := before[i+1:]
		switch {
		case w.role&negation == 0:
		case s.question && before.at(i-1).is("is", "are", "you", "there"), s.question && w.is("no"):
			return false // "aren't there any Thai places?"
		case w.is("no", "nope", "nah"):
			// A bare "no" is more often an answer: "no I want thai", "no 4 people".
			return between.only(floor|ceiling|increase) && (len(between) > 0 || !s.words[from].digits()) || between.at(0).is("need")
		default:
			return len(between) <= 7 && !between.contains("i", "we", "just", "only", "please") && between.until(func(w word) bool { return w.valued }) == len(between)
		}
	}
	return false
}

// inquires reports the start of a question about what is so: "is it open", but not "is there".
func (s span) inquires() bool {
	return s.at(0).is("who", "why") || s.at(0).is("is", "are", "does", "do") && s.at(1).is("it", "that", "this", "the", "they", "these", "those")
}
