package ledger

import (
	"slices"
	"strconv"
	"strings"

	"github.com/parley-dst/parley/state"
)

// renumber keeps goal IDs permanent when readings land before entries that have
// opened goals already, as those of late and edited messages do. A goal that the
// readings open becomes the next later one in its domain, which is the one that
// those entries would have joined, or else gets an ID that is still free.
func (b *book) renumber(readings []state.Reading, at int) {
	if len(b.Tail)-at == b.unread { // nothing follows but unread messages
		return
	}
	before := b.foldAt(at).View()
	isNew := func(id string) bool {
		_, known := before.Goal(id)
		return id != "" && !known
	}
	var later []state.Label
	var free int
	renamed := map[string]string{}
	for i := range readings {
		eachGoal(state.Entry{Reading: &readings[i]}, func(id *string, domain string) {
			if !isNew(*id) {
				return
			}
			if len(renamed) == 0 {
				later = b.goalsFrom(at, isNew)
				free, _ = strconv.Atoi(strings.TrimPrefix(b.fold().View().NextGoal, "g"))
			}
			if renamed[*id] == "" {
				if j := slices.IndexFunc(later, func(l state.Label) bool { return l.Domain == domain }); j >= 0 {
					renamed[*id] = later[j].Goal
					later = slices.Delete(later, j, j+1)
				} else {
					renamed[*id], free = "g"+strconv.Itoa(free), free+1
				}
			}
			*id = renamed[*id]
		})
	}
}

// goalsFrom lists the matching goals that the tail names from a position on, in order.
func (b *book) goalsFrom(at int, match func(id string) bool) (goals []state.Label) {
	seen := map[string]bool{}
	for _, it := range b.Tail[at:] {
		eachGoal(it.Entry, func(id *string, domain string) {
			if !seen[*id] && match(*id) {
				goals = append(goals, state.Label{Domain: domain, Goal: *id})
			}
			seen[*id] = true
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
