package middleware_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/memory"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/state/store"
)

// recentAndOld runs a test with its messages still in memory, and long since checkpointed.
func recentAndOld(t *testing.T, test func(t *testing.T, c *chat, age func())) {
	for name, chatter := range map[string]int{"recent": 0, "old": 150} {
		t.Run(name, func(t *testing.T) {
			c := newChat(t, middleware.Config{})
			test(t, c, func() {
				c.chatter(chatter)
				c.sync()
			})
			assert.Equal(t, c.sync(), c.replica().sync())
		})
	}
}

func TestDeletingACorrectionBringsBackTheValueBefore(t *testing.T) {
	recentAndOld(t, func(t *testing.T, c *chat, age func()) {
		c.say("ana", "want restaurant.time 7pm")
		correction := c.say("ana", "want restaurant.time 8pm")
		age()
		require.NoError(t, c.Delete(t.Context(), "room", correction.ID))
		require.NoError(t, c.Observe(t.Context(), correction), "a redelivery")
		c.edit(correction, "want restaurant.time 8pm please")

		assert.Equal(t, "19:00", wants(c.sync(), "time")["ana"])
		assert.NotContains(t, c.log(), "8pm")
	})
}

func TestAnEditReplacesTheReading(t *testing.T) {
	recentAndOld(t, func(t *testing.T, c *chat, age func()) {
		first := c.say("ana", "want restaurant.cuisine thai")
		age()
		calls := len(c.extractor.calls())
		c.edit(first, first.Text)
		c.sync()
		assert.Len(t, c.extractor.calls(), calls, "the same text costs nothing")

		c.edit(first, "want restaurant.cuisine greek")
		require.NoError(t, c.Observe(t.Context(), first), "the original, delivered again")
		assert.Equal(t, "greek", wants(c.sync(), "cuisine")["ana"])
		assert.NotContains(t, c.log(), "thai")

		c.edit(first, first.Text)
		assert.Equal(t, "thai", wants(c.sync(), "cuisine")["ana"])
	})
}

func TestAgreementStaysWithTheValueSeen(t *testing.T) {
	c := newChat(t, middleware.Config{})
	first := c.say("ana", "want restaurant.cuisine thai")
	c.say("ben", "same")
	c.edit(first, "want restaurant.cuisine greek")
	assert.Empty(t, c.extractor.calls(), "an edit waits for no model")
	assert.Equal(t, map[string]string{"ana": "greek", "ben": "thai"}, wants(c.replica().sync(), "cuisine"))

	second := c.say("ana", "want restaurant.time 7pm")
	c.say("ben", "same")
	require.NoError(t, c.Delete(t.Context(), "room", second.ID))
	assert.Equal(t, map[string]string{"ben": "19:00"}, wants(c.sync(), "time"))
}

func TestEditsAndDeletionsMayArriveOutOfOrder(t *testing.T) {
	c := newChat(t, middleware.Config{})
	original := c.message("ana", "want restaurant.time 6pm")
	older, newer := original, original
	older.Edited, newer.Edited = noon.Add(time.Minute), noon.Add(time.Hour)
	c.edit(newer, "want restaurant.time 8pm")
	c.edit(older, "want restaurant.time 7pm")
	require.NoError(t, c.Observe(t.Context(), original))

	deleted := c.message("ana", "want restaurant.time 9pm")
	require.NoError(t, c.Delete(t.Context(), "room", deleted.ID))
	require.NoError(t, c.Observe(t.Context(), deleted))
	assert.Equal(t, "20:00", wants(c.sync(), "time")["ana"])

	original.Speaker, original.Text = "ben", "mine now"
	assert.ErrorContains(t, c.Edit(t.Context(), original), "only its author")
}

func TestAReadingIsTiedToTheRevisionItRead(t *testing.T) {
	c := newChat(t, middleware.Config{})
	first := c.say("ana", "want restaurant.cuisine thai")
	c.extractor.first(func(context.Context, state.Batch) error {
		c.edit(first, "want restaurant.cuisine greek")
		return nil
	})
	assert.Equal(t, "greek", wants(c.sync(), "cuisine")["ana"])
}

func TestForgetLeavesNoTrace(t *testing.T) {
	recentAndOld(t, func(t *testing.T, c *chat, age func()) {
		bot := c.Wrap(chains.NewConversation(modelFunc(func(context.Context, string) (string, error) {
			return "Noted, Secretia", nil
		}), memory.NewConversationBuffer()))
		asked := c.message("secretia", "want restaurant.dish secret stew")
		_, err := bot.Answer(t.Context(), asked)
		require.NoError(t, err)
		c.say("secretia", "want restaurant.people secretly many")
		c.say("ben", "echo")
		require.NoError(t, c.Delete(t.Context(), "room", asked.ID), "the reply outlives it")
		c.say("secretia", "want restaurant.dish secret soup")
		c.say("secretia", "secretly hungry")
		c.say("ben", "same")
		c.say("ben", "want restaurant.cuisine thai")
		require.NoError(t, c.Apply(t.Context(), "room",
			state.Change{Op: state.Join, Speaker: "secretia", Name: "Secretia"}, state.Change{Op: state.Join, Speaker: "ben"}))
		age()

		require.NoError(t, c.replica().Forget(t.Context(), "room", "secretia"))
		reply, err := bot.Answer(t.Context(), asked)
		require.NoError(t, err)
		assert.True(t, reply.Sent, "a redelivery gets no reply")
		c.chatter(100)

		goal, _ := c.sync().Current("restaurant")
		assert.Equal(t, []string{"ben"}, goal.Participants)
		assert.NotContains(t, c.log(), "ecret")
	})
}

