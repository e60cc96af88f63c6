package offline

import (
	"regexp"
	"slices"

	"github.com/parley-dst/parley/internal/natural"
	"github.com/parley-dst/parley/state"
)

// How strongly a word points to the thing whose name or description has it.
const (
	strong = 1.0 // in its name or its cues
	weak   = 0.4 // in its description
	kin    = 0.8 // the share left to a word that is only related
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

	late bool // its times lie after noon unless said otherwise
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
		d := &domain{Domain: spec, late: tagged(spec.Name + " " + spec.Description).has(late)}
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
	titleNouns  = regexp.MustCompile(`\b(name|title)\b`)
)

// spaced parts the words of an identifier such as "pickupTime".
func spaced(name string) string { return camelCase.ReplaceAllString(name, "$1 $2") }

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
	x.describe(to, s.Name, s.Description)
	for _, phrase := range s.Cues {
		x.addCue(split(phrase), to, strong)
	}
	if s.kind != state.Enum && s.kind != state.Text {
		return
	}
	names := make([]span, len(s.Values))
	for i, value := range s.Values {
		names[i] = bare(value)
		x.values.add(names[i], listed{slot: s, value: value})
		for _, alias := range s.Aliases[value] {
			x.values.add(bare(alias), listed{slot: s, value: value})
		}
	}
	if s.title {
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
// many names in the list start or end with.
func (x *index) addShortNames(s *slot, names []span) {
	uses := map[string]int{byName(split(s.domain.Name + " -x")[0]): 3}
	for _, name := range names {
		for _, w := range name {
			uses[byName(w)]++
		}
	}
	for i, name := range names {
		for n := len(name) - 1; n > 0 && (uses[byName(name[n])] >= 3 || ordinary(name[n:n+1])); n-- {
			if short := name[:n]; !ordinary(short[n-1:]) && (n > 1 || uses[byName(short[0])] == 1) {
				x.values.add(short, listed{slot: s, value: s.Values[i], short: true})
			}
		}
	}
}

// describe indexes the words of a name and of its description.
func (x *index) describe(to cue, name, description string) {
	for text, weight := range map[string]float64{spaced(name): strong, description: weak} {
		words := split(text)
		if weight == strong {
			x.addCue(words, to, weight)
		}
		for i, w := range words {
			if to.slot != nil && w.stem == split(to.domain.Name + " -x")[0].stem {
				continue // "name of the hotel" does not make "hotel" a cue for the name
			}
			if breaks[w.text] == 0 && !tagged(w.text).has(filler|floor|ceiling) && (weight == strong || !stopWord(w.text)) {
				x.addCue(words[i:i+1], to, weight)
			}
			for _, groups := range related().starting(words[i:]) {
				for _, phrase := range slices.Concat(groups...) {
					x.addCue(phrase, to, weight*kin)
				}
			}
		}
	}
}

// addCue keeps one weight, the highest, for each phrase and target.
func (x *index) addCue(phrase span, to cue, weight float64) {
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
