package route

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// resolveTimeout bounds the recording of an outcome, which outlives the caller's context.
const resolveTimeout = 30 * time.Second

// inputHint ends a guard's description, so that an agent does not gather arguments
// first. It still asks for an input, since text agents cannot parse a call without one.
const inputHint = "It takes its details from what the chat has agreed. Its only input is the plan's ID, such as g1."

// Guard describes a tool that acts on a goal.
type Guard struct {
	// Name and Description are shown to the agent.
	Name, Description string
	// Domain is the domain of the goals that it acts on.
	Domain string
	// Allow decides who may run it, and when. Nil means Participant.
	Allow Rule
	// Undo marks a cancellation. It needs a success that stands rather than a
	// ready goal, and its own success reopens the goal.
	Undo bool
}

// Request is one attempt to run a guarded tool.
type Request struct {
	Room string
	// Caller is the speaker ID of the person who asked.
	Caller string
	// Goal is the goal to act on, with everyone's stances.
	Goal state.Goal
	// Slots are those that the tool uses.
	Slots []string
	// Key is the idempotency key. Pass it on to the service that acts, and to
	// Tracker.Resolve if the outcome is left unknown.
	Key string
	// Earlier is the success that this run amends or undoes, or nil. Its Result
	// is what the tool returned then, so put a booking's reference there.
	Earlier *state.Action
}

type requestKey struct{}

// RequestFrom returns the request inside a guarded function. It is zero elsewhere.
func RequestFrom(ctx context.Context) Request {
	request, _ := ctx.Value(requestKey{}).(Request)
	return request
}

// NewGuard returns a tool that runs act on the goal that the asking message is
// about. T comes from the group's values through state.Decode, never from the
// agent. The tool uses the slots of T's fields, or all slots if T has no fields.
//
// Unless the state is fresh, the goal ready, its slots free of conflict and veto,
// and the caller allowed, the tool tells the agent why not. It records a claim
// before it acts, so neither the same values nor the same message act twice.
//
// Success marks the goal done. An error that wraps ErrNothingDone frees the claim.
// Any other error, or a panic, leaves the outcome unknown, and no guard acts on
// the goal until the app calls Tracker.Resolve.
//
// Under middleware.WithState and outside a turn, the tool makes the same checks
// on the domain's current goal, as asked by its owner, and records nothing.
func NewGuard[T any](schema *state.Schema, config Guard, act func(context.Context, T) (string, error)) (tools.Tool, error) {
	if schema == nil || config.Name == "" || act == nil {
		return nil, errors.New("a guard needs a schema, a name and a function")
	}
	domain, _ := schema.Domain(config.Domain)
	if len(domain.Slots) == 0 {
		return nil, fmt.Errorf("guard %s: the schema has no domain %q with slots", config.Name, config.Domain)
	}
	slots, err := state.SlotsOf[T](schema, domain.Name)
	if err != nil {
		return nil, fmt.Errorf("guard %s: %w", config.Name, err)
	}
	if len(slots) == 0 {
		for _, slot := range domain.Slots {
			slots = append(slots, slot.Name)
		}
	}
	if config.Domain = domain.Name; config.Allow == nil {
		config.Allow = Participant
	}
	bind := func(goal state.Goal) (work, error) {
		arguments, err := state.Decode[T](goal)
		return func(ctx context.Context) (string, error) { return act(ctx, arguments) }, err
	}
	return &guard{Guard: config, slots: slots, bind: bind}, nil
}

type guard struct {
	Guard
	slots []string
	bind  func(state.Goal) (work, error)
}

// work is the guarded function with its arguments.
type work func(context.Context) (string, error)

func (g *guard) Name() string { return g.Guard.Name }

func (g *guard) Description() string { return strings.TrimSpace(g.Guard.Description + " " + inputHint) }

// Call never returns an error, which would abort the agent's run.
func (g *guard) Call(ctx context.Context, input string) (string, error) {
	turn, inTurn := middleware.TurnFrom(ctx)
	var granted permit
	var err error
	if inTurn {
		granted, err = g.claim(ctx, turn, input)
	} else {
		granted, err = g.checkAlone(ctx)
	}
	if reason, ok := errors.AsType[refusal](err); ok {
		return string(reason), nil
	}
	if err != nil {
		logFailure(ctx, "parley: a guard could not check the state", g.Name(), "room", turn.Message.Room, "error", err)
		return notDone("The plan could not be checked because of a fault."), nil
	}
	result, err := granted.run(ctx)
	if inTurn {
		g.record(ctx, turn.Tracker(), granted.Request, result, err)
	}
	return g.report(ctx, granted.Request, result, err), nil
}

func (g *guard) checkAlone(ctx context.Context) (permit, error) {
	snap, ok := middleware.StateFrom(ctx)
	if !ok {
		return permit{}, errors.New("a guard runs only within a wrapped chain, or under middleware.WithState")
	}
	goal, _ := snap.Current(g.Domain)
	return g.check(snap, goal.ID, goal.Owner)
}

func (p permit) run(ctx context.Context) (string, error) {
	if ctx.Err() != nil {
		return "", fmt.Errorf("%w: the request ended before the tool started", ErrNothingDone)
	}
	return recovered(func() (string, error) { return p.work(context.WithValue(ctx, requestKey{}, p.Request)) })
}

// record stores a known outcome. If that fails, the claim holds as unknown.
func (g *guard) record(ctx context.Context, tracker *middleware.Tracker, request Request, result string, failure error) {
	outcome := state.Succeeded
	if errors.Is(failure, ErrNothingDone) {
		outcome, result = state.Failed, failure.Error()
	} else if failure != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), resolveTimeout)
	defer cancel()
	if err := tracker.Resolve(ctx, request.Room, request.Key, outcome, result); err != nil {
		logFailure(ctx, "parley: an action's outcome was not stored", g.Name(),
			"room", request.Room, "key", request.Key, "outcome", outcome, "error", err)
	}
}

// report tells the agent how a run ended.
func (g *guard) report(ctx context.Context, request Request, result string, failure error) string {
	switch {
	case failure == nil && result == "":
		return "Done."
	case failure == nil:
		return result
	case errors.Is(failure, ErrNothingDone):
		return declined(g.Name(), failure)
	default:
		logFailure(ctx, "parley: an action's outcome is unknown", g.Name(), "room", request.Room, "key", request.Key, "error", failure)
		return fmt.Sprintf("Outcome unknown. %s failed, but may have taken effect. It will not run again until that has been checked.", g.Name())
	}
}
