package slack

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"

	"github.com/parley-dst/parley/adapters/internal/chat"
	"github.com/parley-dst/parley/middleware"
)

// Webhook is the http.Handler behind an app's Events API request URL.
type Webhook struct {
	adapter *adapter
	secret  string
}

// OpenWebhook checks the client's token with Slack and returns a handler that
// serves the bot. Replies see ctx's values and outlast it.
func OpenWebhook(ctx context.Context, bot *middleware.Bot, client *slack.Client, signingSecret string, config Config) (*Webhook, error) {
	if signingSecret == "" {
		return nil, errors.New("slack: a webhook needs the app's signing secret")
	}
	a, err := open(ctx, bot, client, config)
	if err != nil {
		return nil, err
	}
	return &Webhook{adapter: a, secret: signingSecret}, nil
}

// ServeHTTP answers 200 once an event is stored, and 503 if it is not. A request
// whose signature is wrong or over five minutes old gets 401.
func (h *Webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), ackTimeout)
	defer cancel()
	body, ok := chat.ReadBody(w, r)
	if !ok {
		return
	}
	if err := h.verify(r.Header, body); err != nil {
		http.Error(w, "the Slack signature is refused: "+err.Error(), http.StatusUnauthorized)
		return
	}
	if !json.Valid(body) {
		http.Error(w, "the body is not JSON", http.StatusBadRequest)
		return
	}
	event, err := slackevents.ParseEvent(body, slackevents.OptionNoVerifyToken()) // the signature replaces that token
	if err != nil {
		// Slack turns off an app's events if most of them fail.
		h.adapter.hub.Logger.WarnContext(ctx, "parley: event dropped", "error", err)
		return
	}
	if check, ok := event.Data.(*slackevents.EventsAPIURLVerificationEvent); ok {
		w.Header().Set("Content-Type", "text/plain")
		_, _ = w.Write([]byte(check.Challenge))
		return
	}
	_, write := h.adapter.route(event)
	h.adapter.hub.Acknowledge(w, r, write(ctx))
}

func (h *Webhook) verify(header http.Header, body []byte) error {
	verifier, err := slack.NewSecretsVerifier(header, h.secret)
	if err != nil {
		return err
	}
	if _, err := verifier.Write(body); err != nil {
		return err
	}
	return verifier.Ensure()
}

// Close sends the replies that are owed, or cancels them when ctx ends. Call it
// after the HTTP server has shut down, and before the tracker closes.
func (h *Webhook) Close(ctx context.Context) error { return h.adapter.hub.Close(ctx) }
