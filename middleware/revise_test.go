package middleware_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// cuisines returns the group's cuisine in each goal.
func cuisines(snap state.Snapshot) map[string]string {
	all := map[string]string{}
	for _, goal := range snap.Goals {
		all[goal.ID] = goal.Slots["cuisine"].Value.String()
	}
	return all
}

func TestAnEditedMessageKeepsItsGoalBesideAnotherInItsDomain(t *testing.T) {
	recentAndOld(t, func(t *testing.T, c *chat, age func()) {
		lunch := c.say("ana", "want restaurant.cuisine thai")
		c.say("ben", "want restaurant.cuisine.g2 greek")
		age()
		c.edit(lunch, "want restaurant.cuisine italian")
		c.edit(lunch, "want restaurant.cuisine indian")
		assert.Equal(t, map[string]string{"g1": "indian", "g2": "greek"}, cuisines(c.sync()))

		c.edit(lunch, "want restaurant.cuisine mexican")
		assert.Equal(t, map[string]string{"g1": "mexican", "g2": "greek"}, cuisines(c.replica().sync()), "read by another replica")
	})
}

func TestGoalsOpenedDuringAReadingGetIDsOfTheirOwn(t *testing.T) {
	c := newChat(t, middleware.Config{})
	late := c.message("cara", "chatter")
	c.say("ana", "want restaurant.cuisine thai")
	c.extractor.first(func(ctx context.Context, _ state.Batch) error {
		c.extractor.fail(nil)
		assert.NoError(t, c.Observe(ctx, late))
		return c.Apply(ctx, "room", state.Change{Op: state.Want, Speaker: "ben", Domain: "hotel", Slot: "city", Value: "York"})
	})
	assert.Equal(t, map[string]string{"g1": "", "g2": "thai"}, cuisines(c.sync()))
}

func TestEventsTellOnlyWhatAnEditOrADeletionChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var events []state.EventKind
		c := newChat(t, middleware.Config{OnEvent: func(event state.Event) { events = append(events, event.Kind) }})
		after := func(do func()) []state.EventKind {
			c.sync()
			synctest.Wait()
			events = nil
			do()
			c.sync()
			synctest.Wait()
			return events
		}
		first := c.say("ana", "want restaurant.cuisine thai")
		c.say("ana", "want restaurant.cuisine thai")
		veto := c.say("ben", "veto restaurant.cuisine thai")

		assert.Empty(t, after(func() { c.edit(veto, "veto restaurant.cuisine Thai") }), "the veto held throughout")
		assert.Empty(t, after(func() { assert.NoError(t, c.Delete(t.Context(), "room", first.ID)) }), "the topic is the same")
		assert.Equal(t, []state.EventKind{state.SlotAgreed}, after(func() { c.edit(veto, "want restaurant.cuisine thai") }))
	})
}
