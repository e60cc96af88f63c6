package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parley-dst/parley/state"
)

const wozLayout = "a MultiWOZ file (an object of dialogues by ID, each with a goal and a log)"

type wozDialogue struct {
	Goal map[string]any `json:"goal"`
	Log  []struct {
		Text     string `json:"text"`
		Metadata map[string]struct {
			Semi map[string]any `json:"semi"`
			Book map[string]any `json:"book"`
		} `json:"metadata"`
		Second *Remark `json:"user2"`
	} `json:"log"`
}

func readMultiWOZ(path string, options Options) (*Set, error) {
	return readStates(path, options, state.ByOwner)
}

// readStates reads a MultiWOZ file, and gives its schema one merge rule throughout.
func readStates(path string, options Options, merge state.Merge) (*Set, error) {
	raw, err := readJSON[map[string]wozDialogue](path, wozLayout)
	if err != nil {
		return nil, err
	}
	ontology, err := Options{}.schema("multiwoz")
	if err != nil {
		return nil, err
	}
	set := &Set{Labelled: Slots, Slots: slotKeys(ontology)}
	for _, id := range slices.Sorted(maps.Keys(raw)) {
		dialogue, err := raw[id].convert(id, ontology)
		if err != nil {
			return nil, flaw(path, id, err)
		}
		if slices.ContainsFunc(dialogue.Turns, func(t Turn) bool { return len(t.Said) > 1 }) {
			set.Party = Led
		}
		set.Dialogues = append(set.Dialogues, dialogue)
	}
	if set.Schema, err = wozSchema(options, merge); err != nil {
		return nil, err
	}
	if options.DB != "" {
		set.Notes = append(set.Notes, "the schema knows the venues and stations in "+options.DB)
	}
	return set, set.readVariants(path, options.Variants)
}

func (s *Set) readVariants(beside, given string) (err error) {
	path := cmp.Or(given, filepath.Join(filepath.Dir(beside), "label_maps.json"))
	s.Variants, err = readJSON[map[string][]string](path, "a list of spelling variants (an object of lists by value)")
	if given == "" && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	s.Notes = append(s.Notes, "every measure but jga_exact accepts the spelling variants in "+path)
	return err
}

func (w wozDialogue) convert(id string, ontology *state.Schema) (Dialogue, error) {
	dialogue := Dialogue{ID: id}
	if len(w.Log) == 0 {
		return dialogue, errors.New(`it has no "log", so this is not ` + wozLayout)
	}
	for _, domain := range ontology.Domains() {
		if goal, _ := w.Goal[domain.Name].(map[string]any); len(goal) > 0 {
			dialogue.Domains = append(dialogue.Domains, domain.Name)
		}
	}
	lines := script{room: id}
	for i := 0; i < len(w.Log); i += 2 {
		if i+1 == len(w.Log) || len(w.Log[i+1].Metadata) == 0 {
			return dialogue, fmt.Errorf(`turn %d has no state: log[%d] needs "metadata"`, i/2+1, i+1)
		}
		user, agent := w.Log[i], w.Log[i+1]
		turn := Turn{Said: []Line{lines.line(FirstUser, user.Text)}, Gold: Gold{Slots: map[string][]string{}}}
		if user.Second != nil {
			turn.Said = append(turn.Said, lines.line(SecondUser, user.Second.Text))
		}
		turn.Reply = []Line{lines.line(Bot, agent.Text)}
		for domain, parts := range agent.Metadata {
			for _, part := range []map[string]any{parts.Semi, parts.Book} {
				for name, value := range part {
					if _, scored := ontology.Slot(domain, name); !scored {
						continue
					}
					text, ok := value.(string)
					if !ok {
						return dialogue, fmt.Errorf("turn %d: the value of %s %s is not a string", i/2+1, domain, name)
					}
					if !Unset(text) {
						turn.Gold.Slots[SlotKey(domain, name)] = strings.FieldsFunc(text, isAlternative)
					}
				}
			}
		}
		dialogue.Turns = append(dialogue.Turns, turn)
	}
	return dialogue, nil
}

// isAlternative reports the marks between values of which any one is right.
func isAlternative(r rune) bool { return r == '|' || r == '>' || r == '<' }
