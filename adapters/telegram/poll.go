package telegram

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	tg "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/parley-dst/parley/middleware"
)

// pollWait is how long Telegram may hold a poll open.
const pollWait = 30 * time.Second

// Run polls for updates and serves the bot until ctx ends. It then sends the
// replies that it owes, and returns nil.
//
// It takes the place of the client's Start, which confirms an update to Telegram
// before its handler has stored it.
func Run(ctx context.Context, bot *middleware.Bot, client *tg.Bot, config Config) error {
	a, err := open(ctx, bot, client, config)
	if err != nil {
		return err
	}
	p := &poller{adapter: a}
	return errors.Join(p.listen(ctx), a.hub.Drain())
}

type poller struct {
	*adapter
	offset int64 // the next poll confirms every update below it
}

// listen stores updates until ctx ends, or a failure cannot pass.
func (p *poller) listen(ctx context.Context) error {
	warn := backoff.WithNotify(func(err error, wait time.Duration) {
		p.hub.Logger.WarnContext(ctx, "parley: polling again", "error", p.redact(err), "retry_in", wait)
	})
	for ctx.Err() == nil {
		_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, p.step(ctx) }, backoff.WithMaxElapsedTime(0), warn)
		if err != nil && ctx.Err() == nil {
			return fmt.Errorf("telegram: %w", p.redact(err))
		}
	}
	return nil
}

// step polls once and stores the updates in order, up to the first that fails.
func (p *poller) step(ctx context.Context) error {
	updates, err := p.fetch(ctx)
	if err != nil {
		return err
	}
	// All below the offset is confirmed now. After a quiet week, IDs start anew at random.
	p.offset = 0
	for _, raw := range updates {
		id, err := p.handle(ctx, raw)
		if errors.Is(err, middleware.ErrClosed) {
			return backoff.Permanent(err)
		} else if err != nil {
			return err
		}
		p.offset = id + 1
	}
	return nil
}

// fetch calls getUpdates, which the client does not export.
func (p *poller) fetch(ctx context.Context) ([]json.RawMessage, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*pollWait)
	defer cancel()
	own := []string{models.AllowedUpdateMessage, models.AllowedUpdateEditedMessage, models.AllowedUpdateChatMember}
	body, err := json.Marshal(map[string]any{
		"offset": p.offset, "timeout": int(pollWait.Seconds()), "allowed_updates": append(own, p.config.ExtraUpdates...),
	})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.endpoint(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := p.config.HTTPClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer pollAnswer
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return nil, fmt.Errorf("getUpdates: %s: %w", response.Status, err)
	}
	return answer.Result, answer.err()
}

// endpoint finds the client's server in the one place that shows it.
func (p *poller) endpoint() string {
	path := "/bot" + p.client.Token() + "/"
	return strings.TrimSuffix(p.client.FileDownloadLink(&models.File{}), "/file"+path) + path + "getUpdates"
}

type pollAnswer struct {
	OK          bool              `json:"ok"`
	Result      []json.RawMessage `json:"result"`
	Code        int               `json:"error_code"`
	Description string            `json:"description"`
	Parameters  struct {
		RetryAfter int `json:"retry_after"`
	} `json:"parameters"`
}

func (a pollAnswer) err() error {
	if a.OK {
		return nil
	}
	err := fmt.Errorf("getUpdates: %s", a.Description)
	switch {
	case a.Parameters.RetryAfter > 0:
		return errors.Join(err, backoff.RetryAfter(a.Parameters.RetryAfter))
	case a.Code == http.StatusConflict && !strings.Contains(strings.ToLower(a.Description), "webhook"):
		return err // another poller, such as the one that this one replaces
	case a.Code == http.StatusConflict || a.Code == http.StatusUnauthorized || a.Code == http.StatusNotFound:
		return backoff.Permanent(err)
	}
	return err
}
