package transcript

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/parley-dst/parley/state"
)

// maxNameWords keeps a sentence with a colon in it from passing for a name.
const maxNameWords = 5

var (
	named      = regexp.MustCompile(`^([^:："{}<>\[\],;!?=\t#][^:："{}<>\[\];!?=\t]{0,63})[:：]`)
	notAName   = regexp.MustCompile(`^(\d:\d\d|.://)`) // the colon of a time or a URL
	agentNames = []string{"agent", "assistant", "bot", "system"}
)

// cutName splits a "Name: text" line.
func cutName(line string) (name, text string, ok bool) {
	match := named.FindStringSubmatch(line)
	if match == nil || notAName.MatchString(line[len(match[1])-1:]) {
		return "", "", false
	}
	words := strings.Fields(norm.NFC.String(match[1]))
	return strings.Join(words, " "), trim(line[len(match[0]):]), len(words) > 0 && len(words) <= maxNameWords
}

// plain reads "Name: text" lines. An indented line without a name continues
// the message above it, and a line that starts with # is a comment.
func (r *reader) plain(body section) error {
	spellings := map[string]string{} // "ben" is the "Ben" who spoke earlier
	for number, raw := range body.lines() {
		line := trim(raw)
		name, text, ok := cutName(line)
		switch {
		case ok:
			key := strings.ToLower(name)
			if spellings[key] == "" {
				spellings[key] = name
			}
			message := state.Message{Speaker: spellings[key], Name: spellings[key], Role: state.User, Text: text}
			if slices.Contains(agentNames, key) {
				message.Role = state.Agent
			}
			r.events = append(r.events, Event{Post, message, number})
		case line == "" || raw[0] == '#':
		case raw[0] == ' ' || raw[0] == '\t':
			last := &r.events[len(r.events)-1]
			if last.Message.Text += "\n" + line; len(last.Message.Text) > state.MaxText {
				return errorAt(last.Line, "the message is over the limit of %d KiB", state.MaxText>>10)
			}
		default:
			return errorAt(number, `expected "Name: text", not %.40q; indent a line to continue the message above`, line)
		}
	}
	return nil
}
