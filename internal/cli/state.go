package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/parley-dst/parley/internal/cli/output"
	"github.com/parley-dst/parley/middleware"
)

type stateFlags struct {
	schema, store string
	view          viewFlags
}

func stateCommand() *cobra.Command {
	var f stateFlags
	cmd := &cobra.Command{
		Use:   "state --schema FILE --store STORE [flags] [ROOM...]",
		Short: "Print the state of stored rooms",
		Long: `Print the state of the rooms named, or of every room in the store. It calls no
model, so a room with unread messages is shown as stale.`,
		Example: `  parley state --schema outing --store sqlite:chats.db
  parley state --schema outing --store sqlite:chats.db --html dinner.html dinner`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.show,
	}
	schemaFlag(cmd, &f.schema)
	storeFlag(cmd, &f.store)
	needs(cmd, "store")
	f.view.register(cmd)
	return cmd
}

func (f *stateFlags) show(cmd *cobra.Command, named []string) error {
	schema, err := loadSchema(f.schema)
	if err != nil {
		return err
	}
	if err := output.Check(f.view.html, f.schema, storeFile(f.store)); err != nil {
		return err
	}
	return withStored(cmd.Context(), f.store, schema, named, func(tracker *middleware.Tracker, rooms []string) error {
		if len(rooms) == 0 {
			say(cmd.ErrOrStderr(), "the store has no rooms")
		}
		printer := newPrinter(cmd, f.view, func(write func()) { write() })
		for i, room := range rooms {
			history, err := tracker.History(cmd.Context(), room)
			if err != nil {
				return err
			}
			if err := cmp.Or(printer.show(i, history.State), printer.finish(i, history)); err != nil {
				return err
			}
		}
		return printer.writePage(schema)
	})
}
