package method

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/parley-dst/parley/internal/eval/ask"
	"github.com/parley-dst/parley/internal/eval/dataset"
	"github.com/parley-dst/parley/state"
)

var errNoQuery = errors.New("the reply holds no SELECT query")

// icdst is IC-DST (Hu et al.), which casts tracking as writing SQL. For slots it
// is the zero-shot original; for labels and boundaries, the S3-DST paper's adaptation.
func icdst(config Config) Method {
	asked := form(config.Set)
	if asked == dataset.Slots {
		return sqlChanges(config)
	}
	return wholePrompt{
		system: sqlLabelInstructions(config.Set, asked),
		render: plainTurns(config.Set.Party),
		split:  func(reply string) map[int]string { return byTurn(numberedQuery, reply) },
		parse: func(query string) Prediction {
			fields := map[string]string{}
			for _, c := range conditions(query) {
				fields[strings.ToLower(c.column)] = c.value
			}
			return labelled(asked, func(name string) string { return fields[name] })
		},
	}.method(config, asked)
}

func sqlLabelInstructions(set *dataset.Set, asked dataset.Aspect) string {
	var columns []item
	var notes, where []string
	add := func(name string, items []item) {
		column := item{name: name}
		for _, it := range items {
			column.values = append(column.values, it.name)
			notes = append(notes, fmt.Sprintf("%s = %s: %s\n", name, it.name, it.description))
		}
		columns, where = append(columns, column), append(where, name+" = '{value}'")
	}
	add(relationField, relations)
	steps := "- Give one query for each turn, on a line that starts with the turn's number.\n"
	if asked.Has(dataset.Labels) {
		add("intent", intentItems(set.Schema))
		add("domain", domainItems(set))
		steps += holdLabels
	}
	return createTable("states", columns) + "/* What the values mean:\n" + strings.Join(notes, "") + "*/\n" +
		"## TASK ##\nThe input is a dialogue in numbered turns: T1, T2 and so on. Describe each turn with a valid SQLite query on the table above.\n" +
		steps + "## OUTPUT FORMAT ##\nT{turn number}. SELECT * FROM states WHERE " + strings.Join(where, " AND ") + ";"
}

func createTable(name string, columns []item) string {
	var out strings.Builder
	fmt.Fprintf(&out, "CREATE TABLE %s(\n", name)
	for i, column := range columns {
		fmt.Fprintf(&out, "  %s text", column.name)
		if len(column.values) > 0 {
			fmt.Fprintf(&out, " CHECK (%s IN ('%s'))", column.name, strings.Join(column.values, "', '"))
		}
		if i < len(columns)-1 {
			out.WriteString(",")
		}
		if column.description != "" {
			out.WriteString(" -- " + column.description)
		}
		out.WriteString("\n")
	}
	return out.String() + ");\n"
}

const sqlChangeTask = `## TASK ##
The input is one turn of a conversation about the tables above: the constraints known so far, what the agent just said, and what the user says next.
Answer with one valid SQLite query whose WHERE clause holds only the constraints that this turn adds or changes.
- Compare with = alone. Where there are several tables, write table.column.
- The value 'dontcare' is valid in every column, for a user who does not mind. The value 'none' removes a constraint.
- If nothing changes, answer SELECT * FROM none;
`

const sqlChangeExample = `## EXAMPLE ##
[context] hotel-area: west
agent: How many stars should it have?
user: Three, please, and it needs parking.
SELECT * FROM hotel WHERE stars = '3' AND parking = 'yes';`

// sqlChanges sends one turn at a time, with the state so far in place of the history.
func sqlChanges(config Config) Method {
	set := config.Set
	var system string
	for _, domain := range set.Schema.Domains() {
		var columns []item
		for _, slot := range domain.Slots {
			columns = append(columns, slotItem(slot.Name, slot))
		}
		system += createTable(domain.Name, columns)
	}
	system += sqlChangeTask + whoseWishes[set.Party] + sqlChangeExample

	return Method{Predicts: dataset.Slots, Track: func(ctx context.Context, dialogue dataset.Dialogue) []Prediction {
		predictions := make([]Prediction, len(dialogue.Turns))
		slots := map[string]string{}
		for i, turn := range dialogue.Turns {
			input := "[context] " + knownSlots(set.Schema, slots) + "\n" + asText(set.Party, lastReply(dialogue.Turns, i), turn.Said)
			reply, err := ask.Chat(ctx, config.Model, system, input)
			if err == nil {
				err = applyQueries(slots, set.Schema, reply)
			}
			predictions[i] = Prediction{Slots: maps.Clone(slots), Err: err}
		}
		return predictions
	}}
}

func knownSlots(schema *state.Schema, slots map[string]string) string {
	var known []string
	for _, it := range slotItems(schema) {
		domain, name, _ := strings.Cut(it.name, "-")
		if value, ok := slots[dataset.SlotKey(domain, name)]; ok {
			known = append(known, it.name+": "+value)
		}
	}
	return strings.Join(known, ", ")
}

var (
	numberedQuery = regexp.MustCompile(`(?m)\bT(\d+)[.:]\s*([^;\n]*)`)
	selectQuery   = regexp.MustCompile(`(?is)\bSELECT\b.*?\bFROM\s+(.*?)(?:\bWHERE\b(.*?))?(?:;|` + "```" + `|$)`)
	tableName     = regexp.MustCompile(`(?i)(?:^|,|\bJOIN\b)\s*(\w+)(?:\s+AS\s+(\w+))?`)
	comparison    = regexp.MustCompile(`(?:(\w+)\.)?(\w+)\s*(?:[<>]?=|[<>])\s*(?:'((?:[^']|'')*)'|"([^"]*)"|([\w:.]+))`)
)

type condition struct{ table, column, value string }

func conditions(where string) []condition {
	var found []condition
	for _, m := range comparison.FindAllStringSubmatch(where, -1) {
		found = append(found, condition{m[1], m[2], strings.ReplaceAll(m[3], "''", "'") + m[4] + m[5]})
	}
	return found
}

// applyQueries writes the conditions of a reply's queries over slots.
func applyQueries(slots map[string]string, schema *state.Schema, reply string) error {
	queries := selectQuery.FindAllStringSubmatch(reply, -1)
	if len(queries) == 0 {
		return errNoQuery
	}
	for _, query := range queries {
		tables := tableName.FindAllStringSubmatch(query[1], -1)
		for _, c := range conditions(query[2]) {
			for _, table := range tables {
				name, alias := table[1], table[2]
				if _, has := schema.Slot(name, c.column); has && (c.table == "" || c.table == name || c.table == alias) {
					setSlot(slots, schema, name, c.column, c.value)
					break
				}
			}
		}
	}
	return nil
}
