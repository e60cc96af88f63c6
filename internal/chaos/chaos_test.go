package chaos

import (
	"bytes"
	"context"
	"encoding/hex"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/parley-dst/parley/internal/pgtest"
	"github.com/parley-dst/parley/state"
)

var (
	full = flag.Bool("full", false, "send 10,000 messages over 100 rooms")
	seed = flag.Uint64("seed", 1, "seeds the messages, the duplicates and the kills; timing and model faults still vary")
)

// senders is how many deliveries are in flight.
const senders = 24

func TestNothingIsLost(t *testing.T) {
	count, rooms, kills := 1000, 10, 6
	if *full {
		count, rooms, kills = 10_000, 100, 30
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	chats, deliveries := script(random, count, rooms)
	c := newCluster(t)

	// The short buffer keeps the senders from finishing ahead of the faults.
	acknowledged, sent := make(chan struct{}, 2*senders), make(chan error, 1)
	var replies replyLog
	go func() {
		sent <- send(t.Context(), c, deliveries, &replies, acknowledged)
		close(acknowledged)
	}()
	done := 0
	for range acknowledged {
		switch done++; {
		case done == len(deliveries)/2:
			c.database.Crash()
			c.database.Start()
		case done%(len(deliveries)/kills) == 1:
			victim := random.IntN(replicas)
			c.kill(victim)
			c.start(victim)()
		}
	}
	require.NoError(t, <-sent)

	a := newAudit(t, c, replies.texts)
	for room, messages := range chats {
		a.room(room, messages)
	}
	a.actions()
	dump := pgtest.Dump(t, c.database.URL)
	assert.False(t, bytes.Contains(dump, hex.AppendEncode(nil, []byte(regretted))), "edited or deleted text is still stored")
	t.Logf("%d messages in %d deliveries, with %d retries; %d set aside; %d bookings run, %d claims left unknown",
		count, len(deliveries), c.retries.Load(), a.setAside, len(a.booked), a.unknown)
}

// regretted marks the text of a message that is later edited or deleted.
const regretted = "regretted"

// delivery is one webhook.
type delivery struct {
	path    string
	message state.Message
}

// script returns what each room must hold in the end, and the deliveries that
// get it there. Some are late and some come twice, so an edit or a deletion can
// overtake its message.
func script(random *rand.Rand, count, rooms int) (chats map[string][]state.Message, deliveries []delivery) {
	chats = map[string][]state.Message{}
	due := make([][]delivery, count)
	schedule := func(at int, path string, message state.Message) {
		later := at + random.IntN(count-at)
		times := []int{at}
		switch random.IntN(20) {
		case 0:
			times = []int{later}
		case 1, 2:
			times = []int{at, later}
		case 3, 4, 5:
			times = []int{at, at}
		}
		for _, at := range times {
			due[at] = append(due[at], delivery{path, message})
		}
	}

	start, room := time.Date(2027, 3, 4, 18, 0, 0, 0, time.UTC), 0
	for i := range count {
		if random.IntN(3) == 0 { // Bursts make replicas race in one room.
			room = random.IntN(rooms)
		}
		message := state.Message{
			Room: fmt.Sprint("room", room), ID: fmt.Sprint("m", i), Speaker: fmt.Sprint("u", random.IntN(5)),
			Time: start.Add(time.Duration(i) * time.Second), Text: fmt.Sprint("from gate ", i),
		}
		kind, soon := random.IntN(20), min(i+random.IntN(60), count-1)
		switch kind {
		case 0, 1:
			message.Text = fmt.Sprint("to ", regretted, " ", i)
		case 2, 3, 4, 5, 6:
			message.Text = bookIt
		}
		schedule(i, "/message", message)
		switch kind {
		case 0:
			schedule(soon, "/delete", message)
			continue
		case 1:
			message.Text, message.Edited = fmt.Sprint("to pier ", i), message.Time.Add(time.Minute)
			schedule(soon, "/edit", message)
		}
		chats[message.Room] = append(chats[message.Room], message)
	}
	return chats, slices.Concat(due...)
}

// replyLog holds every reply that a sender was given, by message ID.
type replyLog struct {
	mu    sync.Mutex
	texts map[string][]string
}

func (l *replyLog) add(id, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.texts == nil {
		l.texts = map[string][]string{}
	}
	l.texts[id] = append(l.texts[id], text)
}

func send(ctx context.Context, c *cluster, deliveries []delivery, replies *replyLog, acknowledged chan<- struct{}) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(senders)
	for _, d := range deliveries {
		group.Go(func() error {
			var reply string
			if err := c.call(ctx, func() int { return rand.IntN(replicas) }, d.path, d.message, &reply); err != nil {
				return err
			}
			if d.message.Text == bookIt {
				replies.add(d.message.ID, reply)
			}
			acknowledged <- struct{}{}
			return nil
		})
	}
	return group.Wait()
}
