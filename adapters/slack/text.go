package slack

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/slack-go/slack"
)

var (
	// tags matches a mention or a link, with its label. Slack escapes every other angle bracket.
	tags     = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)
	entities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
)

// readable returns a message's text as people see it: with names, links and emoji.
func (a *adapter) readable(ctx context.Context, m *slack.Msg) string {
	return entities.Replace(tags.ReplaceAllStringFunc(emoji(m).Replace(m.Text), func(tag string) string {
		match := tags.FindStringSubmatch(tag)
		target, label := match[1], match[2]
		switch {
		case target[0] == '@':
			return "@" + cmp.Or(label, a.names.of(ctx, target[1:]), target[1:])
		case target[0] == '#':
			return "#" + cmp.Or(label, target[1:])
		case target[0] == '!': // @here, a user group or a date
			return cmp.Or(label, "@"+target[1:])
		case label == "" || strings.HasSuffix(target, label): // an address that Slack linked by itself
			return cmp.Or(label, target)
		}
		return label + " (" + target + ")"
	}))
}

// emoji replaces codes such as ":+1:". Only a message's blocks hold the characters.
func emoji(m *slack.Msg) *strings.Replacer {
	var pairs []string
	for _, element := range inline(m) {
		if e, ok := element.(*slack.RichTextSectionEmojiElement); ok && e.Unicode != "" {
			code := ":" + e.Name + ":"
			if e.SkinTone > 0 {
				code += ":skin-tone-" + strconv.Itoa(e.SkinTone) + ":"
			}
			pairs = append(pairs, code, cmp.Or(characters(e.Unicode), code))
		}
	}
	return strings.NewReplacer(pairs...)
}

// inline returns the elements of a message's paragraphs.
func inline(m *slack.Msg) (elements []slack.RichTextSectionElement) {
	for _, block := range m.Blocks.BlockSet {
		if rich, ok := block.(*slack.RichTextBlock); ok {
			for _, part := range rich.Elements {
				if section, ok := part.(*slack.RichTextSection); ok {
					elements = append(elements, section.Elements...)
				}
			}
		}
	}
	return elements
}

// characters decodes code points such as "1f44d-1f3fd", or returns "".
func characters(points string) string {
	var text []rune
	for point := range strings.SplitSeq(points, "-") {
		r, err := strconv.ParseInt(point, 16, 32)
		if err != nil {
			return ""
		}
		text = append(text, rune(r))
	}
	return string(text)
}
