package offline

import (
	"slices"
	"strings"
	"unicode"

	snowball "github.com/kljensen/snowball/english"

	"github.com/parley-dst/parley/state"
)

// maxSentence cuts run-on text, so that work grows only with a message's length.
const maxSentence = 60

// sentence is the unit of reading: it has one domain, and its cues serve its own mentions.
type sentence struct {
	words    span
	question bool
	hits     []hit
	mentions []mention
	scores   map[*domain]float64 // the evidence for each domain
	domain   *domain
	goal     state.Goal // zero if it is yet to be opened
	goalID   string
}

// hit is a phrase of the sentence that points to parts of the schema.
type hit struct {
	from, to int
	cues     []cue
}

// weight returns how strongly the phrase points to a slot.
func (h hit) weight(s *slot) float64 {
	if i := slices.IndexFunc(h.cues, func(c cue) bool { return c.slot == s }); i >= 0 {
		return h.cues[i].weight
	}
	return 0
}

const (
	endsClause = iota + 1
	endsSentence
)

var breaks = map[string]int{
	",": endsClause, ":": endsClause, "(": endsClause, ")": endsClause, "—": endsClause, "–": endsClause,
	".": endsSentence, "...": endsSentence, "!": endsSentence, "?": endsSentence, ";": endsSentence, "\n": endsSentence,
}

// sentences cuts text into sentences and clauses, and marks the roles of its words.
func (x *index) sentences(text string) []*sentence {
	words := split(text)
	all := []*sentence{{}}
	clause := 1
	for i, w := range words {
		s := all[len(all)-1]
		if breaks[w.text] != 0 || startsClause(s.words.last(), w) {
			clause++
		}
		ends := breaks[w.text] == endsSentence || w.is("and", ",") && x.startsRequest(words[i+1:])
		if w.clause = clause; breaks[w.text] == 0 && !ends {
			s.words = append(s.words, w)
		}
		if len(s.words) > 0 && (ends || len(s.words) == maxSentence) {
			s.question = w.is("?")
			tag(s.words)
			all = append(all, &sentence{})
		}
	}
	tag(all[len(all)-1].words)
	return slices.DeleteFunc(all, func(s *sentence) bool { return len(s.words) == 0 })
}

func startsClause(previous, w word) bool {
	return w.is("because", "so") || w.is("but") && !previous.is("anything", "where", "day", "time") || w.is("i", "we", "no") && previous.is("and")
}

// startsRequest reports words such as "a taxi", which after "and" begin a matter of their own.
func (x *index) startsRequest(words span) bool {
	if !words.at(0).is("a", "an") {
		return false
	}
	_, cues := x.cues.longest(words[1:])
	return slices.ContainsFunc(cues, func(c cue) bool { return hit{cues: cues}.names(c.domain) && len(c.domain.slots) > 0 })
}

func tag(words span) {
	for i, end := 0, 0; i < len(words); {
		if i == end {
			_, end = words.clause(i)
		}
		n, roles := english().longest(words[i:end])
		for _, role := range roles {
			for j := range n {
				words[i+j].role |= role
			}
		}
		i += max(n, 1)
	}
}

func tagged(text string) span {
	words := split(text)
	tag(words)
	return words
}

// ordinary reports that words are all everyday English, and so a poor sign of a name.
func ordinary(words span) bool {
	return !slices.ContainsFunc(words, func(w word) bool { n, _ := english().longest(span{w}); return n == 0 })
}

func stopWord(text string) bool { return snowball.IsStopWord(text) }

// findCues records the phrases that point to the schema. Words within a name point nowhere.
func (s *sentence) findCues(cues phrases[cue]) {
	for i := range s.words {
		if slices.ContainsFunc(s.mentions, func(m mention) bool { return m.from <= i && i < m.to && m.titled() }) {
			continue
		}
		_, end := s.words.clause(i)
		for n, found := range cues.starting(s.words[i:end]) {
			s.hits = append(s.hits, hit{i, i + n, found})
			for j := range n {
				s.words[i+j].cued = true
			}
		}
	}
}

// slight reports a cue such as "to" or "for", which means something only right before a value.
func (s *sentence) slight(h hit) bool {
	w := s.words[h.from]
	return h.to == h.from+1 && stopWord(w.text) && !w.is("when", "where", "each", "who", "what", "which", "why")
}

// around returns the words of a clause that lie before and after a part of it.
func (s *sentence) around(from, to int) (before, after span) {
	start, _ := s.words.clause(from)
	_, end := s.words.clause(to - 1)
	return s.words[start:from], s.words[to:end]
}

// quote returns the clause around word i as it was written.
func (s *sentence) quote(text string, i int) string {
	const reach = 8 // words either side
	from, to := s.words.clause(i)
	start, end := s.words[max(from, i-reach)].start, s.words[min(to-1, i+reach)].end
	// The checks refuse part of a written word, such as the "pm" of "7pm".
	joined := func(r rune) bool {
		return r > unicode.MaxASCII && !unicode.IsSpace(r) || unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return text[len(strings.TrimRightFunc(text[:start], joined)) : len(text)-len(strings.TrimLeftFunc(text[end:], joined))]
}

// named returns the slots of the sentence's domain that words from..to speak of.
// Where a phrase points to several, the other cues break the tie.
func (s *sentence) named(from, to int) (slots []*slot) {
	hits := slices.DeleteFunc(slices.Clone(s.hits), func(h hit) bool { return h.from < from || h.to > to || s.slight(h) })
	total := map[*slot]float64{}
	for _, h := range hits {
		for _, slot := range s.domain.slots {
			total[slot] += h.weight(slot)
		}
	}
	for _, candidate := range s.domain.slots {
		leads := func(h hit) bool {
			// In "departure time", the second word is the subject.
			qualifies := slices.ContainsFunc(hits, func(next hit) bool {
				shared := func(slot *slot) bool { return min(h.weight(slot), next.weight(slot)) > 0 }
				return next.from == h.to && next.weight(candidate) == 0 && slices.ContainsFunc(s.domain.slots, shared)
			})
			return h.weight(candidate) > weak && !qualifies && !slices.ContainsFunc(s.domain.slots, func(rival *slot) bool {
				return h.weight(rival) > weak && total[rival] > total[candidate]+weak
			})
		}
		if slices.ContainsFunc(hits, leads) {
			slots = append(slots, candidate)
		}
	}
	return slots
}
