package state

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parley-dst/parley/internal/plain"
)

// Limits on a reading. Longer text is cut; further changes are rejected.
const (
	maxSummary = 300
	maxQuote   = 200
	maxChanges = 64
	maxLabels  = 8
)

var (
	stanceParts = []Op{Want, Veto, Any, AtLeast, AtMost}
	slotOps     = append([]Op{Withdraw, Settle}, stanceParts...)
	speakerOps  = append([]Op{Withdraw, Confirm, Drop}, stanceParts...)
	appOps      = append([]Op{Open, Reopen, Settle, Assign, Join, Leave}, speakerOps...)
	acts        = []Act{Constative, Directive, Commissive, Acknowledgment}
)

// Check turns an extractor's proposals into readings that can be stored, in the
// order of the messages. It leaves the fold as it is.
//
// A message's first proposal with a summary counts; one without any gets no
// reading, and nor does the bot's own. Each change must quote its message, name
// a slot of the schema and carry a value that fits it, or it moves to Rejected.
// Goals, labels and relative dates come back resolved.
func (f *Fold) Check(messages []Message, proposed []Reading) []Reading {
	scratch := f.Clone
	if len(messages) == 1 { // nothing is added after the last message
		scratch = f.sketch
	}
	c := checker{Fold: scratch(), aliases: map[Label]string{}, before: f.sum.Opened}
	var checked []Reading
	for n, message := range messages {
		i := slices.IndexFunc(proposed, func(r Reading) bool {
			return r.Message == message.ID && strings.TrimSpace(r.Summary) != ""
		})
		if i < 0 || message.Role == Agent {
			continue
		}
		c.dropIdle(message.Time)
		reading := c.reading(message, proposed[i])
		checked = append(checked, reading)
		if n < len(messages)-1 {
			c.Add(Entry{Time: message.Time, Message: &message, Reading: &reading})
		}
	}
	return checked
}

// CheckApp resolves changes that the app makes at a given time, or reports the
// first that cannot be made. It leaves the fold as it is.
func (f *Fold) CheckApp(at time.Time, changes []Change) ([]Change, error) {
	c := checker{Fold: f.Clone()}
	trial := step{Fold: c.Fold, at: at}
	checked := make([]Change, len(changes))
	for i, change := range changes {
		var err error
		if checked[i], err = c.appChange(at, change); err == nil {
			err = trial.apply(checked[i])
		}
		if err != nil {
			return nil, fmt.Errorf("change %d (%s): %w", i+1, change.Op, err)
		}
	}
	return checked, nil
}

// checker checks proposals against a scratch fold that moves along with them.
type checker struct {
	*Fold
	// aliases holds the real ID for each domain and ID that the extractor made up.
	aliases map[Label]string
	// before is the highest goal number that the extractor can have seen.
	before int
	// chosen holds the goal that the current message means in each domain.
	chosen map[string]string
}

func (c *checker) reading(message Message, proposed Reading) Reading {
	c.chosen = map[string]string{}
	reading := Reading{Message: message.ID, Summary: plain.Line(proposed.Summary, maxSummary), NewTopic: proposed.NewTopic}
	if act := Act(strings.ToLower(string(proposed.Act))); slices.Contains(acts, act) {
		reading.Act = act
	}
	reject := func(change Change, err error) {
		change.Speaker = message.Speaker
		reading.Rejected = append(reading.Rejected, Rejection{Message: message.ID, Change: change, Reason: err.Error()})
	}

	labels := []Label{c.ownLabel(proposed)}
	labels = append(labels, proposed.Also[:min(len(proposed.Also), maxLabels)]...)
	for i := range labels {
		var err error
		if labels[i], err = c.label(labels[i], message.Time); err != nil {
			reject(Change{}, err)
		}
	}

	text := newSource(message.Text)
	for i, change := range proposed.Changes[:min(len(proposed.Changes), maxChanges+1)] {
		change, err := c.speakerChange(message, text, change, labels[0].Domain)
		if i == maxChanges {
			err = fmt.Errorf("a message may make at most %d changes", maxChanges)
		}
		if err != nil {
			reject(change, err)
		} else {
			reading.Changes = append(reading.Changes, change)
		}
	}

	for i, label := range labels {
		if label.Goal == "" {
			labels[i].Goal = c.goalDiscussed(label.Domain, message.Time)
		}
	}
	reading.Label = labels[0]
	reading.Also = without(labels[1:], func(l Label) bool { return l == reading.Label })
	return reading
}

// ownLabel fills in the domain of a reading that gives none: that of its goal or
// its changes, or else the current segment's.
func (c *checker) ownLabel(proposed Reading) Label {
	label, current := proposed.Label, c.segment()
	if g := c.find(label.Goal); g != nil && label.Domain == "" {
		label.Domain = g.Domain
	}
	if label.Domain == "" {
		label.Domain = cmp.Or(current.Domain, Other)
		var touched []string
		for _, change := range proposed.Changes[:min(len(proposed.Changes), maxChanges)] {
			if domain, ok := c.schema.Domain(c.domainOf(change, current.Domain)); ok {
				touched = append(touched, domain.Name)
			}
		}
		if len(touched) > 0 && !slices.Contains(touched, label.Domain) {
			label.Domain = touched[0]
		}
	}
	if label.Intent == "" && nameKey(label.Domain) == nameKey(current.Domain) {
		label.Intent = current.Intent
	}
	return label
}

