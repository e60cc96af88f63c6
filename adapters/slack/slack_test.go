package slack_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/slack-go/slack/socketmode"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/adapters/internal/chattest"
	"github.com/parley-dst/parley/adapters/slack"
)

func TestSocketMode(t *testing.T) { chattest.Run(t, startSocket) }
func TestEventsAPI(t *testing.T)  { chattest.Run(t, startWebhook) }

func setUp(t *testing.T) (*chattest.Rig, chattest.Platform) {
	rig := chattest.NewRig(t)
	return rig, startWebhook(t, rig)
}

func say(n int, text string, fields object) object {
	return with(events{}.Say(chattest.Line{N: n, From: chattest.Ana, Text: text}), fields)
}

func TestReplyIsInert(t *testing.T) {
	rig, p := setUp(t)
	rig.Respond = func(context.Context, string) (string, error) { return "<!channel> *B&B* <https://a.example|here>", nil }
	p.Deliver(say(1, "<@U99> hi", nil))
	post := rig.Posts(1)[0]
	assert.Equal(t, "&lt;!channel&gt; *B&amp;B* &lt;https://a.example|here&gt;", post.Text)
	assert.Subset(t, post.Fields, map[string]string{
		"channel": "C1", "mrkdwn": "false", "parse": "none", "unfurl_links": "false", "unfurl_media": "false",
	})
	assert.NotContains(t, post.Fields, "link_names")
	assert.NotContains(t, post.Fields, "thread_ts")
}

func TestTextIsReadable(t *testing.T) {
	rig, p := setUp(t)
	p.Deliver(say(1, "<!here> <@U12> <@U404> <#C2|food> Salt &amp; Ember &lt;@U99&gt; &amp;lt; <http://a.example|a.example> <https://b.example?x&amp;y|menu>", nil))
	p.Deliver(say(2, ":+1::skin-tone-4: :custom:", object{"subtype": "file_share", "blocks": []object{{
		"type": "rich_text", "elements": []object{{"type": "rich_text_section", "elements": []object{
			{"type": "emoji", "name": "+1", "unicode": "1f44d-1f3fd", "skin_tone": 4}, {"type": "emoji", "name": "custom"},
		}}},
	}}}))
	p.Stop()
	assert.Equal(t, []string{
		"@here @Ben @U404 #food Salt & Ember <@U99> &lt; a.example menu (https://b.example?x&y)", "👍🏽 :custom:",
	}, rig.Texts(group))
	assert.Empty(t, rig.Posts(0))
}

func TestThreadReplyAnswersTheMessageAboveIt(t *testing.T) {
	rig, p := setUp(t)
	rig.Respond = func(context.Context, string) (string, error) { return "How about Casa Verde?", nil }
	inThread := object{"thread_ts": ts(1), "parent_user_id": "U11"}
	p.Deliver(say(1, "dinner on friday?", nil))
	p.Deliver(say(2, "<@U99> any ideas?", inThread))
	p.Stop() // chatter is still stored
	p.Deliver(say(600, "yes, that one", inThread))
	p.Deliver(say(3, "this one came late", inThread))

	require.Len(t, rig.Posts(0), 1)
	assert.Equal(t, ts(1), rig.Posts(0)[0].Fields["thread_ts"])
	messages := rig.Messages(group)
	assert.Equal(t, []string{"", ts(1), ts(1)}, []string{messages[0].ReplyTo, messages[1].ReplyTo, messages[2].ReplyTo})
	goal, _ := rig.State(group).Current("restaurant")
	assert.Equal(t, "Casa Verde", goal.Slots["place"].Value.String())
}

func TestNoticesAndPreviewsChangeNothing(t *testing.T) {
	rig, p := setUp(t)
	p.Deliver(say(1, "<@U99> has joined the channel", object{"subtype": "channel_join"}))
	p.Deliver(say(2, "<@U99> Reminder", object{"user": "USLACKBOT"}))
	p.Deliver(say(3, "<@U99> hi", object{"type": "app_mention"}))
	p.Deliver(changed(say(4, "a link with a new preview", nil)))
	p.Deliver(object{"type": "an_event_of_the_future"})
	p.Stop()
	assert.Empty(t, rig.Texts(group))
	assert.Empty(t, rig.Posts(0))
}

func TestDeletions(t *testing.T) {
	rig, p := setUp(t)
	for n, text := range []string{"one", "two", "three"} {
		p.Deliver(say(n+1, text, nil))
	}
	p.Deliver(object{"type": "message", "subtype": "message_deleted", "channel": "C1", "ts": ts(9), "deleted_ts": ts(1)})
	p.Deliver(changed(say(2, "This message was deleted.", object{"subtype": "tombstone", "user": "USLACKBOT"})))
	assert.Equal(t, []string{"three"}, rig.Texts(group))

	p.Deliver(say(4, "private", object{"channel": "G1"}))
	p.Deliver(object{"type": "channel_deleted", "channel": "C1"})
	p.Deliver(object{"type": "group_deleted", "channel": "G1"})
	assert.Empty(t, rig.Texts(group))
	assert.Empty(t, rig.Texts("slack:T1:G1"))
}

