// Package llmextract reads messages with any langchaingo model: it sends the
// request of package prompt and parses the reply with package xmlparse.
package llmextract

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/prompt"
	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/xmlparse"
)

// maxTokens fits a full batch, with room for a model that reasons first.
const maxTokens = 4096

const repairNote = "\nYour last reply held no complete <T1><sum>…</sum>…</T1> element. Reply with one for each <Tn> above, and nothing else."

var errBadReply = errors.New("the model's reply holds no complete reading, even on a second try")

// Extractor is a middleware.Extractor on a model. It is safe for concurrent use.
type Extractor struct {
	model   llms.Model
	options []llms.CallOption
	marks   bool // the provider caches only what is marked
	system  atomic.Pointer[instructions]
}

type instructions struct {
	schema *state.Schema
	text   string
}

// New returns an extractor. The options go to every call, after its defaults:
// temperature 0 and 4,096 output tokens.
func New(model llms.Model, options ...llms.CallOption) *Extractor {
	defaults := []llms.CallOption{llms.WithTemperature(0), llms.WithMaxTokens(maxTokens)}
	return &Extractor{model: model, options: slices.Concat(defaults, options), marks: needsCacheMark(model)}
}

// Extract implements middleware.Extractor. A call that fails for a passing reason
// is tried three times, and a reply without any reading is asked for once more.
// The readings before a cut-off count; the tracker asks again for the rest.
func (e *Extractor) Extract(ctx context.Context, batch state.Batch) (result middleware.Extraction, err error) {
	system := e.system.Load()
	if system == nil || system.schema != batch.Schema {
		system = &instructions{batch.Schema, prompt.System(batch.Schema)}
		e.system.Store(system)
	}
	request := prompt.Request(batch)
	for _, note := range []string{"", repairNote} {
		reply, err := e.ask(ctx, e.messages(system.text, request+note), &result.Usage)
		if err != nil {
			return result, err
		}
		if result.Readings = xmlparse.Parse(reply, batch); len(result.Readings) > 0 {
			return result, nil
		}
	}
	return result, errBadReply
}
