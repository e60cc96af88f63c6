package state

import (
	"maps"
	"slices"
)

// Outcome is how an Action ended.
type Outcome string

// The outcomes of an action.
const (
	// Unknown is a claim whose tool is still running, crashed or timed out. It
	// may have taken effect, so it holds until the app resolves it.
	Unknown   Outcome = "unknown"
	Succeeded Outcome = "succeeded"
	// Failed means that the tool definitely did nothing, which frees the claim.
	Failed Outcome = "failed"
)

// Action is one run of a tool that acts on a goal, recorded before the tool starts.
type Action struct {
	// Key identifies the action and is the tool's idempotency key.
	Key    string `json:"key"`
	Goal   string `json:"goal"`
	Domain string `json:"domain"`
	Tool   string `json:"tool"`
	// Message is the ID of the message that asked for it.
	Message string `json:"message,omitempty"`
	// Slots are the slots that the tool uses (none means all), and Digest is
	// Goal.Digest of them. The goal is Done for as long as the digest matches.
	Slots  []string `json:"slots,omitempty"`
	Digest string   `json:"digest,omitempty"`
	// Undo marks a cancellation. Its success reopens the goal and marks the
	// earlier successes Undone.
	Undo    bool    `json:"undo,omitempty"`
	Undone  bool    `json:"undone,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Result is what the tool returned, or why it failed.
	Result string `json:"result,omitempty"`
}

// Stands reports a success that has not been undone.
func (a Action) Stands() bool { return a.Outcome == Succeeded && !a.Undo && !a.Undone }

// Digest fingerprints the group's values for the slots, or for all slots if none is named.
func (g Goal) Digest(slots ...string) string {
	if len(slots) == 0 {
		slots = slices.Collect(maps.Keys(g.Slots))
	}
	values := map[string]Value{}
	for _, name := range slots {
		value := g.Slots[name].Value
		if list := value.List(); list != nil {
			slices.SortFunc(list, compareValues)
			value = compoundValue(list)
		}
		if !value.IsZero() && !value.DontCare() {
			values[name] = value
		}
	}
	return digest(values)
}

// record adds an action or its outcome. Actions stay in the order claimed,
// however late they resolve. Each tool keeps its last success, its last attempt
// and whatever is unresolved.
func (g *goal) record(action Action) {
	var later []Action
	if i := slices.IndexFunc(g.Actions, func(a Action) bool { return a.Key == action.Key && a.Outcome == Unknown }); i >= 0 {
		g.Actions, later = g.Actions[:i], g.Actions[i+1:]
	}
	g.Actions = without(g.Actions, func(old Action) bool {
		superseded := old.Outcome == Failed || old.Outcome == Succeeded && action.Outcome == Succeeded
		return old.Key == action.Key || old.Tool == action.Tool && superseded
	})
	if action.Undo && action.Outcome == Succeeded {
		g.reopen()
	}
	g.Actions = slices.Concat(g.Actions, []Action{action}, later)
}

func (g *goal) reopen() {
	g.Dropped = false
	g.Actions = slices.Clone(g.Actions)
	for i, action := range g.Actions {
		if action.Stands() {
			g.Actions[i].Undone = true
		}
	}
}

func (g *goal) unresolved() bool {
	return slices.ContainsFunc(g.Actions, func(a Action) bool { return a.Outcome == Unknown })
}

// acted reports that a tool's success stands.
func (g *goal) acted() bool { return slices.ContainsFunc(g.Actions, Action.Stands) }

// done reports that the latest standing success used the values that hold now.
func (g Goal) done() bool {
	for _, action := range slices.Backward(g.Actions) {
		if action.Stands() {
			return action.Digest == g.Digest(action.Slots...)
		}
	}
	return false
}
