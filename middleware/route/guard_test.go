package route_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/middleware"
	mt "github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/middleware/route"
	"github.com/parley-dst/parley/state"
)

func TestNothingIsBookedUntilThePlanIsSettled(t *testing.T) {
	withdraw := func(slot string) mt.Meaning { return mt.Change(state.Change{Op: state.Withdraw, Slot: slot}) }
	for name, c := range map[string]struct {
		speaker       string
		trouble, cure mt.Meaning
		want          string
	}{
		"missing":         {"ana", withdraw("place"), mt.Want("place", "Luigi's"), "Still needed: place."},
		"nobody cares":    {"ana", mt.Any("place"), mt.Want("place", "Luigi's"), "Still needed: place."},
		"conflict":        {"ben", mt.Want("time", "9pm"), mt.Any("time"), "Conflict over time between ana and ben."},
		"veto":            {"cara", mt.Veto("place", "Luigi's"), withdraw("place"), "Conflict over place between ana and cara."},
		"bound":           {"cara", mt.Change(state.Change{Op: state.AtLeast, Slot: "time", Value: "8pm"}), withdraw("time"), "Conflict over time between ana, ben and cara."},
		"a rejected veto": {"ben", mt.Veto("date", "whenever Jo is away"), mt.Change(state.Change{Op: state.Confirm}), "ben must restate or confirm what they said about date."},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDinner(t, nil).plan()
			d.Say(c.speaker, "wait", c.trouble)
			assert.Equal(t, "Not done. "+c.want, d.Ask("ana", "book it", book))
			assert.Empty(t, d.venue.calls())

			d.Say(c.speaker, "fine", c.cure)
			assert.Equal(t, "ref-1", d.Ask("ana", "book it", book))
			assert.Equal(t, []booking{planned}, d.venue.calls())
		})
	}
}

func TestNothingIsBookedAfterAnUnreadableMessageOrADrop(t *testing.T) {
	d := newDinner(t, nil).plan()
	d.Say("ben", "%%%", mt.Unreadable(errors.New("nonsense")))
	assert.Equal(t, "Not done. ben must restate or confirm what they said about the plan.", d.Ask("ana", "book it", book))
	d.Say("ana", "forget it", mt.Change(state.Change{Op: state.Drop}))
	assert.Equal(t, "Not done. The plan was called off.", d.Ask("ben", "book it", book))
	assert.Empty(t, d.venue.calls())
}

// guarded returns a chat whose every turn runs one guard.
func guarded[T any](t *testing.T, config route.Guard, act func(context.Context, T) (string, error)) *mt.Chat {
	schema := starter(t, "outing")
	return mt.NewChat(t, schema).Wrap((&mt.Chain{}).Agent([]tools.Tool{newGuard(t, schema, config, act)}))
}

func TestAMajorityDoesNotOverrideAVetoButTheAppCan(t *testing.T) {
	chat := guarded(t, route.Guard{Name: "book_rooms", Domain: "hotel"},
		func(_ context.Context, stay struct{ City string }) (string, error) { return stay.City, nil })
	chat.Say("ana", "York, Friday, two nights", mt.Label("hotel", "book"), mt.Want("city", "York"), mt.Want("checkin", "friday"), mt.Want("nights", "2"))
	chat.Say("ben", "York", mt.Want("city", "York"))
	chat.Say("cara", "not York", mt.Veto("city", "York"))
	chat.Expect("hotel.city", state.Proposed, "York")
	assert.Equal(t, "Not done. The city York is ruled out by cara.", chat.Ask("ana", "book it"))

	require.NoError(t, chat.Tracker.Apply(t.Context(), chat.Room, state.Change{Op: state.Settle, Goal: "g1", Slot: "city", Value: "York"}))
	assert.Equal(t, "York", chat.Ask("ana", "book it"))
}

func TestAnOptionalSlotCountsOnlyIfTheToolUsesIt(t *testing.T) {
	quarrel := func(chat *mt.Chat) string {
		chat.Say("ana", "the plan", wants("Luigi's", "friday"), mt.Want("cuisine", "italian"))
		chat.Say("ben", "thai", mt.Want("cuisine", "thai"))
		return chat.Ask("ana", "book it")
	}
	config := route.Guard{Name: "book_table", Domain: "restaurant"}
	const refused = "Not done. Conflict over cuisine between ana and ben."
	assert.Equal(t, "ref-1", quarrel(guarded(t, config, (&venue{}).book)))
	assert.Equal(t, refused, quarrel(guarded(t, config, func(context.Context, struct{ Cuisine string }) (string, error) { return "", nil })))
	assert.Equal(t, refused, quarrel(guarded(t, config, func(context.Context, struct{}) (string, error) { return "", nil })), "no fields means all slots")
}

func TestArgumentsCarryVetoesAndPassValidation(t *testing.T) {
	type order struct {
		People  int `validate:"max=6"`
		Cuisine state.Decision
	}
	chat := guarded(t, route.Guard{Name: "order", Domain: "restaurant"}, func(_ context.Context, o order) (string, error) {
		return "no " + o.Cuisine.Speakers["ben"].Veto[0].String(), nil
	})
	chat.Say("ana", "the plan", wants("Luigi's", "friday"))
	chat.Say("ben", "nine, no thai", mt.Want("people", "9"), mt.Veto("cuisine", "thai"))
	assert.Regexp(t, "^Not done. The plan does not suit order: .*People.*max", chat.Ask("ana", "order"))
	assert.Equal(t, "no thai", chat.Ask("ana", "order for five", mt.Want("people", "5")))
}

