// Package offline reads English chat without a model, so that Parley runs with
// no key and no network.
//
// It knows general English and what the schema says: names, descriptions,
// types, values, aliases and cues. When it is unsure it says nothing, so it
// misses much that a model would catch.
//
// A message is cut into sentences, whose words get roles from a table of English
// (english.go). Possible values and the schema's cues are found in them
// (mention.go, index.go). Each sentence gets a domain (topic.go), each value a
// slot (slots.go) and a stance (mood.go, stance.go). Last comes what the message
// says about the one before (reply.go).
package offline

import (
	"context"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// maxSchemas is the most schemas whose index an Extractor keeps.
const maxSchemas = 16

// Extractor is a middleware.Extractor that works by rules. It is safe for concurrent use.
type Extractor struct {
	mu      sync.Mutex // held while indexing, so that rooms starting together index once
	indexes *lru.Cache[string, *index]
}

// New returns an extractor that works with any schema.
func New() *Extractor {
	indexes, _ := lru.New[string, *index](maxSchemas) // fails only on a size below 1
	return &Extractor{indexes: indexes}
}

// Extract reads each unread message. The readings are the same however the
// messages are batched. It fails only if ctx ends.
func (e *Extractor) Extract(ctx context.Context, batch state.Batch) (middleware.Extraction, error) {
	room := newRoom(e.index(batch.Schema), batch)
	var readings []state.Reading
	for i, entry := range batch.Entries {
		if err := ctx.Err(); err != nil {
			return middleware.Extraction{}, err
		}
		fresh := entry.Unread()
		if fresh {
			reading := room.read(*entry.Message)
			readings = append(readings, reading)
			entry.Reading = &reading
		}
		if i < len(batch.Entries)-1 {
			room.pass(entry, fresh)
		}
	}
	return middleware.Extraction{Readings: readings}, nil
}

func (e *Extractor) index(schema *state.Schema) *index {
	e.mu.Lock()
	defer e.mu.Unlock()
	found, ok := e.indexes.Get(schema.Fingerprint())
	if !ok {
		found = newIndex(schema)
		e.indexes.Add(schema.Fingerprint(), found)
	}
	return found
}
