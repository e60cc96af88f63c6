// Package evalcmd holds the commands "parley eval" and "parley augment".
package evalcmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/pflag"
	"github.com/tmc/langchaingo/llms"
	"golang.org/x/term"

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
	dir := c.cache
	if dir == "" {
		if dir, err = os.UserCacheDir(); err != nil {
			return nil, fmt.Errorf("%w: pass --cache DIR or --no-cache", err)
		}
		dir = filepath.Join(dir, "parley", "replies")
	}
	if model, err = ask.Cached(model, dir, c.model.Model+" "+c.model.BaseURL); err != nil {
		return nil, err
	}
	return c.meter.Wrap(model), nil
}

// progress draws a bar of dialogues if w is a terminal, and returns what moves it on.
func progress(w io.Writer, total int) (step func()) {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return func() {}
	}
	bar := progressbar.NewOptions(total, progressbar.OptionSetWriter(w), progressbar.OptionSetDescription("dialogues"),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	return func() { _ = bar.Add(1) } // a bar that cannot be drawn is no reason to stop
}

// checkOutput fails before a long run if its result could not be saved, or would overwrite an input.
func checkOutput(path string, inputs ...string) error {
	if path == "" {
		return nil
	}
	existing, err := os.Stat(path)
	if err != nil {
		_, err = os.Stat(filepath.Dir(path))
		return err
	}
	if existing.IsDir() {
		return fmt.Errorf("%s is a folder", path)
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
			return fmt.Errorf("%s is an input, and would be overwritten", path)
		}
	}
	return nil
}

// writeFile does nothing if path is empty.
func writeFile(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
