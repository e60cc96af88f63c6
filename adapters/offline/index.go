package offline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/parley-dst/parley/internal/natural"
	"github.com/parley-dst/parley/state"
)

// How strongly a word points to the thing whose name or description has it.
const (
	strong  = 1.0 // in its name or its cues
	topical = 0.7 // in a domain's description
	weak    = 0.4 // in a slot's or an intent's description
	kin     = 0.8 // the share left to a word that is only related
)

// index is a schema arranged for looking words up. It never changes once built.
type index struct {
	schema  *state.Schema
	domains map[string]*domain
	order   []*domain
	cues    phrases[cue]
	values  phrases[listed]
}

type domain struct {
	state.Domain
	slots []*slot

	stem  string // of its name
	about span   // its description
	opens int    // a time without am or pm lies after noon if its hour is below this; 0 if unknown
}

type slot struct {
	state.Slot
	domain *domain
	kind   state.Type // Type, but Int or Bool for an Enum of numbers or of yes and no
	limit  role       // floor or ceiling, if the slot is itself a bound: "earliest departure"
	proper bool       // its values are proper names
	title  bool       // it names the thing that the goal is about
}

// cue is one thing that a phrase points to: a domain, or with slot or intent
// set, that part of it. A shared intent has no domain.
type cue struct {
	domain *domain
	slot   *slot
	intent string
	weight float64
}

// listed is a value that the schema or the room knows.
type listed struct {
	slot  *slot
	value string
	short bool // the phrase is only the distinctive part of the name
}

func newIndex(schema *state.Schema) *index {
	x := &index{schema: schema, domains: map[string]*domain{}, cues: newPhrases[cue](byStem), values: newPhrases[listed](byName)}
	for _, intent := range schema.Intents() {
		x.describe(cue{intent: intent.Name}, intent.Name, intent.Description)
	}
	for _, spec := range schema.Domains() {
		d := newDomain(spec)
		x.domains[d.Name], x.order = d, append(x.order, d)
		x.describe(cue{domain: d}, d.Name, d.Description)
		for _, intent := range d.Intents {
			x.describe(cue{domain: d, intent: intent.Name}, intent.Name, intent.Description)
		}
		for _, spec := range d.Slots {
			x.addSlot(newSlot(d, spec))
		}
	}
	return x
}

var (
	camelCase   = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	properNouns = regexp.MustCompile(`\b(name|title|place|city|town|country|location|address|station|airport|venue|destination|origin|departure)\b`)
	titleNouns  = regexp.MustCompile(`^[^,]*(\b|, (the )?)(name|title)\b`)
)

// spaced parts the words of an identifier such as "pickupTime".
func spaced(name string) string { return camelCase.ReplaceAllString(name, "$1 $2") }

// opening gives the hour at which the day starts for some kinds of thing.
var opening = map[string]int{"restaurant": 10, "meal": 10, "dinner": 12, "meeting": 8, "appointment": 8}

func newDomain(spec state.Domain) *domain {
	name := split(spaced(spec.Name))
	d := &domain{Domain: spec, stem: name.at(0).stem, about: split(spec.Description)}
	for _, w := range slices.Concat(name, d.about) {
		d.opens = max(d.opens, opening[strings.TrimSuffix(w.text, "s")])
	}
	return d
}

func (s *slot) numeric() bool { return s.kind == state.Int || s.kind == state.Number }

// open reports a slot of free text that is no name, such as a dish or a subject.
func (s *slot) open() bool { return s.kind == state.Text && !s.proper && len(s.Values) == 0 }

// personal reports a slot whose values are each speaker's own needs.
func (s *slot) personal() bool {
	return slices.Contains([]state.Merge{state.ByUnion, state.ByEach, state.ByMin, state.ByMax}, s.Merge)
}

// lists reports that a value is among a slot's known ones.
func (x *index) lists(slot *slot, value string) bool {
	_, found := x.values.longest(bare(value))
	return slices.ContainsFunc(found, func(l listed) bool { return l.slot == slot })
}

// slot returns the slot that a change concerns, or nil.
func (x *index) slot(change state.Change) *slot {
	if d := x.domains[change.Domain]; d != nil {
		if i := slices.IndexFunc(d.slots, func(s *slot) bool { return s.Name == change.Slot }); i >= 0 {
			return d.slots[i]
		}
	}
	return nil
}

func newSlot(d *domain, spec state.Slot) *slot {
	s := &slot{Slot: spec, domain: d, kind: spec.Type}
	about := tagged(spaced(s.Name) + ", " + s.Description)
	for _, w := range about {
		s.limit |= w.role & (floor | ceiling)
	}
	s.proper = s.Type == state.Text && properNouns.MatchString(about.String())
	s.title = s.proper && titleNouns.MatchString(about.String())
	if s.Type == state.Enum {
		if !slices.ContainsFunc(s.Values, func(v string) bool { _, ok := natural.Number(v); return !ok }) {
			s.kind = state.Int
		} else if s.truth(true) != "" {
			s.kind = state.Bool
		}
	}
	return s
}

