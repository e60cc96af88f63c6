package middleware_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

func TestChatterIsStoredAndReadInOneBatch(t *testing.T) {
	c := newChat(t, middleware.Config{})
	c.say("ana", "want restaurant.cuisine thai")
	c.say("ben", "want restaurant.cuisine greek")

	snap, err := c.Snapshot(t.Context(), "room")
	require.NoError(t, err)
	assert.Equal(t, state.Snapshot{Room: "room", Messages: 2, Unread: 2, Stale: true, NextGoal: "g1"}, snap)
	assert.Empty(t, c.extractor.calls())

	assert.Equal(t, map[string]string{"ana": "thai", "ben": "greek"}, wants(c.sync(), "cuisine"))
	c.sync()
	assert.Equal(t, [][]string{{"m1", "m2"}}, c.extractor.calls())
}

func TestBadMessagesAreRefused(t *testing.T) {
	c := newChat(t, middleware.Config{})
	first := c.say("ana", "hello")
	for want, message := range map[string]state.Message{
		"no room":           {Speaker: "ana"},
		"no speaker":        {Room: "room"},
		"64 KiB":            {Room: "room", Speaker: "ana", Text: strings.Repeat("x", state.MaxText+1)},
		"years 0 to 9999":   {Room: "room", Speaker: "ana", Time: time.Unix(noon.UnixMilli(), 0)},
		"different message": {Room: "room", ID: first.ID, Speaker: "ana", Text: "goodbye"},
	} {
		err := c.Observe(t.Context(), message)
		require.ErrorIs(t, err, state.ErrInvalidMessage)
		assert.ErrorContains(t, err, want)
	}
	require.NoError(t, c.Observe(t.Context(), first), "a redelivery")
	assert.Equal(t, 1, c.sync().Messages)
}

func TestDatesResolveInTheRoomsZone(t *testing.T) {
	c := newChat(t, middleware.Config{Location: time.FixedZone("", 13*3600)})
	c.say("ana", "want restaurant.date tomorrow")
	assert.Equal(t, "2027-03-06", wants(c.sync(), "date")["ana"])
}

func TestLateMessagesFoldAsSent(t *testing.T) {
	for _, between := range []int{0, 200} {
		c := newChat(t, middleware.Config{})
		early := c.message("ana", "want restaurant.time 7pm")
		hotel := c.message("ana", "want hotel.city York")
		c.say("ben", "want taxi.to Leeds")
		c.say("ana", "want restaurant.time 8pm")
		c.chatter(between)
		before := c.sync()

		require.NoError(t, c.Observe(t.Context(), early))
		require.NoError(t, c.Observe(t.Context(), hotel))
		after := c.sync()
		assert.Equal(t, map[string]string{"ana": "20:00"}, wants(after, "time"))
		assert.Len(t, after.Goals, 3)
		for _, goal := range before.Goals {
			same, _ := after.Goal(goal.ID)
			assert.Equal(t, goal.Domain, same.Domain, "goal IDs are permanent")
		}
		assert.Equal(t, after, c.replica().sync())
	}
}

func TestAnOutageLosesNothingAndSetsNothingAside(t *testing.T) {
	for _, cause := range []error{middleware.ErrUnavailable, errors.New("nonsense")} {
		c := newChat(t, middleware.Config{})
		c.say("ana", "want restaurant.cuisine thai")
		c.chatter(5)
		c.extractor.fail(cause)

		snap, err := c.Sync(t.Context(), "room")
		require.ErrorIs(t, err, middleware.ErrStale)
		require.ErrorIs(t, err, cause)
		assert.True(t, snap.Stale)
		assert.Equal(t, 6, snap.Unread)
		assert.LessOrEqual(t, len(c.extractor.calls()), 3)

		c.extractor.fail(nil)
		snap = c.sync()
		assert.Equal(t, "thai", wants(snap, "cuisine")["ana"])
		assert.Empty(t, snap.Rejected)
	}
}

func TestAMessageThatFailsAloneIsSetAside(t *testing.T) {
	c := newChat(t, middleware.Config{})
	c.say("ana", "want restaurant.cuisine thai")
	poison := c.say("ana", "poison")
	c.say("ben", "want restaurant.cuisine thai")

	snap := c.sync()
	assert.Len(t, wants(snap, "cuisine"), 2)
	require.Len(t, snap.Rejected, 1)
	assert.Equal(t, poison.ID, snap.Rejected[0].Message)
	assert.Len(t, snap.Goals[0].Unclear, 1, "it might have been a veto")
}

