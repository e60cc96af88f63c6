package slack

import (
	"context"
	"errors"
	"slices"

	"github.com/cenkalti/backoff/v5"
	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/slackutilsx"

	"github.com/parley-dst/parley/adapters/internal/chat"
)

// Escaping leaves no way to write a tag such as <!channel>.
var format = chat.Format{Limit: 4000, Escape: slackutilsx.EscapeMessage}

// verbatim keeps Slack from finding formatting, mentions or previews in a reply.
var verbatim = slack.MsgOptionCompose(
	slack.MsgOptionDisableMarkdown(), slack.MsgOptionParse(false), slack.MsgOptionDisableLinkUnfurl(), slack.MsgOptionDisableMediaUnfurl(),
)

// passing are the errors of the Web API that another try may cure.
var passing = []string{"internal_error", "fatal_error", "service_unavailable", "request_timeout", "ratelimited", "rate_limited"}

// sender returns the way to reply where a message was written, or nil if it asks for no reply.
func (a *adapter) sender(e *slackevents.MessageEvent) chat.Sender {
	if !a.addressed(e) {
		return nil
	}
	in := thread{e.Channel, e.ThreadTimeStamp}
	return func(ctx context.Context, _ int, text string) (string, error) {
		options := []slack.MsgOption{slack.MsgOptionText(text, false), verbatim}
		if in.root != "" {
			options = append(options, slack.MsgOptionTS(in.root))
		}
		_, ts, err := a.client.PostMessageContext(ctx, in.channel, options...)
		if err != nil {
			return "", classify(err)
		}
		if in.root != "" {
			a.threads.add(in, ts)
		}
		return ts, nil
	}
}

// classify tells the hub whether and when to try again.
func classify(err error) error {
	if limited, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return &backoff.RetryAfterError{Duration: limited.RetryAfter}
	}
	if refused, ok := errors.AsType[slack.SlackErrorResponse](err); ok && !slices.Contains(passing, refused.Err) {
		return backoff.Permanent(err)
	}
	if status, ok := errors.AsType[slack.StatusCodeError](err); ok && !status.Retryable() {
		return backoff.Permanent(err)
	}
	return err
}
