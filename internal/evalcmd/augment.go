package evalcmd

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/parley-dst/parley/internal/cli/output"
	"github.com/parley-dst/parley/internal/eval/ask"
	"github.com/parley-dst/parley/internal/eval/augment"
	"github.com/parley-dst/parley/internal/eval/dataset"
)

type augmentCommand struct {
	common
	out string
}

// Augment returns the command that adds a generated second user to MultiWOZ.
func Augment() *cobra.Command {
	var a augmentCommand
	cmd := &cobra.Command{
		Use:   "augment --model PROVIDER:NAME --out FILE [flags] MULTIWOZ",
		Short: "Add a generated second user to MultiWOZ dialogues",
		Long: `Add a second user to MultiWOZ dialogues, leaving their gold as it is.

For each turn the model picks a speech act, writes a line of under 20 words and checks it.
After three retries the turn is left alone. "parley eval --dataset multiwoz" reads the result.
If a model call fails nothing is written, and the same command resumes from the cached replies.`,
		Example:      "  parley augment --model openai:gpt-4o --limit 100 --out two-users.json test.json",
		Args:         cobra.ExactArgs(1),
		SilenceUsage: true,
		RunE:         func(cmd *cobra.Command, args []string) error { return a.run(cmd, args[0]) },
	}
	cmd.Flags().StringVarP(&a.out, "out", "o", "", "`FILE` to write the dialogues to")
	a.register(cmd.Flags())
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func (a *augmentCommand) run(cmd *cobra.Command, path string) error {
	if err := output.Check(a.out, path); err != nil {
		return err
	}
	set, err := a.sample("multiwoz", path, dataset.Options{})
	if err != nil {
		return err
	}
	if set.Party != dataset.Solo {
		return fmt.Errorf("%s already has a second user", path)
	}
	remarks, err := a.generate(cmd, set.Dialogues)
	if err != nil {
		return err
	}
	byID := map[string][]dataset.Remark{}
	for i, dialogue := range set.Dialogues {
		byID[dialogue.ID] = remarks[i]
	}
	data, err := dataset.WithRemarks(path, byID)
	if err != nil {
		return err
	}
	if err := os.WriteFile(a.out, data, 0o666); err != nil {
		return err
	}
	return a.report(cmd.OutOrStdout(), len(remarks), slices.Concat(remarks...))
}

func (a *augmentCommand) generate(cmd *cobra.Command, dialogues []dataset.Dialogue) ([][]dataset.Remark, error) {
	model, err := a.open()
	if err != nil {
		return nil, err
	}
	generator := augment.Generator{Model: model, Seed: a.seed}
	progress := output.StartProgress(cmd.ErrOrStderr(), "dialogues", len(dialogues))
	defer progress.Stop()
	remarks := make([][]dataset.Remark, len(dialogues))
	group, ctx := errgroup.WithContext(cmd.Context())
	group.SetLimit(a.model.Parallel)
	for i, dialogue := range dialogues {
		group.Go(func() (err error) {
			defer progress.Add(1)
			remarks[i], err = generator.Dialogue(ctx, dialogue)
			return err
		})
	}
	return remarks, group.Wait()
}

func (a *augmentCommand) report(w io.Writer, dialogues int, remarks []dataset.Remark) error {
	spread, usage := augment.Spread(remarks), a.meter.Usage()
	if a.json {
		return json.NewEncoder(w).Encode(struct {
			Dialogues int             `json:"dialogues"`
			Turns     int             `json:"turns"`
			Acts      []augment.Share `json:"acts"`
			ask.Usage
		}{dialogues, len(remarks), spread, usage})
	}
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "Wrote %d dialogues, %d turns, to %s in %d calls.\n\nspeech act\tturns\tshare\n", dialogues, len(remarks), a.out, usage.Calls)
	for _, share := range spread {
		fmt.Fprintf(out, "%s\t%d\t%.1f%%\n", share.Act, share.Turns, 100*share.Share)
	}
	return out.Flush()
}
