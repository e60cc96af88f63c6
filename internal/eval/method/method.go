// Package method holds the trackers that an evaluation compares: Parley itself,
// and the methods of two papers with their prompts put in our own words.
//
// The papers are Das et al., "S3-DST: Structured Open-Domain Dialogue
// Segmentation and State Tracking in the Era of LLMs", and Song et al., "Beyond
// Single-User Dialogue: Assessing Multi-User Dialogue State Tracking
// Capabilities of Large Language Models".
package method

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/state"
)

// Prediction is a method's view of a dialogue after one turn.
type Prediction struct {
	// Slots gives each value by dataset.SlotKey.
	Slots          map[string]string
	Domain, Intent string
	NewTopic       bool
	// Goals and Rejected come only from Parley.
	Goals    []state.Goal
	Rejected []state.Rejection
	// Err says why there is no prediction. Such a turn counts as wrong.
	Err error
}

// Method is a way to track the dialogues of one data set.
type Method struct {
	Name string
	// Predicts is the part of the data set's labels that it has an answer for.
	Predicts dataset.Aspect
	// LookAhead reports that it sees later messages when it labels a turn.
	LookAhead bool
	// Track returns a prediction for each turn. It is safe for concurrent use.
	Track func(context.Context, dataset.Dialogue) []Prediction
}

// Config is what a method works with.
type Config struct {
	Set *dataset.Set
	// Model may be nil for a method that needs none.
	Model llms.Model
	// Live makes a method that reads whole dialogues read again on each turn,
	// and see nothing later.
	Live bool
	// Timeout is the deadline of each of Parley's extractions. Zero means the Tracker's default.
	Timeout time.Duration
}

type entry struct {
	build     func(Config) Method
	modelFree bool
	ablation  *ablation
}

var methods = map[string]entry{
	"parley":             {build: parley, modelFree: true},
	"parley-no-summary":  {build: parley, ablation: &noSummary},
	"parley-no-act":      {build: parley, ablation: &noAct},
	"s3dst":              {build: s3dst{recall: true, structured: true, segments: true}.method},
	"s3dst-no-par":       {build: s3dst{structured: true, segments: true}.method},
	"s3dst-unstructured": {build: s3dst{recall: true, segments: true}.method},
	"tbt-dst":            {build: s3dst{recall: true, structured: true}.method},
	"ic-dst":             {build: icdst},
	"zero-shot":          {build: func(c Config) Method { return chatTracker(c, "") }},
	"one-shot":           {build: func(c Config) Method { return chatTracker(c, chatExample) }},
	"texttiling":         {build: textTiling, modelFree: true},
}

// Names lists the methods.
func Names() []string { return slices.Sorted(maps.Keys(methods)) }

// New returns the named method, or says why it cannot run on the data set.
func New(name string, config Config) (Method, error) {
	known, ok := methods[name]
	if !ok {
		return Method{}, fmt.Errorf("unknown method %q; use one of %s", name, strings.Join(Names(), ", "))
	}
	if known.ablation != nil && config.Model != nil {
		if err := known.ablation.fits(config.Set.Schema); err != nil {
			return Method{}, fmt.Errorf("method %s: %w", name, err)
		}
		config.Model = known.ablation.wrap(config.Model)
	}
	method := known.build(config)
	method.Name = name
	if method.Predicts &= config.Set.Labelled; method.Predicts == 0 {
		return Method{}, fmt.Errorf("method %s predicts nothing that %s labels", name, config.Set.Kind)
	}
	if config.Model == nil && !known.modelFree {
		return Method{}, fmt.Errorf("method %s needs a model: pass --model PROVIDER:NAME", name)
	}
	return method, nil
}
