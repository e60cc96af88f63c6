package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

type forgetFlags struct {
	store, speaker, age string
	all                 bool
}

// erasure erases something from the rooms, and says what that was.
type erasure func(ctx context.Context, tracker *middleware.Tracker, rooms []string) (string, error)

func forgetCommand() *cobra.Command {
	var f forgetFlags
	cmd := &cobra.Command{
		Use:   "forget --store STORE (--speaker ID | --all | --older-than AGE) [ROOM...]",
		Short: "Erase a speaker, whole rooms or old messages from a store",
		Long: `Erase a speaker, whole rooms or old messages from a store, for good.

Only room names and message IDs stay, so that tracking the same chat again does
not bring the messages back. What other people wrote is left alone.`,
		Example: `  parley forget --store sqlite:chats.db --speaker u7 dinner   # from one room
  parley forget --store sqlite:chats.db --speaker u7          # from every room
  parley forget --store sqlite:chats.db --all dinner
  parley forget --store sqlite:chats.db --older-than 90d`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.forget,
	}
	storeFlag(cmd, &f.store)
	needs(cmd, "store")
	cmd.Flags().StringVar(&f.speaker, "speaker", "", "erase the speaker with this `ID`, from the rooms named or else from all")
	cmd.Flags().BoolVar(&f.all, "all", false, "erase all that the rooms named hold")
	cmd.Flags().StringVar(&f.age, "older-than", "", "erase, in every room, what is older than `AGE`, such as 90d or 12h")
	cmd.Flags().String("schema", "", "")
	cobra.CheckErr(cmd.Flags().MarkHidden("schema")) // not needed, but taken so that one set of flags serves all commands
	cmd.MarkFlagsMutuallyExclusive("speaker", "all", "older-than")
	return cmd
}

func (f *forgetFlags) forget(cmd *cobra.Command, named []string) error {
	erase, err := f.erasure(named)
	if err != nil {
		return usageError(cmd, err)
	}
	schema, err := state.Starter("open-domain") // erasing is the same under any schema
	if err != nil {
		return err
	}
	return withStored(cmd.Context(), f.store, schema, named, func(tracker *middleware.Tracker, rooms []string) error {
		what, err := erase(cmd.Context(), tracker, rooms)
		if err == nil {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Erased %s.\n", what)
		}
		return err
	})
}

func (f *forgetFlags) erasure(named []string) (erasure, error) {
	switch {
	case f.speaker != "":
		return f.eraseSpeaker, nil
	case f.all && len(named) == 0:
		return nil, errors.New("--all needs the names of the rooms to erase")
	case f.all:
		return eraseRooms, nil
	case f.age == "":
		return nil, errors.New("say what to erase with --speaker, --all or --older-than")
	case len(named) > 0:
		return nil, errors.New("--older-than applies to every room, so name none")
	}
	age, ok := parseAge(f.age)
	if !ok {
		return nil, fmt.Errorf("--older-than %q is not an age above zero, such as 90d or 12h", f.age)
	}
	return func(ctx context.Context, tracker *middleware.Tracker, rooms []string) (string, error) {
		cutoff := time.Now().Add(-age)
		return fmt.Sprintf("everything before %s from %s", cutoff.Format(time.RFC3339), count(len(rooms), "room")), tracker.Expire(ctx, cutoff)
	}, nil
}

// eraseSpeaker fails if the speaker is in none of the rooms: a mistyped ID must not pass for an erasure.
func (f *forgetFlags) eraseSpeaker(ctx context.Context, tracker *middleware.Tracker, rooms []string) (string, error) {
	var failures []error
	namesakes := map[string]bool{}
	messages, found := 0, 0
	for _, room := range rooms {
		history, err := tracker.History(ctx, room)
		if err == nil {
			err = tracker.Forget(ctx, room, f.speaker)
		}
		if failures = append(failures, err); ctx.Err() != nil { // a damaged room does not stop the others
			break
		}
		present := false
		for _, entry := range history.Entries {
			if m := entry.Message; m != nil && m.Speaker == f.speaker {
				messages, present = messages+1, true
			} else if m != nil && (strings.EqualFold(m.Name, f.speaker) || strings.EqualFold(m.Speaker, f.speaker)) {
				namesakes[m.Speaker] = true
			}
			present = present || slices.ContainsFunc(entry.Changes, func(c state.Change) bool { return c.Speaker == f.speaker })
		}
		if present {
			found++
		}
	}
	switch err := errors.Join(failures...); {
	case err != nil || found > 0:
		return fmt.Sprintf("speaker %q: %s in %s", f.speaker, count(messages, "message"), count(found, "room")), err
	case len(namesakes) > 0:
		return "", fmt.Errorf("nothing erased: no speaker has the ID %q; that name goes with %s", f.speaker, listed(slices.Sorted(maps.Keys(namesakes))))
	}
	return "", fmt.Errorf("nothing erased: no speaker has the ID %q in the %s searched", f.speaker, count(len(rooms), "room"))
}

func eraseRooms(ctx context.Context, tracker *middleware.Tracker, rooms []string) (string, error) {
	for _, room := range rooms {
		if err := tracker.DeleteRoom(ctx, room); err != nil {
			return "", err
		}
	}
	return count(len(rooms), "room"), nil
}

// parseAge reads a Go duration, or a whole number of days.
func parseAge(text string) (time.Duration, bool) {
	const day = 24 * time.Hour
	if number, ok := strings.CutSuffix(text, "d"); ok {
		days, err := strconv.ParseInt(number, 10, 64)
		return time.Duration(days) * day, err == nil && days > 0 && days <= int64(math.MaxInt64/day)
	}
	age, err := time.ParseDuration(text)
	return age, err == nil && age > 0
}
