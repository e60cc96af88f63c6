package middleware

import (
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/parley-dst/parley/internal/ledger"
	"github.com/parley-dst/parley/state"
)

// maxAwaited is the most batches that a reply waits for. A longer backlog
// drains in the background, and replies meanwhile see stale state.
const maxAwaited = 10

// room schedules the work on one room. It has a goroutine only while it reads
// or delivers events.
type room struct {
	tracker *Tracker
	name    string
	ledger  *ledger.Ledger
	turns   chan struct{} // held by the turn that is being answered

	users, weight int          // guarded by the tracker's rooms
	timeouts      atomic.Int64 // how often a wait for the state has been in vain

	mu      sync.Mutex
	wanted  int64  // the log position that the reader works towards
	current *round // nil if no reader runs
	timer   *time.Timer
	chatter int   // messages since the reader last started
	latest  int64 // the log position of the last of them
	events  []state.Event
}

// round is one step of a reader, which any number of callers may wait for.
type round struct {
	done chan struct{}
	err  error
	next *round // nil if the reader stopped
}

func (t *Tracker) newRoom(name string) *room {
	r := &room{tracker: t, name: name, turns: make(chan struct{}, 1)}
	var notify func([]state.Event)
	if t.config.OnEvent != nil {
		notify = r.notify
	}
	r.ledger = ledger.New(t.config.Store, t.schema, name, notify)
	return r
}

// read makes sure that a reader works towards a log position, and returns its
// current round. The reader keeps ctx's values, but no caller can cancel it.
func (r *room) read(ctx context.Context, upTo int64) *round {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.wanted = max(r.wanted, upTo)
	if r.current != nil {
		return r.current
	}
	first := &round{done: make(chan struct{})}
	if r.tracker.aborted.Err() != nil || !r.tracker.rooms.retain(r) {
		first.err = ErrClosed
		close(first.done)
		return first
	}
	r.current, r.chatter = first, 0
	go r.runReader(withoutScope(context.WithoutCancel(ctx)), r.wanted)
	return first
}

func (r *room) runReader(ctx context.Context, wanted int64) {
	defer r.tracker.rooms.release(r)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.tracker.aborted, cancel)()

	reader := reader{Tracker: r.tracker, room: r, limit: r.tracker.config.Batch}
	for more := true; more; {
		behind, err := reader.step(ctx, wanted)
		if err != nil {
			r.tracker.config.Logger.WarnContext(ctx, "parley: messages stay unread", "room", r.name, "error", err)
		}
		r.mu.Lock()
		finished := r.current
		finished.err, r.current = err, nil
		// After Close, only a caller who still waits starts another round.
		more = err == nil && (behind || r.wanted > wanted) && !r.tracker.rooms.isClosed()
		if wanted = r.wanted; more {
			r.current = &round{done: make(chan struct{})}
			finished.next = r.current
		}
		r.mu.Unlock()
		close(finished.done)
	}
}

// catchUp waits until the log is read up to a position, reading fails, or wait ends.
func (r *room) catchUp(ctx, wait context.Context, upTo int64) error {
	for round := (*round)(nil); ; round = round.next {
		if unread, err := r.ledger.Backlog(ctx, upTo); err != nil || unread == 0 {
			return err
		}
		if round == nil {
			round = r.read(ctx, upTo)
		}
		select {
		case <-round.done:
			if round.err != nil {
				return round.err
			}
		case <-wait.Done():
			return wait.Err()
		}
	}
}

// await is catchUp for a caller who goes on regardless, and learns from the
// snapshot whether it is stale. It waits for what is left of Config.Timeout
// after the time spent, and leaves the caller half of their own time.
func (r *room) await(ctx context.Context, upTo int64, spent time.Duration) {
	unread, err := r.ledger.Backlog(ctx, upTo)
	if err != nil || unread == 0 {
		return
	}
	if unread > maxAwaited*r.tracker.config.Batch {
		r.read(ctx, upTo)
		return
	}
	patience := max(0, r.tracker.config.Timeout-spent)
	if deadline, ok := ctx.Deadline(); ok {
		patience = min(patience, time.Until(deadline)/2)
	}
	wait, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := r.catchUp(ctx, wait, upTo); errors.Is(err, context.DeadlineExceeded) && wait.Err() != nil {
		r.timeouts.Add(1)
		r.tracker.config.Logger.WarnContext(ctx, "parley: going on with stale state", "room", r.name, "waited", spent+patience)
	}
}

// heard schedules the reading of chatter, if Config.ReadAfter asks for it.
func (r *room) heard(seq int64) {
	config := r.tracker.config
	if config.ReadAfter == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.chatter, r.latest = r.chatter+1, max(r.latest, seq)
	delay := config.ReadAfter
	if r.chatter >= config.Batch {
		delay = 0
	}
	// A pending timer holds the room, and whoever stops it takes over that hold.
	if r.timer == nil || !r.timer.Stop() {
		if r.tracker.rooms.isClosed() || !r.tracker.rooms.retain(r) {
			return
		}
	}
	upTo := r.latest
	r.timer = time.AfterFunc(delay, func() {
		defer r.tracker.rooms.release(r)
		// Another replica may have read or erased the chatter by now. The reader reports a failing store.
		_, _ = r.ledger.Head(r.tracker.aborted)
		r.read(context.Background(), upTo)
	})
}

func (r *room) stopTimer() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.timer != nil && r.timer.Stop() {
		r.tracker.rooms.release(r)
	}
}

// notify queues events. They are delivered apart from the work that caused them,
// so that a handler may call the tracker.
func (r *room) notify(events []state.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	running := len(r.events) > 0
	if r.events = append(r.events, events...); !running && len(events) > 0 && r.tracker.rooms.retain(r) {
		go r.deliver(events[0])
	}
}

func (r *room) deliver(event state.Event) {
	defer r.tracker.rooms.release(r)
	for more := true; more; {
		r.hook("OnEvent", func() { r.tracker.config.OnEvent(event) })
		r.mu.Lock()
		if r.events = r.events[1:]; len(r.events) > 0 {
			event = r.events[0]
		} else {
			r.events, more = nil, false
		}
		r.mu.Unlock()
	}
}

// hook runs a callback of the app's in the background, where the app could not
// keep a panic from ending the program.
func (r *room) hook(name string, call func()) {
	defer func() {
		if cause := recover(); cause != nil {
			r.tracker.config.Logger.Error("parley: a hook panicked", "room", r.name, "hook", name, "error", cause, "stack", string(debug.Stack()))
		}
	}()
	call()
}
