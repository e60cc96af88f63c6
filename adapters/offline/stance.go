package offline

import (
	"slices"
	"strconv"
	"time"

	"github.com/parley-dst/parley/state"
)

// readMentions turns the values in a sentence into wants, vetoes and bounds.
func (m *reader) readMentions(s *sentence) {
	found := m.fillings(s)
	var op state.Op
	for i, f := range found {
		listed := i > 0 && found[i-1].slot == f.slot && s.joined(found[i-1].mention, f.mention)
		before, _ := s.around(f.from, f.to)
		lead := before.at(len(before) - 1)
		if lead.role&pointer != 0 {
			lead = before.at(len(before) - 2)
		}
		if (!listed || op == "") && !m.meant(s, f.mention) || lead.role&former != 0 {
			op = ""
			continue
		}
		previous := op
		op = m.stance(s, &f)
		switch ranged := f.slot.Type.Ordered() && f.slot.limit == 0; {
		case listed && previous == state.Veto && op == state.Want && lead.text != "":
			op = state.Veto // "no thai or greek"
		case ranged && i+1 < len(found) && found[i+1].slot == f.slot && s.spans(f.mention, found[i+1].mention):
			op = state.AtLeast
		case ranged && listed && previous == state.AtLeast && s.spans(found[i-1].mention, f.mention):
			op = state.AtMost
		}
		if op == state.Want && !listed && f.slot.Merge != state.ByUnion { // the later value corrects the earlier
			m.changes = slices.DeleteFunc(m.changes, func(c state.Change) bool { return c.Op == op && m.slot(c) == f.slot })
		}
		if op != "" {
			m.change(s, f.from, op, f.slot, f.value)
		}
	}
}

// spans reports the two ends of a range: "between 7 and 9", "7 to 9".
func (s *sentence) spans(a, b mention) bool {
	between := s.words[a.to:b.from].String()
	return between == "to" || between == "and" && s.words.at(a.from-1).text == "between"
}

// meant reports that a mention states a wish, and is not part of a story, a
// joke or a question about what is so.
func (m *reader) meant(s *sentence, at mention) bool {
	before, after := s.around(at.from, at.to)
	wished, odd := false, 0
	// The nearest marker before the mention sets its mood.
	for i := at.from - 1; i >= 0 && !wished; i-- {
		w, own := s.words[i], i >= at.from-len(before)
		if w.role&story != 0 || own && (w.role&doubt != 0 || w.role&inquiry != 0 && !at.titled() && (s.question || w.text != "is")) && w.role&wish == 0 {
			return false
		}
		wished = w.role&wish != 0
		if w.foreign() {
			odd++
		}
	}
	if after.has(doubt) || s.words.has(doubt) && s.words[len(s.words)-1].role&doubt != 0 || !wished && after.has(story) || s.words[at.from].role&(story|courtesy) != 0 {
		return false
	}
	foreign := before.foreign() + after.foreign()
	switch {
	case wished && (odd == 0 || odd == 1 && at.listed != nil):
		return true
	case m.engaged || m.topical(s) || at.titled():
		return wished || foreign <= 2
	case foreign > 0:
		return before.foreign() == 0 && after.at(0).role&(wish|approval|refusal) != 0 || foreign == 1 && s.counted(at)
	case before.has(wish|approval|negation|retraction|floor|ceiling) || after.has(wish|approval|refusal|negation|floor|ceiling) || s.counted(at):
		return true
	case at.listed != nil && at.date == "":
		return true
	}
	// With no marker at all, the clause must hold nothing but values, and not answer other talk.
	idle := func(w word) bool { return w.role&filler == 0 && !w.cued && !w.valued }
	return m.state.Segment().Domain != state.Other && !slices.ContainsFunc(before, idle) && !slices.ContainsFunc(after, idle)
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
	case bound == 0 && f.slot.kind == state.Int && (before.at(len(before)-1).role|after.at(0).role)&increase != 0:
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
		case w.text == "no" || w.text == "nope" || w.text == "nah":
			// A bare "no" is more often an answer: "no I want thai", "no 4 people".
			return between.only(floor|ceiling|increase) && (len(between) > 0 || s.words[from].text[0] > '9') ||
				len(between) > 0 && between[0].text == "need"
		default:
			return len(between) <= 7 && !slices.ContainsFunc(between, func(w word) bool {
				return slices.Contains([]string{"i", "we", "so", "just", "only", "and", "please"}, w.text) || w.valued
			})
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
		for _, h := range s.hits {
			if slot.kind != state.Bool || h.weight(slot) <= weak || s.words[h.from].valued {
				continue
			}
			before, after := s.around(h.from, h.to)
			if !before.has(anything) && !after.has(anything) && m.meant(s, mention{from: h.from, to: h.to}) {
				m.change(s, h.from, state.Want, slot, slot.truth(!s.negated(h.from, h.to)))
			}
		}
	}
}

// readIndifference reads "any time is fine", and "I don't mind" in answer to a question.
func (m *reader) readIndifference(s *sentence) {
	for from, to := 0, 0; from < len(s.words); from = to {
		_, to = s.words.clause(from)
		clause := s.words[from:to]
		var slots []*slot
		at := slices.IndexFunc(clause, func(w word) bool { return w.role&anything != 0 })
		if at >= 0 {
			// "I don't mind as long as it's cheap" says nothing of what follows.
			end := from + slices.IndexFunc(append(slices.Clip(clause[at:]), word{valued: true}), func(w word) bool { return w.valued || w.text == "long" || w.text == "just" }) + at
			if slots = s.named(from, end); len(slots) == 0 && s.words[from:end].foreign() == 0 {
				slots = m.asked
			}
		} else if at = slices.IndexFunc(clause, func(w word) bool { return w.text == "any" }); at >= 0 && !s.question && !clause.has(negation|another) {
			if clause[at:].has(approval) || len(clause) <= 4 || len(m.asked) > 0 {
				slots = s.named(from+at+1, min(to, from+at+4))
			}
		}
		for _, slot := range slots {
			if !m.touched[slot] && slot.domain == s.domain && !slot.title {
				m.change(s, from+at, state.Any, slot, "")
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
			m.record(state.Change{Op: state.Drop, Domain: s.domain.Name, Goal: s.goal.ID, Quote: s.quote(m.message.Text, i)})
		}
	}
}
