package middleware

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/parley-dst/parley/internal/ledger"
	"github.com/parley-dst/parley/state"
)

var errNoReading = errors.New("the extractor gave no usable reading")

// reader has a room's unread messages read, oldest first.
//
// If a batch fails, it tries the oldest message alone and grows its batches
// again from there. If that fails too, it tries the newest message as a witness.
// Only a message that fails alone, before and after a witness succeeds, is set aside.
type reader struct {
	*Tracker
	room  *room
	limit int
}

// step reads one batch, and reports whether more is unread up to a log position.
func (r *reader) step(ctx context.Context, upTo int64) (behind bool, err error) {
	if unread, err := r.room.ledger.Backlog(ctx, upTo); err != nil || unread == 0 {
		return false, err
	}
	job, err := r.room.ledger.Next(ctx, r.limit)
	if err != nil || len(job.Messages) == 0 {
		return false, err
	}
	failure, err := r.read(ctx, job)
	switch {
	case err != nil:
		return false, err
	case failure == nil:
		r.limit = min(2*r.limit, r.config.Batch)
	case errors.Is(failure, ErrUnavailable):
		return false, failure
	case len(job.Messages) > 1:
		r.limit = 1
	default:
		if err := r.isolate(ctx, job, failure); err != nil {
			return false, err
		}
	}
	unread, err := r.room.ledger.Backlog(ctx, upTo)
	return unread > 0, err
}

// read has a job extracted and stores the result. It returns the extractor's
// failure apart from the store's error.
func (r *reader) read(ctx context.Context, job ledger.Job) (failure, err error) {
	proposed, report := r.extract(ctx, job)
	if report.Err == nil {
		var readings []state.Reading
		var stuck bool
		if readings, stuck, err = r.room.ledger.Commit(ctx, job, proposed); err == nil {
			report.Read = len(readings)
			for _, reading := range readings {
				report.Rejected += len(reading.Rejected)
			}
		}
		if stuck {
			report.Err = errNoReading
		}
	}
	r.report(ctx, report)
	return report.Err, err
}

// isolate finds out whether a message that failed alone is itself the cause.
func (r *reader) isolate(ctx context.Context, suspect ledger.Job, failure error) error {
	witness, err := r.room.ledger.Witness(ctx, suspect)
	if err != nil || len(witness.Messages) == 0 {
		return errors.Join(failure, err)
	}
	// The witness is read out of turn, so its reading is not kept.
	proposed, report := r.extract(ctx, witness)
	if r.report(ctx, report); report.Err != nil || !slices.ContainsFunc(proposed, func(reading state.Reading) bool {
		return reading.Message == witness.Messages[0].ID && strings.TrimSpace(reading.Summary) != ""
	}) {
		return failure
	}
	if failure, err = r.read(ctx, suspect); err != nil || failure == nil || errors.Is(failure, ErrUnavailable) {
		return errors.Join(failure, err)
	}
	r.config.Logger.WarnContext(ctx, "parley: message set aside", "room", r.room.name, "message", suspect.Messages[0].ID, "error", failure)
	// The cause is only logged: an error may quote anyone's text, and the room's log must be erasable by speaker.
	return r.room.ledger.SetAside(ctx, suspect, "the message could not be read")
}

// extract calls the extractor, within the tracker's limits.
func (r *reader) extract(ctx context.Context, job ledger.Job) (proposed []state.Reading, report ReadReport) {
	report = ReadReport{Room: r.room.name, Messages: len(job.Messages), Start: time.Now()}
	select {
	case r.calls <- struct{}{}:
		defer func() { <-r.calls }()
	case <-ctx.Done():
		report.Err = fmt.Errorf("%w: %w", ErrUnavailable, ErrClosed)
		return nil, report
	}
	report.Start = time.Now()
	defer func() {
		if cause := recover(); cause != nil {
			report.Err = fmt.Errorf("the extractor panicked: %v", cause)
		}
		report.Duration = time.Since(report.Start)
	}()
	ctx, cancel := context.WithTimeout(ctx, r.config.Timeout)
	defer cancel()
	extraction, err := r.extractor.Extract(ctx, job.Batch)
	report.Usage, report.Err = extraction.Usage, err
	return extraction.Readings, report
}

func (r *reader) report(ctx context.Context, report ReadReport) {
	if r.config.Logger.Enabled(ctx, slog.LevelDebug) {
		r.config.Logger.DebugContext(ctx, "parley: extraction", "room", report.Room, "messages", report.Messages, "read", report.Read,
			"rejected", report.Rejected, "input_tokens", report.Usage.Input, "output_tokens", report.Usage.Output, "duration", report.Duration)
	}
	if r.config.OnRead != nil {
		r.room.hook("OnRead", func() { r.config.OnRead(ctx, report) })
	}
}
