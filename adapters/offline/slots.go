package offline

import (
	"slices"
	"strings"
	"time"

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
	// The second round settles ties by elimination: "Ely to York" starts from Ely.
	for round := range 2 {
		for i, mention := range s.mentions {
			if found[i].slot != nil {
				continue
			}
			scores, values := map[*slot]float64{}, map[*slot]string{}
			for _, slot := range s.domain.slots {
				if value, score := m.fit(s, mention, slot); value != "" && score >= sure {
					if round > 0 && (taken[slot] || !s.goal.Slots[slot.Name].Value.IsZero()) {
						score -= 0.01
					}
					scores[slot], values[slot] = score, value
				}
			}
			if slot, _ := best(scores); slot != nil {
				found[i], taken[slot] = filling{mention, slot, values[slot]}, true
			}
		}
	}
	// In "2 or 3 nights" and "between 7 and 9pm", the last value speaks for the one before.
	for i := len(found) - 2; i >= 0; i-- {
		if next := found[i+1]; next.slot != nil && found[i].slot == nil && !s.mentions[i].unknown && s.joined(s.mentions[i], next.mention) {
			if value, _ := m.fit(s, s.mentions[i], next.slot); value != "" {
				found[i] = filling{s.mentions[i], next.slot, value}
			}
		}
	}
	return slices.DeleteFunc(found, func(f filling) bool { return f.slot == nil })
}

// joined reports two mentions that form a list or a range.
func (s *sentence) joined(a, b mention) bool {
	between := s.words[a.to:max(a.to, b.from)]
	return len(between) <= 3 && (between.only(filler) && slices.ContainsFunc(between, func(w word) bool {
		return w.text == "or" || w.text == "and" || w.text == "to"
	}) || len(between) == 0 && s.words[a.from].clause != s.words[b.from].clause || between.String() == "nor" || between.String() == "/")
}

// fit returns a mention as a slot's value, and how well it fits there.
func (m *reader) fit(s *sentence, at mention, slot *slot) (value string, score float64) {
	before, after := s.around(at.from, at.to)
	asked := 0.0
	if slices.Contains(m.asked, slot) {
		asked = 0.5
	}
	switch slot.kind {
	case state.Int, state.Number:
		return at.number, m.countFit(s, at, slot)
	case state.Date:
		if last := s.words[at.to-1].text; last[0] <= '9' && at.to == at.from+1 && after.at(0).role&(filler|wish|approval) == 0 && len(after) > 0 || after.at(0).text == "one" {
			return "", 0 // "the 2nd floor"
		}
		return at.date, sure + s.pull(at, slot) + asked
	case state.Time:
		score = s.pull(at, slot) + asked
		if bound := s.bound(at); bound&slot.limit != 0 {
			score += 0.3
		}
		// A bare number is an hour only where nothing else is counted: "at 7", not "at 7 Elm Road".
		lead := before.at(len(before) - 1)
		timed := lead.text == "at" || lead.text == "around" || lead.role&(floor|ceiling) != 0 && lead.role&strict != 0 == (lead.text != "by" && lead.text != "until") || asked > 0
		if at.number == "" || (timed || strings.Contains(at.number, ".")) && !after.at(0).foreign() && !s.counted(at) {
			score += sure
		} else {
			score = 0
		}
		return m.clock(s, at, slot), score
	case state.Bool:
		return "", 0
	}
	var own []string
	for _, l := range at.listed {
		if l.slot == slot && (!l.short || !slices.ContainsFunc(at.listed, func(l listed) bool { return !l.short })) {
			own = append(own, l.value)
		}
	}
	if len(own) > 0 {
		if slices.ContainsFunc(own, func(v string) bool { return v != own[0] }) && at.listed[0].short {
			return "", 0
		}
		return own[0], sure + s.pull(at, slot) + asked
	}
	if slot.kind != state.Text {
		return "", 0
	}
	if i := slices.IndexFunc(at.listed, func(l listed) bool { return l.slot.proper }); i >= 0 && slot.proper && !slot.title {
		return at.listed[i].value, s.pull(at, slot) + 2*asked // the restaurant as a taxi's destination
	}
	if at.unknown {
		return s.words[at.from:at.to].in(m.message.Text), m.textFit(s, at, slot)
	}
	return "", 0
}

