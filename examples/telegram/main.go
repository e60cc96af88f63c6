// This bot helps a Telegram group plan an outing. See docs/platforms.md for the set-up.
//
//	OPENAI_API_KEY=… TELEGRAM_TOKEN=… go run ./examples/telegram
package main

import (
	"context"
	"database/sql"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	tg "github.com/go-telegram/bot"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms/openai"
	"github.com/tmc/langchaingo/memory"
	_ "modernc.org/sqlite"

	"github.com/parley-dst/parley/adapters/sqlstore"
	"github.com/parley-dst/parley/adapters/telegram"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/llmextract"
	"github.com/parley-dst/parley/state"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	model, err := openai.New(openai.WithModel("gpt-4o-mini"))
	check(err)
	schema, err := state.Starter("outing")
	check(err)
	db, err := sql.Open("sqlite", "parley.db")
	check(err)
	defer db.Close()
	store, err := sqlstore.NewSQLite(ctx, db)
	check(err)
	tracker, err := middleware.New(schema, llmextract.New(model), middleware.Config{Store: store, Location: time.Local})
	check(err)
	bot := tracker.Wrap(chains.NewConversation(model, memory.NewConversationBuffer()))

	client, err := tg.New(os.Getenv("TELEGRAM_TOKEN"), tg.WithSkipGetMe()) // Run checks the token
	check(err)
	check(telegram.Run(ctx, bot, client, telegram.Config{}))
	check(tracker.Close(context.Background()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
