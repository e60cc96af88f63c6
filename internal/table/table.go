// Package table prints a room's state for a person at a terminal.
package table

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/parley-dst/parley/state"
)

// maxListed is the most segments, rejections or distinct stances shown in one list.
const maxListed = 12

// Write prints each goal as a table of slots against speakers, with what it
// still needs, and then the room's segments and rejections. It uses colour only
// if w is a terminal. No text from the chat can move the cursor or fake a row.
func Write(w io.Writer, snapshot state.Snapshot) error {
	s := newScreen(w)
	s.room(snapshot)
	_, err := io.WriteString(w, s.String())
	return err
}

func (s *screen) room(snapshot state.Snapshot) {
	s.line("", styled(bold, "Room "+clean(snapshot.Room, maxSentence)), text("("+english.Plural(snapshot.Messages, "message", "")+")"))
	if snapshot.Stale || snapshot.Unread > 0 {
		s.line("", styled(red, "Stale: "+english.Plural(snapshot.Unread, "message", "")+" not read yet."))
	}
	if len(snapshot.Goals) == 0 {
		s.line("", text("No goals."))
	}
	for _, goal := range snapshot.Goals {
		s.goal(goal)
	}
	latest(s, "Segments", snapshot.Segments, segmentRow)
	latest(s, "Rejected", snapshot.Rejected, func(r state.Rejection) row { return rejectionRow(r, snapshot.Goals) })
}

// latest prints the end of a list under a heading.
func latest[T any](s *screen, heading string, items []T, format func(T) row) {
	if len(items) == 0 {
		return
	}
	if len(items) > maxListed {
		heading += fmt.Sprintf(" (the last %d of %d)", maxListed, len(items))
		items = items[len(items)-maxListed:]
	}
	rows := make([]row, len(items))
	for i, item := range items {
		rows[i] = format(item)
	}
	s.heading(heading)
	s.grid(rows)
}

func segmentRow(segment state.Segment) row {
	span := clean(segment.First, maxCell)
	if segment.Last != segment.First {
		span += " to " + clean(segment.Last, maxCell)
	}
	cells := row{text(span), short(segment.Domain), short(segment.Intent)}
	if segment.NewTopic {
		cells = append(cells, styled(faint, "new topic"))
	}
	return cells
}

func rejectionRow(r state.Rejection, goals []state.Goal) row {
	who := cmp.Or(r.Name, r.Speaker)
	if i := slices.IndexFunc(goals, func(g state.Goal) bool { return g.Names[r.Speaker] != "" }); r.Name == "" && i >= 0 {
		who = goals[i].Name(r.Speaker)
	}
	change := strings.Join([]string{string(r.Op), r.Slot, r.Value}, " ")
	return row{short(r.Message), short(who), short(change), styled(yellow, clean(r.Reason, maxSentence))}
}
