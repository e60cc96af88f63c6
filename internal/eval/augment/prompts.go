package augment

import (
	"cmp"
	"fmt"

	"github.com/parley-dst/parley/state"
)

type act struct {
	name    state.Act
	meaning string
}

// acts follows the paper's section 2.2; its appendix attaches the examples to the wrong acts.
var acts = []act{
	{state.Constative, "says that something is so: answers, claims, confirms, denies, disagrees"},
	{state.Directive, "tries to get the hearer to act: advises, asks, requests, forbids, invites, orders"},
	{state.Commissive, "binds the speaker to a future act: promises, plans, vows, bets, opposes"},
	{state.Acknowledgment, "shows an attitude to the hearer: apologises, greets, thanks, accepts thanks"},
}

const chooseTask = `Two friends, user1 and user2, are talking to a booking agent. A new line by user2 is to go at the marked place.
Pick the speech act that suits that line, from the options given. Favour no option, and keep user2's lines varied over the conversation.
Answer with the name of the option alone.`

const writeTask = `You are user2. You and your friend user1 are making the same plans, and are talking to a booking agent.
Write your line at the marked place: a casual reaction to user1, in fewer than 20 words, with the speech act given.
- Leave the fixed slots as they are: change no value, and bring in no new slot or value.
- Put no question to user1. You may ask the agent one, since the agent speaks next.
- Do not use the word "agent".
- Do not repeat yourself or use stock openings such as "Let's" or "That sounds".
Answer with the line alone.`

const validateTask = `A line by user2 has been put into a conversation, between what user1 said and the agent's answer. Check two things:
1. The line is logically consistent with what user1 said.
2. Whatever it says about slots agrees with the fixed slots: it changes no value and adds none.
Answer True if both hold, and False if not. Write nothing else.`

// scene is a turn as the prompts show it. Each field is whole lines.
type scene struct{ history, user, agent, slots string }

func (s scene) withGap() string {
	return "Earlier:\n" + cmp.Or(s.history, "(nothing)\n") + "This turn:\n" + s.user + secondUser("<the new line>") + s.agent
}

func (s scene) choose(options []act) string {
	text := s.withGap() + "Options:\n"
	for _, option := range options {
		text += fmt.Sprintf("- %s: %s\n", option.name, option.meaning)
	}
	return text
}

// write shows the drafts that failed, so that a retry is a new request even at temperature 0.
func (s scene) write(chosen act, refused []string) string {
	text := s.withGap() + s.slots + fmt.Sprintf("Speech act: %s (%s)\n", chosen.name, chosen.meaning)
	for _, draft := range refused {
		text += fmt.Sprintf("Refused, so write something else: %q\n", draft)
	}
	return text
}

func (s scene) validate(draft string) string { return s.user + secondUser(draft) + s.agent + s.slots }