func TestNamesAreCachedAndNeverHoldUpAMessage(t *testing.T) {
	rig := chattest.NewRig(t)
	s := newServer(t, rig)
	p := s.startWebhook()
	for n, user := range []string{"U11", "USLOW", "U11", "USLOW"} {
		p.Deliver(say(n+1, "hello", object{"user": user}))
	}
	messages := rig.Messages(group)
	require.Len(t, messages, 4)
	assert.Equal(t, []string{"Ana", ""}, []string{messages[2].Name, messages[3].Name})
	assert.EqualValues(t, 2, s.lookups.Load())
}

func TestWebhookRefusals(t *testing.T) {
	rig := chattest.NewRig(t)
	hook := newServer(t, rig).openWebhook()
	body, err := json.Marshal(callback(say(1, "<@U99> hi", nil)))
	require.NoError(t, err)
	altered := signed(body, secret, time.Now())
	altered.Body = io.NopCloser(strings.NewReader(string(body) + " "))
	for name, c := range map[string]struct {
		request *http.Request
		status  int
	}{
		"wrong secret": {signed(body, "other", time.Now()), http.StatusUnauthorized},
		"altered body": {altered, http.StatusUnauthorized},
		"too old":      {signed(body, secret, time.Now().Add(-6*time.Minute)), http.StatusUnauthorized},
		"unsigned":     {httptest.NewRequest(http.MethodPost, "/", strings.NewReader(string(body))), http.StatusUnauthorized},
		"not JSON":     {signed([]byte("hello"), secret, time.Now()), http.StatusBadRequest},
		"too large":    {signed(make([]byte, 2<<20), secret, time.Now()), http.StatusRequestEntityTooLarge},
		"GET":          {httptest.NewRequest(http.MethodGet, "/", nil), http.StatusMethodNotAllowed},
	} {
		assert.Equal(t, c.status, serve(hook, c.request).Code, name)
	}
	assert.Empty(t, rig.Texts(group))

	require.NoError(t, hook.Close(t.Context()))
	assert.Equal(t, http.StatusServiceUnavailable, serve(hook, signed(body, secret, time.Now())).Code, "a closed webhook cannot answer")
}

func TestURLVerification(t *testing.T) {
	hook := newServer(t, chattest.NewRig(t)).openWebhook()
	w := serve(hook, signed([]byte(`{"type":"url_verification","challenge":"abc"}`), secret, time.Now()))
	assert.Equal(t, http.StatusOK, w.Code)
	assert.Equal(t, "abc", w.Body.String())
}

func TestSocketReconnectsAndPassesOnOtherEvents(t *testing.T) {
	rig := chattest.NewRig(t)
	s, commands := newServer(t, rig), make(chan string, 1)
	s.runSocket(slack.Config{Logger: rig.Logger, OnEvent: func(event socketmode.Event) {
		if event.Type == socketmode.EventTypeSlashCommand {
			commands <- event.Request.EnvelopeID
		}
	}})
	require.NoError(t, (<-s.sockets).WriteJSON(object{"type": "disconnect", "reason": "refresh_requested"}))
	conn := <-s.sockets
	require.NoError(t, conn.WriteJSON(object{"type": "slash_commands", "envelope_id": "c", "payload": object{"command": "/plan", "is_enterprise_install": false}}))
	s.send(conn, "1", object{"type": "an_event_of_the_future"})
	s.send(conn, "2", say(1, "hello", nil))
	assert.Equal(t, "c", <-commands)
	assert.Equal(t, []string{"hello"}, rig.Texts(group))
}

func TestSetUpMistakesAreNamed(t *testing.T) {
	rig := chattest.NewRig(t)
	s := newServer(t, rig)
	run := func(token, appToken string) error {
		return slack.Run(t.Context(), rig.Bot, socketmode.New(s.client(token, appToken)), slack.Config{})
	}
	assert.ErrorContains(t, run("wrong", "xapp-1"), "check the bot token: invalid_auth")
	assert.ErrorContains(t, run("xoxp-1", "xapp-1"), "a person's token")
	assert.ErrorContains(t, run("xoxb-1", "wrong"), "app-level token: invalid_auth")
	_, err := slack.OpenWebhook(t.Context(), rig.Bot, s.client("xoxb-1", ""), "", slack.Config{})
	assert.ErrorContains(t, err, "signing secret")
}
