package middleware

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/tmc/langchaingo/schema"

	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/state/store"
)

// Config holds a Tracker's options. The zero Config works.
type Config struct {
	// Store keeps the rooms. Nil means in memory, until the process ends.
	Store store.Store
	// Location is the time zone that gives "tomorrow" its meaning. Nil means
	// the zone of each message's own Time.
	Location *time.Location

	// Timeout is the deadline of one extraction, and the longest that a reply
	// waits for the state. Zero means 30 seconds.
	Timeout time.Duration
	// Parallel is the most extractions in flight. Zero means 16.
	Parallel int
	// Batch is the most messages in one extraction. Zero means 24.
	Batch int
	// Concurrent runs extraction beside the inner chain, whose prompt then shows
	// the state as last read. Only what asks for the state waits for it: a route,
	// a guard, StateFrom, or a template that names StateKey.
	Concurrent bool
	// ReadAfter has chatter read in the background, once a room has been quiet
	// that long or a batch is full. Zero means only when the state is needed.
	ReadAfter time.Duration

	// Memory returns a room's own langchaingo memory. Nil means that a wrapped
	// chain's history comes from the room's log, which edits and Forget reach.
	Memory func(room string) schema.Memory

	// OnEvent is told of the changes that this tracker makes, after they are
	// stored. It runs in the background, in order within a room, and may call
	// the tracker. Events are not stored, so a crash can lose some.
	OnEvent func(state.Event)
	// OnRead is told of each extraction. It must not block or call the tracker.
	OnRead func(context.Context, ReadReport)
	// Logger gets failures as warnings and extractions at debug level, without
	// message text. Nil means slog.Default().
	Logger *slog.Logger
}

func (c Config) withDefaults() Config {
	c.Timeout = cmp.Or(c.Timeout, 30*time.Second)
	c.Parallel = cmp.Or(c.Parallel, 16)
	c.Batch = cmp.Or(c.Batch, 24)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	if c.Store == nil {
		c.Store = store.NewMemory()
	}
	return c
}
