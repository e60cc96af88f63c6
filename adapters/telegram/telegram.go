// Package telegram runs a Parley bot on Telegram, through the caller's
// go-telegram/bot client: Run polls, and OpenWebhook takes a webhook's requests.
//
// The bot tracks every group that it can read, and replies when it is mentioned,
// replied to or messaged directly. A chat is a room named "telegram:BOT:CHAT" by
// their IDs, and each forum topic is one named "telegram:BOT:CHAT:TOPIC".
package telegram

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	tg "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/parley-dst/parley/adapters/internal/chat"
	"github.com/parley-dst/parley/middleware"
)

// Config holds the options of Run and OpenWebhook. The zero Config works.
type Config struct {
	// Timeout is the longest that the bot may take over one answer, and that Run
	// waits for answers when it stops. Zero means two minutes.
	Timeout time.Duration
	// Logger gets failures. Nil means slog.Default().
	Logger *slog.Logger
	// OnUpdate is shown each update once it is stored, and must not block. Set it
	// to the client's ProcessUpdate to run the handlers registered there.
	OnUpdate func(context.Context, *models.Update)
	// ExtraUpdates are the kinds of update that Run asks for beside its own, such as "callback_query".
	ExtraUpdates []string
	// HTTPClient makes Run's polls. Nil means http.DefaultClient.
	HTTPClient *http.Client
}

type adapter struct {
	hub    *chat.Hub
	client *tg.Bot
	self   *models.User
	config Config
}

// open asks Telegram who the bot is.
func open(ctx context.Context, bot *middleware.Bot, client *tg.Bot, config Config) (*adapter, error) {
	hub, err := chat.NewHub(ctx, bot, format, config.Timeout, config.Logger)
	if err != nil {
		return nil, fmt.Errorf("telegram: %w", err)
	}
	if client == nil {
		return nil, errors.New("telegram: an adapter needs a client")
	}
	config.HTTPClient = cmp.Or(config.HTTPClient, http.DefaultClient)
	a := &adapter{hub: hub, client: client, config: config}
	if a.self, err = client.GetMe(ctx); err != nil {
		return nil, fmt.Errorf("telegram: check the token: %w", a.redact(err))
	}
	if !a.self.CanReadAllGroupMessages {
		hub.Logger.WarnContext(ctx, "parley: privacy mode is on, so Telegram hides a group's chatter unless the bot is an administrator; see /setprivacy at @BotFather")
	}
	return a, nil
}

// redact removes the token, which is part of every URL, from an error that quotes it.
func (a *adapter) redact(err error) error {
	token := strings.TrimSpace(a.client.Token())
	secret := token[strings.Index(token, ":")+1:]
	if secret == "" || !strings.Contains(err.Error(), secret) {
		return err
	}
	return errors.New(strings.ReplaceAll(err.Error(), secret, "***"))
}
