package route_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/internal/pgtest"
	"github.com/parley-dst/parley/internal/storeurl"
	"github.com/parley-dst/parley/middleware"
	mt "github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/middleware/route"
	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/state/store"
)

func newTracker(t testing.TB, extractor middleware.Extractor, shared store.Store) *middleware.Tracker {
	t.Helper()
	tracker, err := middleware.New(starter(t, "outing"), extractor, middleware.Config{Store: shared, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, tracker.Close(context.Background())) })
	return tracker
}

func openStore(t *testing.T, address string) store.Store {
	t.Helper()
	opened, closer, err := storeurl.Open(t.Context(), address)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, closer.Close()) })
	return opened
}

func TestFiftyRequestsAndTheirRedeliveriesBookOnce(t *testing.T) {
	memory := func(*testing.T) store.Store { return store.NewMemory() }
	for name, c := range map[string]struct {
		replicas int
		open     func(*testing.T) store.Store
	}{
		"one tracker":        {1, memory},
		"four in memory":     {4, memory},
		"four on SQLite":     {4, func(t *testing.T) store.Store { return openStore(t, "sqlite:"+filepath.Join(t.TempDir(), "rooms.db")) }},
		"four on PostgreSQL": {4, func(t *testing.T) store.Store { return openStore(t, pgtest.URL(t)) }},
	} {
		t.Run(name, func(t *testing.T) {
			script, shared, replicas := &mt.Extractor{}, c.open(t), c.replicas
			d := dinnerIn(t, mt.ChatOn(t, newTracker(t, script, shared), script), nil)
			bots := []*middleware.Bot{d.Bot}
			for len(bots) < replicas {
				bots = append(bots, newTracker(t, script, shared).Wrap(&mt.Chain{}, d.router))
			}
			d.Say("ana", "Saturday", wants("Casa Verde", "saturday"))
			d.Say("ana", "and Friday", mt.OnGoal("g2", wants("Luigi's", "friday")))
			require.True(t, d.Goal("g1").Ready && d.Goal("g2").Ready)

			var wg sync.WaitGroup
			start := make(chan struct{})
			for i := range 50 {
				message := d.Message("ana", "book it", book)
				for delivery := range 3 {
					wg.Go(func() {
						<-start
						_, err := bots[(i+delivery)%replicas].Answer(t.Context(), message)
						assert.NoError(t, err)
					})
				}
			}
			close(start)
			wg.Wait()

			assert.Equal(t, []booking{planned}, d.venue.calls())
			assert.Equal(t, state.Opened, d.Goal("g1").Status)
			assert.Equal(t, state.Done, d.Goal("g2").Status)
		})
	}
}

// noisy has a further message arrive during every extraction, so the room is never wholly read.
type noisy struct {
	mt.Extractor
	chatter atomic.Pointer[func()]
}

func (n *noisy) Extract(ctx context.Context, batch state.Batch) (middleware.Extraction, error) {
	if chatter := n.chatter.Load(); chatter != nil {
		(*chatter)()
	}
	return n.Extractor.Extract(ctx, batch)
}

func TestARoomWithConstantChatterCanBook(t *testing.T) {
	script := &noisy{}
	d := dinnerIn(t, mt.ChatOn(t, newTracker(t, script, nil), &script.Extractor), nil).plan()
	chatter := func() {
		assert.NoError(t, d.Tracker.Observe(context.Background(), d.Message("zed", "lol", mt.Label("other", ""))))
	}
	script.chatter.Store(&chatter)
	d.venue.during = func(ctx context.Context) error {
		snap, err := d.Tracker.Snapshot(ctx, d.Room)
		assert.Positive(t, snap.Unread)
		return err
	}
	assert.Equal(t, "ref-1", d.Ask("ana", "book it", book))
}

