package route

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// claim checks the request against the latest state and, with nothing in
// between, records that the tool is about to run.
func (g *guard) claim(ctx context.Context, turn middleware.Turn, input string) (granted permit, err error) {
	goalID, err := g.goalAsked(ctx, turn, input)
	if err != nil {
		return granted, err
	}
	asking := turn.Message
	_, err = turn.Tracker().Claim(ctx, asking.Room, func(snap state.Snapshot) (_ state.Action, err error) {
		granted, err = g.check(snap, goalID, asking.Speaker)
		return state.Action{Key: granted.Key, Goal: goalID, Tool: g.Name(), Message: asking.ID, Slots: g.slots, Undo: g.Undo}, err
	})
	if errors.Is(err, middleware.ErrActed) {
		return granted, errAnswered
	}
	return granted, err
}

// goalAsked returns the goal that the turn's own message means, which later chatter
// cannot move. If it means several, the agent's input picks one of them.
func (g *guard) goalAsked(ctx context.Context, turn middleware.Turn, input string) (string, error) {
	reading, err := turn.Reading(ctx)
	if err != nil {
		return "", err
	}
	if reading.Domain == "" {
		return "", errUnread
	}
	routed, _ := ctx.Value(routedKey{}).(*routedTool)
	var goals []string
	for _, label := range requests(reading) {
		if label.Domain == g.Domain && (routed == nil || routed.serves(label)) && !slices.Contains(goals, label.Goal) {
			goals = append(goals, label.Goal)
		}
	}
	switch len(goals) {
	case 0:
		return "", refuse("This message is not about a %s plan.", g.Domain)
	case 1:
		return goals[0], nil
	}
	words := strings.FieldsFunc(strings.ToLower(input), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	named := slices.DeleteFunc(slices.Clone(goals), func(id string) bool { return !slices.Contains(words, id) })
	if len(named) != 1 {
		return "", refuse("This message is about several plans. Call the tool again with one of these as its input: %s.", strings.Join(goals, ", "))
	}
	return named[0], nil
}

// key names an action. It includes the key of the success before it, so that
// going back to earlier values, or acting again after an undo, is a new action.
func (g *guard) key(room, goal, digest, previous string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", room, goal, g.Name(), digest, previous))
	return fmt.Sprintf("%x", sum[:16])
}

func succeeded(action state.Action) bool { return action.Outcome == state.Succeeded }

// latest returns a goal's last matching action, or nil.
func latest(goal state.Goal, match func(state.Action) bool) *state.Action {
	for _, action := range slices.Backward(goal.Actions) {
		if match(action) {
			return &action
		}
	}
	return nil
}
