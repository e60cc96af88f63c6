package slack

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/slack-go/slack"
)

const (
	// lookupTimeout is the share of ackTimeout that one message's names may take.
	lookupTimeout = time.Second
	// nameLife and failureLife are the times until a user is looked up again.
	nameLife    = time.Hour
	failureLife = time.Minute
	maxNames    = 10_000
)

// names caches display names, which Slack's events leave out.
type names struct {
	client *slack.Client
	logger *slog.Logger
	known  *lru.Cache[string, name]
}

type name struct {
	text    string
	expires time.Time
}

func newNames(client *slack.Client, logger *slog.Logger) *names {
	known, _ := lru.New[string, name](maxNames) // fails only for a size below 1
	return &names{client: client, logger: logger, known: known}
}

// of returns a user's name. If Slack does not tell in time, it returns the last
// one known or "", since a message matters more than its author's name.
func (n *names) of(ctx context.Context, id string) string {
	last, _ := n.known.Get(id)
	if time.Now().Before(last.expires) || ctx.Err() != nil {
		return last.text
	}
	user, err := n.client.GetUserInfoContext(ctx, id)
	if err != nil {
		n.logger.WarnContext(ctx, "parley: no name from Slack; the app needs the users:read scope", "user", id, "error", err)
		n.known.Add(id, name{last.text, time.Now().Add(failureLife)})
		return last.text
	}
	text := cmp.Or(user.Profile.DisplayName, user.Profile.RealName, user.Name)
	n.known.Add(id, name{text, time.Now().Add(nameLife)})
	return text
}
