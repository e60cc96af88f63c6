package telegram

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"

	tg "github.com/go-telegram/bot"

	"github.com/parley-dst/parley/adapters/internal/chat"
	"github.com/parley-dst/parley/middleware"
)

// validSecret matches what setWebhook takes as a secret_token.
var validSecret = regexp.MustCompile(`^[\w-]{1,256}$`)

// Webhook is the http.Handler behind the URL given to setWebhook. It takes the
// place of the client's WebhookHandler, which answers before an update is stored.
type Webhook struct {
	adapter *adapter
	secret  []byte
}

// OpenWebhook checks the client's token with Telegram and returns a handler that
// serves the bot. The secret is the one given to setWebhook. Replies see ctx's
// values and outlast it.
func OpenWebhook(ctx context.Context, bot *middleware.Bot, client *tg.Bot, secret string, config Config) (*Webhook, error) {
	if !validSecret.MatchString(secret) {
		return nil, errors.New("telegram: a webhook needs a secret of 1 to 256 letters, digits, _ or -")
	}
	a, err := open(ctx, bot, client, config)
	if err != nil {
		return nil, err
	}
	return &Webhook{adapter: a, secret: []byte(secret)}, nil
}

// ServeHTTP answers 200 once an update is stored, and 503 if it is not. A request
// without the secret gets 401.
func (h *Webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if subtle.ConstantTimeCompare([]byte(r.Header.Get("X-Telegram-Bot-Api-Secret-Token")), h.secret) != 1 {
		http.Error(w, "the secret token is missing or wrong", http.StatusUnauthorized)
		return
	}
	body, ok := chat.ReadBody(w, r)
	if !ok {
		return
	}
	if !json.Valid(body) {
		http.Error(w, "the body is not JSON", http.StatusBadRequest)
		return
	}
	// The client's handlers outlast the request.
	_, err := h.adapter.handle(context.WithoutCancel(r.Context()), body)
	h.adapter.hub.Acknowledge(w, r, err)
}

// Close sends the replies that are owed, or cancels them when ctx ends. Call it
// after the HTTP server has shut down, and before the tracker closes.
func (h *Webhook) Close(ctx context.Context) error { return h.adapter.hub.Close(ctx) }
