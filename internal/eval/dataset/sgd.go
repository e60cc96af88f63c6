package dataset

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/parley-dst/parley/state"
)

const (
	sgdLayout       = "an SGD file (a list of dialogues, each with dialogue_id and turns)"
	sgdSchemaLayout = "an SGD schema (a list of services)"
)

// noIntent is SGD's label for a turn in which no intent is active.
var noIntent = state.Intent{
	Name:        "NONE",
	Description: "says no to an offered next step or to further help, and asks for nothing else; mere thanks or goodbye keeps the intent before it",
}

type sgdService struct {
	Name        string `json:"service_name"`
	Description string
	Slots       []struct {
		Name, Description string
		Categorical       bool     `json:"is_categorical"`
		Values            []string `json:"possible_values"`
	}
	Intents []struct {
		Name, Description string
		Required          []string       `json:"required_slots"`
		Optional          map[string]any `json:"optional_slots"`
	}
}

type sgdDialogue struct {
	ID    string `json:"dialogue_id"`
	Turns []struct {
		Speaker, Utterance string
		Frames             []sgdFrame
	}
}

type sgdFrame struct {
	Service string
	State   struct {
		Intent string              `json:"active_intent"`
		Values map[string][]string `json:"slot_values"`
	}
}

// readSGD reads a folder of dialogues_*.json, or one such file, with the schema.json beside them.
func readSGD(path string, options Options) (*Set, error) {
	dir, files, err := filesOf(path, "dialogues_", ".json")
	if err != nil {
		return nil, err
	}
	set := &Set{Labelled: Slots | Labels | Topics}
	for _, file := range files {
		raw, err := readJSON[[]sgdDialogue](file, sgdLayout)
		if err != nil {
			return nil, err
		}
		for i, one := range raw {
			if one.ID == "" || len(one.Turns) == 0 {
				return nil, notA(file, sgdLayout, fmt.Errorf(`record %d lacks "dialogue_id" or "turns"`, i+1))
			}
			dialogue, err := one.convert()
			if err != nil {
				return nil, flaw(file, one.ID, err)
			}
			set.Dialogues = append(set.Dialogues, dialogue)
		}
	}
	schemaFile := filepath.Join(dir, "schema.json")
	if set.Schema, err = sgdSchema(schemaFile); err != nil {
		return nil, err
	}
	for _, dialogue := range set.Dialogues {
		for _, turn := range dialogue.Turns {
			if _, ok := set.Schema.Domain(turn.Gold.Domain); !ok {
				return nil, flaw(path, dialogue.ID, fmt.Errorf("service %q is not in %s", turn.Gold.Domain, schemaFile))
			}
		}
	}
	set.Slots = slotKeys(set.Schema)
	if options.Schema != "" {
		set.Schema, err = state.LoadSchema(options.Schema)
	}
	return set, err
}

// sgdSchema makes each service a domain. It leaves out the slots that only
// come back in results, since no state holds them.
func sgdSchema(path string) (*state.Schema, error) {
	services, err := readJSON[[]sgdService](path, sgdSchemaLayout)
	if err != nil {
		return nil, err
	}
	var domains []state.Domain
	for _, service := range services {
		domain := state.Domain{Name: service.Name, Description: service.Description}
		var inputs []string
		for _, intent := range service.Intents {
			domain.Intents = append(domain.Intents, state.Intent{Name: intent.Name, Description: intent.Description})
			inputs = slices.AppendSeq(append(inputs, intent.Required...), maps.Keys(intent.Optional))
		}
		for _, raw := range service.Slots {
			slot := state.Slot{Name: raw.Name, Description: raw.Description}
			if raw.Categorical {
				slot.Type, slot.Values = state.Enum, raw.Values
			}
			if slices.Contains(inputs, raw.Name) {
				domain.Slots = append(domain.Slots, slot)
			}
		}
		domains = append(domains, domain)
	}
	schema, err := state.NewSchema([]state.Intent{noIntent}, domains...)
	if err != nil {
		return nil, notA(path, sgdSchemaLayout, err)
	}
	return schema, nil
}

func (s sgdDialogue) convert() (Dialogue, error) {
	dialogue := Dialogue{ID: s.ID}
	lines := script{room: s.ID}
	states := map[string]map[string][]string{}
	service := ""
	for _, raw := range s.Turns {
		if raw.Speaker != "USER" {
			if len(dialogue.Turns) == 0 {
				return dialogue, errors.New("it does not start with a USER turn")
			}
			last := &dialogue.Turns[len(dialogue.Turns)-1]
			last.Reply = append(last.Reply, lines.line(Bot, raw.Utterance))
			continue
		}
		if len(raw.Frames) == 0 || slices.ContainsFunc(raw.Frames, func(f sgdFrame) bool { return f.State.Intent == "" }) {
			return dialogue, fmt.Errorf(`turn %d has no "active_intent"`, len(dialogue.Turns)+1)
		}
		// A turn that closes one service and opens another is labelled by the new one.
		frame := raw.Frames[max(0, slices.IndexFunc(raw.Frames, func(f sgdFrame) bool { return f.Service != service }))]
		gold := Gold{Domain: frame.Service, Intent: frame.State.Intent, NewTopic: frame.Service != service, Slots: map[string][]string{}}
		service = frame.Service
		for _, f := range raw.Frames {
			states[f.Service] = f.State.Values
		}
		for name, values := range states {
			for slot, accepted := range values {
				gold.Slots[SlotKey(name, slot)] = accepted
			}
		}
		dialogue.Turns = append(dialogue.Turns, Turn{Said: []Line{lines.line(FirstUser, raw.Utterance)}, Gold: gold})
	}
	return dialogue, nil
}
