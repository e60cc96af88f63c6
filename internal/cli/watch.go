package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/parley-dst/parley/internal/cli/output"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// A run gives up on its model after this many failures in a row. A bad reply
// gets more tries, because a few odd messages can be the cause.
const (
	maxOutages  = 3
	maxFailures = 10
)

// watch keeps count of an extractor's work. Once the model is plainly down, it
// fails every batch at once, so that the rest of the chat is only stored.
type watch struct {
	middleware.Extractor
	timeout  time.Duration
	progress *output.Progress

	mu                sync.Mutex
	usage             middleware.Usage
	outages, failures int
	lastFailure       time.Time
	gaveUp            error
}

func (w *watch) Extract(ctx context.Context, batch state.Batch) (middleware.Extraction, error) {
	w.mu.Lock()
	gaveUp := w.gaveUp
	w.mu.Unlock()
	if gaveUp != nil {
		return middleware.Extraction{}, gaveUp
	}
	extraction, err := w.Extractor.Extract(ctx, batch)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no reply within the --timeout of %s: %w", w.timeout, context.DeadlineExceeded)
	}
	return extraction, err
}

func (w *watch) note(_ context.Context, report middleware.ReadReport) {
	w.progress.Add(report.Read)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.usage.Calls += report.Usage.Calls
	w.usage.Input += report.Usage.Input
	w.usage.Output += report.Usage.Output
	w.usage.Cached += report.Usage.Cached

	if report.Err == nil {
		w.outages, w.failures = 0, 0
		return
	}
	if w.gaveUp != nil || report.Start.Before(w.lastFailure) { // calls that failed side by side count once
		return
	}
	w.failures, w.lastFailure = w.failures+1, time.Now()
	if errors.Is(report.Err, middleware.ErrUnavailable) || errors.Is(report.Err, context.DeadlineExceeded) {
		w.outages++
	}
	if w.outages >= maxOutages || w.failures >= maxFailures {
		w.gaveUp = unavailable{report.Err}
	}
}

// unavailable makes the tracker take a failure for an outage, and set no message aside for it.
type unavailable struct{ error }

func (unavailable) Is(target error) bool { return target == middleware.ErrUnavailable }
