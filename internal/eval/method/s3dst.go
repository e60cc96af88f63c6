package method

import (
	"errors"
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/parley-dst/parley/internal/eval/dataset"
)

const relationField = "preceding_topical_relation"

var (
	errNoRelation = errors.New("the answer's " + relationField + " is neither YES nor NO")
	errNoSlots    = errors.New("the answer has no updated_slot_value")
)

// s3dst is the S3-DST prompt. Each field that is false is one of its ablations.
type s3dst struct {
	recall     bool // Pre-Analytical Recollection: restate a turn before labelling it
	structured bool // lists and dialogue in XML
	segments   bool // label topic boundaries, and hold the labels within a segment
}

// form picks what a prompt of the S3-DST paper asks for on a data set: the
// open-domain form where turns have labels, or else slots, or else boundaries alone.
func form(set *dataset.Set) dataset.Aspect {
	switch {
	case set.Labelled.Has(dataset.Labels):
		return dataset.Labels | dataset.Topics
	case set.Labelled.Has(dataset.Slots):
		return dataset.Slots
	}
	return dataset.Topics
}

func (s s3dst) method(config Config) Method {
	asked := form(config.Set)
	if !s.segments {
		asked &= dataset.Labels
	}
	prompt := wholePrompt{render: plainTurns(config.Set.Party), split: turnElements}
	if s.structured {
		prompt.render = xmlTurns(config.Set.Party)
	}
	if asked == dataset.Slots {
		prompt.system = s.slotInstructions(config.Set)
		prompt.parse = func(answer string) Prediction { return listedSlots(config.Set, answer) }
	} else {
		prompt.system = s.labelInstructions(config.Set, asked)
		prompt.parse = func(answer string) Prediction {
			return labelled(asked, func(tag string) string { text, _ := element(answer, tag); return text })
		}
	}
	return prompt.method(config, asked)
}

func (s s3dst) labelInstructions(set *dataset.Set, asked dataset.Aspect) string {
	var lists, steps, format string
	if s.recall {
		steps += "- Sum the turn up in three sentences at most.\n"
		format += "<summary>{the turn, summed up}</summary>\n"
	}
	choose := func(tag, list string, items []item) {
		lists += s.list(list, items)
		steps += fmt.Sprintf("- Choose its %s from %s.\n", tag, list)
		format += fmt.Sprintf("<%s>{a name from %s}</%[1]s>\n", tag, list)
	}
	if asked.Has(dataset.Topics) {
		choose(relationField, "valid_"+relationField, relations)
	}
	if asked.Has(dataset.Labels) {
		choose("intent", "valid_intents", intentItems(set.Schema))
		choose("domain", "valid_domains", domainItems(set))
	}
	if asked == dataset.Labels|dataset.Topics {
		steps += holdLabels
	}
	return instructions(lists, steps, format)
}

const holdLabels = "- A turn whose " + relationField + " is NO keeps the intent and the domain of its segment.\n"

func (s s3dst) slotInstructions(set *dataset.Set) string {
	var steps, format string
	if s.recall {
		steps = "- Copy out, word for word, what the agent said just before the turn and what the user says in it.\n"
		format = "<agent_context>{the agent's words before the turn}</agent_context>\n<user_utterance>{the user's words}</user_utterance>\n"
	}
	steps += `- Work out from the user's words which slots they have a preference for, and bring the list of all their preferences so far up to date.
- Write each as "SLOT=value", as in ["hotel-area=west", "hotel-stay=2", "train-arrive_by=08:30"].
- List a slot once. Where its values clash, keep the one that the user gave last.
- Use only the listed slots. Where a slot has valid values, use one of them.
- Use the value dontcare only if the user says outright that they do not mind.
` + whoseWishes[set.Party]
	format += "<updated_slot_value>{the whole list as of this turn}</updated_slot_value>\n"
	return instructions(s.list("slots", slotItems(set.Schema)), steps, format)
}

func instructions(lists, steps, format string) string {
	return lists + "## TASK ##\nThe input is a dialogue in numbered turns: T1, T2 and so on. For every turn, in order:\n" + steps +
		"## OUTPUT FORMAT ##\n<T{turn number}>\n" + format + "</T{turn number}>"
}

func (s s3dst) list(name string, items []item) string {
	if !s.structured {
		return name + ":\n" + plainList(items)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "<%s>\n", name)
	for _, it := range items {
		fmt.Fprintf(&out, "<item><name>%s</name>", escape(it.name))
		if it.description != "" {
			fmt.Fprintf(&out, "<description>%s</description>", escape(it.description))
		}
		if len(it.values) > 0 {
			fmt.Fprintf(&out, "<valid_values>%s</valid_values>", escape(strings.Join(it.values, ", ")))
		}
		out.WriteString("</item>\n")
	}
	fmt.Fprintf(&out, "</%s>\n", name)
	return out.String()
}

func plainList(items []item) string {
	var out strings.Builder
	for _, it := range items {
		out.WriteString("- " + it.name)
		if it.description != "" {
			out.WriteString(": " + it.description)
		}
		if len(it.values) > 0 {
			out.WriteString(" (one of: " + strings.Join(it.values, ", ") + ")")
		}
		out.WriteString("\n")
	}
	return out.String()
}

// Replies are matched by pattern and not parsed as XML: they copy users' words,
// and a stray "&" or "<" in those should not cost a baseline the dialogue.
var (
	turnElement = regexp.MustCompile(`(?s)<T(\d+)>(.*?)</T\d+>`)
	listedSlot  = regexp.MustCompile(`"([^"=-]+)-([^"=]+)=([^"]*)"|'([^'=-]+)-([^'=]+)=(.*?)'\s*(?:,|\]|$)`)
)

func turnElements(reply string) map[int]string { return byTurn(turnElement, reply) }

// byTurn collects the matches of a pattern that captures a turn number and its answer.
func byTurn(pattern *regexp.Regexp, reply string) map[int]string {
	answers := map[int]string{}
	for _, match := range pattern.FindAllStringSubmatch(reply, -1) {
		if number, err := strconv.Atoi(match[1]); err == nil {
			answers[number] = match[2]
		}
	}
	return answers
}

func element(answer, tag string) (text string, ok bool) {
	_, rest, _ := strings.Cut(answer, "<"+tag+">")
	text, _, ok = strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(html.UnescapeString(text)), ok
}

func listedSlots(set *dataset.Set, answer string) Prediction {
	list, ok := element(answer, "updated_slot_value")
	if !ok && !strings.Contains(answer, "<updated_slot_value/>") {
		return Prediction{Err: errNoSlots}
	}
	slots := map[string]string{}
	for _, m := range listedSlot.FindAllStringSubmatch(list, -1) {
		setSlot(slots, set.Schema, m[1]+m[4], m[2]+m[5], m[3]+m[6])
	}
	return Prediction{Slots: slots}
}