// pull is how strongly the cues in a mention's clause draw it to a slot. Near
// cues count most, and those before it more than those after.
func (s *sentence) pull(at mention, slot *slot) (total float64) {
	before, after := s.around(at.from, at.to)
	for _, h := range s.hits {
		weight := h.weight(slot)
		switch {
		case weight == 0:
		case h.to <= at.from && h.from >= at.from-len(before):
			gap := 0.0
			for _, w := range s.words[h.to:at.from] {
				if w.role&pointer == 0 {
					gap++
				}
			}
			if gap == 0 || !s.slight(h) {
				total = max(total, 2*weight/(1+gap/2))
			}
		case h.from >= at.to && h.to <= at.to+len(after) && !s.slight(h):
			total = max(total, weight/float64(2+h.from-at.to))
		}
	}
	return total
}

// counted reports a number that is followed by its unit.
func (s *sentence) counted(at mention) bool {
	return slices.ContainsFunc(s.hits, func(h hit) bool {
		return h.from == at.to && s.words[h.from].clause == s.words[at.from].clause && (h.to-h.from > 1 || !s.slight(h)) &&
			slices.ContainsFunc(h.cues, func(c cue) bool {
				return c.slot != nil && c.weight > weak && (c.slot.kind == state.Int || c.slot.kind == state.Number)
			})
	})
}

// countFit scores a number, which needs a unit, a cue or a question to mean anything.
func (m *reader) countFit(s *sentence, at mention, slot *slot) (score float64) {
	if at.number == "" || slot.kind == state.Int && strings.Contains(at.number, ".") {
		return 0
	}
	before, after := s.around(at.from, at.to)
	free := !after.at(0).foreign() && !s.counted(at) && after.at(0).text != "of" && !slices.Contains(timeUnits, after.at(0).stem)
	for _, h := range s.hits {
		weight := h.weight(slot)
		switch {
		case weight == 0:
		case h.from >= at.to && h.to <= at.to+len(after) && (h.to-h.from > 1 || !s.slight(h)):
			if between := s.words[at.to:h.from]; len(between) == 0 || len(between) == 1 && (between.has(increase) || between[0].text == "total") {
				score = max(score, 4*weight)
			}
		case h.to <= at.from && h.from >= at.from-len(before) && free:
			if between := s.words[h.to:at.from]; len(between) == 0 || !s.slight(h) && between.only(link|floor|ceiling) {
				score = max(score, 1.5*weight)
			}
		}
	}
	if score > 0 || !free || s.words[at.from].text == "one" && len(before)+len(after) > 2 || before.at(len(before)-1).text == "at" {
		return score
	}
	if _, err := slot.Parse(at.number, m.message.Time); err != nil {
		return 0
	}
	if slices.Contains(m.asked, slot) {
		return 1.1 * sure
	}
	// "Make it 5" and "my max is 30" go to the number that was last spoken of.
	if (before.has(wish|floor|ceiling|increase) || after.has(wish|approval)) && before.foreign()+after.foreign() == 0 && m.lastCount(s) == slot {
		return sure
	}
	return 0
}

var timeUnits = []string{"minut", "min", "hour", "day", "week", "month", "year", "time"}

// lastCount returns the numeric slot last changed, or else the only one with a value.
func (m *reader) lastCount(s *sentence) *slot {
	numeric := func(slot *slot) bool {
		return slot != nil && slot.domain == s.domain && (slot.kind == state.Int || slot.kind == state.Number)
	}
	var candidates []*slot
	for _, entry := range m.recent() {
		if entry.Reading != nil && len(candidates) == 0 {
			for _, change := range entry.Reading.Changes {
				if slot := m.slot(change); numeric(slot) {
					candidates = append(candidates, slot)
				}
			}
		}
	}
	if len(candidates) == 0 {
		candidates = slices.DeleteFunc(slices.Clone(s.domain.slots), func(slot *slot) bool {
			return !numeric(slot) || len(s.goal.Slots[slot.Name].Evidence) == 0
		})
	}
	if candidates = slices.Compact(candidates); len(candidates) == 1 {
		return candidates[0]
	}
	return nil
}

