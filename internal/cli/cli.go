// Package cli is the parley command: its subcommands, flags and exit statuses.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/parley-dst/parley/internal/evalcmd"
	"github.com/parley-dst/parley/internal/plain"
)

// The exit statuses other than 0.
const (
	exitFailed      = 1
	exitStale       = 3
	exitInterrupted = 130
)

// Main runs the command for this process and returns its exit status. The first
// interrupt lets it wind down, and a second ends it at once.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return execute(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}

func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		say(stderr, "interrupted; whatever was stored is whole, and the same command can be run again")
		return exitInterrupted
	}
	say(stderr, "%v", err)
	if _, stale := errors.AsType[*staleError](err); stale {
		return exitStale
	}
	return exitFailed
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "parley",
		Short: "Track what each person in a group chat wants, and what the group has decided",
		Example: `  printf 'Ana: thai on Friday?\nBen: not thai\n' | parley track --schema outing -
  parley track --schema outing --model openai:gpt-4o-mini --html chat.html chat.txt
  parley schema show outing > mine.yaml`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(trackCommand(), stateCommand(), forgetCommand(), schemaCommand(), evalcmd.Eval(), evalcmd.Augment())
	return root
}

// version is the module's, which the Go tool stamps from the tag or the commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see %q", err, cmd.CommandPath()+" --help")
}

// exactlyOne accepts one argument, and says what it is for if there are more or none.
func exactlyOne(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return usageError(cmd, fmt.Errorf("expected one argument, %s, and got %d", what, len(args)))
		}
		return nil
	}
}

// needs marks flags that the command has as required.
func needs(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(flag))
	}
}

// complete offers fixed words for a flag that the command has.
func complete(cmd *cobra.Command, flag string, directive cobra.ShellCompDirective, words ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, directive)))
}

// say writes a note. It may quote a chat or a server, so it loses any control characters.
func say(w io.Writer, format string, args ...any) {
	const longestLine = 1000
	prefix := "parley: "
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		if line = plain.Line(line, longestLine); line != "" {
			fmt.Fprintln(w, prefix+line)
			prefix = "  "
		}
	}
}
