// Package discord runs a Parley bot on Discord, through the caller's discordgo session.
//
// The bot tracks every channel that it can read, and replies when it is mentioned,
// replied to or messaged directly. Each channel and each thread is a room, named
// "discord:SERVER:CHANNEL" by their IDs; a direct chat has "@me" for SERVER.
package discord

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"github.com/parley-dst/parley/adapters/internal/chat"
	"github.com/parley-dst/parley/middleware"
)

const (
	intents = discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages | discordgo.IntentMessageContent
	// closeDisallowedIntents is how the gateway refuses a privileged intent.
	closeDisallowedIntents = 4014
)

// Config holds the options of Run. The zero Config works.
type Config struct {
	// Timeout is the longest that the bot may take over one answer, and that Run
	// waits for answers when it stops. Zero means two minutes.
	Timeout time.Duration
	// Logger gets failures. Nil means slog.Default().
	Logger *slog.Logger
	// IgnoreDepartures does without the privileged Server Members intent. People
	// who leave then keep their stances.
	IgnoreDepartures bool
}

type adapter struct {
	hub     *chat.Hub
	session *discordgo.Session
	self    string // the bot's user ID
	intake  chat.Lanes
}

// Run opens the session and serves the bot until ctx ends. It then closes the
// session, sends the replies that it owes, and returns nil.
//
// It adds the intents that it needs and sets SyncEvents, which keeps events in
// order. The caller's own handlers still run, and must not block.
func Run(ctx context.Context, bot *middleware.Bot, session *discordgo.Session, config Config) error {
	if session == nil {
		return errors.New("discord: Run needs a session")
	}
	hub, err := chat.NewHub(ctx, bot, format, config.Timeout, config.Logger)
	if err != nil {
		return fmt.Errorf("discord: %w", err)
	}
	self, err := session.User("@me", discordgo.WithContext(ctx))
	if err != nil {
		return fmt.Errorf("discord: check the token: %w", err)
	}
	a := &adapter{hub: hub, session: session, self: self.ID}
	session.SyncEvents = true
	if session.Identify.Intents |= intents; !config.IgnoreDepartures {
		session.Identify.Intents |= discordgo.IntentGuildMembers
	}
	return errors.Join(a.listen(ctx), hub.Drain())
}

// listen stores events until ctx ends. Those still queued then get storeTimeout in all.
func (a *adapter) listen(ctx context.Context) error {
	writes, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	remove := a.session.AddHandler(func(_ *discordgo.Session, event any) { a.handle(writes, event) })
	defer func() {
		remove()
		defer time.AfterFunc(storeTimeout, giveUp).Stop()
		<-a.intake.Passed("")
	}()
	if err := a.session.Open(); websocket.IsCloseError(err, closeDisallowedIntents) {
		return fmt.Errorf("discord: turn on the Message Content and Server Members intents on the app's Bot page: %w", err)
	} else if err != nil {
		return fmt.Errorf("discord: open the gateway: %w", err)
	}
	<-ctx.Done()
	return a.session.Close()
}
