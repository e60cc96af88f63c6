package route

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/state"
)

// refusal is what the agent is told in place of a result.
type refusal string

func (r refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return refusal(notDone(fmt.Sprintf(format, args...))) }

var (
	errUnread   = refuse("Some messages have not been read, so the plan may be out of date. Ask again shortly.")
	errAnswered = refusal("Not done again. This message was acted on earlier, and the plan has changed since. Someone must ask anew.")
)

// permit is a request that has passed the checks.
type permit struct {
	Request
	work work
}

// check decides whether a caller may run the tool on a goal. It has no effects.
func (g *guard) check(snap state.Snapshot, goalID, caller string) (permit, error) {
	if snap.Stale {
		return permit{}, errUnread
	}
	goal, ok := snap.Goal(goalID)
	if !ok {
		return permit{}, refuse("There is no %s plan to act on.", g.Domain)
	}
	request := g.request(snap.Room, goal, caller)
	if err := g.checkActions(request); err != nil {
		return permit{}, err
	}
	if err := g.checkPlan(goal); err != nil {
		return permit{}, err
	}
	return recovered(func() (permit, error) { // the rule, and T's decoding, are the app's code
		if err := g.Allow(request); err != nil {
			return permit{}, refuse("Not allowed: %s.", strings.TrimSuffix(err.Error(), "."))
		}
		work, err := g.bind(goal)
		if err != nil {
			return permit{}, refuse("The plan does not suit %s: %v", g.Name(), err)
		}
		return permit{request, work}, nil
	})
}

func (g *guard) request(room string, goal state.Goal, caller string) Request {
	previous := ""
	if last := latest(goal, succeeded); last != nil {
		previous = last.Key
	}
	return Request{
		Room: room, Caller: caller, Goal: goal, Slots: slices.Clone(g.slots),
		Key:     g.key(room, goal.ID, goal.Digest(g.slots...), previous),
		Earlier: latest(goal, func(a state.Action) bool { return a.Stands() && (g.Undo || a.Tool == g.Name()) }),
	}
}

// checkActions refuses whatever would repeat, or might repeat, an earlier action.
func (g *guard) checkActions(request Request) error {
	goal, earlier := request.Goal, request.Earlier
	if open := latest(goal, func(a state.Action) bool { return a.Outcome == state.Unknown }); open != nil {
		return refuse("An earlier run of %s is under way or its outcome is unknown. It may have taken effect, and must be checked first.", open.Tool)
	}
	switch {
	case g.Undo && earlier == nil:
		return refuse("There is nothing to cancel.")
	case !g.Undo && earlier != nil && earlier.Digest == goal.Digest(g.slots...):
		return refusal(strings.TrimSpace("Already done, so not repeated. " + earlier.Result))
	}
	return nil
}

// checkPlan refuses a goal that the group has not settled, and says what it lacks.
// A cancellation uses no values, so only what could not be read holds it back.
func (g *guard) checkPlan(goal state.Goal) error {
	next := goal.Next()
	next.Waiting = nil // silence is for the allow rule to judge
	next.Conflicts = slices.DeleteFunc(next.Conflicts, func(q state.Question) bool {
		return !slices.Contains(g.slots, q.Slot) && !slices.Contains(goal.Missing, q.Slot)
	})
	var vetoes []string
	switch {
	case g.Undo:
		next.Missing, next.Conflicts = nil, nil
	case goal.Status == state.Dropped:
		return refuse("The plan was called off.")
	default:
		vetoes = g.vetoes(goal)
	}
	if reasons := strings.TrimSpace(next.String() + " " + strings.Join(vetoes, " ")); reasons != "" {
		return refuse("%s", reasons)
	}
	if !g.Undo && !goal.Ready {
		return refuse("The plan is not ready.")
	}
	return nil
}

// vetoes names each value that won, by majority or as the owner's, against a veto.
// Only the app can override one, by settling the slot.
func (g *guard) vetoes(goal state.Goal) (sentences []string) {
	for _, slot := range g.slots {
		decision := goal.Slots[slot]
		if decision.Settled {
			continue
		}
		var against []string
		for speaker, stance := range decision.Speakers {
			if slices.Contains(stance.Veto, decision.Value) {
				against = append(against, speaker)
			}
		}
		if len(against) > 0 {
			sentences = append(sentences, fmt.Sprintf("The %s %s is ruled out by %s.", slot, plain.Name(decision.Value.String()), people(goal, against)))
		}
	}
	return sentences
}