func TestAPanickingExtractorLeavesTheStateStale(t *testing.T) {
	c := newChat(t, middleware.Config{})
	c.extractor.first(func(context.Context, state.Batch) error { panic("boom") })
	c.say("ana", "hello")
	_, err := c.Sync(t.Context(), "room")
	assert.ErrorContains(t, err, "boom")
}

func TestOneCallersCancellationDoesNotFailAnother(t *testing.T) {
	c := newChat(t, middleware.Config{})
	c.say("ana", "want restaurant.cuisine thai")
	started, release := c.extractor.hold()

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-started
		cancel()
	}()
	_, err := c.Sync(ctx, "room")
	require.ErrorIs(t, err, context.Canceled)

	c.say("ben", "stored while the model is busy")
	release()
	assert.Equal(t, "thai", wants(c.sync(), "cuisine")["ana"])
	assert.Equal(t, [][]string{{"m1"}, {"m2"}}, c.extractor.calls())
}

func TestLosingARaceNeitherRepeatsNorPaysAgain(t *testing.T) {
	c := newChat(t, middleware.Config{})
	c.say("ana", "want restaurant.diet vegan")
	other := c.replica()
	c.extractor.first(func(context.Context, state.Batch) error {
		other.sync()
		other.say("ben", "want restaurant.diet halal")
		return nil
	})
	snap := c.sync()
	assert.Equal(t, map[string]string{"ana": "vegan"}, wants(snap, "diet"))
	assert.Len(t, c.extractor.calls(), 1)
	assert.Equal(t, 1, strings.Count(c.log(), `"reading"`))
}

func TestExtractionsInFlightAreCapped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChat(t, middleware.Config{Parallel: 3})
		_, release := c.extractor.hold()
		var group sync.WaitGroup
		for i := range 10 {
			room := fmt.Sprint("room", i)
			require.NoError(t, c.Observe(t.Context(), state.Message{Room: room, Speaker: "ana", Text: "hi"}))
			group.Go(func() {
				_, err := c.Sync(t.Context(), room)
				assert.NoError(t, err)
			})
		}
		synctest.Wait()
		assert.Len(t, c.extractor.calls(), 3)
		release()
		group.Wait()
	})
}

func TestChatterIsReadOnceQuietOrFull(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChat(t, middleware.Config{ReadAfter: time.Minute, Batch: 5})
		pause := func(d time.Duration) int {
			time.Sleep(d)
			synctest.Wait()
			return len(c.extractor.calls())
		}
		c.chatter(1)
		assert.Zero(t, pause(50*time.Second))
		c.chatter(1)
		assert.Zero(t, pause(50*time.Second))
		assert.Equal(t, 1, pause(20*time.Second))
		c.chatter(5)
		assert.Equal(t, 2, pause(0))

		c.chatter(1)
		require.NoError(t, c.Close(t.Context()))
		assert.Equal(t, 2, pause(time.Hour))
	})
}

func TestCloseWaitsForWorkInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChat(t, middleware.Config{})
		c.say("ana", "want restaurant.cuisine thai")
		_, release := c.extractor.hold()
		go c.sync()
		synctest.Wait()

		var closed atomic.Bool
		go func() { closed.Store(c.Close(t.Context()) == nil) }()
		synctest.Wait()
		assert.False(t, closed.Load())
		require.ErrorIs(t, c.Observe(t.Context(), c.message("ben", "hi")), middleware.ErrClosed)

		release()
		synctest.Wait()
		assert.True(t, closed.Load())
		assert.Contains(t, c.log(), `"reading"`)
	})
}

func TestEventsArriveInOrderAndMayCallTheTracker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c *chat
		var kinds []state.EventKind
		c = newChat(t, middleware.Config{OnEvent: func(event state.Event) {
			_, err := c.Sync(t.Context(), event.Room)
			assert.NoError(t, err)
			kinds = append(kinds, event.Kind)
		}})
		c.say("ana", "want restaurant.cuisine thai")
		c.sync()
		veto := c.say("ben", "veto restaurant.cuisine thai")
		c.sync()
		require.NoError(t, c.Delete(t.Context(), "room", veto.ID))
		synctest.Wait()
		assert.Equal(t, []state.EventKind{state.TopicChanged, state.SlotAgreed, state.ConflictOpened, state.SlotAgreed}, kinds)
	})
}

func TestAPanickingHookStopsNothing(t *testing.T) {
	events := 0
	c := newChat(t, middleware.Config{
		OnRead:  func(context.Context, middleware.ReadReport) { panic("read") },
		OnEvent: func(state.Event) { events++; panic("event") },
	})
	c.say("ana", "want restaurant.cuisine thai")
	assert.Equal(t, "thai", wants(c.sync(), "cuisine")["ana"])
	require.NoError(t, c.Close(t.Context()))
	assert.Equal(t, 2, events, "the topic, and the slot")
}