func TestAGuardWithNoRouterStillChecksTheMessage(t *testing.T) {
	v := &venue{}
	chat := guarded(t, route.Guard{Name: "book_table", Domain: "restaurant"}, v.book)
	chat.Say("ana", "the plan", wants("Luigi's", "friday"))
	assert.Equal(t, "Not done. This message is not about a restaurant plan.", chat.Ask("ana", "tell a joke", mt.Label("other", "")))
	chat.Extractor.Fail(errors.New("down"))
	assert.Contains(t, chat.Ask("ana", "book it", book), "have not been read")
	assert.Empty(t, v.calls())
}

// beforeTools runs do after routing, as if it happened while the agent was thinking.
func beforeTools(do func()) middleware.Plugin {
	return func(next middleware.Handler) middleware.Handler {
		return func(ctx context.Context, turn middleware.Turn) (middleware.Reply, error) {
			do()
			return next(ctx, turn)
		}
	}
}

func TestWhatIsSaidWhileTheAgentThinksCounts(t *testing.T) {
	for name, outage := range map[string]error{"Conflict over place": nil, "have not been read": errors.New("down")} {
		t.Run(name, func(t *testing.T) {
			d := newDinner(t, nil).plan()
			d.Wrap(&mt.Chain{}, d.router, beforeTools(func() {
				d.Extractor.Fail(outage)
				d.Say("ben", "not Luigi's!", mt.Veto("place", "Luigi's"))
			}))
			assert.Contains(t, d.Ask("ana", "book it", book), name)
			assert.Empty(t, d.venue.calls())
		})
	}
}

func TestChatterCannotMoveTheGoal(t *testing.T) {
	d := newDinner(t, nil).plan()
	d.Wrap(&mt.Chain{}, d.router, beforeTools(func() { d.Say("ana", "and Saturday", mt.OnGoal("g2", wants("Casa Verde", "saturday"))) }))
	d.Ask("ana", "book it", book)
	assert.Equal(t, []booking{planned}, d.venue.calls())
	assert.Equal(t, state.Opened, d.Goal("g2").Status)
}

func TestAMessageAboutTwoGoals(t *testing.T) {
	two := func(t *testing.T) *dinner {
		d := newDinner(t, nil).plan()
		d.Say("ana", "and Saturday", mt.OnGoal("g2", wants("Casa Verde", "saturday")))
		d.Say("ana", "and Sunday", mt.OnGoal("g3", wants("Sakura House", "sunday")))
		return d
	}
	t.Run("acts on the one that was routed to the tool", func(t *testing.T) {
		d := two(t)
		d.Ask("ana", "is g2 any good? book Friday", mt.OnGoal("g2", mt.Label("restaurant", "find")), mt.OnGoal("g1", book))
		assert.Equal(t, []booking{planned}, d.venue.calls())
	})
	t.Run("lets the agent pick among those alone", func(t *testing.T) {
		d, results := two(t), []string{}
		d.Wrap(chains.NewTransform(func(ctx context.Context, _ map[string]any, _ ...chains.ChainCallOption) (map[string]any, error) {
			for _, input := range []string{"", "g3", "g1 g2", `{"plan":"G2"}`, "g1", "g1"} {
				result, _ := d.guard.Call(ctx, input)
				results = append(results, result)
			}
			return nil, nil
		}, nil, nil))
		d.Ask("ana", "book Friday and Saturday", mt.OnGoal("g1", book), mt.OnGoal("g2", book))
		const choose = "Not done. This message is about several plans. Call the tool again with one of these as its input: g1, g2."
		assert.Equal(t, []string{choose, choose, choose, "ref-1", "ref-2", "Already done, so not repeated. ref-2"}, results)
		assert.Equal(t, []booking{{"Casa Verde", "2027-03-06", "19:00", 4}, planned}, d.venue.calls())
	})
}

func TestAGuardAloneWithState(t *testing.T) {
	d := newDinner(t, nil).plan()
	call := func(ctx context.Context) string {
		result, err := d.guard.Call(ctx, "")
		require.NoError(t, err)
		return result
	}
	snap := d.State()
	assert.Equal(t, "ref-1", call(middleware.WithState(t.Context(), snap)))
	assert.Equal(t, "ana", d.venue.requests[0].Caller)
	assert.Empty(t, d.Goal("g1").Actions, "nothing is recorded")

	snap.Stale = true
	assert.Contains(t, call(middleware.WithState(t.Context(), snap)), "have not been read")
	assert.Equal(t, "Not done. There is no restaurant plan to act on.", call(middleware.WithState(t.Context(), state.Snapshot{})))
	assert.Contains(t, call(t.Context()), "could not be checked")
	assert.Len(t, d.venue.calls(), 1)
}

func TestBadGuardsFailAtConstruction(t *testing.T) {
	schema, act := starter(t, "outing"), (&venue{}).book
	_, err := route.NewGuard(schema, route.Guard{Domain: "restaurant"}, act)
	assert.ErrorContains(t, err, "a name")
	_, err = route.NewGuard(schema, route.Guard{Name: "b", Domain: "cafe"}, act)
	assert.ErrorContains(t, err, `guard b: the schema has no domain "cafe"`)
	_, err = route.NewGuard(schema, route.Guard{Name: "b", Domain: "taxi"}, act)
	assert.ErrorContains(t, err, `field Place matches no slot of domain "taxi"`)
	_, err = route.NewGuard(schema, route.Guard{Name: "b", Domain: "taxi"}, func(context.Context, string) (string, error) { return "", nil })
	assert.ErrorContains(t, err, "into a struct")
}