func (x *index) addSlot(s *slot) {
	s.domain.slots = append(s.domain.slots, s)
	to := cue{domain: s.domain, slot: s}
	name := s.Name
	if len(s.Cues) > 0 && s.domain.about.contains(name) {
		name = "" // a slot called "stay" is not meant by every "place to stay"
	}
	if s.kind == state.Bool {
		x.describeFlag(to, name)
	} else {
		x.describe(to, name, s.Description)
	}
	if s.kind == state.Time || s.kind == state.Date {
		x.addWords(tagged(string(s.kind)), to, kin)
	}
	for _, phrase := range s.Cues {
		x.addCue(split(phrase), to, strong)
	}
	if s.title {
		x.addCue(split("which "+spaced(s.domain.Name)), to, strong)
	}
	if s.kind == state.Enum || s.kind == state.Text {
		x.addValues(s)
	}
}

func (x *index) addValues(s *slot) {
	names := make([]span, len(s.Values))
	for i, value := range s.Values {
		names[i] = bare(value)
		x.values.add(names[i], listed{slot: s, value: value})
		for _, alias := range s.Aliases[value] {
			x.values.add(bare(alias), listed{slot: s, value: value})
		}
	}
	if s.proper {
		x.addShortNames(s, names)
	}
}

// bare returns the words of a name, without punctuation or a leading article
// unless the rest is an everyday word.
func bare(name string) span {
	words := slices.DeleteFunc(split(name), func(w word) bool { return breaks[w.text] != 0 })
	if len(words) > 1 && words[0].text == "the" && !ordinary(words[1:]) {
		return words[1:]
	}
	return words
}

// addShortNames lets "the Ritz" stand for "Ritz Hotel": it drops the words that
// many names in the list end with.
func (x *index) addShortNames(s *slot, names []span) {
	uses := map[string]int{}
	for _, name := range names {
		for _, w := range name {
			uses[byName(w)]++
		}
	}
	generic := func(w span) bool {
		_, kinds := x.values.longest(w)
		return uses[byName(w[0])] >= 3 || w[0].stem == s.domain.stem || ordinary(w) || w[0].is("airport", "station") ||
			slices.ContainsFunc(kinds, func(l listed) bool { return l.slot.kind == state.Enum })
	}
	for i, name := range names {
		for n := len(name) - 1; n > 0 && generic(name[n:n+1]); n-- {
			if short := name[:n]; !ordinary(short[n-1:]) && (n > 1 || uses[byName(short[0])] == 1) {
				x.values.add(short, listed{slot: s, value: s.Values[i], short: true})
			}
		}
	}
}

// describe indexes the words of a name and of its description, and the words related to them.
func (x *index) describe(to cue, name, description string) {
	x.addCue(split(spaced(name)), to, strong)
	x.addWords(tagged(spaced(name)), to, strong)
	if to.slot == nil && to.intent == "" {
		x.addWords(tagged(description), to, topical)
	} else {
		x.addWords(tagged(description), to, weak)
	}
}

// describeFlag indexes the name of a yes-or-no slot, which is filled by merely
// being named. Its words share the weight: "seating" is not "outdoor seating".
func (x *index) describeFlag(to cue, name string) {
	parts := slices.DeleteFunc(tagged(spaced(name)), func(w word) bool { return w.role != 0 })
	if len(parts) == 1 {
		x.addWords(parts, to, strong)
		return
	}
	x.addCue(split(spaced(name)), to, strong)
	for i := range parts {
		x.addCue(parts[i:i+1], to, strong/float64(len(parts)))
	}
}

func (x *index) addWords(words span, to cue, weight float64) {
	related := subjectWords()
	if to.slot != nil {
		related = slotWords()
	}
	for i, w := range words {
		if to.slot != nil && w.stem == to.domain.stem {
			continue // "name of the hotel" does not make "hotel" a cue for the name
		}
		// Everyday words tell slots and intents apart, but not subjects.
		vague := w.role != 0 && to.slot == nil && to.intent == "" && len(words) > 1
		if breaks[w.text] == 0 && !vague && !stopWord(w.text) && w.role&(filler|floor|ceiling) == 0 {
			x.addCue(words[i:i+1], to, weight)
		}
		for n, groups := range related.starting(words[i:]) {
			for _, phrase := range slices.Concat(groups...) {
				if !vague || n > 1 {
					x.addCue(phrase, to, weight*kin)
				}
			}
		}
	}
}

// addCue keeps one weight, the highest, for each phrase and target.
func (x *index) addCue(phrase span, to cue, weight float64) {
	if len(phrase) == 0 {
		return
	}
	if n, known := x.cues.longest(phrase); n == len(phrase) {
		for i, old := range known {
			if old.weight = 0; old == to {
				known[i].weight = max(known[i].weight, weight)
				return
			}
		}
	}
	to.weight = weight
	x.cues.add(phrase, to)
}
