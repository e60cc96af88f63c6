package middleware

import (
	"context"
	"errors"
	"time"

	"github.com/parley-dst/parley/state"
)

// ErrUnavailable marks an extractor's failure that has nothing to do with the
// messages, such as an outage or a wrong key. The tracker then stops at once,
// and sets no message aside.
var ErrUnavailable = errors.New("the extractor is unavailable")

// Extractor proposes readings. Whatever proposes them, they pass the same checks.
type Extractor interface {
	// Extract returns a reading for each unread message of the batch; one that
	// it leaves out stays unread. It is called for several rooms at once, and
	// must return when ctx ends.
	Extract(ctx context.Context, batch state.Batch) (Extraction, error)
}

// Extraction is an Extractor's result. Its Usage counts even beside an error.
type Extraction struct {
	Readings []state.Reading
	Usage    Usage
}

// Usage counts model calls and their tokens, as the provider reports them.
type Usage struct {
	Calls  int
	Input  int // Cached included
	Output int
	Cached int
}

// ReadReport describes one call of the Extractor, for telemetry.
type ReadReport struct {
	Room string
	// Messages counts the unread messages in the batch, Read those that now have
	// a reading, and Rejected the changes and labels that failed the checks.
	Messages, Read, Rejected int
	Usage                    Usage
	Start                    time.Time
	Duration                 time.Duration
	Err                      error
}
