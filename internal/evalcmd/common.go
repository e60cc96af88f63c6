// Package evalcmd holds the commands "parley eval" and "parley augment".
package evalcmd

import (
	"fmt"

	"github.com/spf13/pflag"
	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/internal/eval/ask"
	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/internal/provider"
)

// common holds what both commands do: draw a sample, and put it to a model.
type common struct {
	model   provider.Flags
	limit   int
	seed    int64
	cache   string
	noCache bool
	json    bool
	meter   ask.Meter
}

func (c *common) register(flags *pflag.FlagSet) {
	c.model.Register(flags)
	flags.IntVar(&c.limit, "limit", 0, "use a sample of `N` dialogues (default all); a smaller sample is the start of a larger one")
	flags.Int64Var(&c.seed, "seed", 1, "seed of the sample")
	flags.StringVar(&c.cache, "cache", "", "`DIR` that keeps the model's replies (default parley/replies in the user's cache folder)")
	flags.BoolVar(&c.noCache, "no-cache", false, "neither read nor keep replies")
	flags.BoolVar(&c.json, "json", false, "print the report as one JSON object")
}

// sample reads a data set and keeps the dialogues that the flags draw.
func (c *common) sample(kind, path string, options dataset.Options) (*dataset.Set, error) {
	if c.limit < 0 {
		return nil, fmt.Errorf("--limit must not be negative, not %d", c.limit)
	}
	if err := c.model.Validate(); err != nil {
		return nil, err
	}
	set, err := dataset.Read(kind, path, options)
	if err != nil {
		return nil, err
	}
	set.Dialogues = dataset.Sample(set.Dialogues, c.limit, c.seed)
	return set, nil
}

// open returns the model, behind the cache and the meter.
func (c *common) open() (llms.Model, error) {
	model, err := c.model.Open()
	if err != nil {
		return nil, err
	}
	if c.noCache {
		return c.meter.Wrap(model), nil
	}
	if model, err = ask.Cached(model, c.cache, c.model.Model+" "+c.model.BaseURL); err != nil {
		return nil, err
	}
	return c.meter.Wrap(model), nil
}
