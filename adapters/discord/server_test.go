package discord_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/adapters/discord"
	"github.com/parley-dst/parley/adapters/internal/chattest"
)

type object = chattest.Object

const group = "discord:7:70"

// server is Discord's REST API and gateway, on loopback.
type server struct {
	*httptest.Server
	t       *testing.T
	rig     *chattest.Rig
	allowed discordgo.Intent // the privileged intents that the app has
	gateway chan *websocket.Conn
}

func newServer(t *testing.T, rig *chattest.Rig) *server {
	s := &server{t: t, rig: rig, gateway: make(chan *websocket.Conn, 1)}
	s.allowed = discordgo.IntentMessageContent | discordgo.IntentGuildMembers
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v9/users/@me", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bot token" {
			chattest.Respond(w, http.StatusUnauthorized, object{"message": "401: Unauthorized"})
			return
		}
		chattest.Respond(w, http.StatusOK, user(chattest.Self))
	})
	mux.HandleFunc("GET /api/v9/gateway", func(w http.ResponseWriter, _ *http.Request) {
		chattest.Respond(w, http.StatusOK, object{"url": "ws://" + s.Listener.Addr().String() + "/gateway"})
	})
	mux.HandleFunc("/gateway/", s.connect)
	mux.HandleFunc("POST /api/v9/channels/{channel}/messages", s.post)
	s.Server = httptest.NewServer(mux)
	t.Cleanup(s.Close)
	return s
}

// RoundTrip sends every request here, since discordgo's base URL is a global.
func (s *server) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host = "http", s.Listener.Addr().String()
	return s.Client().Transport.RoundTrip(r)
}

func (s *server) session(token string) *discordgo.Session {
	session, err := discordgo.New(token)
	require.NoError(s.t, err)
	session.Client, session.Identify.Intents = &http.Client{Transport: s}, discordgo.IntentsNone
	return session
}

func (s *server) connect(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if !assert.NoError(s.t, err) {
		return
	}
	defer conn.Close()
	var identify struct {
		D struct{ Intents discordgo.Intent }
	}
	assert.NoError(s.t, conn.WriteJSON(object{"op": 10, "d": object{"heartbeat_interval": 600_000}}))
	assert.NoError(s.t, conn.ReadJSON(&identify))
	needed := discordgo.IntentGuilds | discordgo.IntentGuildMessages | discordgo.IntentDirectMessages
	if assert.Equal(s.t, needed, identify.D.Intents&needed); identify.D.Intents&^needed != s.allowed {
		assert.NoError(s.t, conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(4014, "Disallowed intent(s).")))
		return
	}
	assert.NoError(s.t, conn.WriteJSON(dispatch("READY", object{"session_id": "s", "user": user(chattest.Self)})))
	s.gateway <- conn
	for err == nil {
		_, _, err = conn.ReadMessage()
	}
}

func (s *server) post(w http.ResponseWriter, r *http.Request) {
	var body map[string]json.RawMessage
	var text string
	assert.NoError(s.t, json.NewDecoder(r.Body).Decode(&body))
	assert.NoError(s.t, json.Unmarshal(body["content"], &text))
	fields := map[string]string{"channel": r.PathValue("channel")}
	for name, value := range body {
		fields[name] = string(value)
	}
	if n, refusal := s.rig.Accept(text, fields); refusal != 0 {
		chattest.Respond(w, refusal, object{"message": http.StatusText(refusal), "retry_after": 0.05})
	} else {
		chattest.Respond(w, http.StatusOK, object{"id": strconv.Itoa(n)})
	}
}

func start(t *testing.T, rig *chattest.Rig) chattest.Platform {
	return newServer(t, rig).start(discord.Config{Logger: rig.Logger})
}

func (s *server) start(config discord.Config) chattest.Platform {
	session, handled := s.session("Bot token"), make(chan struct{}, 1)
	session.AddHandler(func(*discordgo.Session, *discordgo.Event) { handled <- struct{}{} }) // runs after all others
	stop := s.rig.Serve(func(ctx context.Context) error { return discord.Run(ctx, s.rig.Bot, session, config) })
	conn := <-s.gateway
	<-handled
	return chattest.Platform{
		Events: events{}, Group: group, Direct: "discord:@me:80", Limit: 2000, NoAck: true, Stop: stop,
		Deliver: func(event object) {
			assert.NoError(s.t, conn.WriteJSON(event))
			<-handled
		},
	}
}

func dispatch(kind string, data object) object { return object{"op": 0, "s": 1, "t": kind, "d": data} }

func user(p chattest.Person) object {
	return object{"id": strconv.Itoa(p.N), "username": "user" + strconv.Itoa(p.N), "global_name": p.Name, "bot": p.Bot}
}

// message returns a message object, with any fields replaced.
func message(line chattest.Line, fields object) object {
	m := object{
		"id": strconv.Itoa(line.N), "type": 0, "guild_id": "7", "channel_id": "70", "author": user(line.From),
		"content": line.Text, "timestamp": chattest.Time(line.N), "edited_timestamp": nil,
	}
	if line.Mention {
		m["content"], m["mentions"] = "<@99> "+line.Text, []object{user(chattest.Self)}
	}
	if line.ReplyTo != 0 {
		m["type"], m["message_reference"] = 19, object{"message_id": strconv.Itoa(line.ReplyTo)}
		m["referenced_message"] = message(chattest.Line{N: line.ReplyTo, From: chattest.Self}, nil)
	}
	if line.Direct {
		m["channel_id"] = "80"
		delete(m, "guild_id")
	}
	for name, value := range fields {
		m[name] = value
	}
	return m
}

type events struct{}

func (events) MessageID(n int) string        { return strconv.Itoa(n) }
func (events) SpeakerID(n int) string        { return strconv.Itoa(n) }
func (events) Say(line chattest.Line) object { return dispatch("MESSAGE_CREATE", message(line, nil)) }

func (events) Edit(line chattest.Line) object {
	return dispatch("MESSAGE_UPDATE", message(line, object{"edited_timestamp": chattest.Time(100)}))
}

func (events) Leave(p chattest.Person) object {
	return dispatch("GUILD_MEMBER_REMOVE", object{"guild_id": "7", "user": user(p)})
}
