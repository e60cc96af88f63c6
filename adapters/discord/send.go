package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/bwmarrin/discordgo"
	"github.com/cenkalti/backoff/v5"

	"github.com/parley-dst/parley/adapters/internal/chat"
)

var format = chat.Format{Limit: 2000, Escape: escape}

// markup matches a web address, or text that ends in a sign that Discord would format.
var markup = regexp.MustCompile("(?m)https?://[\\w.~:/?#@!$&+,;=%-]+|[\\\\*_~`|<>\\[\\]]|^[ \\t]*(?:[#-]|\\d+\\.)")

// escape turns off Markdown and tags. It spares web addresses, which a backslash would break.
func escape(text string) string {
	return markup.ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasPrefix(found, "http") {
			return found
		}
		return found[:len(found)-1] + `\` + found[len(found)-1:]
	})
}

// post adds what discordgo lacks: Discord creates only one message for each
// recent nonce, so neither a retry nor a second replica can double a reply.
type post struct {
	discordgo.MessageSend
	Nonce        string `json:"nonce"`
	EnforceNonce bool   `json:"enforce_nonce"`
}

// sender returns the way to reply to a message, or nil if it asks for no reply.
func (a *adapter) sender(m *discordgo.Message) chat.Sender {
	if !a.addressed(m) {
		return nil
	}
	asked, endpoint := m.SoftReference(), discordgo.EndpointChannelMessages(m.ChannelID)
	return func(ctx context.Context, part int, text string) (string, error) {
		body := post{Nonce: fmt.Sprintf("%s-%d", asked.MessageID, part), EnforceNonce: true}
		body.Content, body.Flags = text, discordgo.MessageFlagsSuppressEmbeds
		body.AllowedMentions = &discordgo.MessageAllowedMentions{Parse: []discordgo.AllowedMentionType{}}
		if part == 0 {
			body.Reference = asked
		}
		// discordgo's own wait after a 429 would ignore ctx.
		response, err := a.session.RequestWithBucketID(http.MethodPost, endpoint, body, endpoint,
			discordgo.WithContext(ctx), discordgo.WithRetryOnRatelimit(false))
		if err != nil {
			return "", classify(err)
		}
		var sent struct{ ID string }
		err = json.Unmarshal(response, &sent)
		return sent.ID, err
	}
}

// classify tells the hub whether and when to try again.
func classify(err error) error {
	if limited, ok := errors.AsType[*discordgo.RateLimitError](err); ok {
		return &backoff.RetryAfterError{Duration: limited.RetryAfter}
	}
	if refused, ok := errors.AsType[*discordgo.RESTError](err); ok && refused.Response.StatusCode < http.StatusInternalServerError {
		return backoff.Permanent(err)
	}
	return err
}
