package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/parley-dst/parley/adapters/transcript"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// run feeds a chat to a tracker.
type run struct {
	tracker *middleware.Tracker
	chat    chat
	watch   *watch
	printer *printer
	each    bool
	tally   tally
}

// all plays the rooms side by side, enough of them to keep the model and the processors busy.
func (r *run) all(ctx context.Context, parallel int) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(parallel + runtime.GOMAXPROCS(0))
	for i, events := range r.chat.rooms {
		if running.Err() != nil {
			break
		}
		room := &roomRun{run: r, index: i, name: events[0].Message.Room}
		group.Go(func() error { return room.play(running, events) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

// roomRun is one room's part of a run.
type roomRun struct {
	*run
	index   int
	name    string
	held    map[string]bool // the IDs of the messages in the store
	latest  string          // the ID of the last message that needs reading
	shown   bool            // --each has printed the state, and there is nothing new to read
	failure error           // why the last read failed
}

func (r *roomRun) play(ctx context.Context, events []transcript.Event) error {
	before, err := r.tracker.History(ctx, r.name)
	if err != nil {
		return err
	}
	r.held = messageIDs(before)
	r.watch.progress.Add(countEntries(before, func(e state.Entry) bool { return e.Reading != nil }))
	resume := align(events, before)
	for i, event := range events {
		if i >= resume { // so that the batches are those of a run that never stopped
			if err := r.readBefore(ctx, event); err != nil {
				return err
			}
		}
		if err := r.apply(ctx, event); errors.Is(err, middleware.ErrIDReused) {
			return fmt.Errorf("%s:%d: %w; if this is another chat than the stored one, give it its own --room", r.chat.name, event.Line, err)
		} else if err != nil {
			return fmt.Errorf("%s:%d: %w", r.chat.name, event.Line, err)
		}
	}
	after, err := r.readAndShow(ctx, !r.shown)
	if err != nil {
		return err
	}
	r.tally.add(events, before, after, r.failure)
	return r.printer.finish(r.index, after)
}

// readBefore reads the unread before the bot speaks. It does so before a deletion
// too, unless the message is the latest: the tracker would, but not wait for long.
func (r *roomRun) readBefore(ctx context.Context, event transcript.Event) (err error) {
	id := event.Message.ID
	switch speaks := event.Kind == transcript.Post && event.Message.Role == state.Agent && !r.held[id]; {
	case speaks && r.each && !r.shown && r.latest != "":
		_, err = r.readAndShow(ctx, true)
	case speaks, event.Kind == transcript.Delete && r.held[id] && id != r.latest:
		err = r.sync(ctx)
	}
	return err
}

func (r *roomRun) apply(ctx context.Context, event transcript.Event) error {
	message := event.Message
	held := r.held[message.ID]
	r.held[message.ID] = event.Kind != transcript.Delete
	if event.Kind != transcript.Post {
		r.shown = false
	} else if needsReading(event) {
		r.shown, r.latest = false, message.ID
	}
	switch {
	case event.Kind == transcript.Delete:
		return r.tracker.Delete(ctx, r.name, message.ID)
	case event.Kind == transcript.Edit, held && !message.Edited.IsZero(): // a later export holds the edited text
		return r.tracker.Edit(ctx, message)
	}
	return r.tracker.Observe(ctx, message)
}

// sync reads the unread. If that fails, the room goes on, so that every message is stored.
func (r *roomRun) sync(ctx context.Context) error {
	_, err := r.tracker.Sync(ctx, r.name)
	if errors.Is(err, middleware.ErrStale) {
		r.failure = err
		return ctx.Err()
	}
	return err
}

func (r *roomRun) readAndShow(ctx context.Context, show bool) (state.History, error) {
	if err := r.sync(ctx); err != nil {
		return state.History{}, err
	}
	history, err := r.tracker.History(ctx, r.name)
	if err != nil || !show {
		return history, err
	}
	r.shown = !history.State.Stale
	return history, r.printer.show(r.index, history.State)
}
