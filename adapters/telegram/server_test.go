package telegram_test

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	tg "github.com/go-telegram/bot"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/adapters/internal/chattest"
	"github.com/parley-dst/parley/adapters/telegram"
)

type object = chattest.Object

const (
	group  = "telegram:99:-70"
	token  = "99:the-secret-part"
	secret = "webhook_secret-1"
)

// server is the Bot API, on loopback.
type server struct {
	*httptest.Server
	t   *testing.T
	rig *chattest.Rig

	mu          sync.Mutex
	private     bool // privacy mode
	lastID      int
	unconfirmed []object
	allowed     []string
	failures    []http.HandlerFunc // take the next polls
}

func newServer(t *testing.T, rig *chattest.Rig) *server {
	s := &server{t: t, rig: rig, lastID: 1000}
	mux := http.NewServeMux()
	mux.HandleFunc("/bot"+token+"/getMe", func(w http.ResponseWriter, _ *http.Request) {
		succeed(w, with(user(chattest.Self), object{"can_read_all_group_messages": !s.private}))
	})
	mux.HandleFunc("/bot"+token+"/getUpdates", s.poll)
	mux.HandleFunc("/bot"+token+"/sendMessage", s.post)
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)
	return s
}

func succeed(w http.ResponseWriter, result any) {
	chattest.Respond(w, http.StatusOK, object{"ok": true, "result": result})
}

func fail(status int, description string) http.HandlerFunc {
	body := object{"ok": false, "error_code": status, "description": description}
	if status == http.StatusTooManyRequests {
		body["parameters"] = object{"retry_after": 1}
	}
	return func(w http.ResponseWriter, _ *http.Request) { chattest.Respond(w, status, body) }
}

func (s *server) client(token string) *tg.Bot {
	client, err := tg.New(token, tg.WithServerURL(s.URL), tg.WithSkipGetMe())
	require.NoError(s.t, err)
	return client
}

func (s *server) poll(w http.ResponseWriter, r *http.Request) {
	var params struct {
		Offset  int
		Allowed []string `json:"allowed_updates"`
	}
	if json.NewDecoder(r.Body).Decode(&params) != nil {
		return // the poller is stopping
	}
	time.Sleep(2 * time.Millisecond) // in place of a long poll
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.failures) > 0 {
		s.failures[0](w, r)
		s.failures = s.failures[1:]
		return
	}
	s.allowed = params.Allowed
	s.unconfirmed = slices.DeleteFunc(s.unconfirmed, func(u object) bool { return u["update_id"].(int) < params.Offset })
	succeed(w, s.unconfirmed)
}

func (s *server) post(w http.ResponseWriter, r *http.Request) {
	fields := chattest.Form(r)
	if n, refusal := s.rig.Accept(fields["text"], fields); refusal != 0 {
		fail(refusal, http.StatusText(refusal))(w, r)
	} else {
		succeed(w, object{"message_id": n})
	}
}

// queue offers updates in one batch and waits until they are confirmed.
func (s *server) queue(updates ...object) {
	s.mu.Lock()
	for _, update := range updates {
		s.lastID++
		s.unconfirmed = append(s.unconfirmed, with(update, object{"update_id": s.lastID}))
	}
	s.mu.Unlock()
	s.rig.Await(func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return len(s.unconfirmed) == 0
	})
}

func platform(deliver func(object), stop func()) chattest.Platform {
	return chattest.Platform{Events: events{}, Group: group, Direct: "telegram:99:12", Limit: 4096, Deliver: deliver, Stop: stop}
}

func (s *server) run(config telegram.Config) (stop func()) {
	client := s.client(token)
	config.Logger = s.rig.Logger
	return s.rig.Serve(func(ctx context.Context) error { return telegram.Run(ctx, s.rig.Bot, client, config) })
}

func startPolling(t *testing.T, rig *chattest.Rig) chattest.Platform {
	s := newServer(t, rig)
	return platform(func(update object) { s.queue(update) }, s.run(telegram.Config{}))
}

func (s *server) openWebhook() *telegram.Webhook {
	hook, err := telegram.OpenWebhook(s.t.Context(), s.rig.Bot, s.client(token), secret, telegram.Config{Logger: s.rig.Logger})
	require.NoError(s.t, err)
	return hook
}

func startWebhook(t *testing.T, rig *chattest.Rig) chattest.Platform {
	hook := newServer(t, rig).openWebhook()
	stop := func() { assert.NoError(t, hook.Close(context.Background())) }
	t.Cleanup(stop)
	return platform(func(update object) {
		body, err := json.Marshal(update)
		assert.NoError(t, err)
		rig.Await(func() bool { return serve(hook, secret, body) == http.StatusOK })
	}, stop)
}

func serve(hook http.Handler, secret string, body []byte) int {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(body))
	r.Header.Set("X-Telegram-Bot-Api-Secret-Token", secret)
	hook.ServeHTTP(w, r)
	return w.Code
}

func with(o, fields object) object {
	maps.Copy(o, fields)
	return o
}

func user(p chattest.Person) object {
	return object{"id": p.N, "is_bot": p.Bot, "first_name": p.Name, "username": p.Name}
}

func entity(kind string, offset, length int) []object {
	return []object{{"type": kind, "offset": offset, "length": length}}
}

func message(line chattest.Line) object {
	m := object{
		"message_id": line.N, "from": user(line.From), "chat": object{"id": -70, "type": "supergroup"},
		"date": chattest.Time(line.N).Unix(), "text": line.Text,
	}
	if line.Mention {
		m["text"], m["entities"] = "@parley "+line.Text, entity("mention", 0, 7)
	}
	if line.ReplyTo != 0 {
		m["reply_to_message"], m["message_thread_id"] = message(chattest.Line{N: line.ReplyTo, From: chattest.Self}), line.ReplyTo
	}
	if line.Direct {
		m["chat"] = object{"id": line.From.N, "type": "private"}
	}
	return m
}

type events struct{}

func (events) MessageID(n int) string        { return strconv.Itoa(n) }
func (events) SpeakerID(n int) string        { return strconv.Itoa(n) }
func (events) Say(line chattest.Line) object { return object{"message": message(line)} }

func (events) Edit(line chattest.Line) object {
	return object{"edited_message": with(message(line), object{"edit_date": chattest.Time(100).Unix()})}
}

func (events) Leave(p chattest.Person) object {
	return object{"message": with(message(chattest.Line{N: 100, From: p}), object{"left_chat_member": user(p)})}
}
