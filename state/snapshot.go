package state

import "slices"

// Snapshot is a room's state at one moment. Each is a copy of its own, so it
// is safe to keep, share and change.
//
// Its size does not grow with the room's age: it holds the open goals, and only
// the latest finished goals, segments and rejections. A History has them all.
type Snapshot struct {
	Room string `json:"room"`
	// After is the ID of the last message taken into account.
	After string `json:"after,omitempty"`
	// Messages counts the stored messages, read or not.
	Messages int `json:"messages"`
	// Unread counts the messages that still wait for a reading.
	Unread int `json:"unread,omitempty"`
	// Stale reports that something said before the snapshot was asked for is not in it.
	Stale    bool        `json:"stale"`
	Segments []Segment   `json:"segments,omitempty"`
	Goals    []Goal      `json:"goals,omitempty"`
	Rejected []Rejection `json:"rejected,omitempty"`
	// NextGoal is the ID that the next goal will get.
	NextGoal string `json:"next_goal,omitempty"`
}

// Segment is a run of messages with one domain and one intent.
type Segment struct {
	// First and Last are message IDs.
	First  string `json:"first"`
	Last   string `json:"last"`
	Domain string `json:"domain"`
	Intent string `json:"intent,omitempty"`
	// NewTopic marks a segment unrelated to the message before it.
	NewTopic bool `json:"new_topic"`
}

// Segment returns the current segment, which is zero until a message is read.
func (s Snapshot) Segment() Segment {
	if len(s.Segments) == 0 {
		return Segment{}
	}
	return s.Segments[len(s.Segments)-1]
}

// Goal finds a goal by its ID.
func (s Snapshot) Goal(id string) (Goal, bool) {
	if i := slices.IndexFunc(s.Goals, func(g Goal) bool { return g.ID == id }); i >= 0 {
		return s.Goals[i], true
	}
	return Goal{}, false
}

// Current returns the goal last discussed in a domain, unless it is dropped.
func (s Snapshot) Current(domain string) (found Goal, ok bool) {
	for _, goal := range s.Goals {
		if goal.Domain == domain && goal.Status != Dropped && (!ok || goal.Recency > found.Recency) {
			found, ok = goal, true
		}
	}
	return found, ok
}

// GoalStatus is a goal's place in its life cycle.
type GoalStatus string

// The statuses of a goal.
const (
	Opened  GoalStatus = "open"
	Done    GoalStatus = "done"    // a tool succeeded, and the values it used still hold
	Dropped GoalStatus = "dropped" // by its owner, by the app, or after 30 idle days
)

// Goal is one task in one domain, such as Friday's dinner.
type Goal struct {
	// ID is permanent within the room.
	ID     string     `json:"id"`
	Domain string     `json:"domain"`
	Status GoalStatus `json:"status"`
	// Ready reports that the goal is not dropped and every required slot has a
	// value other than "dontcare".
	Ready bool `json:"ready"`
	// Owner is the speaker who opened the goal, unless the app assigned it.
	Owner string `json:"owner,omitempty"`
	// About is the summary of the message that opened it.
	About string `json:"about,omitempty"`
	// Recency is higher for a goal that was discussed later.
	Recency int `json:"recency,omitempty"`
	// Participants are the app's roster if there is one, or else the speakers with a stance.
	Participants []string `json:"participants,omitempty"`
	// Names gives display names by speaker ID. Prefer the Name method.
	Names map[string]string `json:"names,omitempty"`
	// Slots holds the slots that somebody has spoken about or the app has settled.
	Slots map[string]Decision `json:"slots,omitempty"`
	// Missing lists the required slots with no usable value, in schema order.
	Missing []string `json:"missing,omitempty"`
	// Unclear lists what was said about the goal but could not be read. An entry
	// stays until its speaker restates or confirms.
	Unclear []Rejection `json:"unclear,omitempty"`
	// Actions holds the latest action of each tool, and any that still stands.
	Actions []Action `json:"actions,omitempty"`
}

// Name returns a speaker's name for display, with the ID added if another
// speaker in the goal has the same name.
func (g Goal) Name(speaker string) string {
	name := g.Names[speaker]
	if name == "" {
		return speaker
	}
	for id, other := range g.Names {
		if other == name && id != speaker {
			return name + " (" + speaker + ")"
		}
	}
	return name
}

// Status tells how far the group has come on a slot.
type Status string

// The statuses of a slot.
const (
	Empty    Status = "empty"    // no value and no dispute
	Proposed Status = "proposed" // a value that not every participant has taken
	Agreed   Status = "agreed"   // a value that every participant wants or accepts
	Conflict Status = "conflict" // wants that give no value, or bounds that cannot all hold
)

// Decision is where the group stands on one slot.
type Decision struct {
	Status Status `json:"status"`
	// Value is the group's value. A slot in conflict has none.
	Value Value `json:"value"`
	Merge Merge `json:"merge,omitempty"`
	// Settled reports that the app fixed the value.
	Settled bool `json:"settled,omitempty"`
	// Speakers holds each stance by speaker ID.
	Speakers map[string]Stance `json:"speakers,omitempty"`
	// Evidence holds the statements that make up the stances, oldest first.
	Evidence []Statement `json:"evidence,omitempty"`
}

// Stance is one speaker's position on one slot.
type Stance struct {
	Want []Value `json:"want,omitempty"`
	Veto []Value `json:"veto,omitempty"`
	Any  bool    `json:"any,omitempty"`
	// Min and Max are inclusive bounds.
	Min Value `json:"min,omitzero"`
	Max Value `json:"max,omitzero"`
}

// Statement is one standing part of a stance, with the words behind it.
// Message and Quote are empty if it came from the app.
type Statement struct {
	Speaker string `json:"speaker"`
	Op      Op     `json:"op"`
	Value   Value  `json:"value,omitzero"`
	Message string `json:"message,omitempty"`
	Quote   string `json:"quote,omitempty"`
}
