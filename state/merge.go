package state

import "slices"

// decide works out the group's position on a slot.
func decide(rule Merge, said []Statement, settled Value, owner string, participants []string) Decision {
	decision := Decision{Merge: rule, Speakers: stances(said), Evidence: slices.Clone(said)}
	if !settled.IsZero() {
		decision.Status, decision.Value, decision.Settled = Agreed, settled, true
		return decision
	}
	if rule == ByOwner {
		said = without(said, func(s Statement) bool { return s.Speaker != owner })
	}
	poll := newPoll(said)
	switch {
	case rule != ByUnion && rule != ByEach && !poll.boundsHold():
		decision.Status = Conflict
		return decision
	case len(poll.values) > 0:
		if decision.Value = poll.value(rule); decision.Value.IsZero() {
			decision.Status = Conflict
			return decision
		}
	case len(said) > 0 && !slices.ContainsFunc(said, func(s Statement) bool { return s.Op != Any }):
		decision.Value = stringValue(dontCare)
	default:
		decision.Status = Empty
		return decision
	}
	decision.Status = Agreed
	if len(decision.holdouts(participants)) > 0 {
		decision.Status = Proposed
	}
	return decision
}

// holdouts returns the participants who have not taken the value.
func (d Decision) holdouts(participants []string) []string {
	values := d.Value.List()
	if values == nil {
		values = []Value{d.Value}
	}
	return without(participants, func(speaker string) bool {
		stance := d.Speakers[speaker]
		if d.Merge == ByEach && !d.Value.DontCare() {
			return len(stance.Want) > 0
		}
		return !slices.ContainsFunc(values, func(v Value) bool {
			return !slices.Contains(stance.Want, v) && (!stance.Any || stance.rulesOut(v))
		})
	})
}

// rulesOut reports a value that the speaker vetoes or that lies outside their bounds.
func (s Stance) rulesOut(value Value) bool {
	return !value.DontCare() && (slices.Contains(s.Veto, value) || !inOrder(s.Min, value) || !inOrder(value, s.Max))
}

func stances(said []Statement) map[string]Stance {
	if len(said) == 0 {
		return nil
	}
	all := make(map[string]Stance, len(said))
	for _, s := range said {
		stance := all[s.Speaker]
		switch s.Op {
		case Want:
			stance.Want = append(stance.Want, s.Value)
		case Veto:
			stance.Veto = append(stance.Veto, s.Value)
		case Any:
			stance.Any = true
		case AtLeast:
			stance.Min = s.Value
		case AtMost:
			stance.Max = s.Value
		}
		all[s.Speaker] = stance
	}
	return all
}

// poll is a count of the statements on one slot.
type poll struct {
	said           []Statement
	last           string  // who has the most recent want
	values         []Value // wanted, in order of first mention
	votes, vetoes  map[Value]int
	first          map[string]Value // each speaker's first want
	floor, ceiling Value
}

func newPoll(said []Statement) poll {
	p := poll{said: said, votes: map[Value]int{}, vetoes: map[Value]int{}, first: map[string]Value{}}
	for _, s := range said {
		switch {
		case s.Op == Want:
			p.last = s.Speaker
			if p.votes[s.Value]++; p.votes[s.Value] == 1 {
				p.values = append(p.values, s.Value)
			}
			if p.first[s.Speaker].IsZero() {
				p.first[s.Speaker] = s.Value
			}
		case s.Op == Veto:
			p.vetoes[s.Value]++
		case s.Op == AtLeast && (p.floor.IsZero() || compareValues(s.Value, p.floor) > 0):
			p.floor = s.Value
		case s.Op == AtMost && (p.ceiling.IsZero() || compareValues(s.Value, p.ceiling) < 0):
			p.ceiling = s.Value
		}
	}
	return p
}

// inOrder reports low <= high, where a missing bound always holds.
func inOrder(low, high Value) bool {
	return low.IsZero() || high.IsZero() || compareValues(low, high) <= 0
}

func (p poll) boundsHold() bool { return inOrder(p.floor, p.ceiling) }

// value applies a merge rule to a poll with at least one want. Zero means a conflict.
func (p poll) value(rule Merge) Value {
	switch rule {
	case ByLatest:
		for _, s := range p.said {
			if s.Speaker == p.last && s.Op == Want && p.allows(s.Value) {
				return s.Value
			}
		}
		return Value{}
	case ByMin:
		return p.firstAllowed(slices.MinFunc(p.values, compareValues))
	case ByMax:
		return p.firstAllowed(slices.MaxFunc(p.values, compareValues))
	case ByMajority:
		return p.winner()
	case ByUnion:
		return compoundValue(p.values)
	case ByEach:
		return compoundValue(p.first)
	default: // ByConsensus, and ByOwner, whose poll holds the owner alone
		return p.firstAllowed(without(p.values, func(v Value) bool { return p.votes[v] < len(p.first) })...)
	}
}

func (p poll) allows(value Value) bool {
	return p.vetoes[value] == 0 && inOrder(p.floor, value) && inOrder(value, p.ceiling)
}

func (p poll) firstAllowed(values ...Value) Value {
	for _, value := range values {
		if p.allows(value) {
			return value
		}
	}
	return Value{}
}

func (p poll) winner() (winner Value) {
	best := 0
	for _, value := range p.values {
		if score := p.votes[value] - p.vetoes[value]; score > best {
			winner, best = value, score
		} else if score == best {
			winner = Value{}
		}
	}
	return winner
}

// without returns a copy that lacks the matching items, or nil if none is left.
func without[T any](items []T, match func(T) bool) []T {
	var kept []T
	for i, item := range items {
		if !match(item) {
			if kept == nil {
				kept = make([]T, 0, len(items)-i+1)
			}
			kept = append(kept, item)
		}
	}
	return kept
}
