package middlewaretest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/parley-dst/parley/state"
)

// Meaning is part of what a scripted message says. A message with none stays in
// the current segment and changes nothing.
//
// A slot is written "restaurant.time", or "time" if the message's label or the
// slot's name tells the domain. Values are in words, such as "friday" or "7pm".
type Meaning func(*script)

// script is what the extractor makes of one message.
type script struct {
	reading state.Reading
	goal    string // set by OnGoal
	err     error
}

func newScript(message state.Message, meanings []Meaning) script {
	s := script{reading: state.Reading{Message: message.ID, Summary: message.Text}}
	for _, meaning := range meanings {
		meaning(&s)
	}
	for i, change := range s.reading.Changes {
		s.reading.Changes[i].Quote = cmp.Or(change.Quote, message.Text)
	}
	return s
}

// Label gives the message's domain and intent. Each further Label is a further request.
func Label(domain, intent string) Meaning {
	return func(s *script) {
		if label := (state.Label{Domain: domain, Intent: intent, Goal: s.goal}); s.reading.Label == (state.Label{}) {
			s.reading.Label = label
		} else {
			s.reading.Also = append(s.reading.Also, label)
		}
	}
}

// NewTopic marks the message as unrelated to the one before.
func NewTopic() Meaning { return func(s *script) { s.reading.NewTopic = true } }

// OnGoal aims labels and changes at a goal, instead of the one last discussed.
// A room's goals are "g1", "g2" and so on; the next unused ID opens a further one.
func OnGoal(id string, meanings ...Meaning) Meaning {
	return func(s *script) {
		outer := s.goal
		s.goal = cmp.Or(id, outer)
		for _, meaning := range meanings {
			meaning(s)
		}
		s.goal = outer
	}
}

// Want has the speaker want a value, or any of several.
func Want(slot, value string, more ...string) Meaning {
	return stance(state.Want, slot, slices.Concat([]string{value}, more)...)
}

// Veto has the speaker rule a value out.
func Veto(slot, value string) Meaning { return stance(state.Veto, slot, value) }

// Any has the speaker accept any value.
func Any(slot string) Meaning { return stance(state.Any, slot, "") }

func stance(op state.Op, slot string, values ...string) Meaning {
	domain, slot := splitSlot(slot)
	return func(s *script) {
		for _, value := range values {
			Change(state.Change{Op: op, Domain: domain, Slot: slot, Value: value})(s)
		}
	}
}

func splitSlot(path string) (domain, slot string) {
	if domain, slot, ok := strings.Cut(path, "."); ok {
		return domain, slot
	}
	return "", path
}

// Change proposes any change, such as a bound or a withdrawal. An empty Quote
// means the whole message.
func Change(change state.Change) Meaning {
	return func(s *script) {
		aimed := change
		aimed.Goal = cmp.Or(change.Goal, s.goal)
		s.reading.Changes = append(s.reading.Changes, aimed)
	}
}

// Unreadable fails every extraction that holds the message. For an outage, see Extractor.Fail.
func Unreadable(err error) Meaning { return func(s *script) { s.err = err } }
