package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/parley-dst/parley/adapters/transcript"
	"github.com/parley-dst/parley/state"
)

const (
	chatsSuffix = ".chats.jsonl"
	goldSuffix  = ".gold.jsonl"
	goldLayout  = "a gold file (a room on each line, with its goals and its last label)"
)

type goldRoom struct {
	Room     string          `json:"room"`
	Last     state.Label     `json:"last"`
	Goals    []state.Goal    `json:"goals"`
	Segments []state.Segment `json:"segments"`
}

// readCases reads NAME.chats.jsonl, NAME.gold.jsonl and the schema NAME.yaml.
// The path is either of the first two, or their folder.
func readCases(path string, options Options) (*Set, error) {
	_, files, err := filesOf(path, "", chatsSuffix)
	if err != nil {
		return nil, err
	}
	if len(files) > 1 {
		return nil, fmt.Errorf("%s holds several sets of chats; name one of %s", path, strings.Join(files, ", "))
	}
	name := strings.TrimSuffix(strings.TrimSuffix(files[0], chatsSuffix), goldSuffix)
	if name == files[0] {
		return nil, fmt.Errorf("%s is not a set of cases, which is NAME%s with NAME%s and NAME.yaml beside it", path, chatsSuffix, goldSuffix)
	}
	set := &Set{Labelled: Stances | Labels, Party: Joint}
	if set.Schema, err = state.LoadSchema(cmp.Or(options.Schema, name+".yaml")); err != nil {
		return nil, err
	}
	if set.Dialogues, err = readChats(name + chatsSuffix); err != nil {
		return nil, err
	}
	return set, set.addGold(name + goldSuffix)
}

func readChats(path string) ([]Dialogue, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	chat, err := transcript.Read(file, path, transcript.Options{Sent: start})
	if err != nil {
		return nil, err
	}
	var dialogues []Dialogue
	places := map[string]int{}
	for _, event := range chat.Events {
		room := event.Message.Room
		if _, ok := places[room]; !ok {
			places[room], dialogues = len(dialogues), append(dialogues, Dialogue{ID: room})
		}
		dialogues[places[room]].add(Line{event.Message, event.Kind})
	}
	return dialogues, nil
}

// add puts a line at the end of the dialogue. A turn lasts until the bot has spoken.
func (d *Dialogue) add(line Line) {
	reply := line.Kind == transcript.Post && line.Role == state.Agent
	if len(d.Turns) == 0 || !reply && len(d.Turns[len(d.Turns)-1].Reply) > 0 {
		d.Turns = append(d.Turns, Turn{})
	}
	if turn := &d.Turns[len(d.Turns)-1]; reply {
		turn.Reply = append(turn.Reply, line)
	} else {
		turn.Said = append(turn.Said, line)
	}
}

func (s *Set) addGold(path string) error {
	rooms, err := readJSONLines[goldRoom](path, goldLayout)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(rooms, func(room goldRoom) bool { return len(room.Segments) > 0 }) {
		s.Labelled |= Topics
	}
	unlabelled := map[string]*Dialogue{}
	for i := range s.Dialogues {
		unlabelled[s.Dialogues[i].ID] = &s.Dialogues[i]
	}
	for _, room := range rooms {
		dialogue, ok := unlabelled[room.Room]
		if !ok {
			return flaw(path, room.Room, errors.New("it has no chat, or is labelled twice"))
		}
		if err := room.check(s.Schema); err != nil {
			return flaw(path, room.Room, err)
		}
		delete(unlabelled, room.Room)
		dialogue.Goals = room.Goals
		if s.Labelled.Has(Topics) {
			if err := dialogue.labelTurns(room.Segments); err != nil {
				return flaw(path, room.Room, err)
			}
		}
		if last := &dialogue.Turns[len(dialogue.Turns)-1].Gold; room.Last.Domain != "" {
			last.Domain, last.Intent = room.Last.Domain, room.Last.Intent
		}
	}
	for _, dialogue := range s.Dialogues {
		if unlabelled[dialogue.ID] != nil {
			return flaw(path, dialogue.ID, errors.New("its chat has no gold"))
		}
	}
	return nil
}

// labelTurns gives each turn the labels of the segment that it ends in.
func (d *Dialogue) labelTurns(segments []state.Segment) error {
	if len(segments) == 0 {
		return errors.New(`it has no "segments", though other rooms do`)
	}
	var gold Gold
	for i := range d.Turns {
		gold.NewTopic = i == 0
		for _, line := range d.Turns[i].Said {
			if len(segments) > 0 && segments[0].First == line.ID {
				gold.Domain, gold.Intent, gold.NewTopic = segments[0].Domain, segments[0].Intent, gold.NewTopic || segments[0].NewTopic
				segments = segments[1:]
			}
		}
		d.Turns[i].Gold = gold
	}
	if len(segments) > 0 {
		return fmt.Errorf("a segment starts at %q, which is not a user's message after the segment before", segments[0].First)
	}
	return nil
}

// check finds gold that no tracker could match, which is a slip in the labels.
func (g goldRoom) check(schema *state.Schema) error {
	labels := slices.Clone(g.Segments)
	if g.Last != (state.Label{}) {
		labels = append(labels, state.Segment{Domain: g.Last.Domain, Intent: g.Last.Intent})
	}
	if g.Goals == nil && len(labels) == 0 {
		return errors.New(`it has none of "goals", "last" and "segments"`)
	}
	for _, label := range labels {
		if _, ok := schema.Domain(label.Domain); !ok && label.Domain != state.Other {
			return fmt.Errorf("the schema has no domain %q", label.Domain)
		}
		if _, ok := schema.Intent(label.Domain, label.Intent); !ok && label.Intent != "" {
			return fmt.Errorf("domain %q has no intent %q", label.Domain, label.Intent)
		}
	}
	for _, goal := range g.Goals {
		for name, decision := range goal.Slots {
			if _, ok := schema.Slot(goal.Domain, name); !ok {
				return fmt.Errorf("the schema has no slot %s.%s", goal.Domain, name)
			}
			if decision.Status == "" || len(decision.Speakers) == 0 {
				return fmt.Errorf(`slot %s.%s needs "status" and "speakers"`, goal.Domain, name)
			}
		}
	}
	return nil
}
