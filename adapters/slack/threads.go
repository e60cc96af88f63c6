package slack

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const maxThreads = 10_000

// thread names a thread by the timestamp of its first message.
type thread struct{ channel, root string }

// threads remembers the latest message of recent threads. Slack says only which
// thread a message is in, but "yes, that one" answers the message just above it.
type threads struct {
	mu     sync.Mutex
	latest *simplelru.LRU[thread, link]
}

type link struct{ ts, previous string }

func newThreads() *threads {
	latest, _ := simplelru.NewLRU[thread, link](maxThreads, nil) // fails only for a size below 1
	return &threads{latest: latest}
}

// add notes a message and returns the one before it, or the root if that is not known.
func (t *threads) add(in thread, ts string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	last, ok := t.latest.Get(in)
	switch {
	case !ok:
		last.ts = in.root
	case ts == last.ts:
		return last.previous
	case parseTime(ts).Before(parseTime(last.ts)):
		return in.root
	}
	t.latest.Add(in, link{ts: ts, previous: last.ts})
	return last.ts
}
