package middleware_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/state/store"
)

var (
	outing, _ = state.Starter("outing")
	noon      = time.Date(2027, 3, 4, 12, 0, 0, 0, time.UTC)
	quiet     = slog.New(slog.DiscardHandler)
)

// terse reads messages of the form "want restaurant.cuisine thai", with an
// optional goal as in "restaurant.cuisine.g2". "same" wants what the message before
// did, as its text stood then; "echo" also quotes it; "poison" cannot be read.
type terse struct {
	mu      sync.Mutex
	batches [][]string
	before  func(context.Context, state.Batch) error
}

func (e *terse) Extract(ctx context.Context, batch state.Batch) (middleware.Extraction, error) {
	var ids []string
	for _, message := range batch.Unread() {
		ids = append(ids, message.ID)
	}
	e.mu.Lock()
	e.batches = append(e.batches, ids)
	before := e.before
	e.mu.Unlock()
	if before != nil {
		if err := before(ctx, batch); err != nil {
			return middleware.Extraction{}, err
		}
	}
	result := middleware.Extraction{Usage: middleware.Usage{Calls: 1}}
	previous := ""
	for _, entry := range slices.Concat(batch.Earlier, batch.Entries) {
		text := entry.Message.Text
		meant := strings.Replace(text, "same", previous, 1)
		quote := text
		if text == "echo" {
			meant, quote = previous, previous
		}
		if previous = text; !entry.Unread() {
			continue
		}
		if text == "poison" {
			return middleware.Extraction{}, errors.New("refused")
		}
		reading := state.Reading{Message: entry.Message.ID, Summary: "said " + meant}
		if words := strings.SplitN(meant, " ", 3); len(words) == 3 && strings.Contains(words[1], ".") {
			domain, slot, _ := strings.Cut(words[1], ".")
			slot, goal, _ := strings.Cut(slot, ".")
			reading.Changes = []state.Change{{Op: state.Op(words[0]), Goal: goal, Domain: domain, Slot: slot, Value: words[2], Quote: quote}}
		}
		result.Readings = append(result.Readings, reading)
	}
	return result, nil
}

func (e *terse) first(before func(context.Context, state.Batch) error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.before = before
}

func (e *terse) fail(err error) {
	e.first(func(context.Context, state.Batch) error { return err })
}

// hold makes extractions wait. The channel reports each one that has started.
func (e *terse) hold() (started <-chan struct{}, release func()) {
	entered, gate := make(chan struct{}, 1024), make(chan struct{})
	e.first(func(ctx context.Context, _ state.Batch) error {
		entered <- struct{}{}
		select {
		case <-gate:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	return entered, sync.OnceFunc(func() { close(gate) })
}

func (e *terse) calls() [][]string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.batches)
}

// chat drives one room, with a message a second.
type chat struct {
	t testing.TB
	*middleware.Tracker
	extractor *terse
	store     store.Store
	count     int
}

func newChat(t testing.TB, config middleware.Config) *chat {
	t.Helper()
	if config.Store == nil {
		config.Store = store.NewMemory()
	}
	config.Logger = quiet
	c := &chat{t: t, extractor: &terse{}, store: config.Store}
	var err error
	c.Tracker, err = middleware.New(outing, c.extractor, config)
	require.NoError(t, err)
	return c
}

// replica returns another tracker on the same store.
func (c *chat) replica() *chat {
	other := newChat(c.t, middleware.Config{Store: c.store})
	other.count = c.count
	return other
}

func (c *chat) message(speaker, text string) state.Message {
	c.count++
	return state.Message{
		Room: "room", ID: fmt.Sprintf("m%d", c.count), Speaker: speaker, Name: strings.ToUpper(speaker[:1]) + speaker[1:],
		Time: noon.Add(time.Duration(c.count) * time.Second), Text: text,
	}
}

func (c *chat) say(speaker, text string) state.Message {
	c.t.Helper()
	message := c.message(speaker, text)
	require.NoError(c.t, c.Observe(c.t.Context(), message))
	return message
}

func (c *chat) chatter(count int) {
	for range count {
		c.say("zoe", "chatter")
	}
}

func (c *chat) edit(message state.Message, text string) {
	c.t.Helper()
	message.Text = text
	require.NoError(c.t, c.Edit(c.t.Context(), message))
}

func (c *chat) sync() state.Snapshot {
	c.t.Helper()
	snap, err := c.Sync(c.t.Context(), "room")
	require.NoError(c.t, err)
	require.False(c.t, snap.Stale)
	return snap
}

// log returns every byte that the store holds for the room.
func (c *chat) log() string {
	c.t.Helper()
	records, _, err := c.store.Read(c.t.Context(), "room", 0, 1<<20)
	require.NoError(c.t, err)
	all, err := c.store.Checkpoint(c.t.Context(), "room")
	require.NoError(c.t, err)
	for _, record := range records {
		all = append(all, record.Data...)
	}
	return string(all)
}

// wants returns who wants what on a restaurant slot.
func wants(snap state.Snapshot, slot string) map[string]string {
	goal, _ := snap.Current("restaurant")
	all := map[string]string{}
	for speaker, stance := range goal.Slots[slot].Speakers {
		for _, value := range stance.Want {
			all[speaker] += value.String()
		}
	}
	return all
}

// modelFunc is a model that maps the text of a prompt to a reply.
type modelFunc func(ctx context.Context, prompt string) (string, error)

func (f modelFunc) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	var prompt strings.Builder
	for _, message := range messages {
		for _, part := range message.Parts {
			prompt.WriteString(part.(llms.TextContent).Text)
		}
	}
	reply, err := f(ctx, prompt.String())
	var settings llms.CallOptions
	for _, option := range options {
		option(&settings)
	}
	if err == nil && settings.StreamingFunc != nil {
		err = settings.StreamingFunc(ctx, []byte(reply))
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: reply}}}, err
}

func (f modelFunc) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, f, prompt, options...)
}

// recorder is a model that keeps its prompts and numbers its replies.
type recorder struct {
	mu      sync.Mutex
	prompts []string
}

func (r *recorder) model() llms.Model {
	return modelFunc(func(_ context.Context, prompt string) (string, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.prompts = append(r.prompts, prompt)
		return fmt.Sprintf("reply %d", len(r.prompts)), nil
	})
}

func (r *recorder) last() string { return r.prompts[len(r.prompts)-1] }
