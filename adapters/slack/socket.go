package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"

	"github.com/parley-dst/parley/adapters/internal/chat"
	"github.com/parley-dst/parley/middleware"
)

// Run connects the client and serves the bot until ctx ends. It then sends the
// replies that it owes, and returns nil. It is the only reader of client.Events;
// see Config.OnEvent.
func Run(ctx context.Context, bot *middleware.Bot, client *socketmode.Client, config Config) error {
	if client == nil {
		return errors.New("slack: Run needs a client")
	}
	a, err := open(ctx, bot, &client.Client, config)
	if err != nil {
		return err
	}
	s := &socket{adapter: a, connection: client, onEvent: config.OnEvent}
	return errors.Join(s.listen(ctx), a.hub.Drain())
}

type socket struct {
	*adapter
	connection *socketmode.Client
	onEvent    func(socketmode.Event)
	intake     chat.Lanes
}

// listen stores events until ctx ends or Slack refuses the connection.
func (s *socket) listen(ctx context.Context) error {
	// The connection outlasts ctx, to carry the last acknowledgements.
	connected, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	defer disconnect()
	ended := make(chan error, 1)
	go func() { ended <- s.connection.RunContext(connected) }()
	for {
		select {
		case event := <-s.connection.Events:
			if s.handle(connected, event); s.onEvent != nil {
				s.onEvent(event)
			}
		case err := <-ended:
			<-s.intake.Passed("")
			return fmt.Errorf("slack: connect with the app-level token: %w", err)
		case <-ctx.Done():
			<-s.intake.Passed("")
			disconnect()
			<-ended //nolint:errcheck // it only reports the disconnection
			return nil
		}
	}
}

func (s *socket) handle(ctx context.Context, event socketmode.Event) {
	switch data := event.Data.(type) {
	case slackevents.EventsAPIEvent:
		room, write := s.route(data)
		s.store(ctx, room, event.Request.EnvelopeID, write)
	case *socketmode.ErrorBadMessage: // it would be no clearer the next time
		s.hub.Logger.WarnContext(ctx, "parley: event dropped", "error", data.Cause)
		var request socketmode.Request
		if json.Unmarshal(data.Message, &request) == nil && request.EnvelopeID != "" {
			s.store(ctx, "", request.EnvelopeID, ignore)
		}
	case *slack.ConnectionErrorEvent:
		s.hub.Logger.WarnContext(ctx, "parley: cannot reach Slack", "error", data.ErrorObj, "retry_in", data.Backoff)
	}
}

// store runs a write after the room's earlier ones, and acknowledges it if it succeeds.
func (s *socket) store(ctx context.Context, room, envelope string, write func(context.Context) error) {
	deadline := time.Now().Add(ackTimeout)
	s.intake.Go(room, func() {
		ctx, cancel := context.WithDeadline(ctx, deadline)
		defer cancel()
		err := write(ctx)
		if err == nil {
			err = s.connection.AckCtx(ctx, envelope, nil)
		}
		if err != nil {
			s.hub.Logger.WarnContext(ctx, "parley: event left for redelivery", "room", room, "error", err)
		}
	})
}
