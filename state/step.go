package state

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

var (
	errNotOwner = errors.New("only the goal's owner can call it off")
	errDropped  = errors.New("the goal was called off")
)

// step folds one entry. Its message is zero if the entry comes from the app.
type step struct {
	*Fold
	at      time.Time
	message Message
	summary string
	// wanted holds the (goal, slot, speaker) that have a want in this entry,
	// since "Thai or Greek" is two wants that must not replace each other.
	wanted [][3]string
}

func (s *step) read(reading *Reading) {
	s.sum.After = s.message.ID
	if reading == nil || reading.SetAside != "" {
		s.extendSegment()
		if reading != nil {
			s.setAside(reading.SetAside)
		}
		return
	}
	s.summary = reading.Summary
	s.label(*reading)
	s.applyAll(reading.Changes, reading.Rejected)
	for _, label := range append(slices.Clone(reading.Also), reading.Label) {
		if _, known := s.schema.Domain(label.Domain); known && label.Goal != "" {
			s.goal(label.Goal, label.Domain, s.message.Speaker)
		}
	}
	s.rename()
}

func (s *step) label(reading Reading) {
	current := s.segment()
	if !reading.NewTopic && current.Domain == reading.Domain && current.Intent == reading.Intent {
		s.extendSegment()
		return
	}
	s.sum.Segments = append(slices.Clip(s.sum.Segments), Segment{
		First: s.message.ID, Last: s.message.ID, Domain: reading.Domain, Intent: reading.Intent,
		NewTopic: reading.NewTopic || len(s.sum.Segments) == 0,
	})
}

func (s *step) extendSegment() {
	if n := len(s.sum.Segments); n > 0 {
		s.sum.Segments = slices.Clone(s.sum.Segments)
		s.sum.Segments[n-1].Last = s.message.ID
	}
}

// rename keeps the author's display name current wherever they are known.
func (s *step) rename() {
	update := func(names map[string]string) bool {
		old, known := names[s.message.Speaker]
		if !known || s.message.Name == "" || s.message.Name == old {
			return false
		}
		names[s.message.Speaker] = s.message.Name
		return true
	}
	onRoster := update(s.sum.Roster)
	for _, g := range s.sum.Goals {
		if update(g.Names) || onRoster {
			g.changed = true
		}
	}
}

// setAside casts doubt on each goal that the author of an unreadable message is part of.
func (s *step) setAside(reason string) {
	rejection := Rejection{Message: s.message.ID, Change: Change{Speaker: s.message.Speaker}, Reason: reason}
	s.sum.Rejected = append(slices.Clip(s.sum.Rejected), rejection)
	for _, g := range s.sum.Goals {
		if !g.Dropped && slices.Contains(g.participants(s.sum.Roster), s.message.Speaker) {
			g.doubt(rejection)
		}
	}
}

// applyAll applies the changes and then records the rejections, so that nothing
// else in a message can clear the doubt that part of it raises.
func (s *step) applyAll(changes []Change, rejected []Rejection) {
	rejected = slices.Clip(rejected)
	for _, change := range changes {
		if s.message.Speaker != "" {
			change.Speaker, change.Name = s.message.Speaker, s.message.Name
		}
		if err := s.apply(change); err != nil {
			change.Name = ""
			rejected = append(rejected, Rejection{Message: s.message.ID, Change: change, Reason: err.Error()})
		}
	}
	for _, rejection := range rejected {
		s.sum.Rejected = append(slices.Clip(s.sum.Rejected), rejection)
		if _, known := s.schema.Domain(rejection.Domain); !known || rejection.Goal == "" ||
			rejection.Speaker == "" || rejection.Op == Drop || rejection.Op == Confirm {
			continue
		}
		if g := s.goal(rejection.Goal, rejection.Domain, rejection.Speaker); !g.Dropped {
			if _, known := s.schema.Slot(g.Domain, rejection.Slot); !known {
				rejection.Slot = "" // nobody can restate a slot that does not exist
			}
			g.Names[rejection.Speaker] = cmp.Or(g.Names[rejection.Speaker], s.message.Name)
			g.doubt(rejection)
		}
	}
}

