package slack_test

import (
	"context"
	"log"
	"net/http"
	"os"

	api "github.com/slack-go/slack"

	"github.com/parley-dst/parley/adapters/slack"
	"github.com/parley-dst/parley/middleware"
)

func ExampleOpenWebhook() {
	var bot *middleware.Bot // from Tracker.Wrap
	ctx, client := context.Background(), api.New(os.Getenv("SLACK_BOT_TOKEN"))

	hook, err := slack.OpenWebhook(ctx, bot, client, os.Getenv("SLACK_SIGNING_SECRET"), slack.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer hook.Close(context.Background())
	http.Handle("/slack/events", hook)
	log.Print(http.ListenAndServe(":8080", nil))
}