func TestApplyIsAllOrNothing(t *testing.T) {
	c := newChat(t, middleware.Config{})
	press := state.Change{Op: state.Want, Speaker: "ana", Domain: "restaurant", Slot: "people", Value: "4"}
	tooMany := press
	tooMany.Value = "400"
	require.ErrorContains(t, c.Apply(t.Context(), "room", press, tooMany), "change 2")
	assert.Empty(t, c.sync().Goals)

	require.NoError(t, c.Apply(t.Context(), "room", press))
	c.say("ben", "want restaurant.people 5")
	assert.Equal(t, map[string]string{"ana": "4", "ben": "5"}, wants(c.sync(), "people"))
}

func TestAnAppsGoalOutlivesALongSilence(t *testing.T) {
	c := newChat(t, middleware.Config{})
	c.say("ana", "hello")
	require.NoError(t, c.Apply(t.Context(), "room", state.Change{Op: state.Open, Domain: "restaurant"}))
	c.count += 60 * 24 * 3600
	c.say("ana", "want restaurant.people 5")
	snap := c.sync()
	require.Len(t, snap.Goals, 1)
	assert.Equal(t, state.Opened, snap.Goals[0].Status)
}

func TestAClaimHoldsUntilResolved(t *testing.T) {
	c := newChat(t, middleware.Config{})
	c.say("ana", "want restaurant.cuisine thai")
	claim := func(c *chat) error {
		_, err := c.Claim(t.Context(), "room", func(snap state.Snapshot) (state.Action, error) {
			assert.False(t, snap.Stale)
			return state.Action{Key: "k", Goal: "g1", Tool: "book"}, nil
		})
		return err
	}
	require.NoError(t, claim(c))
	require.ErrorContains(t, claim(c.replica()), "claimed already")
	require.NoError(t, c.Resolve(t.Context(), "room", "k", state.Failed, "full"))
	require.NoError(t, claim(c))
	for range 2 {
		require.NoError(t, c.Resolve(t.Context(), "room", "k", state.Succeeded, "table 4"))
	}
	require.ErrorContains(t, c.Resolve(t.Context(), "room", "k", state.Failed, ""), "no unresolved action")
	assert.Equal(t, state.Done, c.replica().sync().Goals[0].Status)
}

func TestASchemaChangeRefoldsAndReports(t *testing.T) {
	c := newChat(t, middleware.Config{})
	c.say("ana", "want restaurant.cuisine thai")
	c.say("ana", "want restaurant.people 4")
	c.chatter(200)
	c.sync()

	smaller, err := state.NewSchema(nil, state.Domain{Name: "restaurant", Slots: []state.Slot{{Name: "people", Type: state.Int}}})
	require.NoError(t, err)
	tracker, err := middleware.New(smaller, c.extractor, middleware.Config{Store: c.store})
	require.NoError(t, err)
	snap, err := tracker.Snapshot(t.Context(), "room")
	require.NoError(t, err)
	assert.Equal(t, "4", wants(snap, "people")["ana"])
	require.Len(t, snap.Rejected, 1)
	assert.Equal(t, "cuisine", snap.Rejected[0].Slot)
}

func TestRoomsListsByPrefix(t *testing.T) {
	c := newChat(t, middleware.Config{})
	for _, room := range []string{"a", "team", "team1", "team:", "team:1", "team:2", "team;", "z"} {
		require.NoError(t, c.Observe(t.Context(), state.Message{Room: room, Speaker: "ana"}))
	}
	var names []string
	for name, err := range c.Rooms(t.Context(), "team:") {
		require.NoError(t, err)
		names = append(names, name)
	}
	assert.Equal(t, []string{"team:", "team:1", "team:2"}, names)
}

func TestClaimsThatResolveOutOfOrderKeepTheLatestResult(t *testing.T) {
	c := newChat(t, middleware.Config{})
	for _, cuisine := range []string{"thai", "greek"} {
		c.say("ana", "want restaurant.cuisine "+cuisine)
		_, err := c.Claim(t.Context(), "room", func(state.Snapshot) (state.Action, error) {
			return state.Action{Key: cuisine, Goal: "g1", Tool: "book"}, nil
		})
		require.NoError(t, err)
	}
	for _, key := range []string{"greek", "thai"} {
		require.NoError(t, c.Resolve(t.Context(), "room", key, state.Succeeded, ""))
	}
	assert.Equal(t, state.Done, c.sync().Goals[0].Status)
}
