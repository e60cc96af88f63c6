package xmlparse

import "strings"

// maxTag is the most bytes in one tag, which keeps scanning linear.
const maxTag = 2048

const spaces = " \t\r\n"

// tag is a start or end tag, with its names in lower case.
type tag struct {
	name           string
	attributes     [][2]string
	closing, empty bool
	size           int // in the text
}

// scanTag reads the tag that text starts with. If that is malformed, it still
// returns what name there is.
func scanTag(text string) (t tag, ok bool) {
	text = text[:min(len(text), maxTag)]
	rest, closing := strings.CutPrefix(text[1:], "/")
	t.closing = closing
	if t.name, rest = scanName(rest); t.name == "" {
		return t, false
	}
	for {
		rest = strings.TrimLeft(rest, spaces)
		rest, t.empty = strings.CutPrefix(rest, "/")
		if rest, ok = strings.CutPrefix(strings.TrimLeft(rest, spaces), ">"); ok {
			t.size = len(text) - len(rest)
			return t, true
		}
		var key, value string
		key, rest = scanName(rest)
		if rest, ok = strings.CutPrefix(strings.TrimLeft(rest, spaces), "="); !ok || key == "" {
			return t, false
		}
		if value, rest, ok = scanValue(strings.TrimLeft(rest, spaces)); !ok {
			return t, false
		}
		t.attributes = append(t.attributes, [2]string{key, value})
	}
}

func scanName(text string) (name, rest string) {
	end := 0
	for ; end < len(text); end++ {
		c := text[end]
		if letter := c|0x20 >= 'a' && c|0x20 <= 'z'; !letter && (end == 0 || c != '_' && (c < '0' || c > '9')) {
			break
		}
	}
	return strings.ToLower(text[:end]), text[end:]
}

// scanValue reads an attribute's value. A quotation mark ends it only if the tag
// can go on from there, so that q="he said "no"" is read whole.
func scanValue(text string) (value, rest string, ok bool) {
	if text == "" || text[0] != '"' && text[0] != '\'' {
		end := strings.IndexAny(text, spaces+"/>")
		return text[:max(end, 0)], text[max(end, 0):], end > 0
	}
	for i := 1; i < len(text) && !strings.HasPrefix(text[i:], "</"); i++ {
		if text[i] != text[0] {
			continue
		}
		key, after := scanName(strings.TrimLeft(text[i+1:], spaces))
		after = strings.TrimLeft(after, spaces)
		if key != "" && strings.HasPrefix(after, "=") || key == "" && strings.HasPrefix(strings.TrimPrefix(after, "/"), ">") {
			return text[1:i], text[i+1:], true
		}
	}
	return "", text, false
}
