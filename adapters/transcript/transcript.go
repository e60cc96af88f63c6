// Package transcript reads a saved chat into messages for a tracker.
//
// It tells the format from the content: Parley's JSON Lines, "Name: text"
// lines, a WhatsApp export, Telegram's JSON export, or OpenAI-style messages.
// Every message comes back valid, with a room, an ID and a time, and the same
// file always gives the same IDs, so feeding it to a tracker twice is harmless.
package transcript

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/parley-dst/parley/state"
)

// MaxSize is the most bytes that Read takes.
const MaxSize = 256 << 20

var (
	// ErrFormat reports a file in none of the formats.
	ErrFormat = errors.New(`not a chat in a known format; these are read: JSON Lines with "speaker" and "text", ` +
		`"Name: text" lines, a WhatsApp export (.txt), a Telegram export (result.json) and OpenAI-style "messages"`)
	// ErrDateOrder reports dates that can be read in two ways. Set Options.DateOrder.
	ErrDateOrder = errors.New("the date order is ambiguous")
)

// Options supplies what a file may leave out. The zero value is ready to use.
type Options struct {
	// Room names the room, and a file with several is then refused. If it is
	// empty, messages that name no room are in one named after the file.
	Room string
	// Location is the zone of every time. If it is nil, a time keeps its
	// offset, and one without an offset is in UTC.
	Location *time.Location
	// DateOrder is the order of a WhatsApp export's dates. If it is empty, the
	// dates themselves must tell.
	DateOrder DateOrder
	// Sent is when the messages were sent in a room where none has a time; zero
	// means now. Elsewhere a message without a time takes that of the one before.
	Sent time.Time
}

// Chat is the content of a file.
type Chat struct {
	// Events are in the order of the file.
	Events []Event
	// Title holds the lines above the first message, which were passed over.
	Title []string
}

// Kind says what happened to a message.
type Kind string

// The kinds of event, for a tracker's Observe, Edit and Delete.
const (
	Post   Kind = "message"
	Edit   Kind = "edit"
	Delete Kind = "delete"
)

// Event is a message being posted, edited or deleted.
type Event struct {
	Kind Kind
	// Message has only a room and an ID for certain if Kind is Delete. For an
	// Edit, its Edited field holds the time of the edit.
	Message state.Message
	// Line is where the event starts in the file, counted from 1.
	Line int
}

// Read reads a whole chat. The name stands for the file in errors, which have
// the form "name:line: cause". Text must be UTF-8, or UTF-16 with a byte-order mark.
func Read(r io.Reader, name string, options Options) (Chat, error) {
	chat, err := read(r, name, options)
	if at, ok := errors.AsType[*lineError](err); ok {
		return Chat{}, fmt.Errorf("%s:%d: %w", name, at.line, at.cause)
	} else if err != nil {
		return Chat{}, fmt.Errorf("%s: %w", name, err)
	}
	return chat, nil
}

func read(r io.Reader, name string, options Options) (Chat, error) {
	text, err := decode(r)
	if err != nil {
		return Chat{}, err
	}
	parse, body, title := detect(text)
	if parse == nil {
		return Chat{}, ErrFormat
	}
	file := &reader{Options: options, stem: stem(name)}
	if err := parse(file, body); err != nil {
		return Chat{}, err
	}
	if len(file.events) == 0 {
		return Chat{}, errors.New("the chat holds no messages")
	}
	return Chat{Events: file.events, Title: title}, file.complete()
}

// reader collects the events of one file.
type reader struct {
	Options
	stem   string // the room of a message that names none
	events []Event
}

// wallZone is the zone of a time that has no offset.
func (r *reader) wallZone() *time.Location {
	if r.Location == nil {
		return time.UTC
	}
	return r.Location
}

func stem(name string) string {
	base := filepath.Base(name)
	if stem := strings.TrimSuffix(base, filepath.Ext(base)); stem != "" {
		return strings.ToValidUTF8(stem, "_")
	}
	return "chat"
}

type lineError struct {
	line  int
	cause error
}

func (e *lineError) Error() string { return e.cause.Error() }

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Errorf(format, args...)}
}
