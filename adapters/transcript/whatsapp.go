package transcript

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/parley-dst/parley/state"
)

// mark is the left-to-right mark, which iOS puts before words of WhatsApp's own.
const mark = "\u200e"

var textMarks = strings.NewReplacer(mark, "", "\ufeff", "", "<This message was edited>", "")

// post is a stamped line of a WhatsApp export with the lines that continue it.
type post struct {
	stamp
	line   int
	author string // empty for a notice that has none
	text   []string
	// marked reports text that opens with the mark. An attachment does not
	// count; iOS puts a further mark before its stamp.
	marked bool
}

func (r *reader) whatsApp(body section) error {
	order := DateOrder(strings.ToLower(string(r.DateOrder)))
	if !slices.Contains([]DateOrder{"", DMY, MDY, YMD}, order) {
		return fmt.Errorf("the date order %q is not %s, %s or %s", r.DateOrder, DMY, MDY, YMD)
	}
	posts := splitPosts(body)
	messages := withoutNotices(posts)
	if len(messages) == 0 {
		return nil
	}
	if order == "" {
		var err error
		if order, err = dateOrder(posts); err != nil {
			return err
		}
	}
	for _, p := range messages {
		sent, err := p.time(order, r.wallZone())
		if err != nil {
			return &lineError{p.line, err}
		}
		text := strings.TrimSpace(textMarks.Replace(strings.Join(p.text, "\n")))
		message := state.Message{Speaker: p.author, Name: p.author, Role: state.User, Time: sent, Text: text}
		r.events = append(r.events, Event{Post, message, p.line})
	}
	return nil
}

func splitPosts(body section) []post {
	var posts []post
	for number, line := range body.lines() {
		s, rest, ok := cutStamp(line)
		if len(posts) > 0 && (!ok || s.layout != posts[0].layout) {
			last := &posts[len(posts)-1]
			last.text = append(last.text, strings.TrimRight(line, " \t"))
			continue
		}
		author, text := cutAuthor(rest)
		marked := s.layout.brackets && strings.HasPrefix(text, mark) && !strings.HasPrefix(line, mark)
		posts = append(posts, post{s, number, author, []string{strings.TrimRight(text, " \t")}, marked})
	}
	return posts
}

// cutAuthor splits "Name: text". A notice has no colon, or has it in a group's name.
func cutAuthor(rest string) (author, text string) {
	author, text, ok := strings.Cut(rest, ":")
	if longer, after, spaced := strings.Cut(rest, ": "); spaced && len(longer) > len(author) && !strings.HasPrefix(text, "\u00a0") {
		author, text = longer, after // the first colon was part of the name
	}
	quotes := 0
	for _, r := range author {
		if strings.ContainsRune(`"“”„«»`, r) {
			quotes++
		}
	}
	if !ok || quotes%2 == 1 || strings.HasSuffix(author, " in the community") {
		return "", rest
	}
	// A tilde stands before a name that is not among the exporter's contacts.
	return norm.NFC.String(strings.TrimPrefix(strings.TrimSpace(stampMarks.Replace(author)), "~ ")), strings.TrimPrefix(text, " ")
}

// withoutNotices drops what WhatsApp itself wrote. Android and older versions
// for iOS give a notice no author, the opening one aside. Newer versions for iOS
// credit every notice to the group or a member, and only the mark tells it from
// a message, in any language.
func withoutNotices(posts []post) []post {
	credited := !slices.ContainsFunc(posts, func(p post) bool { return p.author == "" })
	var messages []post
	for i, p := range posts {
		if notice := p.author == "" || p.marked && (credited || i == 0); !notice {
			messages = append(messages, p)
		}
	}
	return messages
}
