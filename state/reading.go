package state

import (
	"strings"
	"time"
)

// Act is a message's speech act.
type Act string

// The speech acts.
const (
	Constative     Act = "constative"     // states, answers, agrees or denies
	Directive      Act = "directive"      // asks, requests or advises
	Commissive     Act = "commissive"     // promises, plans or offers
	Acknowledgment Act = "acknowledgment" // greets, thanks or apologises
)

// Op is the kind of a Change.
type Op string

// Changes to a speaker's stance on a slot.
const (
	Want     Op = "want"     // replaces their wants from earlier messages; adds under ByUnion
	Veto     Op = "veto"     // rules a value out
	Any      Op = "any"      // any value will do
	AtLeast  Op = "min"      // an inclusive lower bound
	AtMost   Op = "max"      // an inclusive upper bound
	Withdraw Op = "withdraw" // takes back what Part and Value match; both empty match everything
)

// Changes to a goal.
const (
	Confirm Op = "confirm" // the speaker stands by the goal as it is, which clears their Unclear entries
	Drop    Op = "drop"    // calls the goal off; only its owner or the app may
)

// Changes that only the app can make.
const (
	Open   Op = "open"   // starts a further goal in Domain, owned by Speaker
	Reopen Op = "reopen" // undoes Drop, and lets the goal's tools act afresh
	Settle Op = "settle" // fixes Slot at Value whatever the stances; an empty Value frees it
	Assign Op = "assign" // makes Speaker the goal's owner
	Join   Op = "join"   // puts Speaker on the goal's roster, or with no Goal or Domain on the room's
	Leave  Op = "leave"  // takes Speaker and their stances out of the goal, or with no Goal or Domain out of the room
)

// Change is one thing that a message, or the app, does to the state.
type Change struct {
	Op Op `json:"op"`
	// Goal is the goal's ID. Empty means the one last discussed in Domain,
	// opened if need be. In a Reading, an unused ID opens a further goal.
	Goal string `json:"goal,omitempty"`
	// Domain may be left out if Goal, the Reading or the slot's name tells it.
	Domain string `json:"domain,omitempty"`
	Slot   string `json:"slot,omitempty"`
	// Value is in words, such as "friday" or "7pm". The checks resolve it.
	Value string `json:"value,omitempty"`
	// Part narrows Withdraw to Want, Veto, Any, AtLeast or AtMost.
	Part Op `json:"part,omitempty"`
	// Quote holds the words of the message that make the change.
	Quote string `json:"quote,omitempty"`
	// Speaker and Name say whom the app's change concerns. In a Reading they
	// are ignored: a change belongs to the message's author.
	Speaker string `json:"speaker,omitempty"`
	Name    string `json:"name,omitempty"`
}

// Label says what a message is about and what its speaker is trying to do.
type Label struct {
	Domain string `json:"domain,omitempty"`
	Intent string `json:"intent,omitempty"`
	// Goal is the goal meant, as in Change.
	Goal string `json:"goal,omitempty"`
}

// Reading is what an extractor makes of one message. It is only a proposal
// until Fold.Check has passed it.
type Reading struct {
	// Message is the ID of the message read.
	Message string `json:"message"`
	// Summary recalls the message in a few words. A reading without one is refused.
	Summary string `json:"summary,omitempty"`
	Act     Act    `json:"act,omitempty"`
	// Label may be left empty to stay in the current segment.
	Label
	// Also labels the further requests of a message that makes several.
	Also []Label `json:"also,omitempty"`
	// NewTopic marks a message unrelated to the one before.
	NewTopic bool     `json:"new_topic,omitempty"`
	Changes  []Change `json:"changes,omitempty"`

	// Rejected lists what failed the checks. An extractor cannot set it.
	Rejected []Rejection `json:"rejected,omitempty"`
	// SetAside, if not empty, says why the tracker gave up reading the message.
	// An extractor cannot set it.
	SetAside string `json:"set_aside,omitempty"`
}

// Rejection records something said that had no effect. Its Op is empty if that
// was a whole message, or a label.
type Rejection struct {
	Message string `json:"message,omitempty"`
	Change
	Reason string `json:"reason"`
}

// Entry is one step of a room's past: a message with its reading, changes made
// by the app, or an action.
type Entry struct {
	Time    time.Time `json:"time"`
	Message *Message  `json:"message,omitempty"`
	Reading *Reading  `json:"reading,omitempty"`
	Changes []Change  `json:"changes,omitempty"`
	Action  *Action   `json:"action,omitempty"`
}

// Unread reports a message that still waits for its reading. The bot's own
// messages and blank ones need none.
func (e Entry) Unread() bool {
	return e.Reading == nil && e.Message != nil && e.Message.Role != Agent && strings.TrimSpace(e.Message.Text) != ""
}

// Batch is what an extractor is asked to read. It must not be modified.
type Batch struct {
	Schema *Schema
	// State is the room before these messages are read.
	State Snapshot
	// Fold is the fold behind State. An extractor that needs the state between
	// the messages adds to a clone of it.
	Fold *Fold
	// Earlier holds the messages just before the batch, oldest first.
	Earlier []Entry
	// Quoted holds older messages that the batch replies to.
	Quoted []Entry
	// Entries holds the messages in the order sent. Each Unread one needs a
	// reading; those between them, such as the bot's, are context.
	Entries []Entry
}

// Unread returns the messages that need a reading.
func (b Batch) Unread() []Message {
	var unread []Message
	for _, entry := range b.Entries {
		if entry.Unread() {
			unread = append(unread, *entry.Message)
		}
	}
	return unread
}
