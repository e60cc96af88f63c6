package middlewaretest

import (
	"context"
	"fmt"
	"sync"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// Extractor is a middleware.Extractor that reads from a script. The zero
// Extractor is ready, and it is safe for concurrent use.
type Extractor struct {
	mu     sync.Mutex
	lines  map[line][]Meaning
	outage error
	calls  int
}

// line finds a script: by its text alone, or for one message of a Chat.
type line struct{ room, id, text string }

// On says what a text means, whoever sends it.
func (e *Extractor) On(text string, meanings ...Meaning) *Extractor {
	e.set(line{text: text}, meanings)
	return e
}

func (e *Extractor) set(key line, meanings []Meaning) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.lines == nil {
		e.lines = map[line][]Meaning{}
	}
	e.lines[key] = meanings
}

// Fail starts an outage: extractions fail with err, as a middleware.ErrUnavailable,
// until Fail(nil).
func (e *Extractor) Fail(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.outage = err
}

// Calls counts the extractions so far, failed ones included.
func (e *Extractor) Calls() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.calls
}

// Extract implements middleware.Extractor.
func (e *Extractor) Extract(_ context.Context, batch state.Batch) (middleware.Extraction, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.calls++
	if e.outage != nil {
		return middleware.Extraction{}, fmt.Errorf("%w: %w", middleware.ErrUnavailable, e.outage)
	}
	var result middleware.Extraction
	for _, message := range batch.Unread() {
		meanings, ok := e.lines[line{message.Room, message.ID, message.Text}]
		if !ok {
			meanings = e.lines[line{text: message.Text}]
		}
		s := newScript(message, meanings)
		if s.err != nil {
			return middleware.Extraction{}, s.err
		}
		result.Readings = append(result.Readings, s.reading)
	}
	return result, nil
}