// textFit scores words that the schema does not list. They need a cue, a
// question, or the look of a name where only one slot takes names.
func (m *reader) textFit(s *sentence, at mention, slot *slot) float64 {
	before, after := s.around(at.from, at.to)
	words := s.words[at.from:at.to]
	alone := before.foreign()+after.foreign() == 0
	wanted := before.has(wish|negation) || after.has(wish|refusal) || s.question && len(s.words) <= len(words)+1
	capital := words[0].capital && (at.from > 0 || wanted || len(words) > 1) && (len(words[0].text) > 3 || words.in(m.message.Text) != strings.ToUpper(words.String()))
	if len(words) > 6 || m.person(words) || words[0].text[0] == '@' {
		return 0
	}
	score := 0.0
	if pull := s.pull(at, slot); pull > 1.5 && (capital && slot.proper || !slot.proper && len(slot.Values) == 0 || slot.proper && m.introduced(s, at)) {
		score = pull
	}
	switch {
	case slot.title && before.at(len(before)-1).role&naming != 0 && m.topical(s):
		score += 2 * sure
	case slices.Contains(m.asked, slot) && alone && m.foreign() == words.foreign() && before.only(filler|wish|approval|everyday) && !m.has(story|courtesy) && (capital || len(s.words) <= len(words)+2):
		score += sure
	case capital && slot.proper && len(slot.Cues) == 0 && alone && (wanted || m.topical(s) && slices.Contains([]string{"at", "in"}, before.at(len(before)-1).text)):
		if !slot.title || before.at(len(before)-1).text != "in" {
			score += sure
		}
	case !capital && !slot.proper && len(slot.Values) == 0 && alone && wanted && m.justDiscussed(slot):
		score += sure
	}
	return score
}

// introduced reports lower-case words that stand where only a place can: "from
// elm court", "to the airport", but not "to sort".
func (m *reader) introduced(s *sentence, at mention) bool {
	before, after := s.around(at.from, at.to)
	lead := before.at(len(before) - 1).text
	if lead == "the" {
		return slices.Contains([]string{"from", "to"}, before.at(len(before)-2).text) && m.topical(s)
	}
	return after.at(0).role&pointer == 0 && (lead == "from" || lead == "to" && slices.ContainsFunc(s.hits, func(h hit) bool {
		return h.to == at.from-1 && h.names(s.domain) || h.to < at.from && s.words[h.from].text == "from"
	}))
}

// justDiscussed reports that one of the last messages changed or named a slot.
func (m *reader) justDiscussed(target *slot) bool {
	return slices.ContainsFunc(m.recent(), func(e state.Entry) bool {
		if e.Reading == nil {
			return false
		}
		return slices.ContainsFunc(e.Reading.Changes, func(c state.Change) bool { return m.slot(c) == target }) ||
			slices.Contains(strings.Fields(strings.ToLower(e.Reading.Summary)), target.Name)
	})
}

// person reports words that name somebody in the room.
func (m *reader) person(words span) bool {
	is := func(name string) bool {
		first, _, _ := strings.Cut(name, " ")
		return strings.EqualFold(first, strings.TrimSuffix(words[0].text, "s")) || strings.EqualFold(first, words[0].text)
	}
	for _, goal := range m.state.Goals {
		for id, name := range goal.Names {
			if is(name) || is(id) {
				return true
			}
		}
	}
	return slices.ContainsFunc(m.recent(), func(e state.Entry) bool { return is(e.Message.Name) || is(e.Message.Speaker) })
}

// clock places a time without am or pm in the day: by the sentence, by the times
// already proposed, or by the domain. A bare hour that none of them places is dropped.
func (m *reader) clock(s *sentence, at mention, slot *slot) string {
	if !at.vague {
		return at.clock
	}
	morning, _ := time.Parse("15:04", at.clock)
	evening := morning.Add(12 * time.Hour)
	near := ""
	for _, said := range s.goal.Slots[slot.Name].Evidence {
		near = said.Value.String()
	}
	for _, other := range s.mentions {
		if other.clock != "" && !other.vague && other.number == "" && s.joined(at, other) {
			near = other.clock
		}
	}
	reference, err := time.Parse("15:04", near)
	switch {
	case s.words.has(early):
		return at.clock
	case err == nil && reference.Sub(morning).Abs() <= 3*time.Hour:
		return at.clock
	case err == nil && reference.Sub(evening).Abs() <= 3*time.Hour,
		morning.Hour() < 10 && (slot.domain.late || s.partOfDay()):
		return evening.Format("15:04")
	case at.number != "" && !slot.domain.late:
		return ""
	}
	return at.clock
}

func (s *sentence) partOfDay() bool {
	return slices.ContainsFunc(s.words, func(w word) bool {
		return slices.Contains([]string{"tonight", "evening", "afternoon", "night"}, w.text)
	})
}