func TestWorkInFlightCannotUndoForget(t *testing.T) {
	c := newChat(t, middleware.Config{})
	forget := func() { assert.NoError(t, c.replica().Forget(t.Context(), "room", "ana")) }
	c.say("ana", "secret")
	c.say("ben", "same")
	c.extractor.first(func(context.Context, state.Batch) error {
		forget()
		return nil
	})
	assert.Equal(t, 1, c.sync().Messages)

	c.extractor.fail(nil)
	bot := c.Wrap(chains.NewConversation(modelFunc(func(context.Context, string) (string, error) {
		forget()
		return "your secret is safe", nil
	}), memory.NewConversationBuffer()))
	_, err := bot.Answer(t.Context(), c.message("ana", "another secret"))
	require.NoError(t, err)
	assert.NotContains(t, c.log(), "secret")
}

func TestChatterErasedElsewhereIsNotSentToTheModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChat(t, middleware.Config{ReadAfter: time.Minute})
		c.say("ana", "secret")
		require.NoError(t, c.replica().Forget(t.Context(), "room", "ana"))
		time.Sleep(time.Hour)
		assert.Empty(t, c.extractor.calls())
	})
}

func TestTheRoomsRosterOutlastsExpiry(t *testing.T) {
	c := newChat(t, middleware.Config{})
	apply := func(changes ...state.Change) { require.NoError(t, c.Apply(t.Context(), "room", changes...)) }
	apply(state.Change{Op: state.Join, Speaker: "ana"}, state.Change{Op: state.Join, Speaker: "gone"}, state.Change{Op: state.Join, Speaker: "ben"},
		state.Change{Op: state.Want, Speaker: "ana", Domain: "hotel", Slot: "city", Value: "York"})
	apply(state.Change{Op: state.Leave, Speaker: "gone"}, state.Change{Op: state.Leave, Speaker: "ben"})
	apply(state.Change{Op: state.Join, Speaker: "ben"})
	var heads [2]store.Head
	for i := range heads {
		require.NoError(t, c.Expire(t.Context(), time.Now().Add(time.Hour)))
		_, heads[i], _ = c.store.Read(t.Context(), "room", 0, 1)
	}
	assert.Equal(t, heads[0], heads[1], "a second run has nothing to do")

	c.say("outsider", "want restaurant.cuisine thai")
	goal, _ := c.sync().Current("restaurant")
	assert.Equal(t, []string{"ana", "ben"}, goal.Participants)
	assert.NotRegexp(t, "gone|York", c.log())
}

func TestDeleteRoomAndExpire(t *testing.T) {
	c := newChat(t, middleware.Config{})
	old := c.say("ana", "want restaurant.cuisine thai")
	c.chatter(600)
	recent := c.say("ana", "want restaurant.time 7pm")
	c.sync()

	require.NoError(t, c.Expire(t.Context(), recent.Time))
	assert.Equal(t, 1, c.sync().Messages)
	assert.NotContains(t, c.log(), "thai")

	require.NoError(t, c.DeleteRoom(t.Context(), "room"))
	require.NoError(t, c.Observe(t.Context(), old))
	assert.Empty(t, c.log())
	assert.Zero(t, c.sync().Messages)
}

// Whatever two replicas do to a room, each one's state is a fresh fold of the log.
func TestEverySnapshotIsAFoldOfTheLog(t *testing.T) {
	texts := []string{
		"want restaurant.cuisine thai", "want restaurant.cuisine greek", "veto restaurant.cuisine thai", "want restaurant.people 99",
		"want hotel.city York", "want taxi.to Leeds", "same", "chatter", "",
	}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 1))
		c := newChat(t, middleware.Config{Batch: 5})
		replicas := []*chat{c, c.replica()}
		var said, delayed []state.Message
		for range 400 {
			r, speaker, text := replicas[random.IntN(2)], fmt.Sprint("u", random.IntN(4)), texts[random.IntN(len(texts))]
			switch roll := random.IntN(100); {
			case roll < 60 || len(said) == 0:
				said = append(said, c.message(speaker, text))
				require.NoError(t, r.Observe(t.Context(), said[len(said)-1]))
			case roll < 65:
				delayed = append(delayed, c.message(speaker, text))
			case roll < 69 && len(delayed) > 0:
				require.NoError(t, r.Observe(t.Context(), delayed[0]))
				delayed = delayed[1:]
			case roll < 76:
				r.edit(said[random.IntN(len(said))], text)
			case roll < 80:
				require.NoError(t, r.Delete(t.Context(), "room", said[random.IntN(len(said))].ID))
			case roll < 81:
				require.NoError(t, r.Forget(t.Context(), "room", speaker))
			case roll < 84:
				require.NoError(t, r.Apply(t.Context(), "room", state.Change{Op: state.Any, Speaker: speaker, Domain: "hotel", Slot: "nights"}))
			case roll < 92:
				r.sync()
			default:
				snap, err := r.Snapshot(t.Context(), "room")
				require.NoError(t, err)
				history, err := r.History(t.Context(), "room")
				require.NoError(t, err)
				whole := history.State
				whole.Segments = whole.Segments[len(whole.Segments)-len(snap.Segments):]
				whole.Rejected = whole.Rejected[len(whole.Rejected)-len(snap.Rejected):]
				require.ElementsMatch(t, whole.Goals, snap.Goals, "seed %d", seed)
				whole.Goals = snap.Goals
				require.Equal(t, whole, snap, "seed %d", seed)
				require.LessOrEqual(t, len(snap.Goals), 3, "one goal a domain, seed %d", seed)
			}
		}
	}
}
