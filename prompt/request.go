package prompt

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/state"
)

// What a request shows beside the unread messages. Sizes are in characters.
const (
	maxGoals     = 6
	minWindow    = 2 // earlier messages in full, whatever their size
	maxWindow    = 8
	windowSize   = 300 // for the messages beyond minWindow
	maxRecalled  = 2   // summaries of the messages before the window
	maxContext   = 600 // of one earlier message
	maxRepliedTo = 300
	maxName      = 40
	usualSize    = 1024
)

var (
	escapeText      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	escapeAttribute = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;").Replace
	stripSyntax     = strings.NewReplacer("<", "", ">", "", "&", "", `"`, "", "=", "", ":", "", ";", "", ",", "", "|", "").Replace
)

// Request returns the part of the prompt that changes: the goals, the messages
// just before, and the unread messages as <T1>, <T2> and so on. What users wrote
// is escaped, so it cannot pass for another message or speaker.
func Request(batch state.Batch) string {
	r := request{Batch: batch}
	r.Grow(usualSize)
	r.alone = alone(batch)
	var senders []string
	for _, message := range batch.Unread() {
		senders = append(senders, message.Speaker)
	}
	for _, goal := range recentGoals(batch.State, maxGoals) {
		r.goal(goal, senders)
	}
	r.earlier()
	if segment := batch.State.Segment(); segment.Domain != "" {
		r.element("topic", r.goalAttribute(r.lastGoal()), segment.Domain+when(segment.Intent != "", "."+segment.Intent))
	}
	number := 0
	for _, entry := range batch.Entries {
		if entry.Unread() {
			number++
			r.clock(entry.Message.Time)
			r.element("T"+strconv.Itoa(number), r.by(*entry.Message)+r.repliedTo(*entry.Message), plain.Line(entry.Message.Text, state.MaxText))
		} else if entry.Message != nil {
			r.context(*entry.Message)
		}
	}
	return r.String()
}

type request struct {
	strings.Builder
	state.Batch
	speakers, labels []string // who is named so far, and as what
	alone            bool
	shown            time.Time // the time last shown
}

// element writes one line. The attributes are escaped already, and the text is escaped here.
func (r *request) element(name, attributes, text string) {
	for _, part := range [...]string{"<", name, attributes, ">", escapeText(text), "</", name, ">\n"} {
		r.WriteString(part)
	}
}

func (r *request) by(message state.Message) string {
	return when(!r.alone, ` by="`+r.author(message)+`"`)
}

// goal shows who holds which stance. It names the senders of the batch first,
// since their changes depend on their own stances.
func (r *request) goal(goal state.Goal, senders []string) {
	name := func(speaker string) string { return r.label(speaker, goal.Names[speaker]) }
	var holder sole
	prefix, names := "", name
	if holder.seeGoal(goal); holder.speaker != "" && !holder.several {
		prefix, names = when(!r.alone, name(holder.speaker)+" has "), nil
	}
	var lines []string
	for _, slot := range slices.Sorted(maps.Keys(goal.Slots)) {
		lines = append(lines, slot+"="+positions(goal.Slots[slot], senders, names))
	}
	for _, doubt := range goal.Unclear {
		if slices.Contains(senders, doubt.Speaker) {
			lines = append(lines, name(doubt.Speaker)+" was misread on "+cmp.Or(doubt.Slot, "the plan")+": if they accept the plan as it is, write confirm, like drop")
		}
	}
	about := ""
	if r.hasSibling(goal) {
		about = ` about="` + escapeAttribute(goal.About) + `"`
	}
	r.element(goal.ID, about+when(goal.Status == state.Done, ` status="done"`), goal.Domain+when(lines != nil, ": ")+prefix+strings.Join(lines, "; "))
}

// hasSibling reports a goal that its domain alone does not identify.
func (r *request) hasSibling(goal state.Goal) bool {
	return slices.ContainsFunc(r.State.Goals, func(g state.Goal) bool {
		return g.Domain == goal.Domain && g.ID != goal.ID && g.Status != state.Dropped
	})
}

func (r *request) goalAttribute(id string) string {
	goal, ok := r.State.Goal(id)
	return when(ok && r.hasSibling(goal), ` goal="`+id+`"`)
}

func (r *request) lastGoal() string {
	goal, _ := r.State.Current(r.State.Segment().Domain)
	return goal.ID
}

// earlier shows the last messages in full, and summaries of a few before them.
// The bot's last message is always there, since its offer may still be taken.
func (r *request) earlier() {
	start, size := len(r.Earlier), 0
	for ; start > 0 && len(r.Earlier)-start < maxWindow; start-- {
		if size += len(r.Earlier[start-1].Message.Text); size > windowSize && len(r.Earlier)-start >= minWindow {
			break
		}
	}
	lastReply := -1
	for i, entry := range r.Earlier {
		if entry.Message.Role == state.Agent {
			lastReply = i
		}
	}
	segment := slices.IndexFunc(r.Earlier, func(e state.Entry) bool { return e.Message.ID == r.State.Segment().First })
	for i, entry := range r.Earlier {
		if i >= start || i == lastReply {
			r.context(*entry.Message)
		} else if i >= max(start-maxRecalled, segment) && entry.Reading != nil && entry.Reading.Summary != "" {
			r.element("sum", r.by(*entry.Message), entry.Reading.Summary)
		}
	}
}

func (r *request) context(message state.Message) {
	text := plain.Line(message.Text, maxContext)
	if message.Role == state.Agent {
		r.element("bot", "", text)
	} else if text != "" {
		r.element("m", r.by(message), text)
	}
}

func (r *request) repliedTo(message state.Message) string {
	if message.ReplyTo == "" {
		return ""
	}
	for _, entry := range slices.Concat(r.Entries, r.Earlier, r.Quoted) {
		if target := entry.Message; target != nil && target.ID == message.ReplyTo {
			goal := ""
			if entry.Reading != nil {
				goal = r.goalAttribute(entry.Reading.Goal)
			}
			return ` re="` + r.author(*target) + ": " + escapeAttribute(plain.Line(target.Text, maxRepliedTo)) + `"` + goal
		}
	}
	return ""
}

// clock shows the senders' local time, where the schema has a use for it and it has moved on.
func (r *request) clock(sent time.Time) {
	if sent.YearDay() == r.shown.YearDay() && sent.Sub(r.shown) < time.Hour {
		return
	}
	if r.shown = sent; hasType(r.Schema, state.Date) {
		r.element("now", "", sent.Format("Mon 2006-01-02 15:04"))
	} else if hasType(r.Schema, state.Time) {
		r.element("now", "", sent.Format("15:04"))
	}
}