// goal returns a goal, opening it if need be, and marks it as just discussed.
func (s *step) goal(id, domain, opener string) *goal {
	g := s.find(id)
	if g == nil {
		known, _ := s.schema.Domain(domain) // the schema may have respelt it
		g = &goal{
			ID: id, Domain: cmp.Or(known.Name, domain), About: s.summary,
			Said: map[string][]Statement{}, Settled: map[string]Value{}, Names: map[string]string{},
		}
		s.sum.Goals = append(s.sum.Goals, g)
		s.sum.Opened = max(s.sum.Opened, goalNumber(id))
	}
	if g.Owner == "" && opener != "" {
		g.Owner, g.Names[opener] = opener, cmp.Or(g.Names[opener], s.message.Name)
	}
	s.sum.Touches++
	g.Recency, g.Active, g.changed = s.sum.Touches, s.message.Time, true
	return g
}

func (s *step) apply(change Change) error {
	if change.Goal == "" {
		s.changeRoster(change)
		return nil
	}
	domain, ok := s.schema.Domain(change.Domain)
	if !ok {
		s.sum.Opened = max(s.sum.Opened, goalNumber(change.Goal)) // its ID stays taken
		return fmt.Errorf("the schema has no domain %q", change.Domain)
	}
	g := s.goal(change.Goal, domain.Name, change.Speaker)
	if change.Speaker != "" && change.Op != Drop {
		g.Names[change.Speaker] = cmp.Or(change.Name, g.Names[change.Speaker])
	}
	switch change.Op {
	case Open:
	case Confirm:
		g.clarify(change.Speaker, "")
	case Drop:
		if s.message.Speaker != "" && s.message.Speaker != g.Owner {
			return errNotOwner
		}
		g.Dropped = true
	case Reopen:
		g.reopen()
	case Assign:
		g.Owner = change.Speaker
	case Join:
		g.Roster = append(without(g.Roster, func(id string) bool { return id == change.Speaker }), change.Speaker)
	case Leave:
		g.leave(change.Speaker)
	default:
		return s.changeSlot(g, change)
	}
	return nil
}

// changeRoster applies a Join or Leave to the whole room.
func (s *step) changeRoster(change Change) {
	for _, g := range s.sum.Goals {
		g.changed = true
	}
	if change.Op == Join {
		put(&s.sum.Roster, change.Speaker, change.Name)
		return
	}
	delete(s.sum.Roster, change.Speaker)
	for _, g := range s.sum.Goals {
		g.leave(change.Speaker)
	}
}

func (s *step) changeSlot(g *goal, change Change) error {
	if g.Dropped {
		return errDropped
	}
	slot, value, err := s.schema.valueOf(change, s.at, Slot.admit)
	if err != nil {
		return err
	}
	switch change = slot.boundAsWant(change); change.Op { // the rule may be newer than the change
	case Settle:
		if slot.Merge == ByUnion && !value.IsZero() {
			value = compoundValue([]Value{value})
		}
		g.Settled[slot.Name] = value
		return nil
	case Withdraw:
		g.withdraw(slot.Name, change.Speaker, change.Part, value)
	default:
		key := [3]string{g.ID, slot.Name, change.Speaker}
		statement := Statement{Speaker: change.Speaker, Op: change.Op, Value: value, Message: s.message.ID, Quote: change.Quote}
		if err := g.state(slot.Name, statement, slot.Merge == ByUnion || slices.Contains(s.wanted, key)); err != nil {
			return err
		}
		if change.Op == Want {
			s.wanted = append(s.wanted, key)
		}
	}
	g.clarify(change.Speaker, slot.Name)
	return nil
}

// valueOf finds a change's slot and converts its value, if it has one.
func (s *Schema) valueOf(change Change, sent time.Time, parse func(Slot, string, time.Time) (Value, error)) (Slot, Value, error) {
	slot, ok := s.Slot(change.Domain, change.Slot)
	switch {
	case !ok:
		return slot, Value{}, fmt.Errorf("the schema has no slot %q in %q", change.Slot, change.Domain)
	case (change.Op == AtLeast || change.Op == AtMost) && !slot.Type.Ordered():
		return slot, Value{}, fmt.Errorf("%s values have no order, so they cannot have bounds", slot.Type)
	case change.Op == Settle && slot.Merge == ByEach:
		return slot, Value{}, errors.New("each speaker has their own value for this slot, so it cannot be settled")
	case change.Op == Any, change.Value == "" && (change.Op == Withdraw || change.Op == Settle):
		return slot, Value{}, nil
	}
	value, err := parse(slot, change.Value, sent)
	return slot, value, err
}
