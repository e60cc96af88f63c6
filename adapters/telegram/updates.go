package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/go-telegram/bot/models"

	"github.com/parley-dst/parley/adapters/internal/chat"
	"github.com/parley-dst/parley/state"
)

// storeTimeout limits the storing of one update.
const storeTimeout = 20 * time.Second

// handle stores an update and returns its ID. One that cannot be decoded is
// dropped, since it would hold up all that follow.
func (a *adapter) handle(ctx context.Context, raw []byte) (int64, error) {
	var update models.Update
	if err := json.Unmarshal(raw, &update); err != nil {
		var bare struct {
			ID int64 `json:"update_id"`
		}
		_ = json.Unmarshal(raw, &bare) // without an ID there is nothing to confirm
		a.hub.Logger.WarnContext(ctx, "parley: event dropped", "update", bare.ID, "error", err)
		return bare.ID, nil
	}
	err := a.store(ctx, &update)
	if err == nil && a.config.OnUpdate != nil {
		a.config.OnUpdate(ctx, &update)
	}
	return update.ID, err
}

func (a *adapter) store(ctx context.Context, u *models.Update) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	switch {
	case u.Message != nil && u.Message.LeftChatMember != nil:
		return a.leave(ctx, u.Message.Chat, u.Message.LeftChatMember)
	case u.ChatMember != nil:
		return a.leave(ctx, u.ChatMember.Chat, departed(u.ChatMember.NewChatMember))
	case spoken(u.Message):
		return a.hub.Hear(ctx, a.message(u.Message), a.sender(u.Message))
	case spoken(u.EditedMessage) && u.EditedMessage.Location == nil: // a live location moves by edits
		message := a.message(u.EditedMessage)
		message.Edited = at(u.EditedMessage.EditDate, u.ID)
		return a.hub.Edit(ctx, message)
	}
	return nil
}

// at orders Telegram's whole seconds by a rising ID, taken as nanoseconds, since
// a webhook's requests can overtake each other.
func at(seconds int, id int64) time.Time {
	return time.Unix(int64(seconds), id%int64(time.Second)).UTC()
}

func decimal[N int | int64](id N) string { return strconv.FormatInt(int64(id), 10) }

// room holds the bot's ID, since a person's private chats with all bots have one ID.
func (a *adapter) room(c models.Chat) string {
	return chat.Room("telegram", decimal(a.self.ID), decimal(c.ID))
}

func (a *adapter) leave(ctx context.Context, c models.Chat, user *models.User) error {
	if user == nil || user.IsBot || c.Type == models.ChatTypeChannel {
		return nil
	}
	if err := a.hub.Leave(ctx, a.room(c), decimal(user.ID)); err != nil || !c.IsForum {
		return err
	}
	return a.hub.LeaveAll(ctx, a.room(c), decimal(user.ID))
}

// departed returns the user if they are no longer in the chat.
func departed(member models.ChatMember) *models.User {
	switch {
	case member.Left != nil:
		return member.Left.User
	case member.Banned != nil:
		return member.Banned.User
	case member.Restricted != nil && !member.Restricted.IsMember:
		return member.Restricted.User
	}
	return nil
}

// spoken reports a message that a person wrote, perhaps in a chat's name. A
// channel's posts and its inbox are left out.
func spoken(m *models.Message) bool {
	return m != nil && m.ID != 0 && !m.IsAutomaticForward && !m.Chat.IsDirectMessages &&
		(m.SenderChat != nil || m.From != nil && !m.From.IsBot)
}

func (a *adapter) message(m *models.Message) state.Message {
	message := state.Message{Room: a.room(m.Chat), ID: decimal(m.ID), Time: at(m.Date, int64(m.ID)), Text: text(m)}
	if m.IsTopicMessage { // replies outside forums have a thread ID too
		message.Room = chat.Room(message.Room, decimal(m.MessageThreadID))
	}
	if m.SenderChat != nil { // From is then a stand-in that all such senders share
		message.Speaker, message.Name = decimal(m.SenderChat.ID), m.SenderChat.Title
	} else {
		message.Speaker, message.Name = decimal(m.From.ID), m.From.FirstName+" "+m.From.LastName
	}
	if earlier := repliedTo(m); earlier != nil {
		message.ReplyTo = decimal(earlier.ID)
	}
	return message
}

func text(m *models.Message) string {
	text := cmp.Or(m.Text, m.Caption)
	switch {
	case m.Sticker != nil:
		text = m.Sticker.Emoji
	case m.Venue != nil:
		text = m.Venue.Title
	}
	if m.ForwardOrigin != nil && text != "" {
		return "[forwarded] " + text
	}
	return text
}

// repliedTo leaves out the notice that opened a forum topic, to which every
// plain message in the topic counts as a reply.
func repliedTo(m *models.Message) *models.Message {
	if m.ReplyToMessage == nil || m.ReplyToMessage.ForumTopicCreated != nil {
		return nil
	}
	return m.ReplyToMessage
}

// addressed reports that a message asks for the bot's reply.
func (a *adapter) addressed(m *models.Message) bool {
	if earlier := repliedTo(m); m.Chat.Type == models.ChatTypePrivate || earlier != nil && a.isSelf(earlier.From) {
		return true
	}
	units := utf16.Encode([]rune(cmp.Or(m.Text, m.Caption))) // entities count in these
	return m.ForwardOrigin == nil && slices.ContainsFunc(slices.Concat(m.Entities, m.CaptionEntities), func(e models.MessageEntity) bool {
		if e.Type != models.MessageEntityTypeMention && e.Type != models.MessageEntityTypeBotCommand {
			return a.isSelf(e.User)
		}
		if e.Offset < 0 || e.Length < 0 || e.Length > len(units)-e.Offset {
			return false
		}
		_, username, found := strings.Cut(string(utf16.Decode(units[e.Offset:][:e.Length])), "@")
		return found && strings.EqualFold(username, a.self.Username)
	})
}

func (a *adapter) isSelf(user *models.User) bool { return user != nil && user.ID == a.self.ID }
