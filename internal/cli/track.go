package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/parley-dst/parley/adapters/offline"
	"github.com/parley-dst/parley/internal/cli/output"
	"github.com/parley-dst/parley/internal/provider"
	"github.com/parley-dst/parley/internal/storeurl"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/llmextract"
)

type trackFlags struct {
	schema, store string
	each          bool
	model         provider.Flags
	chat          chatFlags
	view          viewFlags
}

func trackCommand() *cobra.Command {
	var f trackFlags
	cmd := &cobra.Command{
		Use:   "track --schema FILE [flags] CHAT",
		Short: "Read a chat and print who wants what",
		Long: `Read a chat and print who wants what, and what the group has decided.

CHAT is a file, or - for standard input. It may hold "Name: text" lines, JSON
Lines, a WhatsApp export, a Telegram JSON export or OpenAI-style messages.

Without --model, an offline extractor reads plain English. A model's key comes
from OPENAI_API_KEY or ANTHROPIC_API_KEY. If a message cannot be read, its room
is still printed, marked stale, and the exit status is 3.`,
		Example: `  printf 'Ana: thai on Friday?\nBen: not thai\n' | parley track --schema outing -
  parley track --schema mine.yaml --model ollama:llama3.1 --json chat.jsonl
  parley track --schema outing --store sqlite:chats.db --html dinner.html dinner.txt`,
		Args: exactlyOne("the chat's file or - for standard input"),
		RunE: func(cmd *cobra.Command, args []string) error { return f.track(cmd, args[0]) },
	}
	schemaFlag(cmd, &f.schema)
	storeFlag(cmd, &f.store)
	f.model.Register(cmd.Flags())
	complete(cmd, "model", cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace, "openai:", "anthropic:", "ollama:")
	f.chat.register(cmd)
	f.view.register(cmd)
	cmd.Flags().BoolVar(&f.each, "each", false, "print the state after every read, not only at the end")
	return cmd
}

func (f *trackFlags) track(cmd *cobra.Command, path string) (err error) {
	ctx, stderr := cmd.Context(), cmd.ErrOrStderr()
	schema, err := loadSchema(f.schema)
	if err != nil {
		return err
	}
	extractor, err := f.extractor()
	if err != nil {
		return err
	}
	if err := output.Check(f.view.html, path, f.schema, storeFile(f.store)); err != nil {
		return err
	}
	chat, err := f.chat.read(cmd, path)
	if err != nil {
		return err
	}
	watch := &watch{Extractor: extractor, timeout: f.model.Timeout}
	config := middleware.Config{Timeout: f.model.Timeout, Parallel: f.model.Parallel, OnRead: watch.note, Logger: slog.New(slog.DiscardHandler)}
	if f.store != "" {
		store, closer, openErr := storeurl.Open(ctx, f.store)
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, closer.Close()) }()
		config.Store = store
	}
	tracker, err := middleware.New(schema, watch, config)
	if err != nil {
		return err
	}
	defer closeTracker(tracker)
	if f.model.Model == "" {
		say(stderr, "no --model given, so the offline extractor reads the chat (plain English only)")
	}

	watch.progress = output.StartProgress(stderr, "messages read", chat.toRead())
	run := &run{tracker: tracker, chat: chat, watch: watch, each: f.each, printer: newPrinter(cmd, f.view, watch.progress.Aside)}
	err = run.all(ctx, f.model.Parallel)
	watch.progress.Stop()
	if err != nil {
		return err
	}
	run.tally.report(stderr, watch.usage)
	return cmp.Or(run.printer.writePage(schema), run.tally.failure())
}

func (f *trackFlags) extractor() (middleware.Extractor, error) {
	model, err := f.model.Open()
	if errors.Is(err, provider.ErrNoModel) {
		return offline.New(), nil
	} else if err != nil {
		return nil, err
	}
	return llmextract.New(model), nil
}

// closeTracker cancels any extraction in flight. Its messages stay unread in the store.
func closeTracker(tracker *middleware.Tracker) {
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	_ = tracker.Close(ctx) // it only tells that there was one
}

// staleError ends a run that printed every room, some of them with unread messages.
type staleError struct {
	rooms, unread int
	cause         error
}

func (e *staleError) Error() string {
	return fmt.Sprintf("%s stale, with %s unread: %v", count(e.rooms, "room"), count(e.unread, "message"), e.cause)
}
