package dataset

import (
	"errors"
	"fmt"

	"github.com/parley-dst/parley/state"
)

const multiUserLayout = "a Multi-User MultiWOZ file (a dialogue on each line, with dialog_id and turns)"

type multiUserDialogue struct {
	ID    string `json:"dialog_id"`
	Turns []struct {
		Users []struct{ Speaker, Text string } `json:"user_utterances"`
		Agent string                           `json:"system_utterance"`
	} `json:"turns"`
}

var customers = map[string]string{"Customer1": FirstUser, "Customer2": SecondUser}

// readMultiUser joins the rewritten turns to MultiWOZ's states. Those are the
// pair's joint decision, which ByLatest expresses: a wish stands until either
// of them replaces it or rules it out.
func readMultiUser(path string, options Options) (*Set, error) {
	rewrites, err := readJSONLines[multiUserDialogue](path, multiUserLayout)
	if err != nil {
		return nil, err
	}
	for i, rewrite := range rewrites {
		if rewrite.ID == "" || len(rewrite.Turns) == 0 {
			return nil, notA(path, multiUserLayout, fmt.Errorf(`record %d lacks "dialog_id" or "turns"`, i+1))
		}
	}
	if options.MultiWOZ == "" {
		return nil, fmt.Errorf("%s holds no states: pass the MultiWOZ file of the same dialogues as --multiwoz", path)
	}
	merge, party := state.ByLatest, Joint
	if options.SingleUser {
		merge, party = state.ByOwner, Solo
	}
	set, err := readStates(options.MultiWOZ, options, merge)
	if err != nil {
		return nil, err
	}
	originals := map[string]Dialogue{}
	for _, dialogue := range set.Dialogues {
		originals[dialogue.ID] = dialogue
	}
	set.Party, set.Dialogues = party, nil
	for _, rewrite := range rewrites {
		if original, ok := originals[rewrite.ID]; ok {
			dialogue, err := rewrite.join(original, options.SingleUser)
			if err != nil {
				return nil, flaw(path, rewrite.ID, err)
			}
			set.Dialogues = append(set.Dialogues, dialogue)
		}
	}
	if missing := len(rewrites) - len(set.Dialogues); missing > 0 {
		note := fmt.Sprintf("%d of the %d dialogues in %s have no states in %s", missing, len(rewrites), path, options.MultiWOZ)
		if len(set.Dialogues) == 0 {
			return nil, errors.New(note)
		}
		set.Notes = append(set.Notes, note+" and are left out")
	}
	if options.SingleUser {
		set.Notes = append(set.Notes, "the text is the single-user original of the rewritten turns")
	}
	return set, nil
}

func (m multiUserDialogue) join(original Dialogue, singleUser bool) (Dialogue, error) {
	if len(m.Turns) > len(original.Turns) {
		return original, fmt.Errorf("it has %d turns, but MultiWOZ has states for %d", len(m.Turns), len(original.Turns))
	}
	dialogue := Dialogue{ID: m.ID, Domains: original.Domains, Turns: original.Turns[:len(m.Turns)]}
	if singleUser {
		return dialogue, nil
	}
	dialogue.Turns = nil
	lines := script{room: m.ID}
	for i, rewritten := range m.Turns {
		turn := Turn{Gold: original.Turns[i].Gold}
		for _, said := range rewritten.Users {
			speaker, ok := customers[said.Speaker]
			if !ok {
				return dialogue, fmt.Errorf("turn %d: speaker %q is neither Customer1 nor Customer2", i+1, said.Speaker)
			}
			turn.Said = append(turn.Said, lines.line(speaker, said.Text))
		}
		if len(turn.Said) == 0 {
			return dialogue, fmt.Errorf(`turn %d has no "user_utterances"`, i+1)
		}
		turn.Reply = []Line{lines.line(Bot, rewritten.Agent)}
		dialogue.Turns = append(dialogue.Turns, turn)
	}
	return dialogue, nil
}
