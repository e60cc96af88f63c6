package method

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parley-dst/parley/adapters/transcript"
	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/state"
)

var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

// speaker names a line's author. A lone user needs no number.
func speaker(line dataset.Line, party dataset.Party) string {
	switch {
	case line.Role == state.Agent:
		return "agent"
	case party == dataset.Solo:
		return "user"
	}
	return plain.Name(line.Speaker)
}

// words returns a line's text, on one line.
func words(line dataset.Line) string {
	text := plain.Line(line.Text, state.MaxText)
	if line.Kind != transcript.Post {
		return fmt.Sprintf("(%s of an earlier message) %s", line.Kind, text)
	}
	return text
}

// asText writes lines as "speaker: words".
func asText(party dataset.Party, lines ...[]dataset.Line) string {
	var out strings.Builder
	for _, line := range slices.Concat(lines...) {
		fmt.Fprintf(&out, "%s: %s\n", speaker(line, party), words(line))
	}
	return out.String()
}

// plainTurns writes turns as a numbered list.
func plainTurns(party dataset.Party) func([]dataset.Turn) string {
	return func(turns []dataset.Turn) string {
		var out strings.Builder
		for i, turn := range turns {
			fmt.Fprintf(&out, "T%d. %s", i+1, asText(party, turn.Said, turn.Reply))
		}
		return out.String()
	}
}

// xmlTurns writes turns in S3-DST's structured form.
func xmlTurns(party dataset.Party) func([]dataset.Turn) string {
	return func(turns []dataset.Turn) string {
		var out strings.Builder
		for i, turn := range turns {
			fmt.Fprintf(&out, "<T%d>", i+1)
			for _, line := range slices.Concat(turn.Said, turn.Reply) {
				tag, who := "user", ""
				if line.Role == state.Agent {
					tag = "agent"
				} else if party != dataset.Solo {
					who = fmt.Sprintf(" name=%q", escape(line.Speaker))
				}
				fmt.Fprintf(&out, "<%s%s>%s</%[1]s>", tag, who, escape(words(line)))
			}
			fmt.Fprintf(&out, "</T%d>\n", i+1)
		}
		return out.String()
	}
}

// lastReply returns what the bot said before turn i.
func lastReply(turns []dataset.Turn, i int) []dataset.Line {
	if i == 0 {
		return nil
	}
	return turns[i-1].Reply
}

// whoseWishes tells a slot tracker what to do about a second user.
var whoseWishes = map[dataset.Party]string{
	dataset.Led:   "Two users talk to the agent. Track what user1 wants; user2 only comments.\n",
	dataset.Joint: "Several users talk to the agent and to each other. Track what they settle on together.\n",
}
