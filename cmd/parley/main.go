// Parley tracks what each person in a group chat wants and what the group has
// decided. Run "parley help" for its commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // --tz must work on a machine without zone files.

	"github.com/parley-dst/parley/internal/cli"
)

func main() {
	// The first interrupt lets the command wind down, and a second ends it at once.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
