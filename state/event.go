package state

import (
	"maps"
	"slices"
)

// EventKind names a change that an app may react to.
type EventKind string

// The kinds of event.
const (
	SlotAgreed     EventKind = "slot_agreed"
	ConflictOpened EventKind = "conflict_opened"
	GoalReady      EventKind = "goal_ready"
	TopicChanged   EventKind = "topic_changed"
)

// Event is a difference between two snapshots of a room.
type Event struct {
	Kind   EventKind `json:"kind"`
	Room   string    `json:"room"`
	Domain string    `json:"domain"`
	// Goal is set unless the topic changed. Slot and Value are set where they apply.
	Goal  string `json:"goal,omitempty"`
	Slot  string `json:"slot,omitempty"`
	Value Value  `json:"value,omitzero"`
}

// Events lists what happened between two snapshots of one room.
func Events(before, after Snapshot) []Event {
	var events []Event
	for _, segment := range after.Segments {
		if segment.NewTopic && !slices.ContainsFunc(before.Segments, func(s Segment) bool { return s.First == segment.First }) {
			events = append(events, Event{Kind: TopicChanged, Room: after.Room, Domain: segment.Domain})
		}
	}
	for _, goal := range after.Goals {
		was, _ := before.Goal(goal.ID)
		add := func(kind EventKind, slot string) {
			events = append(events, Event{kind, after.Room, goal.Domain, goal.ID, slot, goal.Slots[slot].Value})
		}
		for _, name := range slices.Sorted(maps.Keys(goal.Slots)) {
			switch old, now := was.Slots[name], goal.Slots[name]; {
			case now.Status == Agreed && (old.Status != Agreed || old.Value != now.Value):
				add(SlotAgreed, name)
			case now.Status == Conflict && old.Status != Conflict:
				add(ConflictOpened, name)
			}
		}
		if goal.Ready && goal.Status == Opened && (!was.Ready || was.Status != Opened) {
			add(GoalReady, "")
		}
	}
	return events
}
