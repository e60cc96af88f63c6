// Package dataset reads dialogue benchmarks, in their publishers' layouts, into
// one form: turns with gold labels, and a schema to track them with.
package dataset

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/parley-dst/parley/adapters/transcript"
	"github.com/parley-dst/parley/state"
)

// Aspect is a set of the things that a data set labels or a method predicts.
type Aspect uint8

// The aspects.
const (
	Slots   Aspect = 1 << iota // the slot values after each turn
	Labels                     // the domain and intent of a turn
	Topics                     // where a new topic starts
	Stances                    // each speaker's stances at the end
)

// Has reports whether a holds any of the aspects in b.
func (a Aspect) Has(b Aspect) bool { return a&b != 0 }

// Party says whose wishes the gold slots follow.
type Party int

// The parties.
const (
	Solo  Party = iota // there is one user
	Led                // FirstUser decides, and a second user only comments
	Joint              // the users decide together
)

// The speakers of the data sets that name none.
const (
	FirstUser  = "user1"
	SecondUser = "user2"
	Bot        = "agent"
)

// DontCare is the value of a slot that the user leaves open on purpose.
const DontCare = "dontcare"

// Set is a labelled collection of dialogues.
type Set struct {
	Kind      string
	Labelled  Aspect
	Party     Party
	Schema    *state.Schema
	Dialogues []Dialogue
	// Slots lists the keys of the slots that are scored.
	Slots []string
	// Variants gives other accepted spellings of a value. It may be nil.
	Variants map[string][]string
	// Notes say what a reader of the scores must know, such as that venue lists were used.
	Notes []string
}

// Dialogue is one conversation.
type Dialogue struct {
	ID    string
	Turns []Turn
	// Domains are the domains that it is scored under for per-domain JGA.
	Domains []string
	// Segments holds the length of each gold topic, counted in messages.
	Segments []int
	// Goals are the gold goals at the end, for Stances.
	Goals []state.Goal
}

// Turn is what the users say before the bot answers, and that answer. The gold
// describes the state once the users have spoken.
type Turn struct {
	Said  []Line
	Reply []Line
	Gold  Gold
}

// Line is a message, or an edit or deletion of an earlier one.
type Line struct {
	state.Message
	Kind transcript.Kind
}

// Gold holds the labels of a turn.
type Gold struct {
	// Slots gives the accepted values by SlotKey.
	Slots map[string][]string
	// Domain and Intent are empty where the turn has no such label.
	Domain, Intent string
	NewTopic       bool
}

// Sample returns limit dialogues, or all if limit is zero. A dialogue's rank
// depends only on the seed and its ID, so a small sample is the start of every
// larger one, and files that hold the same dialogues give the same sample.
func Sample(dialogues []Dialogue, limit int, seed int64) []Dialogue {
	ranks := make(map[string][]byte, len(dialogues))
	for _, d := range dialogues {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", seed, d.ID))
		ranks[d.ID] = sum[:]
	}
	sample := slices.Clone(dialogues)
	slices.SortStableFunc(sample, func(a, b Dialogue) int { return bytes.Compare(ranks[a.ID], ranks[b.ID]) })
	if limit > 0 && limit < len(sample) {
		sample = sample[:limit]
	}
	return sample
}

// start dates the dialogues that carry no times. It is the day on which SGD is set.
var start = time.Date(2019, time.March, 1, 9, 0, 0, 0, time.UTC)

// script numbers and dates the messages of one dialogue.
type script struct {
	room  string
	count int
}

func (s *script) line(speaker, text string) Line {
	s.count++
	role := state.User
	if speaker == Bot {
		role = state.Agent
	}
	return Line{Kind: transcript.Post, Message: state.Message{
		Room: s.room, ID: "m" + strconv.Itoa(s.count), Speaker: speaker, Role: role,
		Time: start.Add(time.Duration(s.count) * time.Second), Text: text,
	}}
}
