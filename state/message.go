package state

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// MaxText is the most bytes that a message's text may hold.
	MaxText = 64 << 10
	// MaxID is the most bytes in a room, message or speaker ID, or a display name.
	MaxID = 256
)

// ErrInvalidMessage marks a message that is refused however often it is sent.
var ErrInvalidMessage = errors.New("invalid message")

// Role tells people from the bot.
type Role string

// The roles. The zero Role means User.
const (
	User  Role = "user"
	Agent Role = "agent"
)

// Message is one thing said in a room.
type Message struct {
	// Room names the conversation. It is required.
	Room string `json:"room,omitempty"`
	// ID is unique within the room and makes redelivery harmless. If it is
	// empty, the tracker makes one up.
	ID string `json:"id,omitempty"`
	// Speaker is the author's stable ID. It is required.
	Speaker string `json:"speaker"`
	// Name is for display only and never identifies anyone.
	Name string `json:"name,omitempty"`
	Role Role   `json:"role,omitempty"`
	// Time is when the message was sent; zero means now. It orders the room,
	// and its zone gives words such as "tomorrow" their meaning.
	Time time.Time `json:"time,omitzero"`
	// Edited is when the text was last changed, if it ever was.
	Edited time.Time `json:"edited,omitzero"`
	Text   string    `json:"text"`
	// ReplyTo is the ID of the message that this one answers, if any.
	ReplyTo string `json:"reply_to,omitempty"`
}

// Validate reports, as an ErrInvalidMessage, why a tracker would refuse m.
func (m Message) Validate() error {
	if problem := m.problem(); problem != "" {
		return fmt.Errorf("%w: %s", ErrInvalidMessage, problem)
	}
	return nil
}

func (m Message) problem() string {
	switch {
	case m.Room == "":
		return "no room"
	case m.Speaker == "":
		return "no speaker"
	case m.Role != "" && m.Role != User && m.Role != Agent:
		return fmt.Sprintf("role %.40q is neither %q nor %q", m.Role, User, Agent)
	case len(m.Text) > MaxText:
		return fmt.Sprintf("the text has %d bytes; the limit is %d (64 KiB)", len(m.Text), MaxText)
	case !storable(m.Time) || !storable(m.Edited):
		return "its time is not in the years 0 to 9999"
	case len(m.Name) > MaxID:
		return fmt.Sprintf("the name has %d bytes; the limit is %d", len(m.Name), MaxID)
	}
	for _, id := range [][2]string{{"room", m.Room}, {"id", m.ID}, {"speaker", m.Speaker}, {"reply_to", m.ReplyTo}} {
		if len(id[1]) > MaxID || !utf8.ValidString(id[1]) || strings.ContainsRune(id[1], 0) {
			return fmt.Sprintf("%s %.40q must be UTF-8 without NUL, at most %d bytes", id[0], id[1], MaxID)
		}
	}
	return ""
}

// storable reports a time that JSON can hold. Milliseconds taken for seconds give one that it cannot.
func storable(at time.Time) bool { return at.Year() >= 0 && at.Year() <= 9999 }
