// Command bench measures what tracking costs, each figure beside its baseline in
// the same run. Run it from the repository's root:
//
//	go run ./internal/bench
//	go run ./internal/bench --model openai:gpt-4o-mini --multiwoz test.json
//
// The token rows need a model, and those against S3-DST need MultiWOZ too. The
// PostgreSQL rows need PARLEY_TEST_POSTGRES.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/parley-dst/parley/internal/tokens"
	"github.com/parley-dst/parley/prompt"
	"github.com/parley-dst/parley/state"
)

// row is one ratio and the bound that it should keep to.
type row struct {
	measure string
	detail  string
	ratio   float64
	target
}

type target struct {
	bound   float64
	atLeast bool
}

func (r row) verdict() string {
	switch {
	case r.bound == 0:
		return "\t"
	case r.atLeast && r.ratio >= r.bound:
		return fmt.Sprintf(">= %g\tmet", r.bound)
	case r.atLeast:
		return fmt.Sprintf(">= %g\tMISSED", r.bound)
	case r.ratio <= r.bound:
		return fmt.Sprintf("<= %g\tmet", r.bound)
	default:
		return fmt.Sprintf("<= %g\tMISSED", r.bound)
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	var costs costs
	costs.flags.Register(pflag.CommandLine)
	pflag.StringVar(&costs.multiwoz, "multiwoz", "", "MultiWOZ `FILE` for the rows that compare with S3-DST")
	pflag.StringVar(&costs.db, "db", "", "`DIR` of MultiWOZ's database, as for parley eval")
	pflag.IntVar(&costs.limit, "limit", 100, "dialogues to sample from it")
	timed := pflag.Bool("time", true, "measure time and memory")
	pflag.Parse()

	var rows []row
	if costs.flags.Model != "" {
		counted, err := costs.measure(ctx)
		if err != nil {
			return err
		}
		rows = counted
	}
	if *timed {
		times, err := timings(ctx)
		if err != nil {
			return err
		}
		rows = append(rows, times...)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MEASURE\tRATIO\tTARGET\t\tBEHIND IT")
	for _, r := range rows {
		fmt.Fprintf(table, "%s\t%.2f\t%s\t%s\n", r.measure, r.ratio, r.verdict(), r.detail)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return promptSizes()
}

func promptSizes() error {
	fmt.Println("\nTokens in the prompt's constant part:")
	for _, name := range state.Starters() {
		schema, err := state.Starter(name)
		if err != nil {
			return err
		}
		fmt.Printf("  %s: %d\n", name, tokens.Count(prompt.System(schema)))
	}
	return nil
}
