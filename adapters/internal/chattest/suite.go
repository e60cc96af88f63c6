package chattest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Run tests an adapter. Start connects a new one to the rig's bot.
func Run(t *testing.T, start func(*testing.T, *Rig) Platform) {
	var running sync.WaitGroup // unlike t.Parallel, has no limit: these tests mostly wait
	defer running.Wait()
	for name, test := range map[string]func(*testing.T, *Rig, Platform){
		"ends in the reference state":          conversation,
		"replies only when addressed":          addressing,
		"links its reply":                      linking,
		"stores before acknowledging":          outage,
		"keeps order and finishes at shutdown": ordering,
		"splits a long reply":                  splitting,
		"retries a limited or failed post":     retrying,
		"goes on after a failure":              failing,
		"drops the stances of who leaves":      leaving,
	} {
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				rig := NewRig(t)
				test(t, rig, start(t, rig))
			})
		})
	}
}

func (p Platform) say(lines ...Line) {
	for _, line := range lines {
		p.Deliver(p.Say(line))
	}
}

func ask(n int, text string) Line { return Line{N: n, From: Ana, Text: text, Mention: true} }

func texts(posts []Post) (all []string) {
	for _, post := range posts {
		all = append(all, post.Text)
	}
	return all
}

func echo(_ context.Context, asked string) (string, error) {
	return strings.TrimPrefix(asked, "@parley "), nil
}

func addressing(t *testing.T, r *Rig, p Platform) {
	r.Respond = echo
	p.say(
		Line{N: 1, From: Ana, Text: "parley is quiet"},
		Line{N: 2, From: OtherBot, Text: "from a bot", Mention: true},
		Line{N: 3, From: Self, Text: "from itself", Mention: true},
		ask(4, "mentioned"),
		Line{N: 5, From: Ben, Text: "in private", Direct: true},
	)
	p.Deliver(p.Edit(ask(1, "edited to mention")))
	p.Stop()
	assert.ElementsMatch(t, []string{"mentioned", "in private"}, texts(r.Posts(0)))
	assert.Equal(t, []string{"in private"}, r.Texts(p.Direct))
	r.State(p.Group)
	assert.Equal(t, []string{"@parley edited to mention", "@parley mentioned"}, r.Texts(p.Group))
}

func linking(t *testing.T, r *Rig, p Platform) {
	offers := []string{"How about Casa Verde?", "Or how about Sakura House?", "Good."}
	r.Respond = func(context.Context, string) (string, error) { return offers[r.turns.Load()-1], nil }
	p.say(ask(1, "where could we have dinner?"), ask(2, "anywhere else?"))
	p.say(Line{N: 3, From: Ben, Text: "yes, that one", ReplyTo: r.Posts(2)[0].N})
	p.Stop()
	assert.Len(t, r.Posts(0), 3, "a reply to the bot is answered")
	goal, _ := r.State(p.Group).Current("restaurant")
	assert.Equal(t, "Casa Verde", goal.Slots["place"].Value.String())
}

func outage(t *testing.T, r *Rig, p Platform) {
	r.store.down.Store(true)
	stored := make(chan []string, 1)
	go func() {
		p.say(ask(1, "anyone there?"))
		stored <- r.Texts(p.Group)
	}()
	r.Await(func() bool { return r.store.refused.Load() >= 2 })
	r.store.down.Store(false)
	if atAck := <-stored; !p.NoAck {
		assert.Equal(t, []string{"@parley anyone there?"}, atAck)
	}
	p.Stop()
	assert.Len(t, r.Posts(0), 1)
	assert.Contains(t, r.Log(), "the store is down")
}

func ordering(t *testing.T, r *Rig, p Platform) {
	release := make(chan struct{})
	r.Respond = func(ctx context.Context, asked string) (string, error) {
		if asked == "@parley q1" {
			<-release
		}
		return echo(ctx, asked)
	}
	want := []string{"other room"}
	for n := 1; n <= 20; n++ { // all are acknowledged while the first answer hangs
		want = append(want, fmt.Sprint("q", n))
		p.say(ask(n, want[n]), ask(1, "q1"))
	}
	p.say(Line{N: 30, From: Ben, Text: "other room", Direct: true})
	r.Posts(1)
	close(release)
	p.Stop()
	assert.Equal(t, want, texts(r.Posts(0)))
}

func splitting(t *testing.T, r *Rig, p Platform) {
	long := strings.Repeat("🍜🍜🍜 ", 1500)
	r.Respond = func(context.Context, string) (string, error) { return long, nil }
	p.say(ask(1, "list them all"))
	p.Stop()
	parts := texts(r.Posts(0))
	assert.Equal(t, long, strings.Join(parts, " ")+" ")
	assert.Len(t, parts, 10500/p.Limit+1)
	for _, part := range parts {
		assert.LessOrEqual(t, len(utf16.Encode([]rune(part))), p.Limit)
	}
}

func retrying(t *testing.T, r *Rig, p Platform) {
	r.Refuse(http.StatusTooManyRequests, http.StatusInternalServerError)
	p.say(ask(1, "hello"))
	p.Stop()
	assert.Equal(t, []string{"ok"}, texts(r.Posts(0)))
	assert.EqualValues(t, 1, r.turns.Load())
}

func failing(t *testing.T, r *Rig, p Platform) {
	r.Respond = func(ctx context.Context, asked string) (string, error) {
		switch asked {
		case "@parley fail":
			return "", errors.New("no model")
		case "@parley panic":
			panic("a bug in the chain")
		}
		return echo(ctx, asked)
	}
	r.Refuse(http.StatusForbidden)
	p.say(ask(1, "fail"), ask(2, "panic"), ask(3, "refused"), ask(4, "fine"))
	require.Equal(t, []string{"fine"}, texts(r.Posts(1)), "a refusal is not retried")
	p.say(ask(3, "refused"))
	p.Stop()
	assert.Equal(t, []string{"fine", "refused"}, texts(r.Posts(0)), "a redelivery sends the stored reply")
	assert.EqualValues(t, 4, r.turns.Load())
	assert.Contains(t, r.Log(), "no model")
	assert.Contains(t, r.Log(), "a bug in the chain")
}

func leaving(t *testing.T, r *Rig, p Platform) {
	p.say(Line{N: 1, From: Ana, Text: "I want thai for dinner"}, Line{N: 2, From: Ben, Text: "I'd rather have greek"})
	p.Deliver(p.Leave(Ben))
	p.Stop()
	assert.Equal(t, []string{p.SpeakerID(Ana.N)}, r.Participants(p.Group))
}
