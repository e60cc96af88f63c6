package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// LoadSchema reads a schema from a YAML or JSON file. The error lists each
// mistake with its line.
func LoadSchema(path string) (*Schema, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("load schema: %w", err)
	}
	return parseSchema(path, data)
}

// ParseSchema is LoadSchema for YAML or JSON held in memory.
func ParseSchema(data []byte) (*Schema, error) { return parseSchema("schema", data) }

func parseSchema(file string, data []byte) (*Schema, error) {
	if json.Valid(data) {
		data = escapes.ReplaceAllFunc(data, unescape)
	}
	var root, extra yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: the schema is empty", file)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if err := decoder.Decode(&extra); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", file, err)
	} else if err == nil && extra.Content[0].Tag != "!!null" {
		return nil, fmt.Errorf("%s:%d: a schema is one YAML document, and a second starts here", file, extra.Line)
	}

	l := loader{&compiler{file: file, lines: map[string]int{"": root.Line}}}
	var shared []Intent
	var domains []Domain
	l.fields("", root.Content[0], fields{
		"intents": l.intentsInto(&shared),
		"domains": l.each(func(path, name string, node *yaml.Node) { domains = append(domains, l.domain(path, name, node)) }),
	})
	return l.compile(shared, domains)
}

// escapes matches the JSON escapes that the YAML parser refuses: a slash, and the
// surrogate pair of an emoji. It matches an escaped backslash to stay in step.
var escapes = regexp.MustCompile(`\\[\\/]|\\u[dD][89abAB]..\\u[dD]...`)

func unescape(escape []byte) []byte {
	var text string
	if escape[1] == '\\' || json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &text) != nil {
		return escape
	}
	return []byte(text)
}

// loader walks the YAML tree itself, to keep the order of names and the line of each key.
type loader struct{ *compiler }

type (
	reader func(path string, node *yaml.Node)
	fields map[string]reader
)

func (l loader) domain(path, name string, node *yaml.Node) Domain {
	domain := Domain{Name: name}
	l.fields(path, node, fields{
		"description": l.into(&domain.Description, "text"),
		"intents":     l.intentsInto(&domain.Intents),
		"slots": l.each(func(path, name string, node *yaml.Node) {
			domain.Slots = append(domain.Slots, l.readSlot(path, name, node))
		}),
	})
	return domain
}

func (l loader) readSlot(path, name string, node *yaml.Node) Slot {
	slot := Slot{Name: name}
	l.fields(path, node, fields{
		"description": l.into(&slot.Description, "text"),
		"type":        l.into(&slot.Type, "a type's name"),
		"values":      l.into(&slot.Values, "a list"),
		"aliases":     l.into(&slot.Aliases, "a list of words for each value"),
		"cues":        l.into(&slot.Cues, "a list"),
		"required":    l.into(&slot.Required, "true or false"),
		"merge":       l.into(&slot.Merge, "a merge rule's name"),
		"validate":    l.into(&slot.Validate, "validator rules as text"),
	})
	return slot
}

func (l loader) intentsInto(intents *[]Intent) reader {
	return l.each(func(path, name string, node *yaml.Node) {
		intent := Intent{Name: name}
		l.into(&intent.Description, "a description")(path, node)
		*intents = append(*intents, intent)
	})
}

func (l loader) into(target any, expected string) reader {
	return func(path string, node *yaml.Node) {
		if node.Decode(target) != nil {
			l.fail(path, "expected %s", expected)
		}
	}
}

// fields reads a mapping with fixed keys, in any letter case.
func (l loader) fields(parent string, node *yaml.Node, known fields) {
	seen := map[string]bool{}
	l.each(func(path, key string, node *yaml.Node) {
		lower := strings.ToLower(key)
		line := l.lines[path]
		path = strings.TrimSuffix(path, key) + lower
		l.lines[path] = line
		switch read := known[lower]; {
		case read == nil:
			l.fail(path, "unknown key; expected one of %v", slices.Sorted(maps.Keys(known)))
		case seen[lower]:
			l.fail(path, "the key is given twice")
		default:
			read(path, node)
		}
		seen[lower] = true
	})(parent, node)
}

// each reads a mapping pair by pair, in order.
func (l loader) each(visit func(path, key string, node *yaml.Node)) reader {
	return func(parent string, node *yaml.Node) {
		node = cmp.Or(node.Alias, node)
		if node.Kind != yaml.MappingNode {
			if node.Tag != "!!null" {
				l.fail(parent, `expected "name: value" pairs`)
			}
			return
		}
		for pair := range slices.Chunk(node.Content, 2) {
			path := strings.TrimPrefix(parent+"."+pair[0].Value, ".")
			l.lines[path] = pair[0].Line
			visit(path, pair[0].Value, pair[1])
		}
	}
}
