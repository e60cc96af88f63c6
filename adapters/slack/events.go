package slack

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"

	"github.com/parley-dst/parley/adapters/internal/chat"
	"github.com/parley-dst/parley/state"
)

// slackbot is the user behind Slack's own notices and reminders.
const slackbot = "USLACKBOT"

// spokenSubtypes are the kinds of message that people write. The rest are notices.
var spokenSubtypes = []string{"", "file_share", "me_message", "thread_broadcast"}

func (a *adapter) room(channel string) string { return chat.Room("slack", a.team, channel) }

func ignore(context.Context) error { return nil }

// route returns an event's room and the write that stores it. It ignores
// app_mention, since the same message also comes as a message event.
func (a *adapter) route(event slackevents.EventsAPIEvent) (room string, write func(context.Context) error) {
	switch e := event.InnerEvent.Data.(type) {
	case *slackevents.MessageEvent:
		return a.room(e.Channel), func(ctx context.Context) error { return a.onMessage(ctx, e) }
	case *slackevents.MemberLeftChannelEvent:
		return a.room(e.Channel), func(ctx context.Context) error { return a.hub.Leave(ctx, a.room(e.Channel), e.User) }
	case *slackevents.ChannelDeletedEvent:
		return a.room(e.Channel), func(ctx context.Context) error { return a.hub.DeleteRoom(ctx, a.room(e.Channel)) }
	case *slackevents.GroupDeletedEvent:
		return a.room(e.Channel), func(ctx context.Context) error { return a.hub.DeleteRoom(ctx, a.room(e.Channel)) }
	}
	return "", ignore
}

func (a *adapter) onMessage(ctx context.Context, e *slackevents.MessageEvent) error {
	m := e.Message
	switch {
	case e.SubType == "message_deleted":
		return a.hub.Delete(ctx, a.room(e.Channel), e.DeletedTimeStamp)
	case m.SubType == "tombstone": // what remains of a deleted message that has a thread
		return a.hub.Delete(ctx, a.room(e.Channel), m.Timestamp)
	case m.BotID != "" || m.User == "" || m.User == a.self || m.User == slackbot || !slices.Contains(spokenSubtypes, m.SubType):
		return nil
	case e.SubType == "message_changed" && m.Edited != nil: // link previews and reply counts are changes too
		message := a.message(ctx, e.Channel, m)
		// The event's own time is finer than the whole seconds of m.Edited.
		message.Edited = parseTime(cmp.Or(e.TimeStamp, m.Edited.Timestamp))
		return a.hub.Edit(ctx, message)
	case slices.Contains(spokenSubtypes, e.SubType):
		message := a.message(ctx, e.Channel, m)
		if message.ReplyTo != "" {
			message.ReplyTo = a.threads.add(thread{e.Channel, m.ThreadTimestamp}, m.Timestamp)
		}
		return a.hub.Hear(ctx, message, a.sender(e))
	}
	return nil
}

func (a *adapter) message(ctx context.Context, channel string, m *slack.Msg) state.Message {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	message := state.Message{
		Room: a.room(channel), ID: m.Timestamp, Speaker: m.User, Name: a.names.of(ctx, m.User),
		Time: parseTime(m.Timestamp), Text: a.readable(ctx, m),
	}
	if m.ThreadTimestamp != m.Timestamp {
		message.ReplyTo = m.ThreadTimestamp
	}
	return message
}

// addressed reports that a message asks for the bot's reply. @channel does not.
func (a *adapter) addressed(e *slackevents.MessageEvent) bool {
	return e.IsIM() || e.Message.ParentUserId == a.self || e.Root != nil && e.Root.User == a.self ||
		strings.Contains(e.Text, "<@"+a.self+">") || strings.Contains(e.Text, "<@"+a.self+"|")
}

// parseTime reads a timestamp such as "1700000000.000200". A malformed one gives
// the zero time, which the tracker takes as now.
func parseTime(ts string) time.Time {
	since, err := time.ParseDuration(ts + "s")
	if err != nil {
		return time.Time{}
	}
	return time.Unix(0, 0).Add(since).UTC()
}
