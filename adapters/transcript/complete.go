package transcript

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/parley-dst/parley/state"
)

// room is what is known of a room at some point in the file.
type room struct {
	clock   time.Time // the time of the last event
	posts   int
	last    string                    // the ID of the last message
	known   map[string]*state.Message // by ID, as last edited
	repeats map[string]int            // how often the same words were sent at the same time
	first   map[string]*Event         // by ID, the event that used it first
	edits   map[[2]string]bool        // the ID and text of each edit
}

// complete gives each event the room, ID and time that the file left out, and checks it.
func (r *reader) complete() error {
	rooms, err := r.rooms()
	if err != nil {
		return err
	}
	for i := range r.events {
		event := &r.events[i]
		message, room := &event.Message, rooms[event.Message.Room]
		switch event.Kind {
		case Post:
			room.post(message)
		case Edit:
			room.edit(message)
		}
		if err := room.check(event); err != nil {
			return &lineError{event.Line, err}
		}
		if r.Location != nil {
			message.Time = message.Time.In(r.Location)
		}
	}
	return nil
}

// check refuses what a tracker would, before any of the file reaches one.
func (r *room) check(event *Event) error {
	message := event.Message
	if event.Kind == Delete {
		message.Speaker = "anyone"
		return message.Validate()
	}
	if event.Kind == Edit && message.Speaker == "" {
		return fmt.Errorf(`no line above has the id %.40q, so its edit needs a "speaker"`, message.ID)
	}
	first := cmp.Or(r.first[message.ID], event)
	r.first[message.ID] = first
	switch version := [2]string{message.ID, message.Text}; {
	case message.Speaker != first.Message.Speaker:
		return fmt.Errorf("the id %.40q has another speaker on line %d", message.ID, first.Line)
	case event.Kind == Edit:
		r.edits[version] = true
	case first.Kind == Post && message.Text != first.Message.Text && !r.edits[version]:
		return fmt.Errorf(`the id %.40q has other text on line %d; a change of text needs "event":"edit"`, message.ID, first.Line)
	}
	return message.Validate()
}

// rooms puts each event in its room, and starts each room's clock at its first time.
func (r *reader) rooms() (map[string]*room, error) {
	rooms := map[string]*room{}
	first := r.events[0].Message.Room
	for i := range r.events {
		message := &r.events[i].Message
		if r.Room != "" && message.Room != first {
			return nil, errorAt(r.events[i].Line, "a second room starts here, so the chat cannot go in the one room %q", r.Room)
		}
		message.Room = cmp.Or(r.Room, message.Room, r.stem)
		if rooms[message.Room] == nil {
			rooms[message.Room] = &room{
				known: map[string]*state.Message{}, repeats: map[string]int{}, first: map[string]*Event{}, edits: map[[2]string]bool{},
			}
		}
		if room := rooms[message.Room]; room.clock.IsZero() {
			room.clock = message.Time
		}
	}
	sent := cmp.Or(r.Sent, time.Now())
	for _, room := range rooms {
		if room.clock.IsZero() {
			room.clock = sent
		}
	}
	return rooms, nil
}

func (r *room) post(message *state.Message) {
	r.posts++
	if message.ID == "" {
		message.ID = r.newID(message)
	}
	if message.Time.IsZero() {
		message.Time = r.clock
	}
	message.Role = cmp.Or(message.Role, state.User)
	if r.known[message.ID] == nil { // a redelivery does not turn the clock back
		r.known[message.ID], r.last, r.clock = message, message.ID, message.Time
	}
}

// edit fills in an edit from the message that it changes. An edit with no time
// of its own comes just after the version before, so that versions stay in order.
func (r *room) edit(message *state.Message) {
	at := message.Time
	if at.IsZero() {
		message.Time = r.clock
	}
	message.Edited = message.Time
	if old := r.known[message.ID]; old != nil {
		if since := cmp.Or(old.Edited, old.Time); at.IsZero() || at.Equal(old.Time) || at.Equal(since) {
			message.Edited = since.Add(time.Millisecond)
		}
		message.Time, message.Role = old.Time, old.Role
		message.Speaker = cmp.Or(message.Speaker, old.Speaker)
		message.Name = cmp.Or(message.Name, old.Name)
		message.ReplyTo = cmp.Or(message.ReplyTo, old.ReplyTo)
	}
	r.known[message.ID] = message
}

// newID derives an ID from the message itself. One with a time keeps its ID in
// a later export, wherever that starts. One without is known by all that came
// before it, so that "yes" in another chat is another message.
func (r *room) newID(message *state.Message) string {
	label, anchor := fmt.Sprint("m", r.posts), r.last
	if !message.Time.IsZero() {
		label, anchor = message.Time.Format("Jan02-1504"), message.Time.Format("2006-01-02T15:04:05.999999999")
	}
	sum := sha256.Sum256([]byte(anchor + "\x00" + message.Speaker + "\x00" + message.Text))
	id := fmt.Sprintf("%s-%x", label, sum[:4])
	if r.repeats[id]++; r.repeats[id] > 1 {
		return fmt.Sprintf("%s-%d", id, r.repeats[id])
	}
	return id
}
