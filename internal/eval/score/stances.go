package score

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/parley-dst/parley/state"
)

// stances marks the goals at the end of a chat. A slot is right if its status,
// its value and every speaker's stance are. One that only one side has is wrong.
func stances(last *Turn, gold, predicted []state.Goal) {
	want, got := describeSlots(gold), describeSlots(predicted)
	both := maps.Clone(want)
	maps.Copy(both, got)
	whole := true
	for _, key := range slices.Sorted(maps.Keys(both)) {
		if !last.mark("slots_right", want[key] == got[key]) {
			whole = false
			last.note(key, want[key], got[key])
		}
	}
	last.mark("rooms_right", whole)
}

// describeSlots puts each slot that has a stance into words that are equal when
// the slots are. Goals are paired by domain, in order of opening.
func describeSlots(goals []state.Goal) map[string]string {
	described, seen := map[string]string{}, map[string]int{}
	for _, goal := range goals {
		number := seen[goal.Domain] + 1
		for name, decision := range goal.Slots {
			speakers := describeSpeakers(decision.Speakers)
			if speakers == "" {
				continue
			}
			seen[goal.Domain] = number
			text := strings.TrimSpace(string(decision.Status)+" "+describe(decision.Value)) + speakers
			if goal.Status == state.Dropped {
				text = "dropped, " + text
			}
			described[fmt.Sprintf("%s#%d.%s", goal.Domain, number, name)] = text
		}
	}
	return described
}

func describeSpeakers(speakers map[string]state.Stance) string {
	var out strings.Builder
	for _, speaker := range slices.Sorted(maps.Keys(speakers)) {
		stance := speakers[speaker]
		for _, part := range [][2]string{
			{"want", describe(stance.Want...)}, {"veto", describe(stance.Veto...)}, {"min", describe(stance.Min)}, {"max", describe(stance.Max)},
		} {
			if part[1] != "" {
				fmt.Fprintf(&out, "; %s %s %s", speaker, part[0], part[1])
			}
		}
		if stance.Any {
			fmt.Fprintf(&out, "; %s any", speaker)
		}
	}
	return out.String()
}

var article = regexp.MustCompile(`^(the|an?) `)

// describe lists values without regard to order, case or a leading article.
func describe(values ...state.Value) string {
	var texts []string
	for _, value := range values {
		switch list, each := value.List(), value.BySpeaker(); {
		case list != nil:
			texts = append(texts, "["+describe(list...)+"]")
		case each != nil:
			for speaker, own := range each {
				texts = append(texts, speaker+": "+describe(own))
			}
		default:
			texts = append(texts, article.ReplaceAllString(strings.ToLower(strings.TrimSpace(value.String())), ""))
		}
	}
	slices.Sort(texts)
	return strings.Join(texts, ", ")
}
