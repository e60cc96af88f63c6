package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/parley-dst/parley/adapters/offline"
	"github.com/parley-dst/parley/internal/storeurl"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

func storeFlag(cmd *cobra.Command, address *string) {
	cmd.Flags().StringVar(address, "store", "", "`STORE` that keeps the rooms: sqlite:FILE or postgres://USER@HOST/DATABASE")
	complete(cmd, "store", cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace, "sqlite:", "postgres://")
}

// storeFile returns the file of a SQLite store.
func storeFile(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, "sqlite:"), "//")
}

// withStored runs do on the rooms named, or on all the store's if none is. The
// tracker is for looking and erasing only, and is never asked to read.
func withStored(ctx context.Context, address string, schema *state.Schema, named []string, do func(*middleware.Tracker, []string) error) (err error) {
	store, closer, err := storeurl.OpenExisting(ctx, address)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closer.Close()) }()
	tracker, err := middleware.New(schema, offline.New(), middleware.Config{Store: store, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	defer closeTracker(tracker)

	var rooms []string
	for room, err := range tracker.Rooms(ctx, "") {
		if err != nil {
			return err
		}
		rooms = append(rooms, room)
	}
	for _, room := range named {
		if _, found := slices.BinarySearch(rooms, room); !found {
			return fmt.Errorf("the store has no room %q; it has %s", room, listed(rooms))
		}
	}
	if len(named) > 0 {
		rooms = named
	}
	return do(tracker, rooms)
}

// listed quotes the first few names.
func listed(names []string) string {
	const most = 8
	switch {
	case len(names) == 0:
		return "none"
	case len(names) > most:
		return fmt.Sprintf("%s and %d more", listed(names[:most]), len(names)-most)
	}
	return strings.Trim(fmt.Sprintf("%q", names), "[]")
}
