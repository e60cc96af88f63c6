package discord

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/parley-dst/parley/adapters/internal/chat"
	"github.com/parley-dst/parley/state"
)

const (
	// storeTimeout limits one try at storing an event.
	storeTimeout = 20 * time.Second
	// storePatience is how long an event is kept while the store fails.
	storePatience = 10 * time.Minute
)

func server(guild string) string { return chat.Room("discord", cmp.Or(guild, "@me")) }

func room(guild, channel string) string { return chat.Room(server(guild), channel) }

// handle runs on the gateway's reader, so it only queues the work.
func (a *adapter) handle(ctx context.Context, event any) {
	switch e := event.(type) {
	case *discordgo.MessageCreate:
		if spoken(e.Message) {
			message, send := a.message(e.Message), a.sender(e.Message)
			a.store(ctx, message.Room, func(ctx context.Context) error { return a.hub.Hear(ctx, message, send) })
		}
	case *discordgo.MessageUpdate:
		if spoken(e.Message) && e.EditedTimestamp != nil { // pins and link previews are updates too
			message := a.message(e.Message)
			message.Edited = *e.EditedTimestamp
			a.store(ctx, message.Room, func(ctx context.Context) error { return a.hub.Edit(ctx, message) })
		}
	case *discordgo.MessageDelete:
		a.delete(ctx, room(e.GuildID, e.ChannelID), e.ID)
	case *discordgo.MessageDeleteBulk:
		a.delete(ctx, room(e.GuildID, e.ChannelID), e.Messages...)
	case *discordgo.ChannelDelete:
		if e.GuildID != "" { // a direct chat is only closed
			a.deleteRoom(ctx, room(e.GuildID, e.ID))
		}
	case *discordgo.ThreadDelete:
		a.deleteRoom(ctx, room(e.GuildID, e.ID))
	case *discordgo.ThreadMembersUpdate:
		thread := room(e.GuildID, e.ID)
		for _, user := range e.RemovedMembers {
			a.store(ctx, thread, func(ctx context.Context) error { return a.hub.Leave(ctx, thread, user) })
		}
	case *discordgo.GuildMemberRemove:
		scope, user := server(e.GuildID), e.User.ID
		lastWords := a.intake.Passed(chat.Room(scope, ""))
		a.intake.Go(scope, func() { <-lastWords })
		a.store(ctx, scope, func(ctx context.Context) error { return a.hub.LeaveAll(ctx, scope, user) })
	}
}

func (a *adapter) delete(ctx context.Context, room string, ids ...string) {
	a.store(ctx, room, func(ctx context.Context) error { return a.hub.Delete(ctx, room, ids...) })
}

func (a *adapter) deleteRoom(ctx context.Context, room string) {
	a.store(ctx, room, func(ctx context.Context) error { return a.hub.DeleteRoom(ctx, room) })
}

// store runs a write after the room's earlier ones. Discord has no acknowledgement
// to withhold, so a failed write is tried again here.
func (a *adapter) store(ctx context.Context, room string, write func(context.Context) error) {
	deadline := time.Now().Add(storePatience)
	a.intake.Go(room, func() {
		err := chat.Retry(ctx, time.Until(deadline), func() error {
			ctx, cancel := context.WithTimeout(ctx, storeTimeout)
			defer cancel()
			err := write(ctx)
			if err != nil {
				a.hub.Logger.WarnContext(ctx, "parley: event not stored yet", "room", room, "error", err)
			}
			return err
		})
		if err != nil {
			a.hub.Logger.ErrorContext(ctx, "parley: event lost", "room", room, "error", err)
		}
	})
}

// spoken reports a message that a person wrote, unlike a notice or a bot's.
func spoken(m *discordgo.Message) bool {
	return m != nil && m.Author != nil && !m.Author.Bot && !m.Author.System && m.WebhookID == "" &&
		(m.Type == discordgo.MessageTypeDefault || m.Type == discordgo.MessageTypeReply)
}

func (a *adapter) message(m *discordgo.Message) state.Message {
	message := state.Message{
		Room: room(m.GuildID, m.ChannelID), ID: m.ID, Speaker: m.Author.ID, Name: name(m.Author, m.Member),
		Time: m.Timestamp, Text: a.readable(m),
	}
	if m.Type == discordgo.MessageTypeReply && m.MessageReference != nil {
		message.ReplyTo = m.MessageReference.MessageID
	}
	return message
}

func name(user *discordgo.User, member *discordgo.Member) string {
	if member != nil && member.Nick != "" {
		return member.Nick
	}
	return cmp.Or(user.GlobalName, user.Username)
}

// addressed reports that a message asks for the bot's reply. @everyone does not.
func (a *adapter) addressed(m *discordgo.Message) bool {
	isSelf := func(user *discordgo.User) bool { return user != nil && user.ID == a.self }
	return m.GuildID == "" || slices.ContainsFunc(m.Mentions, isSelf) ||
		m.ReferencedMessage != nil && isSelf(m.ReferencedMessage.Author) ||
		slices.ContainsFunc(m.MentionRoles, func(role string) bool { return a.isOwnRole(m.GuildID, role) })
}

// isOwnRole reports the role that Discord makes for the bot. It has the bot's
// name, so people often mention it instead.
func (a *adapter) isOwnRole(guild, id string) bool {
	role, err := a.session.State.Role(guild, id)
	if err != nil || !role.Managed {
		return false
	}
	self, err := a.session.State.Member(guild, a.self)
	return err == nil && slices.Contains(self.Roles, id)
}

// tags matches the mention of a user, role or channel, and a custom emoji.
var tags = regexp.MustCompile(`<(@!?|@&|#|a?:\w+:)(\d+)>`)

// readable returns a message's text with names in place of IDs, as people see it.
func (a *adapter) readable(m *discordgo.Message) string {
	return tags.ReplaceAllStringFunc(m.Content, func(tag string) string {
		match := tags.FindStringSubmatch(tag)
		switch kind, id := match[1], match[2]; kind {
		case "@", "@!":
			if i := slices.IndexFunc(m.Mentions, func(user *discordgo.User) bool { return user.ID == id }); i >= 0 {
				member, _ := a.session.State.Member(m.GuildID, id) // nil unless cached
				return "@" + name(m.Mentions[i], member)
			}
		case "@&":
			if role, err := a.session.State.Role(m.GuildID, id); err == nil {
				return "@" + role.Name
			}
		case "#":
			if channel, err := a.session.State.Channel(id); err == nil {
				return "#" + channel.Name
			}
		default:
			if kind[0] == 'a' { // animated
				return kind[1:]
			}
			return kind
		}
		return tag
	})
}
