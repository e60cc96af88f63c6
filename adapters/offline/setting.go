package offline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/parley-dst/parley/state"
)

// lookBack is how many earlier messages are consulted. A batch always carries
// that many, so readings do not depend on where it starts.
const lookBack = 4

// setting is what a room knows just before a message, arranged for looking up.
type setting struct {
	*room
	recent []state.Entry   // the last few messages, newest first
	goals  []state.Goal    // those not dropped, last discussed first
	held   phrases[listed] // the goals' free text: "york" is known once somebody votes for York
	times  []time.Time     // the goals' times of day
	people map[string]bool // the speakers' first names, in lower case
}

func (r *room) setting() *setting {
	c := &setting{room: r, held: newPhrases[listed](byName), people: map[string]bool{}}
	c.recent = slices.Clone(r.past[max(0, len(r.past)-lookBack):])
	slices.Reverse(c.recent)
	for _, entry := range c.recent {
		c.meet(entry.Message.Speaker, entry.Message.Name)
	}
	c.goals = slices.DeleteFunc(slices.Clone(r.state.Goals), func(g state.Goal) bool {
		return g.Status == state.Dropped || r.domains[g.Domain] == nil
	})
	slices.SortFunc(c.goals, func(a, b state.Goal) int { return cmp.Compare(b.Recency, a.Recency) })
	met := map[string]bool{}
	for _, goal := range c.goals {
		c.learn(goal, met)
	}
	return c
}

func (c *setting) live(id string) bool {
	return slices.ContainsFunc(c.goals, func(g state.Goal) bool { return g.ID == id })
}

// about reports whether the words that opened a goal include one with a stem.
func (c *setting) about(goal state.Goal, stem string) bool {
	return slices.ContainsFunc(c.wordsOf(goal.About), func(w word) bool { return w.stem == stem })
}

// learn notes a goal's values, and those of its speakers who have not been met.
func (c *setting) learn(goal state.Goal, met map[string]bool) {
	for _, slot := range c.domains[goal.Domain].slots {
		seen := map[state.Value]bool{}
		listable := slot.kind == state.Text || slot.kind == state.Time
		for _, said := range goal.Slots[slot.Name].Evidence {
			if !met[said.Speaker] {
				met[said.Speaker] = true
				c.meet(said.Speaker, goal.Names[said.Speaker])
			}
			if !listable || said.Value.IsZero() || seen[said.Value] {
				continue
			}
			seen[said.Value] = true
			if value := said.Value.String(); slot.kind == state.Text {
				c.held.add(c.wordsOf(value), listed{slot: slot, value: value})
			} else {
				clock, _ := time.Parse(clockLayout, value) // a stored time is in this form
				c.times = append(c.times, clock)
			}
		}
	}
}

func (c *setting) meet(id, name string) {
	first, _, _ := strings.Cut(cmp.Or(name, id), " ")
	c.people[simplify(first)] = true
}

// person reports words that start with the name of somebody in the room.
func (c *setting) person(words span) bool {
	name := words[0].text
	return c.people[name] || c.people[strings.TrimSuffix(name, "s")]
}

// lastChanged returns the slots that the latest message to change any such slot changed.
func (c *setting) lastChanged(such func(*slot) bool) (slots []*slot) {
	for _, entry := range c.recent {
		if entry.Reading == nil || len(slots) > 0 {
			continue
		}
		for _, change := range entry.Reading.Changes {
			if slot := c.slot(change); slot != nil && such(slot) && !slices.Contains(slots, slot) {
				slots = append(slots, slot)
			}
		}
	}
	return slots
}

// justDiscussed reports that one of the last messages changed or named a slot.
func (c *setting) justDiscussed(target *slot) bool {
	return len(c.lastChanged(func(s *slot) bool { return s == target })) > 0 || slices.ContainsFunc(c.recent, func(e state.Entry) bool {
		return e.Reading != nil && strings.Contains(strings.ToLower(e.Reading.Summary), " "+strings.ToLower(target.Name))
	})
}
