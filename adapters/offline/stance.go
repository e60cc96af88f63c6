package offline

import (
	"slices"
	"strconv"
	"time"

	"github.com/parley-dst/parley/state"
)

// readMentions turns the values in a sentence into wants, vetoes and bounds.
func (m *reader) readMentions(s *sentence) {
	m.findPlaces(s)
	found := m.fillings(s)
	var previous state.Op
	for i, f := range found {
		follows := i > 0 && found[i-1].slot == f.slot
		leads := i+1 < len(found) && found[i+1].slot == f.slot
		listed := follows && s.joined(found[i-1].mention, f.mention)
		meant := listed && previous != "" || m.meant(s, f.mention)
		contradicted := f.date != "" && (follows && s.abut(found[i-1].mention, f.mention) || leads && s.abut(f.mention, found[i+1].mention))
		if !meant || contradicted || s.passedOver(f.mention, follows) {
			previous = ""
			continue
		}
		op := m.stance(s, &f)
		switch ranged := f.slot.Type.Ordered() && f.slot.limit == 0; {
		case ranged && leads && s.spans(f.mention, found[i+1].mention):
			op = state.AtLeast
		case ranged && listed && previous == state.AtLeast && s.spans(found[i-1].mention, f.mention):
			op = state.AtMost
		case listed && previous == state.Veto && op == state.Want && f.from > found[i-1].to:
			op = state.Veto // "no thai or greek"
		case op == state.Want && !listed && f.slot.Merge != state.ByUnion: // the later value corrects the earlier
			m.changes = slices.DeleteFunc(m.changes, func(c state.Change) bool { return c.Op == op && c.Goal == s.goalID && m.slot(c) == f.slot })
		}
		if previous = op; op != "" {
			m.change(s, f.from, op, f.slot, f.value)
		}
	}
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

// abut reports two mentions with nothing between them. Two dates that do, as in
// a "Friday 14 March" that is no Friday, contradict each other.
func (s *sentence) abut(a, b mention) bool {
	return s.words[a.from].clause == s.words[b.from].clause && s.words[a.to:b.from].only(pointer)
}

// meant reports that a mention states a wish, and is not part of a story, a
// joke or a question about what is so.
func (m *reader) meant(s *sentence, at mention) bool {
	before, after := s.around(at.from, at.to)
	// The nearest marker before the mention sets its mood.
	lead := s.words[:at.from]
	for i, w := range slices.Backward(lead) {
		if w.role&(wish|story) != 0 {
			lead = lead[i:]
			break
		}
	}
	wished := lead.at(0).role&wish != 0
	switch {
	case !wished && (lead.has(story) || after.has(story)), s.words[at.from].role&(story|courtesy) != 0:
		return false
	case s.words.has(irony), before[max(0, len(before)-len(lead)):].has(doubt), after.has(doubt):
		return false
	case before.inquires() && !before.has(wish) && !after.has(approval) && !at.titled() && (at.listed != nil || at.clock+at.date+at.number != "" || !m.engaged):
		return false
	}
	foreign := before.foreign() + after.foreign()
	chatting := m.state.Segment().Domain == state.Other
	switch {
	case m.engaged:
		return wished || foreign <= 2
	case s.topical():
		return wished || foreign <= 1 || foreign == 2 && at.listed == nil
	case wished && lead.foreign() == 0:
		return !chatting || !after.at(0).foreign() || s.counted(at)
	case foreign > 1:
		return before.foreign() == 0 && after.at(0).role&(wish|approval|refusal) != 0
	case foreign == 1:
		return at.unknown || s.counted(at) || after.at(0).role&(wish|approval|refusal) != 0 ||
			wished && (at.listed != nil || s.bound(at) != 0) || len(before) == 0 && after.contains("please")
	case before.has(wish|approval|negation|retraction|floor|ceiling|increase) || after.has(wish|approval|refusal|negation|floor|ceiling|former):
		return true
	case s.counted(at), at.number != "" && before.at(len(before)-2).cued && before.last().is("is"), at.listed != nil && at.date == "":
		return true
	}
	// With no marker at all, the clause must hold nothing but values, and not answer other talk.
	idle := func(w word) bool { return w.role&filler == 0 && !w.cued && !w.valued }
	return (!chatting || len(s.mentions) > 1) && !slices.ContainsFunc(before, idle) && !slices.ContainsFunc(after, idle)
}

// inquires reports the start of a question about what is so: "is it open", but not "is there".
func (s span) inquires() bool {
	return s.at(0).is("who", "why") || s.at(0).is("is", "are", "does", "do") && s.at(1).is("it", "that", "this", "the", "they", "these", "those")
}

// stance returns what the speaker does with a value, which it may adjust, or nothing if unsure.
func (m *reader) stance(s *sentence, f *filling) state.Op {
	before, after := s.around(f.from, f.to)
	negated, bound := s.negated(f.from, f.to), s.bound(f.mention)
	if !f.slot.Type.Ordered() {
		bound = 0
	}
	switch {
	case before.has(retraction):
		return state.Withdraw
	case bound == 0 && negated:
		return state.Veto
	case bound == 0 && !before.has(wish) && after.objects():
		return ""
	case bound == 0 && f.slot.kind == state.Int && (before.last().role|after.at(0).role)&increase != 0:
		total, err := strconv.Atoi(s.goal.Slots[f.slot.Name].Value.String())
		more, _ := strconv.Atoi(f.value)
		if f.value = strconv.Itoa(total + more); err != nil {
			return ""
		}
		return state.Want
	case bound == 0:
		return state.Want
	case negated:
		bound ^= floor | ceiling | strict // "not before 8" is "8 or later"
	}
	if f.slot.limit&bound != 0 || f.slot.limit != 0 && f.slot.kind == state.Time {
		return state.Want
	}
	op, step := state.AtLeast, 1
	if bound&ceiling != 0 {
		op, step = state.AtMost, -1
	}
	if bound&strict != 0 { // bounds are inclusive, which matters only in whole steps
		if n, err := strconv.Atoi(f.value); err == nil && f.slot.kind == state.Int {
			f.value = strconv.Itoa(n + step)
		} else if day, err := time.Parse(time.DateOnly, f.value); err == nil {
			f.value = day.AddDate(0, 0, step).Format(time.DateOnly)
		}
	}
	return op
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
		if w.role&bounds != 0 && (w.text != "by" || at.clock != "" || at.date != "") {
			return w.role & bounds
		}
		if w.role&(link|pointer) == 0 && (!w.cued || w.role&filler != 0 && w.text != "for") || w.valued {
			break
		}
	}
	for i, w := range after {
		if w.role&bounds != 0 && w.role&(strict|filler) == 0 || w.text == "or" && w.role&bounds != 0 {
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
		if !w.cued && w.role&filler == 0 && w.text != "is" || w.text == "and" {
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

// truth returns the slot's way to say yes or no, if it has one.
func (s *slot) truth(yes bool) string {
	for _, word := range map[bool][]string{true: {"true", "yes"}, false: {"false", "no"}}[yes] {
		if _, err := s.Parse(word, time.Time{}); err == nil {
			return word
		}
	}
	return ""
}

// readFlags reads the yes-or-no slots that a sentence names: "with parking", "no parking needed".
func (m *reader) readFlags(s *sentence) {
	for _, slot := range s.domain.slots {
		named, at := 0.0, mention{from: len(s.words)}
		for _, h := range s.hits {
			if weight := h.weight(slot); slot.kind == state.Bool && weight > 0 && named < kin && !s.words[h.from].valued {
				named, at = named+weight, mention{from: min(at.from, h.from), to: h.to}
			}
		}
		if named < kin {
			continue
		}
		before, after := s.around(at.from, at.to)
		indifferent := (before.has(anything) || after.has(anything)) && !before.contains("just", "long", "only")
		if !indifferent && m.meant(s, at) {
			m.change(s, at.from, state.Want, slot, slot.truth(!s.negated(at.from, at.to)))
		}
	}
}

// readIndifference reads "any time is fine", and "I don't mind" in answer to a question.
func (m *reader) readIndifference(s *sentence) {
	for i, w := range s.words {
		before, after := s.around(i, i+1)
		var slots []*slot
		switch {
		case w.role&anything != 0 && !before.has(anything):
			// "I don't mind as long as it's cheap" says nothing of what follows.
			end := i + 1 + after.until(func(w word) bool { return w.valued || w.is("long", "just") })
			if slots = s.named(i-len(before), end); len(slots) == 0 && s.words[i-len(before):end].foreign() == 0 && len(m.asked) <= 2 {
				slots = m.asked
			}
		case w.is("any") && !s.question && !before.has(negation) && !after.has(another):
			if after.has(approval) || len(before)+len(after) < 4 || len(m.asked) > 0 {
				slots = s.named(i+1, i+1+min(3, len(after)))
			}
		}
		for _, slot := range slots {
			if !m.touched[slot] && slot.domain == s.domain && !slot.title {
				m.change(s, i, state.Any, slot, "")
			}
		}
	}
}

// readRetreat reads a stance taken back without its value, and a plan called off by its owner.
func (m *reader) readRetreat(s *sentence) {
	for i, w := range s.words {
		if w.role&(retraction|cancelling) == 0 || s.words.at(i-1).role == w.role || s.question || s.negated(i, i+1) {
			continue
		}
		from, to := s.words.clause(i)
		clause := s.words[from:to]
		if w.role&retraction != 0 {
			for _, slot := range s.named(i, to) {
				if _, holds := s.goal.Slots[slot.Name].Speakers[m.message.Speaker]; holds && !m.touched[slot] {
					m.change(s, i, state.Withdraw, slot, "")
				}
			}
			continue
		}
		whole := w.text != "scrap" && s.words.at(i+1).text == "it" || slices.ContainsFunc(s.hits, func(h hit) bool { return h.from >= from && h.to <= to && h.names(s.domain) })
		calling := s.words.at(i+1).text == "the" && w.stem == "call"
		if whole && s.goal.Owner == m.message.Speaker && len(m.changes) == 0 && !clause.has(story|doubt) &&
			(!calling || slices.ContainsFunc(clause, func(w word) bool { return w.text == "off" })) {
			m.record(state.Change{Op: state.Drop, Domain: s.domain.Name, Goal: s.goalID, Quote: s.quote(m.message.Text, i)})
		}
	}
}
