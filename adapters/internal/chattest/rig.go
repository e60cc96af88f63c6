// Package chattest holds the tests that every platform adapter must pass, and
// the parts that each platform's loopback server is built from.
package chattest

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/adapters/offline"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/state/store"
)

// Rig is a bot on a real tracker with the offline extractor, and a record of
// what the adapter under test did with it.
type Rig struct {
	Bot    *middleware.Bot
	Logger *slog.Logger
	// Respond writes the replies. Set it before the first event.
	Respond func(ctx context.Context, asked string) (string, error)

	t     testing.TB
	store *flakyStore
	turns atomic.Int64

	mu       sync.Mutex
	log      strings.Builder
	posts    []Post
	statuses []int
	tries    int
}

// Post is a message that the bot sent.
type Post struct {
	N    int // its number among the chat's messages
	Text string
	// Fields holds the whole request, with each value as text or JSON.
	Fields map[string]string
}

// NewRig returns a rig whose bot answers "ok".
func NewRig(t testing.TB) *Rig {
	r := &Rig{t: t, store: &flakyStore{Store: store.NewMemory()}}
	r.Logger = slog.New(slog.NewTextHandler(logWriter{r}, nil))
	r.Respond = func(context.Context, string) (string, error) { return "ok", nil }
	schema, err := state.Starter("outing")
	require.NoError(t, err)
	tracker, err := middleware.New(schema, offline.New(), middleware.Config{Store: r.store, Logger: r.Logger})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, tracker.Close(context.Background())) })
	r.Bot = tracker.Wrap(&middlewaretest.Chain{}, func(next middleware.Handler) middleware.Handler {
		return func(ctx context.Context, turn middleware.Turn) (middleware.Reply, error) {
			r.turns.Add(1)
			reply, err := next(ctx, turn)
			if err == nil {
				reply.Text, err = r.Respond(ctx, turn.Message.Text)
			}
			return reply, err
		}
	})
	return r
}

// Serve runs an adapter in the background. The function that it returns, which
// also runs after the test, stops it and waits for it.
func (r *Rig) Serve(run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(r.t, <-ended)
	})
	r.t.Cleanup(stop)
	return stop
}

// Refuse has the next attempts to post end in these HTTP statuses.
func (r *Rig) Refuse(statuses ...int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.statuses = statuses
}

// Accept is called by a server for each attempt to post. It returns the new
// message's number, or the status to refuse it with.
func (r *Rig) Accept(text string, fields map[string]string) (n, refusal int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.tries++; r.tries <= len(r.statuses) && r.statuses[r.tries-1] >= 400 {
		return 0, r.statuses[r.tries-1]
	}
	n = 500 + len(r.posts) // apart from the numbers of Lines
	r.posts = append(r.posts, Post{N: n, Text: text, Fields: fields})
	return n, 0
}

// Posts waits until the bot has sent at least n messages, and returns them all.
func (r *Rig) Posts(n int) (posts []Post) {
	r.t.Helper()
	r.Await(func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		posts = slices.Clone(r.posts)
		return len(posts) >= n
	})
	return posts
}

// Await waits for a condition.
func (r *Rig) Await(condition func() bool) {
	r.t.Helper()
	require.Eventually(r.t, condition, time.Minute, 2*time.Millisecond)
}

// Log returns all that has been logged.
func (r *Rig) Log() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

// Messages returns what people have said in a room.
func (r *Rig) Messages(room string) (messages []state.Message) {
	history, err := r.Bot.Tracker().History(context.Background(), room)
	assert.NoError(r.t, err)
	for _, entry := range history.Entries {
		if entry.Message != nil && entry.Message.Role != state.Agent {
			messages = append(messages, *entry.Message)
		}
	}
	return messages
}

// Texts returns the texts of Messages.
func (r *Rig) Texts(room string) (texts []string) {
	for _, message := range r.Messages(room) {
		texts = append(texts, message.Text)
	}
	return texts
}

// State reads what is unread in a room and returns the state.
func (r *Rig) State(room string) state.Snapshot {
	snap, err := r.Bot.Tracker().Sync(context.Background(), room)
	require.NoError(r.t, err)
	return snap
}

// Participants returns who takes part in a room's restaurant goal.
func (r *Rig) Participants(room string) []string {
	goal, _ := r.State(room).Current("restaurant")
	return goal.Participants
}

type logWriter struct{ *Rig }

func (w logWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(line)
}

// flakyStore refuses appends while it is down.
type flakyStore struct {
	store.Store
	down    atomic.Bool
	refused atomic.Int64
}

func (s *flakyStore) Append(ctx context.Context, room string, at *store.Head, records ...store.Record) (store.Head, error) {
	if s.down.Load() {
		s.refused.Add(1)
		return store.Head{}, errors.New("the store is down")
	}
	return s.Store.Append(ctx, room, at, records...)
}
