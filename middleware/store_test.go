package middleware_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state/store"
)

// spy counts the records read, and can spoil them.
type spy struct {
	store.Store
	read  atomic.Int64
	spoil func([]store.Record) error
}

func (s *spy) Read(ctx context.Context, room string, after int64, limit int) ([]store.Record, store.Head, error) {
	records, head, err := s.Store.Read(ctx, room, after, limit)
	if s.read.Add(int64(len(records))); s.spoil != nil && len(records) > 0 {
		err = s.spoil(records)
	}
	return records, head, err
}

func TestAColdStartReadsLittleOfAnOldRoom(t *testing.T) {
	s := &spy{Store: store.NewMemory()}
	c := newChat(t, middleware.Config{Store: s})
	c.say("ana", "want restaurant.cuisine thai")
	c.chatter(3000)
	want := c.sync()

	s.read.Store(0)
	assert.Equal(t, want, c.replica().sync())
	assert.Less(t, s.read.Load(), int64(100))

	require.NoError(t, s.SaveCheckpoint(t.Context(), "room", 0, []byte("damaged")))
	assert.Equal(t, want, c.replica().sync())
}

func TestAFailingStoreIsNeverAnEmptyRoom(t *testing.T) {
	for want, spoil := range map[string]func([]store.Record) error{
		`room "room": disk gone`:           func([]store.Record) error { return errors.New("disk gone") },
		`room "room": record 1 is damaged`: func(r []store.Record) error { r[0].Data[20]++; return nil },
		"newer than this version":          func(r []store.Record) error { r[0].Data[0]++; return nil },
	} {
		s := &spy{Store: store.NewMemory()}
		c := newChat(t, middleware.Config{Store: s})
		c.say("ana", "hello")
		s.spoil = spoil
		_, err := c.replica().Sync(t.Context(), "room")
		assert.ErrorContains(t, err, want)
		_, err = c.History(t.Context(), "room")
		assert.ErrorContains(t, err, want)
	}
}
