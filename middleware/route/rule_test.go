package route_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	mt "github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/middleware/route"
	"github.com/parley-dst/parley/state"
)

func TestRules(t *testing.T) {
	const outsider = "Not done. Not allowed: the person asking does not take part in this plan."
	for name, c := range map[string]struct {
		rule         route.Rule
		caller, want string
	}{
		"default, a participant":  {nil, "cara", "ref-1"},
		"default, an outsider":    {nil, "zed", outsider},
		"owner":                   {route.OwnerOnly, "ana", "ref-1"},
		"not the owner":           {route.OwnerOnly, "ben", "Not done. Not allowed: only ana may ask for this."},
		"quorum met":              {route.Quorum(2), "cara", "ref-1"},
		"quorum met, an outsider": {route.Quorum(2), "zed", outsider},
		"quorum missed":           {route.Quorum(3), "ana", "Not done. Not allowed: 3 must agree to the whole plan, and it still lacks cara."},
		"not all agreed":          {route.AllAgreed, "ana", "Not done. Not allowed: 3 must agree to the whole plan, and it still lacks cara."},
		"the app's own":           {func(route.Request) error { return errors.New("we are closed") }, "ana", "Not done. Not allowed: we are closed."},
		"a rule that panics":      {func(route.Request) error { panic("oops") }, "ana", "Not done. The plan could not be checked because of a fault."},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDinner(t, c.rule).plan()
			d.Say("ben", "Friday, anywhere", mt.Want("date", "friday"), mt.Any("place"))
			d.Say("cara", "I'm vegan", mt.Want("diet", "vegan"))
			assert.Equal(t, c.want, d.Ask(c.caller, "book it", book))
			assert.Equal(t, c.want == "ref-1", len(d.venue.calls()) == 1)
			assert.Equal(t, c.want == "ref-1", len(d.Goal("g1").Actions) == 1)
		})
	}
}

func TestAllAgreedWaitsForTheRoster(t *testing.T) {
	d := newDinner(t, route.AllAgreed)
	d.Say("ana", "the plan", wants("Luigi's", "friday"))
	for i := range 9 {
		require.NoError(t, d.Tracker.Apply(t.Context(), d.Room, state.Change{Op: state.Join, Speaker: fmt.Sprint("p", i), Name: fmt.Sprint("P", i)}))
	}
	assert.Contains(t, d.Ask("ana", "book it", book), "does not take part")
	assert.Contains(t, d.Ask("p0", "book it", book), "lacks P0, P1, P2, P3, P4, P5 and 3 more.")
	for i := range 9 {
		d.Say(fmt.Sprint("p", i), "fine", mt.Any("place"), mt.Want("date", "friday"), mt.Want("time", "7pm"))
	}
	assert.Equal(t, "ref-1", d.Ask("p0", "book it", book), "the head count needs nobody's backing")
}

func TestAQuorumLargerThanTheGroup(t *testing.T) {
	d := newDinner(t, route.Quorum(2))
	assert.Equal(t, "Not done. Not allowed: 2 must agree to the whole plan, and only 1 so far take part.",
		d.Ask("ana", "book the plan", wants("Luigi's", "friday"), book))
}
