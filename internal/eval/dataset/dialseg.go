package dataset

import (
	"errors"
	"fmt"
	"strings"
)

const segLayout = "a segmentation file (a list of dialogues, each with utterances and segments)"

type segDialogue struct {
	ID         any      `json:"dial_id"`
	Utterances []string `json:"utterances"`
	Segments   []int    `json:"segments"`
}

func readDialSeg(path string, options Options) (*Set, error) {
	return readSegments(path, options, "dialseg711")
}

func readTIAGE(path string, options Options) (*Set, error) {
	return readSegments(path, options, "tiage")
}

func readSegments(path string, options Options, schema string) (*Set, error) {
	raw, err := readJSON[[]segDialogue](path, segLayout)
	if err != nil {
		return nil, err
	}
	set := &Set{Labelled: Topics, Party: Joint}
	for i, one := range raw {
		id := fmt.Sprint(one.ID)
		if one.ID == nil {
			id = fmt.Sprint(i)
		}
		dialogue, err := one.convert(id, options.Pairs)
		if err != nil {
			return nil, flaw(path, id, err)
		}
		set.Dialogues = append(set.Dialogues, dialogue)
	}
	if options.Pairs {
		set.Party = Solo
		set.Notes = append(set.Notes, "every second utterance is the bot's, so a boundary before one cannot be found")
	}
	set.Schema, err = options.schema(schema)
	return set, err
}

// convert makes each utterance a turn, unless asked for pairs: the files name
// no roles, and a topic may start at any utterance.
func (s segDialogue) convert(id string, pairs bool) (Dialogue, error) {
	dialogue := Dialogue{ID: id, Segments: s.Segments}
	switch {
	case len(s.Utterances) == 0:
		return dialogue, errors.New(`it has no "utterances", so this is not ` + segLayout)
	case len(s.Segments) == 0:
		return dialogue, errors.New(`it has no "segments"`)
	}
	starts, total := map[int]bool{}, 0
	for _, length := range s.Segments {
		if length < 1 {
			return dialogue, fmt.Errorf("it has a segment of %d utterances", length)
		}
		starts[total], total = true, total+length
	}
	if total != len(s.Utterances) {
		return dialogue, fmt.Errorf("its segments add up to %d utterances, but it has %d", total, len(s.Utterances))
	}
	lines := script{room: id}
	for i, text := range s.Utterances {
		text = strings.TrimSpace(text)
		if pairs && i%2 == 1 {
			dialogue.Turns[i/2].Reply = []Line{lines.line(Bot, text)}
			continue
		}
		said := lines.line([]string{FirstUser, SecondUser}[i%2], text)
		dialogue.Turns = append(dialogue.Turns, Turn{Said: []Line{said}, Gold: Gold{NewTopic: starts[i]}})
	}
	return dialogue, nil
}
