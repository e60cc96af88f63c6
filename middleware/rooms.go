package middleware

import (
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Idle rooms stay in memory up to idleBudget bytes, each counted as its recent
// messages plus roomWeight. The others are read from the store when next needed.
const (
	idleBudget = 64 << 20
	roomWeight = 16 << 10
)

// rooms holds the rooms in use, and a cache of idle ones.
type rooms struct {
	create func(name string) *room

	mu      sync.Mutex
	busy    map[string]*room
	idle    *simplelru.LRU[string, *room]
	weight  int // of the idle rooms
	closed  bool
	drained chan struct{} // closed once none is busy after close
	drain   func()
}

func newRooms(create func(name string) *room) *rooms {
	s := &rooms{create: create, busy: map[string]*room{}, drained: make(chan struct{})}
	s.idle, _ = simplelru.NewLRU(math.MaxInt, func(_ string, r *room) { s.weight -= r.weight }) // fails only for a size below 1
	s.drain = sync.OnceFunc(func() { close(s.drained) })
	return s
}

// acquire returns the one room with that name, which the caller must release.
func (s *rooms) acquire(name string, evenIfClosed bool) (*room, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed && !evenIfClosed {
		return nil, ErrClosed
	}
	r, ok := s.busy[name]
	if !ok {
		if r, ok = s.idle.Peek(name); ok {
			s.idle.Remove(name)
		} else {
			r = s.create(name)
		}
		s.busy[name] = r
	}
	r.users++
	return r, nil
}

// retain takes a further hold on a room, for work in the background. It reports
// false if the room is no longer in use.
func (s *rooms) retain(r *room) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.users == 0 {
		return false
	}
	r.users++
	return true
}

func (s *rooms) release(r *room) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.users--; r.users > 0 {
		return
	}
	delete(s.busy, r.name)
	r.weight = roomWeight + r.ledger.Weight()
	s.idle.Add(r.name, r)
	for s.weight += r.weight; s.weight > idleBudget; {
		s.idle.RemoveOldest()
	}
	if s.closed && len(s.busy) == 0 {
		s.drain()
	}
}

// close refuses new users. It returns a channel that closes when the last is
// done, and the rooms that are still in use.
func (s *rooms) close() (<-chan struct{}, []*room) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = true; len(s.busy) == 0 {
		s.drain()
	}
	return s.drained, slices.Collect(maps.Values(s.busy))
}

func (s *rooms) isClosed() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed
}
