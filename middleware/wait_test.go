package middleware_test

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/middleware"
)

func TestQueuedRepliesWaitForAHungModelTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChat(t, middleware.Config{})
		_, release := c.extractor.hold()
		defer release()
		bot, start := c.Wrap(conversation((&recorder{}).model())), time.Now()
		var replies sync.WaitGroup
		for range 10 {
			message := c.message("ana", "hello?")
			replies.Go(func() {
				_, err := bot.Answer(t.Context(), message)
				assert.NoError(t, err)
			})
		}
		replies.Wait()
		assert.Equal(t, 30*time.Second, time.Since(start))
	})
}

func TestSyncPastItsDeadlineStillGivesTheStaleState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newChat(t, middleware.Config{Timeout: time.Hour})
		_, release := c.extractor.hold()
		defer release()
		c.say("ana", "hello?")
		for range 20 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			snap, err := c.Sync(ctx, "room")
			cancel()
			require.ErrorIs(t, err, middleware.ErrStale)
			require.ErrorIs(t, err, context.DeadlineExceeded)
			require.Equal(t, 1, snap.Unread)
		}
	})
}