func TestAChangeReopensTheGoalAndAmendsTheBooking(t *testing.T) {
	d := newDinner(t, nil).plan()
	assert.Equal(t, "ref-1", d.Ask("ana", "book it", book))
	assert.Equal(t, state.Done, d.Goal("g1").Status)
	assert.Equal(t, "Already done, so not repeated. ref-1", d.Ask("ben", "book it, I'm vegan", book, mt.Want("diet", "vegan")))

	d.resize(5)
	assert.Equal(t, state.Opened, d.Goal("g1").Status)
	assert.Equal(t, "ref-2", d.Ask("ana", "change it", book))
	d.resize(4)
	assert.Equal(t, "ref-3", d.Ask("ana", "change it back", book))
	d.resize(5)
	assert.Equal(t, "ref-4", d.Ask("ana", "and again", book))
	assert.Equal(t, state.Done, d.Goal("g1").Status)

	keys := map[string]bool{}
	for i, request := range d.venue.requests {
		keys[request.Key] = true
		if i == 0 {
			assert.Nil(t, request.Earlier)
		} else {
			assert.Equal(t, fmt.Sprint("ref-", i), request.Earlier.Result)
		}
	}
	assert.Len(t, keys, 4)
}

func TestCancellingReopensTheGoal(t *testing.T) {
	d := newDinner(t, nil).plan()
	cancel := newGuard(t, d.Tracker.Schema(), route.Guard{Name: "cancel_table", Domain: "restaurant", Undo: true},
		func(ctx context.Context, _ struct{}) (string, error) {
			return "cancelled " + route.RequestFrom(ctx).Earlier.Result, nil
		})
	booker, canceller := d.Bot, d.Tracker.Wrap(d.agent.Agent([]tools.Tool{cancel}))
	ask := func(bot *middleware.Bot, speaker string, meanings ...mt.Meaning) string {
		d.Bot = bot
		return d.Ask(speaker, "please", append(meanings, book)...)
	}

	assert.Equal(t, "Not done. There is nothing to cancel.", ask(canceller, "ana"))
	assert.Equal(t, "ref-1", ask(booker, "ana"))
	assert.Contains(t, ask(canceller, "zed"), "Not allowed")
	assert.Equal(t, "cancelled ref-1", ask(canceller, "ben", mt.Want("time", "9pm")), "a conflict does not hold it back")
	assert.Equal(t, "Not done. There is nothing to cancel.", ask(canceller, "ana"))

	assert.Equal(t, "ref-2", ask(booker, "ben", mt.Want("time", "7pm")))
	assert.Equal(t, []booking{planned, planned}, d.venue.calls())
	assert.Nil(t, d.venue.requests[1].Earlier)
	assert.NotEqual(t, d.venue.requests[0].Key, d.venue.requests[1].Key)
	assert.Equal(t, "cancelled ref-2", ask(canceller, "ana", mt.Change(state.Change{Op: state.Drop})), "nor does calling the plan off")
}

// loseReply fails a turn after its tools ran, as a crash would.
func loseReply(next middleware.Handler) middleware.Handler {
	return func(ctx context.Context, turn middleware.Turn) (middleware.Reply, error) {
		_, err := next(ctx, turn)
		return middleware.Reply{}, errors.Join(err, errors.New("lost"))
	}
}

func TestARedeliveredMessageNeverActsOnNewValues(t *testing.T) {
	for amendments := range 3 {
		t.Run(fmt.Sprint(amendments, " amendments later"), func(t *testing.T) {
			d := newDinner(t, nil).plan()
			message := d.Message("ana", "book it", book)
			_, err := d.Tracker.Wrap(&mt.Chain{}, loseReply, d.router).Answer(t.Context(), message)
			require.ErrorContains(t, err, "lost")
			for i := range amendments {
				d.resize(5 + i)
				d.Ask("ana", "change it", book)
			}
			d.resize(12)

			reply, err := d.Bot.Answer(t.Context(), message)
			require.NoError(t, err)
			assert.Contains(t, reply.Text, "acted on earlier")
			assert.Len(t, d.venue.calls(), 1+amendments)
		})
	}
}

