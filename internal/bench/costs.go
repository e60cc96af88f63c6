package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tmc/langchaingo/llms"
	"golang.org/x/sync/errgroup"

	"github.com/parley-dst/parley/adapters/transcript"
	"github.com/parley-dst/parley/internal/eval"
	"github.com/parley-dst/parley/internal/eval/ask"
	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/internal/eval/method"
	"github.com/parley-dst/parley/internal/provider"
	"github.com/parley-dst/parley/state"
)

const (
	longTurns    = 100
	mentionEvery = 15
)

// costs measures calls and tokens with a real model's replies.
type costs struct {
	multiwoz, db string
	limit        int
	flags        provider.Flags
	model        llms.Model
}

func (c *costs) measure(ctx context.Context) (_ []row, err error) {
	if c.model, err = c.flags.Open(); err != nil {
		return nil, err
	}
	if c.model, err = ask.Cached(c.model, "", c.flags.Model+" "+c.flags.BaseURL); err != nil {
		return nil, err
	}
	parts := []func(context.Context) ([]row, error){c.groupChat}
	if c.multiwoz != "" {
		set, err := dataset.Read("multiwoz", c.multiwoz, dataset.Options{DB: c.db})
		if err != nil {
			return nil, err
		}
		parts = append(parts,
			func(ctx context.Context) ([]row, error) { return c.perTurn(ctx, *set) },
			func(ctx context.Context) ([]row, error) { return c.lateTurn(ctx, *set) })
	}
	rows := make([][]row, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	for i, part := range parts {
		group.Go(func() (err error) {
			rows[i], err = part(ctx)
			return err
		})
	}
	err = group.Wait()
	return slices.Concat(rows...), err
}

// usage runs a method over a set and returns what that cost.
func (c *costs) usage(ctx context.Context, name string, live bool, set dataset.Set) (ask.Usage, error) {
	var meter ask.Meter
	tracker, err := method.New(name, method.Config{Set: &set, Model: meter.Wrap(c.model), Live: live, Timeout: c.flags.Timeout})
	if err == nil {
		_, err = eval.Run(ctx, &set, tracker, c.flags.Parallel, func() {})
	}
	if failed := meter.Usage().Failed; err == nil && failed > 0 {
		err = fmt.Errorf("%d calls of %s failed; run again to resume", failed, name)
	}
	return meter.Usage(), err
}

func total(usage ask.Usage) int { return usage.Input + usage.Output }

// fewer compares two totals over the same number of units.
func fewer(measure string, baseline, parley, units int, bound float64) row {
	detail := fmt.Sprintf("%.1f against %.1f (n=%d)", float64(parley)/float64(units), float64(baseline)/float64(units), units)
	return row{measure, detail, float64(baseline) / float64(parley), target{bound, true}}
}

func (c *costs) perTurn(ctx context.Context, set dataset.Set) ([]row, error) {
	set.Dialogues = dataset.Sample(set.Dialogues, c.limit, 1)
	turns := 0
	for _, dialogue := range set.Dialogues {
		turns += len(dialogue.Turns)
	}
	baseline, errBaseline := c.usage(ctx, "s3dst", true, set)
	parley, err := c.usage(ctx, "parley", false, set)
	return []row{
		fewer("Output tokens a turn, against S3-DST live", baseline.Output, parley.Output, turns, 8),
		fewer("All tokens a turn, against S3-DST live", total(baseline), total(parley), turns, 2.2),
	}, errors.Join(errBaseline, err)
}

// lateTurn chains dialogues into one conversation and prices its last turn.
// For S3-DST that is one call on the whole of it. For Parley it is what the
// last turn adds to the cost of those before.
func (c *costs) lateTurn(ctx context.Context, set dataset.Set) ([]row, error) {
	var turns []dataset.Turn
	for _, dialogue := range dataset.Sample(set.Dialogues, longTurns, 1) {
		turns = append(turns, dialogue.Turns...)
	}
	if len(turns) < longTurns {
		return nil, fmt.Errorf("%s has fewer than %d turns", c.multiwoz, longTurns)
	}
	turns = inOneRoom(turns[:longTurns])
	set.Dialogues = []dataset.Dialogue{{ID: "long", Turns: turns}}
	baseline, errBaseline := c.usage(ctx, "s3dst", false, set)
	whole, errWhole := c.usage(ctx, "parley", false, set)
	set.Dialogues = []dataset.Dialogue{{ID: "long", Turns: turns[:longTurns-1]}}
	before, err := c.usage(ctx, "parley", false, set) // from the cache
	return []row{fewer("All tokens at turn 100, against S3-DST live", total(baseline), total(whole)-total(before), 1, 10)},
		errors.Join(errBaseline, errWhole, err)
}

func inOneRoom(turns []dataset.Turn) []dataset.Turn {
	count, start := 0, turns[0].Said[0].Time
	move := func(lines []dataset.Line) []dataset.Line {
		lines = slices.Clone(lines)
		for i := range lines {
			count++
			lines[i].Room, lines[i].ID, lines[i].Time = "long", fmt.Sprint(count), start.Add(time.Duration(count)*time.Second)
		}
		return lines
	}
	for i, turn := range turns {
		turns[i].Said, turns[i].Reply = move(turn.Said), move(turn.Reply)
	}
	return turns
}

// groupChat takes the first messages of each long enough room among the test
// cases, and reads them one by one and in one go.
func (c *costs) groupChat(ctx context.Context) ([]row, error) {
	set, err := dataset.Read("cases", "testdata/cases", dataset.Options{})
	if err != nil {
		return nil, err
	}
	single, batched := *set, *set
	single.Dialogues, batched.Dialogues = nil, nil
	for _, dialogue := range set.Dialogues {
		var said []dataset.Line
		for _, turn := range dialogue.Turns {
			said = append(said, turn.Said...)
		}
		said = slices.DeleteFunc(said, func(line dataset.Line) bool {
			return line.Kind == transcript.Edit || line.Kind == transcript.Delete || line.Role == state.Agent
		})
		if len(said) < mentionEvery {
			continue
		}
		dialogue.Turns = []dataset.Turn{{Said: said[:mentionEvery]}}
		batched.Dialogues = append(batched.Dialogues, dialogue)
		dialogue.Turns = nil
		for line := range slices.Chunk(said[:mentionEvery], 1) {
			dialogue.Turns = append(dialogue.Turns, dataset.Turn{Said: line})
		}
		single.Dialogues = append(single.Dialogues, dialogue)
	}
	baseline, errBaseline := c.usage(ctx, "parley", false, single)
	parley, err := c.usage(ctx, "parley", false, batched)
	return []row{
		fewer("Calls for 15 group messages, against one each", baseline.Calls, parley.Calls, len(batched.Dialogues), 10),
		fewer("Tokens for 15 group messages, against one call each", total(baseline), total(parley), len(batched.Dialogues), 5),
	}, errors.Join(errBaseline, err)
}