// label spells a label as the schema does. What the schema lacks is left out and reported.
func (c *checker) label(proposed Label, at time.Time) (Label, error) {
	label := Label{Domain: Other}
	var err error
	if domain, ok := c.schema.Domain(proposed.Domain); ok {
		label.Domain = domain.Name
		if proposed.Goal != "" && len(domain.Slots) > 0 {
			label.Goal = c.goalFor(proposed.Goal, domain.Name, at)
		}
	} else if nameKey(proposed.Domain) != Other {
		err = fmt.Errorf("the schema has no domain %.40q", proposed.Domain)
	}
	if intent, ok := c.schema.Intent(label.Domain, proposed.Intent); ok {
		label.Intent = intent.Name
	} else if domain, _ := c.schema.Domain(label.Domain); proposed.Intent != "" && len(domain.Intents)+len(c.schema.intents) > 0 && label.Domain != Other {
		err = fmt.Errorf("the schema has no intent %.40q in %q", proposed.Intent, label.Domain)
	}
	return label, err
}

// domainOf returns the domain that a change names or implies.
func (c *checker) domainOf(change Change, fallback string) string {
	if change.Domain != "" {
		return change.Domain
	}
	if g := c.find(change.Goal); g != nil {
		return g.Domain
	}
	if _, ok := c.schema.Slot(fallback, change.Slot); ok || change.Slot == "" {
		return fallback
	}
	homes := without(c.schema.domains, func(d Domain) bool {
		_, ok := c.schema.Slot(d.Name, change.Slot)
		return !ok
	})
	if len(homes) == 1 {
		return homes[0].Name
	}
	return fallback
}

func (c *checker) speakerChange(message Message, text source, proposed Change, fallback string) (Change, error) {
	change := Change{
		Op: Op(plain.Line(string(proposed.Op), 20)), Part: Op(plain.Line(string(proposed.Part), 20)),
		Domain: plain.Line(c.domainOf(proposed, fallback), maxValue), Slot: plain.Line(proposed.Slot, maxValue),
		Value: plain.Line(proposed.Value, maxValue+1), Quote: plain.Line(proposed.Quote, maxQuote),
	}
	if domain, ok := c.schema.Domain(change.Domain); ok && len(domain.Slots) > 0 {
		change.Domain = domain.Name
		if change.Op == Drop || change.Op == Confirm { // these never open a goal
			change.Goal = c.existing(proposed.Goal, domain.Name)
		} else {
			change.Goal = c.goalFor(proposed.Goal, domain.Name, message.Time)
		}
	}
	if !slices.Contains(speakerOps, change.Op) {
		return change, fmt.Errorf("a message cannot make the change %q", change.Op)
	}
	change, err := c.resolve(change, message.Time)
	if err != nil {
		return change, err
	}
	return change, text.holds(proposed.Quote)
}

func (c *checker) appChange(at time.Time, change Change) (Change, error) {
	change.Quote = ""
	if !slices.Contains(appOps, change.Op) {
		return change, errors.New("there is no such change")
	}
	if change.Speaker != "" || !slices.Contains([]Op{Open, Reopen, Settle, Drop}, change.Op) {
		if err := (Message{Room: "-", Speaker: change.Speaker, Name: change.Name}).Validate(); err != nil {
			return change, err
		}
	}
	if change.Goal == "" && change.Domain == "" && (change.Op == Join || change.Op == Leave) {
		return change, nil
	}
	if change.Goal != "" && c.find(change.Goal) == nil {
		return change, fmt.Errorf("the room has no goal %q", change.Goal)
	}
	domain, _ := c.schema.Domain(c.domainOf(change, ""))
	if len(domain.Slots) == 0 {
		return change, errors.New("it names no goal, and no domain that has slots")
	}
	if g := c.find(change.Goal); g != nil && g.Domain != domain.Name {
		return change, fmt.Errorf("goal %s is not in domain %q", g.ID, domain.Name)
	}
	c.chosen = map[string]string{}
	switch change.Domain = domain.Name; change.Op {
	case Open:
		change.Goal = c.newGoal()
	case Drop, Reopen, Confirm, Leave:
		change.Goal = c.existing(change.Goal, domain.Name)
	default:
		change.Goal = c.goalFor(change.Goal, domain.Name, time.Time{}) // no goal is idle to the app
	}
	return c.resolve(change, at)
}

// resolve puts a change's slot and value in the schema's own terms.
func (c *checker) resolve(change Change, sent time.Time) (Change, error) {
	if !slices.Contains(slotOps, change.Op) {
		change.Slot, change.Value, change.Part = "", "", ""
		if change.Goal == "" {
			return change, errors.New("there is no such goal")
		}
		return change, nil
	}
	if change.Op != Withdraw {
		change.Part = ""
	} else if change.Part != "" && !slices.Contains(stanceParts, change.Part) {
		return change, fmt.Errorf("a stance has no part %q", change.Part)
	}
	if change.Op == Want && spelling(change.Value) == dontCare {
		change.Op = Any
	}
	slot, value, err := c.schema.valueOf(change, sent, Slot.Parse)
	if change.Slot = cmp.Or(slot.Name, change.Slot); err != nil {
		return change, err
	}
	change.Value = value.text
	return slot.boundAsWant(change), nil
}

// boundAsWant makes a ceiling a want where the lowest want wins, and a floor one where the highest does.
func (s Slot) boundAsWant(change Change) Change {
	if bound := map[Merge]Op{ByMin: AtMost, ByMax: AtLeast}[s.Merge]; change.Op == bound {
		change.Op = Want
	} else if bound != "" && change.Part == bound {
		change.Part = Want
	}
	return change
}