func TestOnlyADefiniteFailureFreesTheClaim(t *testing.T) {
	d := newDinner(t, nil).plan()
	d.venue.during = func(context.Context) error { return fmt.Errorf("%w: no table is free", route.ErrNothingDone) }
	assert.Equal(t, "Not done. book_table says: nothing was done: no table is free", d.Ask("ana", "book it", book))
	assert.Equal(t, state.Failed, d.Goal("g1").Actions[0].Outcome)
	d.venue.during = nil
	assert.Equal(t, "ref-2", d.Ask("ana", "try again", book))
}

func TestAnUnknownOutcomeHoldsUntilTheAppResolvesIt(t *testing.T) {
	for name, c := range map[string]struct {
		fail    func(context.Context) error
		outcome state.Outcome
		want    string
	}{
		"panic":    {func(context.Context) error { panic("secret") }, state.Failed, "ref-2"},
		"time-out": {func(context.Context) error { return context.DeadlineExceeded }, state.Succeeded, "Already done, so not repeated. by phone"},
		"error":    {func(context.Context) error { return errors.New("secret") }, state.Failed, "ref-2"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDinner(t, nil).plan()
			d.venue.during = c.fail
			reply := d.Ask("ana", "book it", book)
			assert.Contains(t, reply, "Outcome unknown")
			assert.NotContains(t, reply, "secret")
			d.Expect("restaurant.time", state.Agreed, "19:00")

			d.venue.during = nil
			assert.Contains(t, d.Ask("ben", "book it", book), "must be checked first")
			d.resize(5)
			assert.Contains(t, d.Ask("ben", "book it", book), "must be checked first")
			assert.Len(t, d.venue.calls(), 1)

			d.resize(4)
			require.NoError(t, d.Tracker.Resolve(t.Context(), d.Room, d.venue.requests[0].Key, c.outcome, "by phone"))
			assert.Equal(t, c.want, d.Ask("ben", "book it", book))
		})
	}
}

func TestTheOutcomeIsRecordedAfterTheCallerHasGone(t *testing.T) {
	d := newDinner(t, nil).plan()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	d.venue.during = func(context.Context) error { cancel(); return nil }
	_, _ = d.Bot.Answer(ctx, d.Message("ana", "book it", book)) // the reply may be lost
	assert.Equal(t, state.Done, d.Goal("g1").Status)
}

// failingStore refuses appends while it is broken.
type failingStore struct {
	store.Store
	broken atomic.Bool
}

func (s *failingStore) Append(ctx context.Context, room string, at *store.Head, records ...store.Record) (store.Head, error) {
	if s.broken.Load() {
		return store.Head{}, errors.New("disk full")
	}
	return s.Store.Append(ctx, room, at, records...)
}

func TestAStoreThatFailsNeverCausesASecondAction(t *testing.T) {
	script, disk := &mt.Extractor{}, &failingStore{Store: store.NewMemory()}
	d := dinnerIn(t, mt.ChatOn(t, newTracker(t, script, disk), script), nil).plan()
	fails := func(bot *middleware.Bot) {
		_, err := bot.Answer(t.Context(), d.Message("ana", "book it", book))
		require.ErrorContains(t, err, "disk full")
		disk.broken.Store(false)
	}

	fails(d.Tracker.Wrap(&mt.Chain{}, d.router, beforeTools(func() { disk.broken.Store(true) })))
	assert.Empty(t, d.venue.calls(), "no claim, no action")

	d.venue.during = func(context.Context) error { disk.broken.Store(true); return nil }
	fails(d.Bot)
	assert.Contains(t, d.Ask("ana", "book it", book), "must be checked first")
	assert.Len(t, d.venue.calls(), 1)
}

func TestARequestThatHasEndedDoesNotAct(t *testing.T) {
	d := newDinner(t, nil).plan()
	ctx, cancel := context.WithCancel(middleware.WithState(t.Context(), d.State()))
	cancel()
	result, err := d.guard.Call(ctx, "")
	require.NoError(t, err)
	assert.Contains(t, result, "nothing was done")
	assert.Empty(t, d.venue.calls())
}
