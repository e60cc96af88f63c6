// Package augment adds a second user to MultiWOZ dialogues without changing
// their gold, by the method of Song et al., "Beyond Single-User Dialogue".
package augment

import (
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/internal/eval/ask"
	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/internal/plain"
	"github.com/parley-dst/parley/state"
)

const (
	// wordLimit is the length that a remark must stay under.
	wordLimit = 20
	// retries is how often a remark that fails is written again.
	retries = 3
)

// Generator writes a second user's remarks. It is safe for concurrent use.
type Generator struct {
	Model llms.Model
	// Seed orders the speech acts that the model picks from.
	Seed int64
}

// Dialogue returns a remark for each turn, to follow the first user's words.
// It is zero for a turn that is left alone because no draft passed.
func (g Generator) Dialogue(ctx context.Context, dialogue dataset.Dialogue) ([]dataset.Remark, error) {
	id := fnv.New64a()
	id.Write([]byte(dialogue.ID))
	random := rand.New(rand.NewPCG(uint64(g.Seed), id.Sum64()))

	remarks := make([]dataset.Remark, len(dialogue.Turns))
	var history string
	for i, turn := range dialogue.Turns {
		at := scene{history: history, user: spoken(turn.Said), agent: spoken(turn.Reply), slots: fixedSlots(turn.Gold)}
		var err error
		if remarks[i], err = g.remark(ctx, at, random); err != nil {
			return nil, fmt.Errorf("dialogue %q, turn %d: %w", dialogue.ID, i+1, err)
		}
		history += at.user
		if remarks[i].Text != "" {
			history += secondUser(remarks[i].Text)
		}
		history += at.agent
	}
	return remarks, nil
}

func (g Generator) remark(ctx context.Context, at scene, random *rand.Rand) (dataset.Remark, error) {
	options := slices.Clone(acts)
	random.Shuffle(len(options), func(i, j int) { options[i], options[j] = options[j], options[i] })
	choice, err := ask.Chat(ctx, g.Model, chooseTask, at.choose(options))
	chosen, ok := namedAct(choice)
	if err != nil || !ok {
		return dataset.Remark{}, err
	}
	var refused []string
	for range 1 + retries {
		reply, err := ask.Chat(ctx, g.Model, writeTask, at.write(chosen, refused))
		if err != nil {
			return dataset.Remark{}, err
		}
		draft := tidy(reply)
		valid, err := g.validate(ctx, at, draft)
		if err != nil {
			return dataset.Remark{}, err
		}
		if valid {
			return dataset.Remark{Text: draft, Act: chosen.name}, nil
		}
		refused = append(refused, draft)
	}
	return dataset.Remark{}, nil
}

func (g Generator) validate(ctx context.Context, at scene, draft string) (bool, error) {
	if count := len(strings.Fields(draft)); count == 0 || count >= wordLimit {
		return false, nil
	}
	verdict, err := ask.Chat(ctx, g.Model, validateTask, at.validate(draft))
	return strings.HasPrefix(dataset.Squash(verdict), "true"), err
}

// namedAct returns the act that a reply names first.
func namedAct(reply string) (first act, ok bool) {
	reply = strings.ReplaceAll(strings.ToLower(reply), "acknowledgement", string(state.Acknowledgment))
	for _, a := range acts {
		if before, _, found := strings.Cut(reply, string(a.name)); found {
			first, ok, reply = a, true, before
		}
	}
	return first, ok
}

// tidy removes the label and the quotes that models put around a line of speech.
func tidy(reply string) string {
	text := plain.Line(reply, state.MaxText)
	if label, rest, ok := strings.Cut(text, ":"); ok && dataset.Squash(label) == dataset.SecondUser {
		text = rest
	}
	return strings.Trim(text, ` "“”`)
}

func spoken(lines []dataset.Line) (text string) {
	for _, line := range lines {
		text += line.Speaker + ": " + plain.Line(line.Text, state.MaxText) + "\n"
	}
	return text
}

func secondUser(text string) string { return dataset.SecondUser + ": " + text + "\n" }

func fixedSlots(gold dataset.Gold) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(gold.Slots)) {
		pairs = append(pairs, key+"="+strings.Join(gold.Slots[key], "|"))
	}
	return "Fixed slots: [" + strings.Join(pairs, ", ") + "]\n"
}
