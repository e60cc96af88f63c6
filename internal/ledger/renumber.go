package ledger

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/parley-dst/parley/state"
)

// renumber keeps goal IDs permanent when readings land before entries that have
// opened goals already, as those of late and edited messages do.
//
// A goal that the readings open takes the ID that it had before an edit.
// Otherwise it becomes the oldest later goal in its domain, which is the
// one that those entries would have joined, or else gets an ID that is still free.
func (b *book) renumber(readings []state.Reading, at int) {
	edited := slices.ContainsFunc(readings, func(r state.Reading) bool { return b.byID[r.Message].Named != nil })
	if at == b.firstUnread() && len(b.Tail)-at == b.unread && !edited { // nothing follows but new, unread messages
		return
	}
	var read, former []state.Entry
	for i, reading := range readings {
		read = append(read, state.Entry{Reading: &readings[i]})
		former = append(former, state.Entry{Reading: &state.Reading{Also: b.byID[reading.Message].Named}})
	}
	before := b.foldAt(at).View()
	opened := newGoals(before, read)
	if len(opened) == 0 {
		return
	}
	later := newGoals(before, entriesOf(b.Tail[at:]))
	slices.SortFunc(later, func(a, b state.Label) int { return cmp.Compare(goalNumber(a.Goal), goalNumber(b.Goal)) })
	vacated := slices.DeleteFunc(newGoals(before, former), func(own state.Label) bool {
		return slices.ContainsFunc(later, func(l state.Label) bool { return l.Goal == own.Goal && l.Domain != own.Domain })
	})
	offered, free := slices.Concat(vacated, later), goalNumber(b.fold().View().NextGoal)
	renamed := map[string]string{}
	for _, goal := range opened {
		id := "g" + strconv.Itoa(free)
		if i := slices.IndexFunc(offered, func(l state.Label) bool { return l.Domain == goal.Domain }); i >= 0 {
			id = offered[i].Goal
		}
		renamed[goal.Goal], free = id, max(free, goalNumber(id)+1)
		offered = slices.DeleteFunc(offered, func(l state.Label) bool { return l.Goal == id })
	}
	for _, entry := range read {
		eachGoal(entry, func(id *string, _ string) { *id = cmp.Or(renamed[*id], *id) })
	}
}

func goalNumber(id string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(id, "g"))
	return n
}

// newGoals lists, in order, the goals that entries name and a snapshot lacks.
func newGoals(before state.Snapshot, entries []state.Entry) (goals []state.Label) {
	seen := map[string]bool{"": true}
	for _, goal := range before.Goals {
		seen[goal.ID] = true
	}
	for _, entry := range entries {
		eachGoal(entry, func(id *string, domain string) {
			if !seen[*id] {
				seen[*id], goals = true, append(goals, state.Label{Domain: domain, Goal: *id})
			}
		})
	}
	return goals
}

// eachGoal visits every place where an entry names a goal.
func eachGoal(entry state.Entry, visit func(id *string, domain string)) {
	changes := entry.Changes
	if entry.Action != nil {
		visit(&entry.Action.Goal, entry.Action.Domain)
	}
	if r := entry.Reading; r != nil {
		changes = r.Changes
		visit(&r.Goal, r.Domain)
		for i := range r.Also {
			visit(&r.Also[i].Goal, r.Also[i].Domain)
		}
		for i := range r.Rejected {
			visit(&r.Rejected[i].Goal, r.Rejected[i].Domain)
		}
	}
	for i := range changes {
		visit(&changes[i].Goal, changes[i].Domain)
	}
}
