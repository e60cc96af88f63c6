package telegram_test

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/go-telegram/bot/models"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/adapters/internal/chattest"
	"github.com/parley-dst/parley/adapters/telegram"
)

func TestPolling(t *testing.T) { chattest.Run(t, startPolling) }
func TestWebhook(t *testing.T) { chattest.Run(t, startWebhook) }

func setUp(t *testing.T) (*chattest.Rig, chattest.Platform) {
	rig := chattest.NewRig(t)
	return rig, startWebhook(t, rig)
}

func ana(n int, text string, fields object) object {
	return with(message(chattest.Line{N: n, From: chattest.Ana, Text: text}), fields)
}

func say(n int, text string, fields object) object { return object{"message": ana(n, text, fields)} }

func TestReplyIsInert(t *testing.T) {
	rig, p := setUp(t)
	rig.Respond = func(context.Context, string) (string, error) {
		return "<b>@ben_99</b> *mail* ana@a.example, https://a.example/@menu", nil
	}
	p.Deliver(p.Say(chattest.Line{N: 1, From: chattest.Ana, Text: "hi", Mention: true}))
	post := rig.Posts(1)[0]
	assert.Equal(t, map[string]string{
		"chat_id": "-70", "text": "<b>@\u2060ben_99</b> *mail* ana@a.example, https://a.example/@menu",
		"link_preview_options": `{"is_disabled":true}`, "reply_parameters": `{"message_id":1,"allow_sending_without_reply":true}`,
	}, post.Fields)
}

func TestWhatAddressesTheBot(t *testing.T) {
	for name, c := range map[string]struct {
		message object
		posts   int
	}{
		"mention after emoji":   {say(1, "🍜🍜 @Parley hi", object{"entities": entity("mention", 5, 7)}), 1},
		"mention in a caption":  {say(1, "", object{"caption": "@parley here?", "caption_entities": entity("mention", 0, 7)}), 1},
		"mention by ID":         {say(1, "you", object{"entities": []object{{"type": "text_mention", "length": 3, "user": user(chattest.Self)}}}), 1},
		"its command":           {say(1, "/plan@parley", object{"entities": entity("bot_command", 0, 12)}), 1},
		"anyone's command":      {say(1, "/plan", object{"entities": entity("bot_command", 0, 5)}), 0},
		"longer name":           {say(1, "@parley_two hi", object{"entities": entity("mention", 0, 11)}), 0},
		"name in code":          {say(1, "@parley", object{"entities": entity("code", 0, 7)}), 0},
		"entity out of range":   {say(1, "@parley", object{"entities": entity("mention", 9, 7)}), 0},
		"forwarded mention":     {say(1, "@parley", object{"entities": entity("mention", 0, 7), "forward_origin": object{"type": "hidden_user"}}), 0},
		"reply to someone else": {say(2, "yes", object{"reply_to_message": ana(1, "thai?", nil)}), 0},
	} {
		t.Run(name, func(t *testing.T) {
			rig, p := setUp(t)
			p.Deliver(c.message)
			p.Stop()
			assert.Len(t, rig.Posts(0), c.posts)
			assert.Len(t, rig.Texts(group), 1)
		})
	}
}

func TestKindsOfMessage(t *testing.T) {
	rig, p := setUp(t)
	standIn := object{"id": 1087968824, "is_bot": true, "first_name": "Group"}
	p.Deliver(say(1, "anonymous", object{"from": standIn, "sender_chat": object{"id": -70, "title": "Friends"}}))
	p.Deliver(say(2, "as a channel", object{"from": standIn, "sender_chat": object{"id": -5, "title": "Ben's"}}))
	p.Deliver(say(3, "", object{"caption": "this place"}))
	p.Deliver(say(4, "", object{"sticker": object{"emoji": "👍"}}))
	p.Deliver(say(5, "", object{"venue": object{"title": "Casa Verde"}}))
	p.Deliver(say(6, "an advert", object{"forward_origin": object{"type": "hidden_user"}}))
	p.Deliver(say(7, "a linked channel's post", object{"is_automatic_forward": true, "sender_chat": object{"id": -6}}))
	p.Deliver(say(8, "", object{"new_chat_title": "Dinner"}))
	p.Deliver(object{"edited_message": ana(9, "", object{"location": object{"latitude": 1}, "edit_date": 1})})
	assert.Equal(t, []string{"anonymous", "as a channel", "this place", "👍", "Casa Verde", "[forwarded] an advert"}, rig.Texts(group))
	messages := rig.Messages(group)
	assert.Equal(t, []string{"-70", "Friends", "-5"}, []string{messages[0].Speaker, messages[0].Name, messages[1].Speaker})
}

