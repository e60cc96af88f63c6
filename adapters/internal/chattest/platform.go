package chattest

import (
	"encoding/json"
	"net/http"
	"time"
)

// Object is a JSON object, as a platform sends it.
type Object = map[string]any

// Person is someone in the test's group.
type Person struct {
	N    int // the number in their platform ID
	Name string
	Bot  bool
}

// The group's members. Self is the bot under test.
var (
	Ana      = Person{N: 11, Name: "Ana"}
	Ben      = Person{N: 12, Name: "Ben"}
	Cara     = Person{N: 13, Name: "Cara"}
	OtherBot = Person{N: 98, Name: "otherbot", Bot: true}
	Self     = Person{N: 99, Name: "parley", Bot: true}
)

// Line is a message, in no platform's terms.
type Line struct {
	N    int // the number in its ID, which also gives its time
	From Person
	Text string
	// Mention starts the text with a mention of the bot.
	Mention bool
	// ReplyTo is the number of the bot's Post that it replies to, if any.
	ReplyTo int
	// Direct sends it in the private chat instead of the group.
	Direct bool
}

// Time returns when the message with a number was sent.
func Time(n int) time.Time { return time.Date(2027, 3, 4, 18, 0, n, 0, time.UTC) }

// Events writes a platform's events.
type Events interface {
	Say(Line) Object
	Edit(Line) Object
	Leave(Person) Object
	// MessageID and SpeakerID return the platform's form of a number.
	MessageID(n int) string
	SpeakerID(n int) string
}

// Platform is a running adapter with the loopback server that it talks to.
type Platform struct {
	Events
	// Group and Direct name the rooms that the events land in.
	Group, Direct string
	// Limit is the most UTF-16 code units in a message.
	Limit int
	// Deliver sends an event, again and again until it is acknowledged.
	Deliver func(Object)
	// NoAck marks a platform without acknowledgements. Deliver then returns
	// once the adapter has the event.
	NoAck bool
	// Stop shuts the adapter down and waits for it.
	Stop func()
}

// Respond writes a JSON response.
func Respond(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client reports a broken response
}

// Form returns the fields of a form request.
func Form(r *http.Request) map[string]string {
	_ = r.ParseMultipartForm(1 << 20) // parses a plain form too
	fields := map[string]string{}
	for name := range r.Form {
		fields[name] = r.Form.Get(name)
	}
	return fields
}
