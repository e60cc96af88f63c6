// Parley tracks what each person in a group chat wants and what the group has
// decided. Run "parley help" for its commands.
package main

import (
	"os"
	_ "time/tzdata" // --tz must work on a machine without zone files.

	"github.com/parley-dst/parley/internal/cli"
)

func main() { os.Exit(cli.Main()) }
