package route

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/state"
)

// maxNamed is the most people that a refusal names before it counts the rest.
const maxNamed = 6

// Rule allows a request, or returns the reason that the agent is told. It runs
// while the room is held, perhaps more than once, so it must be quick, change
// nothing and not call the tracker.
type Rule func(Request) error

// Participant allows a caller who takes part in the goal: one on its roster, or
// if it has none, one with a stance in it.
func Participant(r Request) error {
	if !slices.Contains(r.Goal.Participants, r.Caller) {
		return errors.New("the person asking does not take part in this plan")
	}
	return nil
}

// OwnerOnly allows the goal's owner alone.
func OwnerOnly(r Request) error {
	switch r.Goal.Owner {
	case "":
		return errors.New("only the plan's owner may ask for this, and it has none")
	case r.Caller:
		return nil
	default:
		return fmt.Errorf("only %s may ask for this", people(r.Goal, []string{r.Goal.Owner}))
	}
}

// AllAgreed allows a participant once every participant backs the plan.
//
// To back it is to have a stance in the goal, and to want or accept each value
// that the tool uses from a slot that asks everyone (consensus, majority, each).
// Facts such as a head count, and slots that the app settled, need no backing.
func AllAgreed(r Request) error { return Quorum(len(r.Goal.Participants))(r) }

// Quorum allows a participant once n participants back the plan, as in AllAgreed.
func Quorum(n int) Rule {
	return func(r Request) error {
		if err := Participant(r); err != nil {
			return err
		}
		others := slices.DeleteFunc(slices.Clone(r.Goal.Participants), r.backedBy)
		backers := len(r.Goal.Participants) - len(others)
		switch {
		case backers >= n:
			return nil
		case len(others) == 0:
			return fmt.Errorf("%d must agree to the whole plan, and only %d so far take part", n, backers)
		default:
			return fmt.Errorf("%d must agree to the whole plan, and it still lacks %s", n, people(r.Goal, others))
		}
	}
}

func (r Request) backedBy(speaker string) bool {
	spoke := false
	for slot, decision := range r.Goal.Slots {
		stance, ok := decision.Speakers[speaker]
		spoke = spoke || ok
		if slices.Contains(r.Slots, slot) && !accepts(stance, decision) {
			return false
		}
	}
	return spoke
}

func accepts(stance state.Stance, decision state.Decision) bool {
	if stance.Any || decision.Settled || decision.Value.IsZero() || decision.Value.DontCare() {
		return true
	}
	switch decision.Merge {
	case state.ByConsensus, state.ByMajority:
		return slices.Contains(stance.Want, decision.Value)
	case state.ByEach:
		return len(stance.Want) > 0
	default:
		return true
	}
}

// people names speakers in a sentence.
func people(goal state.Goal, speakers []string) string {
	var names []string
	for _, speaker := range slices.Sorted(slices.Values(speakers))[:min(len(speakers), maxNamed)] {
		names = append(names, plain.Name(goal.Name(speaker)))
	}
	if more := len(speakers) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return english.WordSeries(names, "and")
}
