package transcript

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// document is a run of JSON values: one for an export, one a line for JSON Lines.
type document struct {
	*reader
	section
	offset, line int // the place last asked for
	chats        int // the OpenAI-style conversations so far
}

func (r *reader) json(body section) error {
	// Joining files leaves a byte-order mark at the start of each.
	body.text = strings.ReplaceAll(strings.TrimPrefix(body.text, "\ufeff"), "\n\ufeff", "\n")
	d := &document{reader: r, section: body, line: body.first}
	decoder := json.NewDecoder(strings.NewReader(body.text))
	var raw json.RawMessage
	for {
		start := len(body.text) - len(strings.TrimLeft(body.text[decoder.InputOffset():], " \t\n"))
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return d.syntaxError(start)
		}
		value := gjson.Parse(body.text[start:decoder.InputOffset()])
		value.Index = start
		if err := d.top(value); err != nil {
			return err
		}
	}
}

// syntaxError explains the broken value that begins at start.
func (d *document) syntaxError(start int) error {
	text := d.text[start:]
	// In JSON Lines the fault is in this line, even if it only shows in the next.
	if line, rest, _ := strings.Cut(text, "\n"); !strings.HasSuffix(trim(line), "[") && strings.HasPrefix(strings.TrimLeft(rest, "\n"), "{") {
		text = line
	}
	err := json.Unmarshal([]byte(strings.TrimSpace(text)), new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		start += max(int(syntax.Offset)-1, 0)
	}
	return errorAt(d.lineAt(start), "malformed JSON: %w", err)
}

// lineAt counts on from the last place asked for, which keeps a whole pass linear.
func (d *document) lineAt(offset int) int {
	if offset < d.offset {
		d.line -= strings.Count(d.text[offset:d.offset], "\n")
	} else {
		d.line += strings.Count(d.text[d.offset:offset], "\n")
	}
	d.offset = offset
	return d.line
}

// top reads a value that stands alone: a message, a list of them, or an export.
func (d *document) top(value gjson.Result) error {
	if value.IsArray() {
		return d.conversation(value)
	}
	o, err := d.object(value)
	switch {
	case err != nil:
		return err
	case o.has("chats") || o.has("left_chats"):
		return d.telegramAccount(o)
	case isTelegram(o):
		return d.telegramChat(o)
	case o.get("messages").IsArray():
		return d.conversation(o.get("messages"))
	}
	return d.message(o, "")
}

// conversation reads a list of messages. Each further list in a file is a room of its own.
func (d *document) conversation(list gjson.Result) error {
	room := ""
	if d.chats++; d.chats > 1 {
		room = fmt.Sprintf("%s-%d", d.stem, d.chats)
	}
	return d.each(list, func(o *object) error { return d.message(o, room) })
}

func (d *document) message(o *object, room string) error {
	switch {
	case o.has("speaker") || o.has("event") || o.has("text"):
		return d.record(o, room)
	case o.has("role"):
		return d.openAI(o, room)
	case len(d.events) == 0:
		return &lineError{o.line, ErrFormat}
	}
	return errorAt(o.line, `the message has no "speaker" and no "text"`)
}

// each visits the objects of a list.
func (d *document) each(list gjson.Result, visit func(*object) error) (err error) {
	list.ForEach(func(_, value gjson.Result) bool {
		var o *object
		if o, err = d.object(value); err == nil {
			err = visit(o)
		}
		return err == nil
	})
	return err
}

// add keeps an event, unless one of the fields that it came from was faulty.
func (d *document) add(o *object, event Event) error {
	event.Line = o.line
	d.events = append(d.events, event)
	return o.err
}

// object is a JSON object whose keys may be in any letter case. It remembers
// the first fault found in it, so that fields can be read without a check each.
type object struct {
	fields []field
	line   int
	err    error
}

type field struct {
	key   string
	value gjson.Result
}

func (d *document) object(value gjson.Result) (*object, error) {
	o := &object{line: d.lineAt(value.Index), fields: make([]field, 0, 8)}
	if !value.IsObject() {
		return nil, errorAt(o.line, "expected a JSON object, not %.40q", value.Raw)
	}
	value.ForEach(func(key, value gjson.Result) bool {
		o.fields = append(o.fields, field{key.Str, value})
		return true
	})
	return o, nil
}

func (o *object) get(key string) gjson.Result {
	for _, f := range o.fields {
		if strings.EqualFold(f.key, key) {
			return f.value
		}
	}
	return gjson.Result{}
}

func (o *object) has(key string) bool { return o.get(key).Exists() }

func (o *object) fail(format string, args ...any) {
	if o.err == nil {
		o.err = errorAt(o.line, format, args...)
	}
}

// text returns a string, or a number as written. Null and absent are empty.
func (o *object) text(key string) string {
	value := o.get(key)
	switch value.Type {
	case gjson.Number:
		return value.Raw
	case gjson.JSON, gjson.True, gjson.False:
		o.fail("%q must be a string, not %.40q", key, value.Raw)
	}
	return value.Str
}

// word returns a name, an ID or a keyword, without space around it.
func (o *object) word(key string) string { return strings.TrimSpace(o.text(key)) }

// richText returns a string, or joins a list of strings and {"text": …} parts.
func (o *object) richText(key, separator string) string {
	if !o.get(key).IsArray() {
		return o.text(key)
	}
	var parts []string
	for _, part := range o.get(key).Array() {
		if part.IsObject() {
			part = part.Get("text")
		}
		if part.Str != "" {
			parts = append(parts, part.Str)
		}
	}
	return strings.Join(parts, separator)
}
