package telegram

import (
	"context"
	"errors"
	"regexp"

	"github.com/cenkalti/backoff/v5"
	tg "github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/parley-dst/parley/adapters/internal/chat"
)

var format = chat.Format{Limit: 4096, Escape: escape}

// mention matches a web address, or an @ that starts a word.
var mention = regexp.MustCompile(`https?://[\w.-]+\.[a-z]{2,}/[\w./@-]*|\B@`)

// escape puts a word joiner after each @ that would notify someone. Replies have
// no parse mode, so nothing else in them is markup.
func escape(text string) string {
	return mention.ReplaceAllStringFunc(text, func(found string) string {
		if found == "@" {
			return "@\u2060"
		}
		return found
	})
}

// sender returns the way to reply to a message, or nil if it asks for no reply.
func (a *adapter) sender(m *models.Message) chat.Sender {
	if !a.addressed(m) {
		return nil
	}
	base := tg.SendMessageParams{ChatID: m.Chat.ID, LinkPreviewOptions: &models.LinkPreviewOptions{IsDisabled: tg.True()}}
	if m.IsTopicMessage {
		base.MessageThreadID = m.MessageThreadID
	}
	asked := &models.ReplyParameters{MessageID: m.ID, AllowSendingWithoutReply: true}
	return func(ctx context.Context, part int, text string) (string, error) {
		params := base
		if params.Text = text; part == 0 {
			params.ReplyParameters = asked
		}
		sent, err := a.client.SendMessage(ctx, &params)
		if err != nil {
			return "", a.classify(err)
		}
		return decimal(sent.ID), nil
	}
}

// classify tells the hub whether and when to try again.
func (a *adapter) classify(err error) error {
	if limited, ok := errors.AsType[*tg.TooManyRequestsError](err); ok {
		return backoff.RetryAfter(limited.RetryAfter)
	}
	if tg.IsMigrateError(err) || errors.Is(err, tg.ErrorBadRequest) || errors.Is(err, tg.ErrorForbidden) ||
		errors.Is(err, tg.ErrorUnauthorized) || errors.Is(err, tg.ErrorNotFound) {
		return backoff.Permanent(a.redact(err))
	}
	return a.redact(err)
}
