package slack_test

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	api "github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/adapters/internal/chattest"
	"github.com/parley-dst/parley/adapters/slack"
)

type object = chattest.Object

const (
	group  = "slack:T1:C1"
	secret = "signing-secret"
)

// server is Slack's Web API and Socket Mode endpoint, on loopback.
type server struct {
	*httptest.Server
	t       *testing.T
	rig     *chattest.Rig
	sockets chan *websocket.Conn
	acks    chan string
	lookups atomic.Int64
}

func newServer(t *testing.T, rig *chattest.Rig) *server {
	s := &server{t: t, rig: rig, sockets: make(chan *websocket.Conn, 1), acks: make(chan string, 1000)}
	mux := http.NewServeMux()
	for method, answer := range map[string]func(*http.Request) object{"auth.test": s.whoAmI, "users.info": s.user, "apps.connections.open": s.link} {
		mux.HandleFunc("/"+method, func(w http.ResponseWriter, r *http.Request) { chattest.Respond(w, http.StatusOK, answer(r)) })
	}
	mux.HandleFunc("/chat.postMessage", s.post)
	mux.HandleFunc("/socket", s.connect)
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)
	return s
}

func (s *server) client(token, appToken string) *api.Client {
	return api.New(token, api.OptionAPIURL(s.URL+"/"), api.OptionAppLevelToken(appToken))
}

func refuse(reason string) object { return object{"ok": false, "error": reason} }

func (s *server) whoAmI(r *http.Request) object {
	switch r.FormValue("token") + r.Header.Get("Authorization") {
	case "xoxb-1", "Bearer xoxb-1":
		return object{"ok": true, "team_id": "T1", "user_id": "U99", "bot_id": "B99"}
	case "xoxp-1", "Bearer xoxp-1":
		return object{"ok": true, "team_id": "T1", "user_id": "U11"}
	}
	return refuse("invalid_auth")
}

func (s *server) user(r *http.Request) object {
	s.lookups.Add(1)
	id := r.FormValue("user")
	for _, p := range []chattest.Person{chattest.Ana, chattest.Ben, chattest.Cara, chattest.Self} {
		if id == (events{}).SpeakerID(p.N) {
			return object{"ok": true, "user": object{"id": id, "profile": object{"real_name": p.Name}}}
		}
	}
	if id == "USLOW" {
		<-r.Context().Done()
	}
	return refuse("user_not_found")
}

func (s *server) link(r *http.Request) object {
	if r.Header.Get("Authorization") != "Bearer xapp-1" {
		return refuse("invalid_auth")
	}
	return object{"ok": true, "url": "ws://" + r.Host + "/socket"}
}

func (s *server) post(w http.ResponseWriter, r *http.Request) {
	fields := chattest.Form(r)
	switch n, refusal := s.rig.Accept(fields["text"], fields); refusal {
	case 0:
		chattest.Respond(w, http.StatusOK, object{"ok": true, "channel": fields["channel"], "ts": ts(n)})
	case http.StatusForbidden:
		chattest.Respond(w, http.StatusOK, refuse("not_in_channel"))
	default:
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(refusal)
	}
}

func (s *server) connect(w http.ResponseWriter, r *http.Request) {
	conn, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil)
	if !assert.NoError(s.t, err) {
		return
	}
	defer conn.Close()
	assert.NoError(s.t, conn.WriteJSON(object{"type": "hello"}))
	s.sockets <- conn
	for ack := (socketmode.Response{}); conn.ReadJSON(&ack) == nil; {
		s.acks <- ack.EnvelopeID
	}
}

func platform(deliver func(object), stop func()) chattest.Platform {
	return chattest.Platform{Events: events{}, Group: group, Direct: "slack:T1:D1", Limit: 4000, Deliver: deliver, Stop: stop}
}

func startSocket(t *testing.T, rig *chattest.Rig) chattest.Platform {
	s := newServer(t, rig)
	stop := s.runSocket(slack.Config{Logger: rig.Logger})
	conn, envelopes := <-s.sockets, 0
	return platform(func(event object) {
		envelopes++
		s.send(conn, strconv.Itoa(envelopes), event)
	}, stop)
}