func TestOrderWithinOneSecond(t *testing.T) {
	rig, p := setUp(t)
	now := object{"date": 1_800_000_000, "edit_date": 1_800_000_000}
	p.Deliver(say(2, "second", now))
	p.Deliver(say(1, "first", now))
	p.Deliver(object{"update_id": 4, "edited_message": ana(2, "last edit", now)})
	p.Deliver(object{"update_id": 3, "edited_message": ana(2, "first edit", now)})
	assert.Equal(t, []string{"first", "last edit"}, rig.Texts(group))
}

func TestForumTopics(t *testing.T) {
	rig, p := setUp(t)
	forum := object{"id": -70, "type": "supergroup", "is_forum": true}
	inTopic := func(id int) object {
		opening := with(message(chattest.Line{N: id, From: chattest.Self}), object{"forum_topic_created": object{"name": "Food"}})
		return object{"chat": forum, "is_topic_message": true, "message_thread_id": id, "reply_to_message": opening}
	}
	p.Deliver(say(3, "I want thai for dinner", inTopic(1)))
	p.Deliver(say(4, "I want thai for dinner", object{"chat": object{"id": -701, "type": "group"}}))
	p.Deliver(say(5, "@parley hi", with(inTopic(2), object{"entities": entity("mention", 0, 7)})))
	p.Stop()
	require.Len(t, rig.Posts(0), 1, "a topic that the bot opened is no reply to it")
	assert.Equal(t, "2", rig.Posts(0)[0].Fields["message_thread_id"])
	assert.Empty(t, rig.Messages(group + ":1")[0].ReplyTo)

	for _, c := range []struct {
		member object
		stays  int
	}{{object{"status": "administrator"}, 1}, {object{"status": "restricted", "is_member": true}, 1}, {object{"status": "kicked"}, 0}} {
		p.Deliver(object{"chat_member": object{"chat": forum, "new_chat_member": with(c.member, object{"user": user(chattest.Ana)})}})
		assert.Len(t, rig.Participants(group+":1"), c.stays, c.member["status"])
	}
	assert.Len(t, rig.Participants("telegram:99:-701"), 1)
}

func TestWebhookRefusals(t *testing.T) {
	rig := chattest.NewRig(t)
	hook := newServer(t, rig).openWebhook()
	body, err := json.Marshal(say(1, "hello", nil))
	require.NoError(t, err)
	assert.Equal(t, http.StatusUnauthorized, serve(hook, "wrong", body))
	assert.Equal(t, http.StatusUnauthorized, serve(hook, "", body))
	assert.Equal(t, http.StatusBadRequest, serve(hook, secret, []byte("hello")))
	assert.Equal(t, http.StatusRequestEntityTooLarge, serve(hook, secret, make([]byte, 2<<20)))
	assert.Empty(t, rig.Texts(group))
}

func TestPollingOutlastsFailures(t *testing.T) {
	rig := chattest.NewRig(t)
	s, pressed := newServer(t, rig), make(chan string, 1)
	s.failures = []http.HandlerFunc{
		func(http.ResponseWriter, *http.Request) { s.CloseClientConnections() },
		fail(http.StatusTooManyRequests, "Too Many Requests: retry after 1"),
		fail(http.StatusConflict, "Conflict: terminated by other getUpdates request"),
	}
	stop := s.run(telegram.Config{ExtraUpdates: []string{"callback_query"}, OnUpdate: func(_ context.Context, u *models.Update) {
		if u.CallbackQuery != nil {
			pressed <- u.CallbackQuery.Data
		}
	}})
	s.queue(say(1, "one", nil), object{"message": "unreadable"}, object{"callback_query": object{"data": "book"}}, say(2, "two", nil))
	stop()
	s.Close()
	assert.Equal(t, []string{"one", "two"}, rig.Texts(group))
	assert.Equal(t, "book", <-pressed)
	assert.Equal(t, []string{"message", "edited_message", "chat_member", "callback_query"}, s.allowed)
	assert.Contains(t, rig.Log(), "/bot99:***/getUpdates")
	assert.NotContains(t, rig.Log(), "the-secret-part")
}

func TestSetUpMistakesAreNamed(t *testing.T) {
	rig := chattest.NewRig(t)
	s := newServer(t, rig)
	s.private = true
	s.failures = []http.HandlerFunc{fail(http.StatusConflict, "Conflict: can't use getUpdates method while webhook is active")}
	config := telegram.Config{Logger: rig.Logger}
	assert.ErrorContains(t, telegram.Run(t.Context(), rig.Bot, s.client(token), config), "webhook is active")
	assert.Contains(t, rig.Log(), "privacy mode is on")

	err := telegram.Run(t.Context(), rig.Bot, s.client(token+"\n"), config)
	require.ErrorContains(t, err, "check the token")
	assert.NotContains(t, err.Error(), "the-secret-part")

	_, err = telegram.OpenWebhook(t.Context(), rig.Bot, s.client(token), "", config)
	assert.ErrorContains(t, err, "needs a secret")
}
