package evalcmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley-dst/parley/internal/cli/output"
	"github.com/parley-dst/parley/internal/eval"
	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/internal/eval/method"
	"github.com/parley-dst/parley/internal/eval/score"
)

type evalCommand struct {
	common
	kind, method            string
	live                    bool
	options                 dataset.Options
	errors, scores, against string
}

// kindFlags lists the flags that only some data sets take.
var kindFlags = map[string][]string{
	"db":          {"multiwoz", "multiuser"},
	"variants":    {"multiwoz", "multiuser"},
	"multiwoz":    {"multiuser"},
	"single-user": {"multiuser"},
	"pairs":       {"dialseg", "tiage"},
}

// Eval returns the command that scores a tracker on labelled dialogues.
func Eval() *cobra.Command {
	var e evalCommand
	cmd := &cobra.Command{
		Use:   "eval --dataset KIND [flags] PATH",
		Short: "Score a tracker on a benchmark or on your own labelled chats",
		Long: `Score a tracker on a benchmark, in its publisher's layout, or on your own labelled chats.

Replies are cached, so a run that is repeated resumes or rescores without new calls.
A failed model call counts as wrong, and makes the exit status 1.`,
		Example: `  parley eval --dataset cases --model openai:gpt-4o-mini outing.chats.jsonl
  parley eval --dataset multiwoz --method s3dst --live --model openai:gpt-4o --limit 100 test.json`,
		Args:         cobra.ExactArgs(1),
		SilenceUsage: true,
		RunE:         func(cmd *cobra.Command, args []string) error { return e.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&e.kind, "dataset", "", "`KIND` of data at PATH: "+strings.Join(dataset.Kinds(), ", "))
	flags.StringVar(&e.method, "method", "parley", "`METHOD` to score: "+strings.Join(method.Names(), ", "))
	flags.BoolVar(&e.live, "live", false, "run a whole-dialogue method again on each turn, with no look-ahead")
	flags.StringVar(&e.options.Schema, "schema", "", "schema `FILE` to use in place of the data set's own")
	flags.StringVar(&e.options.DB, "db", "", "`DIR` of MultiWOZ's database, whose venue names become known values")
	flags.StringVar(&e.options.Variants, "variants", "", "`FILE` of accepted spellings (default label_maps.json beside the MultiWOZ file)")
	flags.StringVar(&e.options.MultiWOZ, "multiwoz", "", "MultiWOZ `FILE` that holds the states of the multiuser dialogues")
	flags.BoolVar(&e.options.SingleUser, "single-user", false, "score the one-user original of the multiuser turns")
	flags.BoolVar(&e.options.Pairs, "pairs", false, "take every second utterance of a segmentation set as the bot's")
	flags.StringVar(&e.errors, "errors", "", "write every wrong turn, in its dialogue, to `FILE`")
	flags.StringVar(&e.scores, "scores", "", "write each turn's scores to `FILE`, as JSON Lines")
	flags.StringVar(&e.against, "against", "", "report the paired difference from the run whose --scores are in `FILE`")
	e.register(flags)
	cobra.CheckErr(cmd.MarkFlagRequired("dataset"))
	return cmd
}

func (e *evalCommand) run(cmd *cobra.Command, path string) error {
	if err := e.checkFlags(cmd, path); err != nil {
		return err
	}
	set, err := e.sample(e.kind, path, e.options)
	if err != nil {
		return err
	}
	others, err := e.otherRun()
	if err != nil {
		return err
	}
	tracker, err := e.tracker(set)
	if err != nil {
		return err
	}
	progress := output.StartProgress(cmd.ErrOrStderr(), "dialogues", len(set.Dialogues))
	results, err := eval.Run(cmd.Context(), set, tracker, e.model.Parallel, func() { progress.Add(1) })
	progress.Stop()
	if err != nil {
		return err
	}
	report := eval.Report{
		Dataset: e.kind, Method: e.method, Model: e.model.Model, LookAhead: tracker.LookAhead, Seed: e.seed,
		Notes: set.Notes, Dialogues: len(results), Turns: eval.Turns(results), Usage: e.meter.Usage(),
	}
	return e.write(cmd.OutOrStdout(), report, results, others)
}

func (e *evalCommand) checkFlags(cmd *cobra.Command, path string) error {
	for flag, kinds := range kindFlags {
		if cmd.Flags().Changed(flag) && !slices.Contains(kinds, e.kind) {
			return fmt.Errorf("--%s applies only to --dataset %s", flag, strings.Join(kinds, " or "))
		}
	}
	inputs := []string{path, e.options.Schema, e.options.Variants, e.options.MultiWOZ}
	return errors.Join(output.Check(e.errors, inputs...), output.Check(e.scores, inputs...))
}

func (e *evalCommand) tracker(set *dataset.Set) (_ method.Method, err error) {
	config := method.Config{Set: set, Live: e.live, Timeout: e.model.Timeout}
	if e.model.Model != "" {
		if config.Model, err = e.open(); err != nil {
			return method.Method{}, err
		}
	}
	return method.New(e.method, config)
}

func (e *evalCommand) otherRun() ([]score.Turn, error) {
	if e.against == "" {
		return nil, nil
	}
	file, err := os.Open(e.against)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	turns, err := eval.ReadScores(file)
	if err != nil {
		return nil, fmt.Errorf("%s was not written by --scores: %w", e.against, err)
	}
	return turns, nil
}

// write gives every output its chance, since the run may have been long.
func (e *evalCommand) write(out io.Writer, report eval.Report, results []eval.Result, others []score.Turn) error {
	var problems []error
	if others != nil {
		var err error
		if report.Differences, err = eval.Compare(report.Turns, others); err != nil {
			problems = append(problems, fmt.Errorf("--against %s: %w", e.against, err))
		}
	}
	if report.Usage.Failed > 0 && report.FailedTurns() > 0 { // a call that succeeded when tried again did no harm
		problems = append(problems, fmt.Errorf("%d of %d model calls failed; turns left without a prediction count as wrong", report.Usage.Failed, report.Usage.Calls))
	}
	show := report.WriteText
	if e.json {
		show = report.WriteJSON
	}
	return errors.Join(append(problems,
		output.WriteFile(e.errors, func(w io.Writer) error { return eval.WriteErrors(w, results) }),
		output.WriteFile(e.scores, func(w io.Writer) error { return eval.WriteScores(w, report.Turns) }),
		show(out))...) // last, since a closed pipe ends the process
}
