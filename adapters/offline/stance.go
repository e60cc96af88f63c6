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

// abut reports two mentions with nothing between them. Two dates that do, as in
// a "Friday 14 March" that is no Friday, contradict each other.
func (s *sentence) abut(a, b mention) bool {
	return s.words[a.from].clause == s.words[b.from].clause && s.words[a.to:b.from].only(pointer)
}

// stance returns what the speaker does with a value, which it may adjust, or nothing if unsure.
func (m *reader) stance(s *sentence, f *filling) state.Op {
	before, after := s.around(f.from, f.to)
	negated, bound := s.negated(f.from, f.to), s.bound(f.mention)
	if !f.slot.Type.Ordered() && f.number == "" {
		bound = 0
	}
	switch {
	case bound != 0 && !f.slot.Type.Ordered(): // listed numbers, which cannot have bounds
		return ""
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
		case w.is("any") && !s.question && !before.has(negation) && !after.has(another|floor|ceiling):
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
		if w.role&cancelling != 0 {
			if s.goal.Owner == m.message.Speaker && len(m.changes) == 0 && s.callsOff(i) {
				m.record(state.Change{Op: state.Drop, Domain: s.domain.Name, Goal: s.goalID, Quote: s.quote(m.message.Text, i)})
			}
			continue
		}
		_, end := s.words.clause(i)
		for _, slot := range s.named(i, end) {
			if _, holds := s.goal.Slots[slot.Name].Speakers[m.message.Speaker]; holds && !m.touched[slot] {
				m.change(s, i, state.Withdraw, slot, "")
			}
		}
	}
}

// callsOff reports that the cancelling at word i is of the whole plan. "Scrap
// it" may mean only the last idea, and "call the restaurant" cancels nothing.
func (s *sentence) callsOff(i int) bool {
	from, to := s.words.clause(i)
	clause, verb := s.words[from:to], s.words[i]
	if clause.has(story|doubt) || verb.stem == "call" && !clause.contains("off") {
		return false
	}
	return verb.stem != "scrap" && s.words.at(i+1).is("it") ||
		slices.ContainsFunc(s.hits, func(h hit) bool { return h.from >= from && h.to <= to && h.names(s.domain) })
}
