package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parley-dst/parley/state"
)

const (
	// maxColumns is the most speakers that may get a column each.
	maxColumns = 12
	// maxNamed is the most speakers named for one stance before the rest are counted.
	maxNamed = 4
)

var statusStyles = map[state.Status]style{state.Agreed: green, state.Proposed: yellow, state.Conflict: red, state.Empty: faint}

func (s *screen) goal(goal state.Goal) {
	status := string(goal.Status)
	if goal.Status == state.Opened && goal.Ready {
		status += ", ready"
	} else if goal.Status == state.Opened {
		status += ", not ready"
	}
	s.heading(clean(fmt.Sprintf("%s %s (%s)", goal.ID, goal.Domain, status), maxSentence))

	if slots := slices.Sorted(maps.Keys(goal.Slots)); len(slots) > 0 {
		rows, ok := bySpeaker(goal, slots)
		if !ok || !s.fits(rows) {
			rows = byStance(goal, slots)
		}
		s.grid(rows)
	}
	for _, action := range goal.Actions {
		s.line(indent, text(clean(fmt.Sprintf("Tool %s: %s %s", action.Tool, action.Outcome, action.Result), maxSentence)))
	}
	s.paragraph(goal.Next().String())
}

// bySpeaker gives each speaker a column, unless there are too many.
func bySpeaker(goal state.Goal, slots []string) ([]row, bool) {
	speakers := slices.Clone(goal.Participants)
	for _, slot := range goal.Slots {
		speakers = slices.AppendSeq(speakers, maps.Keys(slot.Speakers))
	}
	slices.Sort(speakers)
	if speakers = slices.Compact(speakers); len(speakers) > maxColumns {
		return nil, false
	}
	rows := []row{header()}
	for _, speaker := range speakers {
		rows[0] = append(rows[0], styled(faint, name(goal, speaker)))
	}
	for _, slot := range slots {
		cells := outcome(slot, goal.Slots[slot])
		for _, speaker := range speakers {
			cells = append(cells, text(cmp.Or(describe(goal.Slots[slot].Speakers[speaker]), "-")))
		}
		rows = append(rows, cells)
	}
	return rows, true
}

// byStance gives each distinct stance a line, the most widely held first.
func byStance(goal state.Goal, slots []string) []row {
	rows := []row{append(header(), styled(faint, "STANCES"))}
	for _, slot := range slots {
		lead := outcome(slot, goal.Slots[slot])
		for _, line := range stanceLines(goal, goal.Slots[slot]) {
			rows = append(rows, append(lead, text(line)))
			lead = make(row, len(lead))
		}
	}
	return rows
}

func stanceLines(goal state.Goal, slot state.Decision) []string {
	holders := map[string][]string{}
	for _, speaker := range slices.Sorted(maps.Keys(slot.Speakers)) {
		stance := describe(slot.Speakers[speaker])
		holders[stance] = append(holders[stance], speaker)
	}
	stances := slices.SortedFunc(maps.Keys(holders), func(a, b string) int {
		return cmp.Or(len(holders[b])-len(holders[a]), strings.Compare(a, b))
	})
	lines := some(stances, maxListed, func(stance string) string {
		names := some(holders[stance], maxNamed, func(speaker string) string { return name(goal, speaker) })
		return stance + ": " + strings.Join(names, ", ")
	})
	if len(lines) == 0 {
		return []string{"-"}
	}
	return lines
}

// some formats the first few items and counts the rest.
func some[T any](items []T, limit int, format func(T) string) []string {
	var words []string
	for i, item := range items {
		if i == limit {
			return append(words, fmt.Sprintf("and %d more", len(items)-limit))
		}
		words = append(words, format(item))
	}
	return words
}

func header() row { return row{styled(faint, "SLOT"), styled(faint, "STATUS"), styled(faint, "GROUP")} }

func outcome(name string, slot state.Decision) row {
	status, value := string(slot.Status), slot.Value.String()
	if slot.Settled {
		status = "settled"
	}
	if slot.Value.BySpeaker() != nil {
		value = "each their own"
	}
	return row{short(name), styled(statusStyles[slot.Status], status), styled(bold, cmp.Or(clean(value, maxCell), "-"))}
}

// describe puts a stance in words, such as "thai / greek, not indian".
func describe(stance state.Stance) string {
	words := func(value state.Value) string { return clean(value.String(), maxCell) }
	var parts []string
	if len(stance.Want) > 0 {
		parts = append(parts, strings.Join(some(stance.Want, maxListed, words), " / "))
	}
	if stance.Any {
		parts = append(parts, "any")
	}
	parts = append(parts, some(stance.Veto, maxListed, func(value state.Value) string { return "not " + words(value) })...)
	if !stance.Min.IsZero() {
		parts = append(parts, ">= "+words(stance.Min))
	}
	if !stance.Max.IsZero() {
		parts = append(parts, "<= "+words(stance.Max))
	}
	return strings.Join(parts, ", ")
}

func name(goal state.Goal, speaker string) string { return clean(goal.Name(speaker), maxCell) }