func (s *server) runSocket(config slack.Config) (stop func()) {
	client := socketmode.New(s.client("xoxb-1", "xapp-1"), socketmode.OptionPingInterval(time.Hour))
	return s.rig.Serve(func(ctx context.Context) error { return slack.Run(ctx, s.rig.Bot, client, config) })
}

// send repeats an envelope until it is acknowledged. Where Slack would wait three
// seconds, it reads in the log that no acknowledgement will come.
func (s *server) send(conn *websocket.Conn, id string, event object) {
	declined := func() int { return strings.Count(s.rig.Log(), "left for redelivery") }
	for acked := false; !acked; {
		before := declined()
		assert.NoError(s.t, conn.WriteJSON(object{"type": "events_api", "envelope_id": id, "payload": callback(event)}))
		s.rig.Await(func() bool { return len(s.acks) > 0 || declined() > before })
		acked = len(s.acks) > 0 && assert.Equal(s.t, id, <-s.acks)
	}
}

func (s *server) openWebhook() *slack.Webhook {
	hook, err := slack.OpenWebhook(s.t.Context(), s.rig.Bot, s.client("xoxb-1", ""), secret, slack.Config{Logger: s.rig.Logger})
	require.NoError(s.t, err)
	return hook
}

func startWebhook(t *testing.T, rig *chattest.Rig) chattest.Platform {
	return newServer(t, rig).startWebhook()
}

func (s *server) startWebhook() chattest.Platform {
	hook := s.openWebhook()
	stop := func() { assert.NoError(s.t, hook.Close(context.Background())) }
	s.t.Cleanup(stop)
	return platform(func(event object) {
		body, err := json.Marshal(callback(event))
		assert.NoError(s.t, err)
		s.rig.Await(func() bool { return serve(hook, signed(body, secret, time.Now())).Code == http.StatusOK })
	}, stop)
}

func serve(hook http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	hook.ServeHTTP(w, r)
	return w
}

func signed(body []byte, secret string, at time.Time) *http.Request {
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "v0:%d:%s", at.Unix(), body)
	r := httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(body))
	r.Header.Set("X-Slack-Request-Timestamp", strconv.FormatInt(at.Unix(), 10))
	r.Header.Set("X-Slack-Signature", fmt.Sprintf("v0=%x", mac.Sum(nil)))
	return r
}

func callback(event object) object {
	return object{"type": "event_callback", "team_id": "T1", "event": event}
}

func ts(n int) string { return fmt.Sprintf("%d.000100", chattest.Time(n).Unix()) }

func with(event, fields object) object {
	maps.Copy(event, fields)
	return event
}

func changed(message object) object {
	return object{"type": "message", "subtype": "message_changed", "channel": "C1", "ts": ts(100), "message": message}
}

type events struct{}

func (events) MessageID(n int) string { return ts(n) }
func (events) SpeakerID(n int) string { return "U" + strconv.Itoa(n) }

func (e events) Say(line chattest.Line) object {
	m := object{"type": "message", "channel": "C1", "channel_type": "channel", "user": e.SpeakerID(line.From.N), "text": line.Text, "ts": ts(line.N)}
	if line.Mention {
		m["text"] = "<@U99> " + line.Text
	}
	if line.From.Bot {
		m["bot_id"] = "B" + strconv.Itoa(line.From.N)
	}
	if line.ReplyTo != 0 {
		m["thread_ts"], m["parent_user_id"] = ts(line.ReplyTo), "U99"
	}
	if line.Direct {
		m["channel"], m["channel_type"] = "D1", "im"
	}
	return m
}

func (e events) Edit(line chattest.Line) object {
	return changed(with(e.Say(line), object{"edited": object{"ts": ts(100)}}))
}

func (e events) Leave(p chattest.Person) object {
	return object{"type": "member_left_channel", "channel": "C1", "user": e.SpeakerID(p.N)}
}
