package state

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

var (
	allTypes  = []Type{Text, Enum, Int, Number, Bool, Date, Time}
	allMerges = []Merge{ByConsensus, ByLatest, ByMin, ByMax, ByMajority, ByOwner, ByUnion, ByEach}
)

// NewSchema builds a schema in Go. The shared intents apply to every domain and
// may be nil. The error lists each mistake with its place.
func NewSchema(shared []Intent, domains ...Domain) (*Schema, error) {
	return (&compiler{}).compile(shared, domains)
}

// compiler checks a schema and gathers its mistakes.
type compiler struct {
	file     string
	lines    map[string]int // dotted path -> line, for a schema read from a file
	mistakes []error
}

func (c *compiler) fail(path, format string, args ...any) {
	place := cmp.Or(path, "schema")
	if line, ok := c.lines[path]; ok {
		place = fmt.Sprintf("%s:%d: %s", c.file, line, place)
	} else if c.file != "" {
		place = c.file + ": " + place
	}
	c.mistakes = append(c.mistakes, fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...)))
}

func (c *compiler) compile(shared []Intent, domains []Domain) (*Schema, error) {
	if len(shared)+len(domains)+len(c.mistakes) == 0 {
		c.fail("", "it has neither domains nor intents")
	}
	schema := &Schema{intents: c.intents("intents", shared), domains: slices.Clone(domains), byName: map[string]*Domain{}}
	seen := map[string]bool{}
	for i := range schema.domains {
		domain := &schema.domains[i]
		path := c.name("domains", domain.Name, seen)
		if nameKey(domain.Name) == Other {
			c.fail(path, "the name is reserved for talk outside the schema")
		}
		domain.Intents = c.intents(path+".intents", domain.Intents)
		domain.Slots = slices.Clone(domain.Slots)
		slots := map[string]bool{}
		for j := range domain.Slots {
			c.slot(c.name(path+".slots", domain.Slots[j].Name, slots), &domain.Slots[j])
		}
		schema.byName[nameKey(domain.Name)] = domain
	}
	if err := errors.Join(c.mistakes...); err != nil {
		return nil, err
	}
	schema.fingerprint = digest([]any{schema.intents, schema.domains})
	return schema, nil
}

// name checks a name among its siblings and returns its path.
func (c *compiler) name(parent, name string, seen map[string]bool) string {
	path, key := parent+"."+name, nameKey(name)
	switch {
	case key == "":
		c.fail(path, "the name is empty")
	case strings.ContainsAny(name, ".\"<>&*\n"):
		c.fail(path, `a name cannot hold any of . " < > & * or a line break`)
	case seen[key]:
		c.fail(path, "the name is given twice")
	}
	seen[key] = true
	return path
}

func (c *compiler) intents(path string, intents []Intent) []Intent {
	seen := map[string]bool{}
	for _, intent := range intents {
		c.name(path, intent.Name, seen)
	}
	return slices.Clone(intents)
}

func (c *compiler) slot(path string, slot *Slot) {
	slot.Type = cmp.Or(Type(strings.ToLower(string(slot.Type))), Text)
	slot.Merge = cmp.Or(Merge(strings.ToLower(string(slot.Merge))), ByConsensus)
	switch {
	case !slices.Contains(allTypes, slot.Type):
		c.fail(path+".type", "%q is not one of %v", slot.Type, allTypes)
		return
	case !slices.Contains(allMerges, slot.Merge):
		c.fail(path+".merge", "%q is not one of %v", slot.Merge, allMerges)
	case (slot.Merge == ByMin || slot.Merge == ByMax) && !slot.Type.Ordered():
		c.fail(path+".merge", "%s needs a type that has an order: int, number, date or time", slot.Merge)
	}
	switch {
	case slot.Type == Enum && len(slot.Values) == 0:
		c.fail(path, "an enum needs values")
	case slot.Type != Enum && slot.Type != Text && len(slot.Values) > 0:
		c.fail(path+".values", "only enum and text slots have values")
	}
	var err error
	if slot.Validate, err = cleanRules(slot.Validate, slot.Type); err != nil {
		c.fail(path+".validate", "%v", err)
	}
	slot.Values, slot.Cues = slices.Clone(slot.Values), slices.Clone(slot.Cues)
	c.spellings(path, slot)
}

// spellings indexes a slot's values and aliases, and keys its aliases by the canonical value.
func (c *compiler) spellings(path string, slot *Slot) {
	slot.spellings = make(map[string]string, len(slot.Values))
	add := func(path, word, value string) {
		key := spelling(word)
		switch other, taken := slot.spellings[key]; {
		case key == "":
			c.fail(path, "%q has no letter or digit", word)
		case !taken:
			slot.spellings[key] = value
		case other != value && (slot.Type == Enum || word != value): // long lists of known text often repeat a name
			c.fail(path, "%q could mean both %q and %q", word, other, value)
		}
	}
	for _, value := range slot.Values {
		add(path+".values", value, value)
	}
	given := slot.Aliases
	slot.Aliases = make(map[string][]string, len(given))
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, err := slot.convert(name, epoch)
		if err != nil {
			c.fail(path+".aliases", "%v", err)
			continue
		}
		if slot.Type == Date {
			value.text = name // "tomorrow" has a meaning only once there is a message
		}
		for _, alias := range given[name] {
			add(path+".aliases", alias, value.text)
			slot.Aliases[value.text] = append(slot.Aliases[value.text], alias)
		}
	}
}

// digest hashes the JSON form of plain data.
func digest(data any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(data) // plain data always encodes, and a hash takes every write
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
