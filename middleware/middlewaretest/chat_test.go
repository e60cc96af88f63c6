package middlewaretest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/middleware"
	mt "github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/state"
)

func outing(t *testing.T) *state.Schema {
	t.Helper()
	schema, err := state.Starter("outing")
	require.NoError(t, err)
	return schema
}

// spy is a test that may fail without failing the real one.
type spy struct {
	testing.TB
	mu       sync.Mutex
	output   strings.Builder
	failed   bool
	cleanups []func()
}

// runSpied runs a test to its end, and returns its output and whether it failed.
func runSpied(t *testing.T, test func(testing.TB)) (string, bool) {
	s := &spy{TB: t}
	var wg sync.WaitGroup
	wg.Go(func() { test(s) })
	wg.Wait()
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	return s.output.String(), s.failed
}

func (s *spy) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.output.Write(p)
}

func (s *spy) Errorf(format string, args ...any) { s.failed = true; fmt.Fprintf(s, format, args...) }
func (s *spy) Fatalf(format string, args ...any) { s.Errorf(format, args...); runtime.Goexit() }
func (s *spy) Fatal(args ...any)                 { s.Fatalf("%s", fmt.Sprint(args...)) }
func (s *spy) Failed() bool                      { return s.failed }
func (s *spy) Output() io.Writer                 { return s }
func (s *spy) Cleanup(cleanup func())            { s.cleanups = append(s.cleanups, cleanup) }

func TestMeaningsPassThroughTheRealTracker(t *testing.T) {
	chat := mt.NewChat(t, outing(t))
	chat.Say("ana", "this", mt.Label("restaurant", "find"), mt.Want("cuisine", "thai", "sushi"), mt.Want("date", "friday"))
	chat.Say("ben", "this", mt.Veto("cuisine", "thai"), mt.Any("date"), mt.Want("people", "500"))
	chat.Say("cara", "lol")
	chat.Expect("restaurant.cuisine", state.Proposed, "japanese")
	chat.Expect("restaurant.date", state.Agreed, "2027-03-05")
	chat.Expect("restaurant.people", state.Empty, "")
	chat.ExpectTopic("restaurant", "find")
	assert.Len(t, chat.State().Rejected, 1)

	chat.Say("ana", "also", mt.NewTopic(), mt.OnGoal("g2", mt.Label("restaurant", "book"), mt.Want("date", "saturday")), mt.Want("taxi.time", "6pm"))
	chat.Expect("g1.date", state.Agreed, "2027-03-05")
	chat.Expect("g2.date", state.Agreed, "2027-03-06")
	chat.Expect("taxi.time", state.Agreed, "18:00")
	assert.True(t, chat.State().Segment().NewTopic)
}

func TestScriptedFailures(t *testing.T) {
	chat := mt.NewChat(t, outing(t))
	chat.Extractor.On("thai", mt.Want("cuisine", "thai")).Fail(errors.New("down"))
	chat.Say("ana", "???", mt.Unreadable(errors.New("nonsense")))
	chat.Say("ben", "thai")
	assert.Equal(t, 2, chat.State().Unread, "an outage sets nothing aside")
	assert.Equal(t, 1, chat.Extractor.Calls())

	chat.Extractor.Fail(nil)
	chat.Expect("restaurant.cuisine", state.Agreed, "thai")
	assert.Equal(t, "m1", chat.State().Rejected[0].Message)
}

func TestChainRecordsWhatReachesIt(t *testing.T) {
	chain := &mt.Chain{Reply: "noted"}
	chat := mt.NewChat(t, outing(t)).Wrap(chain)
	assert.Zero(t, chain.Last())
	chat.Say("ana", "thai please", mt.Want("cuisine", "thai"))
	assert.Equal(t, "noted", chat.Ask("ben", "well?"))

	call := chain.Last()
	assert.Equal(t, "well?", call.Inputs["input"])
	assert.Contains(t, call.Inputs[middleware.HistoryKey], "ana: thai please")
	assert.Equal(t, "ben", call.Message.Speaker)
	assert.Equal(t, "thai", call.State.Goals[0].Slots["cuisine"].Value.String())

	chain.Err = context.DeadlineExceeded
	_, err := chat.Bot.Answer(t.Context(), chat.Message("ben", "again"))
	assert.ErrorIs(t, err, chain.Err)
	assert.Len(t, chain.Calls(), 2)
}

func TestAFailureShowsTheChatAndItsState(t *testing.T) {
	for want, fail := range map[string]func(testing.TB, *mt.Chat){
		`restaurant.cuisine is conflict "", want agreed "thai"`: func(_ testing.TB, c *mt.Chat) { c.Expect("restaurant.cuisine", state.Agreed, "thai") },
		"the topic is restaurant/find, want taxi/book":          func(_ testing.TB, c *mt.Chat) { c.ExpectTopic("taxi", "book") },
		`no slot "cusine"`:        func(_ testing.TB, c *mt.Chat) { c.Expect("restaurant.cusine", state.Empty, "") },
		"with its domain or goal": func(_ testing.TB, c *mt.Chat) { c.Expect("cuisine", state.Empty, "") },
		`no goal "hotel"`:         func(_ testing.TB, c *mt.Chat) { c.Goal("hotel") },
		"no bot to ask":           func(_ testing.TB, c *mt.Chat) { c.Ask("ana", "hello?") },
		"no speaker":              func(_ testing.TB, c *mt.Chat) { c.Say("", "hello") },
		"no scripted extractor":   func(t testing.TB, c *mt.Chat) { mt.ChatOn(t, c.Tracker, nil).Message("ana", "hi", mt.NewTopic()) },
		"any other assertion":     func(t testing.TB, _ *mt.Chat) { assert.Fail(t, "any other assertion") },
	} {
		output, failed := runSpied(t, func(spied testing.TB) {
			chat := mt.NewChat(spied, outing(t))
			chat.Say("ana", "thai please", mt.Label("restaurant", "find"), mt.Want("cuisine", "thai"))
			chat.Say("ben", "not thai", mt.Veto("cuisine", "thai"))
			chat.State()
			fail(spied, chat)
		})
		assert.True(t, failed, want)
		for _, shown := range []string{want, "ben: not thai", "Conflict over cuisine between ana and ben."} {
			assert.Contains(t, output, shown)
		}
	}
}
