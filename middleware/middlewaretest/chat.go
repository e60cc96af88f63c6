package middlewaretest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tmc/langchaingo/chains"

	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/internal/table"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

const (
	// How much of the chat a failure shows: messages, and characters of each.
	shownMessages = 40
	shownText     = 300

	closeTimeout = 10 * time.Second
)

// Chat plays one room's conversation in a test. A test that fails, whatever the
// assertion, logs the chat and its state. Its methods stop the test on an error,
// so other goroutines should pass what Message returns to the Bot or Tracker.
type Chat struct {
	Tracker   *middleware.Tracker
	Extractor *Extractor
	// Bot answers Ask. Wrap sets it, or assign one that is built on Tracker.
	Bot  *middleware.Bot
	Room string
	// Start is the time that messages count from, a second each. It is Thursday
	// 4 March 2027, 18:00 UTC, so that "friday" and recorded prompts never vary.
	Start time.Time

	t    testing.TB
	sent atomic.Int64
}

// NewChat returns a chat on a tracker of its own, which has a scripted extractor,
// logs to the test and is closed after it.
func NewChat(t testing.TB, schema *state.Schema) *Chat {
	t.Helper()
	script := &Extractor{}
	tracker, err := middleware.New(schema, script, middleware.Config{Logger: slog.New(slog.NewTextHandler(t.Output(), nil))})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		if err := tracker.Close(ctx); err != nil {
			t.Errorf("the tracker is still at work after the test: %v", err)
		}
	})
	return ChatOn(t, tracker, script)
}

// ChatOn returns a chat on the caller's tracker. Script is that tracker's
// extractor, or nil if it has a real one; lines then take no meanings.
func ChatOn(t testing.TB, tracker *middleware.Tracker, script *Extractor) *Chat {
	c := &Chat{Tracker: tracker, Extractor: script, Room: "room", Start: time.Date(2027, time.March, 4, 18, 0, 0, 0, time.UTC), t: t}
	t.Cleanup(func() {
		if t.Failed() {
			fmt.Fprintf(t.Output(), "at the end of the test:\n%s", c)
		}
	})
	return c
}

// Wrap sets the Bot, as Tracker.Wrap makes it.
func (c *Chat) Wrap(chain chains.Chain, plugins ...middleware.Plugin) *Chat {
	c.Bot = c.Tracker.Wrap(chain, plugins...)
	return c
}

// Message scripts the room's next message, "m1" first, without sending it.
// Use it to deliver a message twice, or from another goroutine.
func (c *Chat) Message(speaker, text string, meanings ...Meaning) state.Message {
	c.t.Helper()
	n := c.sent.Add(1)
	message := state.Message{Room: c.Room, ID: fmt.Sprint("m", n), Speaker: speaker, Text: text, Time: c.Start.Add(time.Duration(n) * time.Second)}
	switch {
	case len(meanings) == 0:
	case c.Extractor == nil:
		c.t.Errorf("%q has meanings, but the chat has no scripted extractor", text)
	default:
		c.Extractor.set(line{message.Room, message.ID, text}, meanings)
	}
	return message
}

// Say sends a line that needs no reply. It is read when the state is next needed.
func (c *Chat) Say(speaker, text string, meanings ...Meaning) {
	c.t.Helper()
	if err := c.Tracker.Observe(c.t.Context(), c.Message(speaker, text, meanings...)); err != nil {
		c.t.Fatalf("%s says %q: %v", speaker, text, err)
	}
}

// Ask sends a line to the Bot and returns its reply.
func (c *Chat) Ask(speaker, text string, meanings ...Meaning) string {
	c.t.Helper()
	if c.Bot == nil {
		c.t.Fatal("the chat has no bot to ask: call Wrap or set Bot")
	}
	reply, err := c.Bot.Answer(c.t.Context(), c.Message(speaker, text, meanings...))
	if err != nil {
		c.t.Fatalf("%s asks %q: %v", speaker, text, err)
	}
	return reply.Text
}

// State reads what is unread and returns the state, which is stale if that fails.
func (c *Chat) State() state.Snapshot {
	c.t.Helper()
	snap, err := c.Tracker.Sync(c.t.Context(), c.Room)
	if err != nil && !errors.Is(err, middleware.ErrStale) {
		c.t.Fatal(err)
	}
	return snap
}

// Goal returns the goal with an ID, or the one last discussed in a domain.
func (c *Chat) Goal(name string) state.Goal {
	c.t.Helper()
	snap := c.State()
	goal, ok := snap.Goal(name)
	if domain, known := c.Tracker.Schema().Domain(name); known {
		goal, ok = snap.Current(domain.Name)
	}
	if !ok {
		c.t.Fatalf("the room has no goal %q", name)
	}
	return goal
}

// Expect checks a slot, written "restaurant.time" or "g2.time". The value is as
// state.Value prints it, such as "19:30", and "" if there is none.
func (c *Chat) Expect(slot string, status state.Status, value string) {
	c.t.Helper()
	name, slotName := splitSlot(slot)
	if name == "" {
		c.t.Fatalf("write the slot %q with its domain or goal, as in restaurant.time", slot)
	}
	goal := c.Goal(name)
	known, ok := c.Tracker.Schema().Slot(goal.Domain, slotName)
	if !ok {
		c.t.Fatalf("the schema has no slot %q in %q", slotName, goal.Domain)
	}
	decision := goal.Slots[known.Name]
	if got := cmp.Or(decision.Status, state.Empty); got != status || decision.Value.String() != value {
		c.t.Errorf("%s is %s %q, want %s %q\n%s", slot, got, decision.Value, status, value, c)
	}
}

// ExpectTopic checks the domain and intent of the current segment.
func (c *Chat) ExpectTopic(domain, intent string) {
	c.t.Helper()
	if got := c.State().Segment(); got.Domain != domain || got.Intent != intent {
		c.t.Errorf("the topic is %s/%s, want %s/%s\n%s", got.Domain, got.Intent, domain, intent, c)
	}
}

// String returns the latest messages and the state as a table. It reads nothing.
func (c *Chat) String() string {
	history, err := c.Tracker.History(context.Background(), c.Room)
	if err != nil {
		return fmt.Sprintf("no state to show: %v\n", err)
	}
	var b strings.Builder
	for _, entry := range history.Entries[max(0, len(history.Entries)-shownMessages):] {
		if m := entry.Message; m != nil {
			fmt.Fprintf(&b, "%s: %s\n", plain.Name(m.Speaker), plain.Line(m.Text, shownText))
		}
	}
	b.WriteString("\n")
	_ = table.Write(&b, history.State) // a Builder takes every write
	return b.String()
}
