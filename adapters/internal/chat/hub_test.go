package chat_test

import (
	"context"
	"errors"
	"html"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/adapters/internal/chat"
	"github.com/parley-dst/parley/adapters/internal/chattest"
	"github.com/parley-dst/parley/state"
)

// fixture is a hub on a fake clock, with the texts that it has sent.
type fixture struct {
	*chat.Hub
	*chattest.Rig
	sent []string
}

func withHub(t *testing.T, test func(*testing.T, *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		rig := chattest.NewRig(t)
		hub, err := chat.NewHub(t.Context(), rig.Bot, chat.Format{Limit: 5, Escape: html.EscapeString}, time.Minute, rig.Logger)
		require.NoError(t, err)
		test(t, &fixture{Hub: hub, Rig: rig})
	})
}

func (f *fixture) send(_ context.Context, _ int, text string) (string, error) {
	if text == "bad" {
		return "", backoff.Permanent(errors.New("refused"))
	}
	f.sent = append(f.sent, text)
	return "p" + strconv.Itoa(len(f.sent)), nil
}

func message(n int, text string) state.Message {
	return state.Message{Room: "r", ID: strconv.Itoa(n), Speaker: "ana", Time: chattest.Time(n), Text: text}
}

func hang(ctx context.Context, asked string) (string, error) {
	if asked == "hang" {
		<-ctx.Done()
	}
	return asked, ctx.Err()
}

func TestHungAnswerFreesItsRoom(t *testing.T) {
	withHub(t, func(t *testing.T, f *fixture) {
		f.Respond = hang
		require.NoError(t, f.Hear(t.Context(), message(1, "hang"), f.send))
		require.NoError(t, f.Hear(t.Context(), message(2, "next"), f.send))
		require.NoError(t, f.Close(t.Context()))
		assert.Equal(t, []string{"next"}, f.sent)
	})
}

func TestDrainGivesUp(t *testing.T) {
	withHub(t, func(t *testing.T, f *fixture) {
		f.Respond = hang
		for n := range 3 {
			require.NoError(t, f.Hear(t.Context(), message(n, "hang"), f.send))
		}
		start := time.Now()
		require.ErrorContains(t, f.Drain(), "replies unsent")
		require.NoError(t, f.Close(t.Context()))
		assert.Equal(t, time.Minute, time.Since(start))
	})
}

func TestFloodIsStoredButNotAllAnswered(t *testing.T) {
	withHub(t, func(t *testing.T, f *fixture) {
		f.Respond = hang
		require.NoError(t, f.Hear(t.Context(), message(0, "hang"), f.send))
		for n := 1; n < 120; n++ {
			require.NoError(t, f.Hear(t.Context(), message(n, "hi"), f.send))
		}
		require.NoError(t, f.Close(t.Context()))
		assert.Len(t, f.sent, 99)
		assert.Len(t, f.Texts("r"), 120)
		assert.Contains(t, f.Log(), "too many messages")
	})
}

func TestPartlySentReplyIsNotRepeated(t *testing.T) {
	withHub(t, func(t *testing.T, f *fixture) {
		f.Respond = hang
		for range 2 {
			require.NoError(t, f.Hear(t.Context(), message(1, "good bad more"), f.send))
			synctest.Wait()
		}
		assert.Equal(t, []string{"good"}, f.sent)
		assert.Contains(t, f.Log(), "send part 2: refused")
	})
}

func TestRateLimitIsWaitedOut(t *testing.T) {
	withHub(t, func(t *testing.T, f *fixture) {
		var tries []time.Time
		require.NoError(t, f.Hear(t.Context(), message(1, "hi"), func(context.Context, int, string) (string, error) {
			if tries = append(tries, time.Now()); len(tries) == 1 {
				return "", backoff.RetryAfter(40)
			}
			return "p1", nil
		}))
		require.NoError(t, f.Close(t.Context()))
		require.Len(t, tries, 2)
		assert.Equal(t, 40*time.Second, tries[1].Sub(tries[0]))
	})
}

func TestRedeliveryAfterARenameIsAnsweredOnce(t *testing.T) {
	withHub(t, func(t *testing.T, f *fixture) {
		require.NoError(t, f.Hear(t.Context(), message(1, "ask @U12"), nil)) // stored, and never answered
		for _, text := range []string{"ask @Ben", "ask @U12"} {
			require.NoError(t, f.Hear(t.Context(), message(1, text), f.send))
			synctest.Wait()
		}
		assert.Equal(t, []string{"ok"}, f.sent)
		assert.Equal(t, []string{"ask @Ben"}, f.Texts("r"))
	})
}

func BenchmarkHear(b *testing.B) {
	for _, rooms := range []int{1, 100, 1000} {
		b.Run(strconv.Itoa(rooms)+" rooms", func(b *testing.B) {
			rig := chattest.NewRig(b)
			hub, err := chat.NewHub(b.Context(), rig.Bot, chat.Format{Limit: 2000, Escape: html.EscapeString}, 0, rig.Logger)
			require.NoError(b, err)
			for n := 0; b.Loop(); n++ {
				heard := message(n, "I want thai")
				heard.Room = strconv.Itoa(n % rooms)
				require.NoError(b, hub.Hear(b.Context(), heard, nil))
			}
		})
	}
}

func TestOversizedInput(t *testing.T) {
	withHub(t, func(t *testing.T, f *fixture) {
		named := message(1, "hi")
		named.Name = strings.Repeat("🍜", 128)
		require.NoError(t, f.Hear(t.Context(), named, nil))
		require.NoError(t, f.Hear(t.Context(), message(2, strings.Repeat("a", state.MaxText+1)), f.send), "a redelivery would not help")
		assert.Equal(t, []string{"hi"}, f.Texts("r"))
		assert.Contains(t, f.Log(), "the limit is")
	})
}
