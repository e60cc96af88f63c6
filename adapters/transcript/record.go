package transcript

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/parley-dst/parley/state"
)

// timeLayouts are the ISO 8601 forms. Go reads fractions of a second unasked.
var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07",
	"2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly,
}

// record reads a message in Parley's own form.
func (d *document) record(o *object, room string) error {
	kind := cmp.Or(Kind(strings.ToLower(o.word("event"))), Post)
	message := state.Message{
		Room: cmp.Or(o.word("room"), room), ID: o.word("id"), Speaker: o.word("speaker"), Name: o.text("name"),
		Role: state.Role(strings.ToLower(o.word("role"))), Time: o.time("time", d.wallZone()),
		Text: o.text("text"), ReplyTo: o.word("reply_to"),
	}
	switch {
	case kind != Post && kind != Edit && kind != Delete:
		o.fail("the event %.40q is neither %q nor %q", kind, Edit, Delete)
	case kind != Post && message.ID == "":
		o.fail(`the event %q needs the "id" of its message`, kind)
	case kind == Post && message.Speaker == "":
		o.fail(`the message has no "speaker"`)
	case kind != Delete && !o.has("text"):
		o.fail(`the message has no "text"`)
	}
	return d.add(o, Event{Kind: kind, Message: message})
}

// openAI reads a chat-completions message. Instructions and tool traffic are not part of the chat.
func (d *document) openAI(o *object, room string) error {
	role, name := strings.ToLower(o.word("role")), o.word("name")
	message := state.Message{Room: room, Speaker: cmp.Or(name, role), Name: name, Role: state.User, Text: o.richText("content", "\n")}
	switch role {
	case "system", "developer", "tool", "function":
		return nil
	case "assistant":
		if message.Role = state.Agent; message.Text == "" {
			return o.err
		}
	case "user":
		if !o.has("content") {
			o.fail(`the message has no "content"`)
		}
	default:
		o.fail("the role %.40q is not user, assistant, system, developer or tool", role)
	}
	return d.add(o, Event{Kind: Post, Message: message})
}

// time reads ISO 8601, in the zone if it has no offset, or Unix seconds. Absent is zero.
func (o *object) time(key string, zone *time.Location) time.Time {
	text := o.word(key)
	if text == "" {
		return time.Time{}
	}
	iso := strings.ReplaceAll(strings.Replace(strings.ToUpper(text), " ", "T", 1), " ", "")
	for _, layout := range timeLayouts {
		if t, err := time.ParseInLocation(layout, iso, zone); err == nil {
			return t
		}
	}
	// The range leaves out milliseconds, and dates such as 20270304.
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 1e8 && seconds < 1e10 {
		return time.UnixMicro(int64(seconds * 1e6)).In(zone)
	}
	o.fail("%q is %.40q; write it as 2027-03-04T18:02:00-08:00, or in Unix seconds", key, text)
	return time.Time{}
}
