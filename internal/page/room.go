package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/state"
)

// none stands for no step or no speaker. Both are otherwise known by position.
const none = -1

// maxName is the most characters shown of a display name.
const maxName = 40

// room is what the script is given of a History.
type room struct {
	Name     string      `json:"name"`
	Speakers []speaker   `json:"speakers"`
	Steps    []step      `json:"steps"`
	Segments []segment   `json:"segments"`
	Rejected []rejection `json:"rejected"`
	Goals    []*goal     `json:"goals"`

	stepOf    map[string]int // by message ID
	speakerOf map[string]int // by speaker ID
}

type speaker struct {
	Name string `json:"name"`
	Bot  bool   `json:"bot,omitempty"`

	id string
}

// step is one entry: a message, or with no speaker something that the app did.
type step struct {
	Speaker int `json:"speaker"`
	// Day is set where the day changes.
	Day     string    `json:"day,omitempty"`
	Clock   string    `json:"clock,omitempty"`
	Text    string    `json:"text"`
	ReplyTo *int      `json:"replyTo,omitempty"`
	Edited  bool      `json:"edited,omitempty"`
	Unread  bool      `json:"unread,omitempty"`
	Summary string    `json:"summary,omitempty"`
	Act     state.Act `json:"act,omitempty"`
	Changes []change  `json:"changes,omitempty"`
}

type change struct {
	Op   state.Op `json:"op"`
	Text string   `json:"text"`
}

type segment struct {
	First    int    `json:"first"`
	Last     int    `json:"last"`
	Domain   string `json:"domain"`
	Intent   string `json:"intent,omitempty"`
	NewTopic bool   `json:"newTopic,omitempty"`
}

type rejection struct {
	Step    int    `json:"step"`
	Speaker int    `json:"speaker"`
	What    string `json:"what"`
	Quote   string `json:"quote,omitempty"`
	Reason  string `json:"reason"`
}

func newRoom(schema *state.Schema, history state.History) room {
	r := room{
		Name: history.State.Room, Speakers: []speaker{}, Steps: []step{}, Segments: []segment{}, Rejected: []rejection{},
		stepOf: map[string]int{}, speakerOf: map[string]int{},
	}
	r.index(history.Entries)
	refused := map[string][]state.Change{}
	for _, x := range history.State.Rejected {
		refused[x.Message] = append(refused[x.Message], x.Change)
		what := cmp.Or(describe(x.Change), "reading")
		r.Rejected = append(r.Rejected, rejection{r.step(x.Message), r.speaker(x.Speaker, ""), what, x.Quote, x.Reason})
	}
	for _, s := range history.State.Segments {
		r.Segments = append(r.Segments, segment{r.step(s.First), r.step(s.Last), s.Domain, s.Intent, s.NewTopic})
	}
	today := ""
	for _, entry := range history.Entries {
		next := r.newStep(entry, refused)
		if day := entry.Time.Format("Monday 2 January 2006"); day != today && entry.Message != nil && !entry.Time.IsZero() {
			next.Day, today = day, day
		}
		r.Steps = append(r.Steps, next)
	}
	r.traceGoals(schema, history)
	return r
}

// index numbers the messages and speakers. Each speaker goes by their latest
// name, with the ID added if somebody else has that name too.
func (r *room) index(entries []state.Entry) {
	for i, entry := range entries {
		if m := entry.Message; m != nil {
			r.stepOf[m.ID] = i
			if who := r.speaker(m.Speaker, m.Name); who != none {
				r.Speakers[who].Bot = m.Role == state.Agent
			}
		}
		for _, c := range entry.Changes {
			r.speaker(c.Speaker, c.Name)
		}
	}
	bearers := map[string]int{}
	for _, s := range r.Speakers {
		bearers[s.Name]++
	}
	for i, s := range r.Speakers {
		if bearers[s.Name] > 1 && s.Name != s.id {
			r.Speakers[i].Name += " (" + s.id + ")"
		}
	}
}

// speaker returns a speaker's position, adding them if they are new. A name replaces the one they had.
func (r *room) speaker(id, name string) int {
	if id == "" {
		return none
	}
	i, known := r.speakerOf[id]
	if !known {
		i = len(r.Speakers)
		r.speakerOf[id] = i
		r.Speakers = append(r.Speakers, speaker{Name: id, id: id})
	}
	r.Speakers[i].Name = cmp.Or(plain.Line(name, maxName), r.Speakers[i].Name)
	return i
}

func (r *room) step(message string) int {
	if i, ok := r.stepOf[message]; ok && message != "" {
		return i
	}
	return none
}

// newStep describes an entry. Refused holds the rejected changes by message ID.
func (r *room) newStep(entry state.Entry, refused map[string][]state.Change) step {
	m := entry.Message
	if m == nil {
		return step{Speaker: none, Text: r.describeApp(entry)}
	}
	s := step{Speaker: r.speaker(m.Speaker, ""), Text: m.Text, Edited: !m.Edited.IsZero(), Unread: entry.Unread()}
	if !entry.Time.IsZero() {
		s.Clock = entry.Time.Format("15:04")
	}
	if quoted := r.step(m.ReplyTo); quoted != none {
		s.ReplyTo = &quoted
	}
	if entry.Reading == nil {
		return s
	}
	s.Summary, s.Act = entry.Reading.Summary, entry.Reading.Act
	for _, c := range entry.Reading.Changes {
		// The fold may refuse a change that passed the checks.
		if c.Speaker = m.Speaker; !slices.Contains(refused[m.ID], c) {
			s.Changes = append(s.Changes, change{c.Op, describe(c)})
		}
	}
	return s
}

func (r *room) describeApp(entry state.Entry) string {
	if a := entry.Action; a != nil {
		return join(" · ", a.Goal, a.Tool+": "+string(a.Outcome), a.Result)
	}
	lines := make([]string, len(entry.Changes))
	for i, c := range entry.Changes {
		name := ""
		if who := r.speaker(c.Speaker, ""); who != none {
			name = r.Speakers[who].Name
		}
		lines[i] = join(" · ", c.Goal, name, describe(c))
	}
	return strings.Join(lines, "\n")
}

// describe puts a change in a few words, such as "cuisine: not thai".
func describe(c state.Change) string {
	switch {
	case c.Slot == "":
		return string(c.Op)
	case c.Op == state.Withdraw:
		return c.Slot + ": " + join(" ", "takes back", phrase(c.Part, c.Value))
	default:
		return c.Slot + ": " + phrase(c.Op, c.Value)
	}
}

// phrase words one part of a stance.
func phrase(op state.Op, value string) string {
	switch {
	case value == "":
		return string(op)
	case op == state.Want:
		return value
	case op == state.Veto:
		return "not " + value
	case op == state.AtLeast:
		return "≥ " + value
	case op == state.AtMost:
		return "≤ " + value
	default:
		return join(" ", string(op), value)
	}
}

// join is strings.Join without the empty parts.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
