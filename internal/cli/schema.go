package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/parley-dst/parley/state"
)

func schemaCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema",
		Short: "Check a schema, or print a starter to adapt",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "check FILE",
		Short:   "Report each mistake in a schema, with its line",
		Example: "  parley schema check mine.yaml",
		Args:    exactlyOne("the schema's file"),
		RunE:    checkSchema,
	}, &cobra.Command{
		Use:       "show NAME",
		Short:     "Print a starter schema: " + starters(),
		Example:   "  parley schema show outing > mine.yaml",
		Args:      exactlyOne("a starter's name (" + starters() + ")"),
		ValidArgs: state.Starters(),
		RunE:      showStarter,
	})
	return cmd
}

func checkSchema(cmd *cobra.Command, args []string) error {
	schema, err := loadSchema(args[0])
	if err != nil {
		return err
	}
	intents, slots := len(schema.Intents()), 0
	for _, domain := range schema.Domains() {
		intents, slots = intents+len(domain.Intents), slots+len(domain.Slots)
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "ok: %s, %s, %s\n", count(len(schema.Domains()), "domain"), count(intents, "intent"), count(slots, "slot"))
	return err
}

func showStarter(cmd *cobra.Command, args []string) error {
	source, err := state.StarterSource(strings.ToLower(args[0]))
	if err == nil {
		_, err = cmd.OutOrStdout().Write(source)
	}
	return err
}

func schemaFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "schema", "", "schema `FILE` (YAML or JSON), or a starter: "+starters())
	needs(cmd, "schema")
	complete(cmd, "schema", cobra.ShellCompDirectiveDefault, state.Starters()...)
}

// loadSchema reads a file or, if there is none of that name, a starter.
func loadSchema(name string) (*state.Schema, error) {
	info, err := os.Stat(name)
	if starter := strings.ToLower(name); (err != nil || info.IsDir()) && slices.Contains(state.Starters(), starter) {
		return state.Starter(starter)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the schema %q is neither a file nor a starter (%s)", name, starters())
	}
	return state.LoadSchema(name)
}

func starters() string { return strings.Join(state.Starters(), ", ") }

func count(n int, thing string) string { return english.Plural(n, thing, "") }
