package method

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/parley-dst/parley/internal/eval/ask"
	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/state"
)

var errNoObject = errors.New("the reply holds no JSON object")

const chatTask = `Each message that follows is one turn of a conversation: what the agent said last, and then what user1 and perhaps user2 say.
Answer each with a JSON object of the slots that the turn sets or changes, and their values. Answer {} if there are none.
Use only the slots above, and for a categorical slot only its values. The value "dontcare" is for a user who says that they do not mind.
`

// chatExample is the one shot. The paper draws it from MultiWOZ; this one is our own.
const chatExample = `
An example conversation, with the answer after each turn:
user1: I'd like somewhere cheap to eat in the west.
user2: Good, I am starving after that walk.
{"restaurant-price_range": "cheap", "restaurant-area": "west"}
agent: Is there a cuisine that you prefer?
user1: No, anything is fine.
user2: I had Thai yesterday, but I'll eat whatever we find.
{"restaurant-food": "dontcare"}
agent: The Green Lantern is cheap and well liked.
user1: Book it for two on Sunday at 18:30, please.
user2: Could we have a table by the window?
{"restaurant-name": "the green lantern", "restaurant-people": "2", "restaurant-day": "sunday", "restaurant-time": "18:30"}
agent: Done. Can I help with anything else?
user1: A taxi from the Mill Hotel that gets us there in time.
user2: I'll be ready early, I promise.
{"taxi-departure": "mill hotel", "taxi-destination": "the green lantern", "taxi-arrive_by": "18:30"}
agent: A grey Ford will collect you.
user1: Thanks, that is all.
{}
`

// chatTracker is the multi-user paper's tracker: one running chat in which the
// model is given a turn at a time, and each answer is written over the state.
func chatTracker(config Config, example string) Method {
	set := config.Set
	// The paper keeps one prompt with and without its second user.
	party := max(set.Party, dataset.Led)
	system := chatSlots(set.Schema) + chatTask + whoseWishes[party] + example

	return Method{Predicts: dataset.Slots, Track: func(ctx context.Context, dialogue dataset.Dialogue) []Prediction {
		predictions := make([]Prediction, len(dialogue.Turns))
		slots := map[string]string{}
		var chat []string
		for i, turn := range dialogue.Turns {
			chat = append(chat, asText(party, lastReply(dialogue.Turns, i), turn.Said))
			reply, err := ask.Chat(ctx, config.Model, system, chat...)
			if err == nil {
				err = applyObject(slots, set.Schema, reply)
			}
			if err != nil {
				reply = "{}"
			}
			chat = append(chat, reply)
			predictions[i] = Prediction{Slots: maps.Clone(slots), Err: err}
		}
		return predictions
	}}
}

func chatSlots(schema *state.Schema) string {
	var described, categorical []string
	for _, it := range slotItems(schema) {
		description := it.description
		if description == "" {
			description = strings.NewReplacer("-", " ", "_", " ").Replace(it.name)
		}
		described = append(described, fmt.Sprintf("  %q: %q", it.name, description))
		if len(it.values) > 0 {
			categorical = append(categorical, fmt.Sprintf(`  %q: ["%s"]`, it.name, strings.Join(it.values, `", "`)))
		}
	}
	return "You track the state of a conversation as values of these slots.\n\"slots\": {\n" + strings.Join(described, ",\n") +
		"\n}\nSome of them take only certain values.\n\"categorical\": {\n" + strings.Join(categorical, ",\n") + "\n}\n"
}

// applyObject writes the first JSON object of a reply over slots.
func applyObject(slots map[string]string, schema *state.Schema, reply string) error {
	var changes map[string]any
	start := strings.Index(reply, "{")
	if start < 0 || json.NewDecoder(strings.NewReader(reply[start:])).Decode(&changes) != nil {
		return errNoObject
	}
	for key, value := range changes {
		domain, name, _ := strings.Cut(key, "-")
		if value == nil {
			value = ""
		}
		setSlot(slots, schema, domain, name, fmt.Sprint(value))
	}
	return nil
}
