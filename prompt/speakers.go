package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/state"
)

// sole tracks whether the speakers that it is shown are all one person.
type sole struct {
	speaker string
	several bool
}

func (s *sole) see(speaker string) {
	s.speaker = cmp.Or(s.speaker, speaker)
	s.several = s.several || speaker != s.speaker
}

func (s *sole) seeGoal(goal state.Goal) {
	for _, decision := range goal.Slots {
		for i := 0; i < len(decision.Evidence) && !s.several; i++ {
			s.see(decision.Evidence[i].Speaker)
		}
	}
}

// alone reports that only one person appears in a batch, so that names would add nothing.
func alone(batch state.Batch) bool {
	var s sole
	for _, entries := range [][]state.Entry{batch.Entries, batch.Earlier, batch.Quoted} {
		for _, entry := range entries {
			if entry.Message != nil && entry.Message.Role != state.Agent {
				s.see(entry.Message.Speaker)
			}
		}
	}
	for _, goal := range batch.State.Goals {
		s.seeGoal(goal)
	}
	return !s.several
}

// label returns a name that is this speaker's alone within the request.
func (r *request) label(speaker, name string) string {
	if i := slices.Index(r.speakers, speaker); i >= 0 {
		return r.labels[i]
	}
	base := stripSyntax(plain.Line(cmp.Or(name, speaker), maxName))
	label := base
	for n := 2; slices.Contains(r.labels, label) || label == "" || strings.EqualFold(label, "bot"); n++ {
		label = fmt.Sprintf("%s#%d", base, n)
	}
	r.speakers, r.labels = append(r.speakers, speaker), append(r.labels, label)
	return label
}

func (r *request) author(message state.Message) string {
	if message.Role == state.Agent {
		return "bot"
	}
	return r.label(message.Speaker, message.Name)
}
