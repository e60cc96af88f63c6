package xmlparse

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

type tagKind int

const (
	unknownTag tagKind = iota
	summaryTag
	actTag
	topicTag
	alsoTag
	changeTag
	reasoningTag
)

var kinds = map[string]tagKind{
	"sum": summaryTag, "summary": summaryTag,
	"act": actTag, "constative": actTag, "directive": actTag, "commissive": actTag, "acknowledgment": actTag, "acknowledgement": actTag,
	"new": topicTag, "on": topicTag, "topic": topicTag, "also": alsoTag,
	"want": changeTag, "veto": changeTag, "any": changeTag, "min": changeTag, "max": changeTag,
	"withdraw": changeTag, "drop": changeTag, "confirm": changeTag,
	"think": reasoningTag, "thinking": reasoningTag, "reasoning": reasoningTag,
}

// turn is one <Tn> element, rewritten as well-formed XML.
type turn struct {
	number int
	xml    string
}

// turns cuts the complete <Tn> elements out of a reply. One is complete when its
// end tag or the next one's start tag follows: etree alone would take a cut-off
// "San Fr" for a value.
func turns(reply string) []turn {
	var t tidier
	for reply != "" {
		text, _, _ := strings.Cut(reply, "<")
		t.text(text)
		if reply = reply[len(text):]; reply == "" {
			break
		}
		if data, ok := strings.CutPrefix(reply, "<![CDATA["); ok {
			data, reply, _ = strings.Cut(data, "]]>")
			t.text(strings.ReplaceAll(data, "&", "&amp;"))
		} else if comment, ok := strings.CutPrefix(reply, "<!--"); ok && t.child == "" {
			_, reply, _ = strings.Cut(comment, "-->")
		} else if tag, ok := scanTag(reply); ok && t.tag(tag) {
			reply = reply[tag.size:]
		} else {
			// A change that cannot be made out may be a veto, so its turn is not whole.
			t.broken = t.broken || !ok && kinds[tag.name] == changeTag && !tag.closing
			t.text("<")
			reply = reply[1:]
		}
	}
	return t.done
}

// tidier rewrites a stream of tags and text, in which turns hold children and children hold text.
type tidier struct {
	done      []turn
	number    int // of the open turn
	open      bool
	broken    bool
	child     string // the open child's name
	reasoning bool
	xml       strings.Builder
}

// tag takes a tag, or reports false if it is only text.
func (t *tidier) tag(tag tag) bool {
	number, isTurn := turnNumber(tag.name)
	switch kind := kinds[tag.name]; {
	case kind == reasoningTag && t.child == "":
		if tag.closing && !t.reasoning { // some models' reasoning has no start tag
			t.done, t.open = nil, false
		}
		t.reasoning = !tag.closing && !tag.empty
	case t.reasoning:
	case isTurn:
		t.endTurn()
		if !tag.closing {
			t.number, t.open, t.broken = number, true, false
			t.xml.Reset()
			t.xml.Grow(256)
			t.start("turn", tag)
		}
	case !t.open, kind == reasoningTag:
		return false
	case tag.closing:
		if kind == unknownTag && t.child == "sum" {
			return false
		}
		t.endChild()
	case kind != unknownTag || slices.ContainsFunc(tag.attributes, func(a [2]string) bool { return a[0] == "slot" || a[0] == "q" }):
		t.endChild()
		t.child = tag.name
		if t.start(tag.name, tag); tag.empty {
			t.endChild()
		}
	default:
		return false
	}
	return true
}

func turnNumber(name string) (int, bool) {
	if name[0] != 't' {
		return 0, false
	}
	number, err := strconv.Atoi(name[1:])
	return number, err == nil
}

func (t *tidier) start(name string, tag tag) {
	t.write("<", name)
	for _, attribute := range tag.attributes {
		t.write(" ", attribute[0], `="`, escape(attribute[1]), `"`)
	}
	t.write(">")
}

func (t *tidier) write(parts ...string) {
	for _, part := range parts {
		t.xml.WriteString(part)
	}
}

func (t *tidier) text(text string) {
	if t.open && t.child != "" {
		t.write(escape(text))
	}
}

func (t *tidier) endChild() {
	if t.child != "" {
		t.write("</", t.child, ">")
		t.child = ""
	}
}

func (t *tidier) endTurn() {
	if t.endChild(); t.open && !t.broken {
		t.done = append(t.done, turn{t.number, t.xml.String() + "</turn>"})
	}
	t.open = false
}

var markup = strings.NewReplacer("<", "&lt;", ">", "&gt;", `"`, "&quot;")

// escape makes text legal in XML. It leaves & alone, since etree reads entities and bare ones alike.
func escape(text string) string {
	return markup.Replace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, text))
}
