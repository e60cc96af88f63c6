package telegram_test

import (
	"context"
	"log"
	"net/http"
	"os"

	tg "github.com/go-telegram/bot"

	"github.com/parley-dst/parley/adapters/telegram"
	"github.com/parley-dst/parley/middleware"
)

func ExampleOpenWebhook() {
	var bot *middleware.Bot // from Tracker.Wrap
	var client *tg.Bot      // from tg.New
	ctx, secret := context.Background(), os.Getenv("TELEGRAM_WEBHOOK_SECRET")

	hook, err := telegram.OpenWebhook(ctx, bot, client, secret, telegram.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer hook.Close(context.Background())
	http.Handle("/telegram", hook)
	_, err = client.SetWebhook(ctx, &tg.SetWebhookParams{
		URL: "https://bot.example/telegram", SecretToken: secret,
		AllowedUpdates: []string{"message", "edited_message", "chat_member"},
	})
	if err == nil {
		err = http.ListenAndServe(":8080", nil)
	}
	log.Print(err)
}
