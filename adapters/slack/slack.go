// Package slack runs a Parley bot on Slack, through the caller's slack-go client:
// Run uses Socket Mode, and OpenWebhook the Events API.
//
// The bot tracks every conversation that it is in, and replies when it is
// mentioned, messaged directly, or written to in a thread under its own message.
// A conversation with its threads is one room, named "slack:WORKSPACE:CHANNEL" by their IDs.
package slack

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"github.com/parley-dst/parley/adapters/internal/chat"
	"github.com/parley-dst/parley/middleware"
)

// ackTimeout is the time to store an event. Slack waits three seconds for the
// acknowledgement, and then delivers the event again.
const ackTimeout = 2500 * time.Millisecond

// Config holds the options of Run and OpenWebhook. The zero Config works.
type Config struct {
	// Timeout is the longest that the bot may take over one answer, and that Run
	// waits for answers when it stops. Zero means two minutes.
	Timeout time.Duration
	// Logger gets failures. Nil means slog.Default().
	Logger *slog.Logger
	// OnEvent is shown each Socket Mode event, and must not block. Run acknowledges
	// those of the Events API; button presses and slash commands are for OnEvent to acknowledge.
	OnEvent func(socketmode.Event)
}

type adapter struct {
	hub     *chat.Hub
	client  *slack.Client
	self    string // the bot's user ID
	team    string
	names   *names
	threads *threads
}

// open asks Slack who the bot is.
func open(ctx context.Context, bot *middleware.Bot, client *slack.Client, config Config) (*adapter, error) {
	hub, err := chat.NewHub(ctx, bot, format, config.Timeout, config.Logger)
	if err != nil {
		return nil, fmt.Errorf("slack: %w", err)
	}
	if client == nil {
		return nil, errors.New("slack: an adapter needs a client")
	}
	self, err := client.AuthTestContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("slack: check the bot token: %w", err)
	}
	if self.BotID == "" {
		return nil, errors.New("slack: the client has a person's token; it needs the bot token, which starts with xoxb-")
	}
	return &adapter{
		hub: hub, client: client, self: self.UserID, team: self.TeamID,
		names: newNames(client, hub.Logger), threads: newThreads(),
	}, nil
}
