package xmlparse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/xmlparse"
)

func batchOf(schema string) state.Batch {
	batch := state.Batch{}
	batch.Schema, _ = state.Starter(schema)
	for _, message := range []state.Message{{ID: "a", Text: "x"}, {ID: "offer", Text: "x", Role: state.Agent}, {ID: "b", Text: "x"}} {
		batch.Entries = append(batch.Entries, state.Entry{Message: &message})
	}
	return batch
}

const (
	first  = `<T1><sum>wants Thai</sum><want slot="cuisine" q="thai pls">thai</want></T1>`
	second = `<T2><sum>agrees</sum></T2>`
)

var (
	outing = batchOf("outing")
	both   = []state.Reading{
		{Message: "a", Summary: "wants Thai", Changes: []state.Change{{Op: state.Want, Slot: "cuisine", Value: "thai", Quote: "thai pls"}}},
		{Message: "b", Summary: "agrees"},
	}
	untidy = map[string]string{
		"clean":           first + second,
		"fence and prose": "Sure! I <3 this & that:\n```xml\n" + first + "\n" + second + "\n```\nHope it helps <",
		"a root":          `<?xml version="1.0"?><turns>` + first + second + "</turns>",
		"reasoning":       "<think>maybe <T1><sum>draft</sum><drop q='x'/></T1></think>" + first + second,
		"headless think":  "maybe <T1><sum>draft</sum></T1></think>" + first + second,
		"comment":         "<!-- <T1><sum>no</sum></T1> -->" + first + second,
		"case":            `<t1><SUM>wants Thai</Sum><Want SLOT="cuisine" Q="thai pls">thai</WANT></t1>` + second,
		"mismatched":      `<T1><sum>wants Thai</summary><want slot="cuisine" q="thai pls">thai</veto></T2>` + second,
		"unclosed":        `<T1><sum>wants Thai<want slot="cuisine" q="thai pls">thai<T2><sum>agrees</T2>`,
		"quoting":         "<T1>\n <sum> wants Thai </sum>\n <changes><want slot=cuisine q = 'thai pls' >thai</want></changes>\n</T1>" + second,
		"cdata":           `<T1><sum><![CDATA[wants Thai]]></sum><want slot="cuisine" q="thai pls" value="thai"/></T1>` + second,
		"invented":        "<T0><sum>x</sum></T0>" + first + second + "<T3><sum>x</sum></T3>",
		"repeated":        second + first + strings.Replace(first, "wants Thai", "again", 1),
	}
)

func TestUntidyRepliesReadLikeCleanOnes(t *testing.T) {
	for name, reply := range untidy {
		assert.Equal(t, both, xmlparse.Parse(reply, outing), name)
	}
}

func TestWhatIsNotWholeIsNotRead(t *testing.T) {
	for name, reply := range map[string]string{
		"no summary":       `<T1><want slot="cuisine" q="thai">thai</want></T1>`,
		"blank summary":    `<T1><sum> </sum></T1>`,
		"two opinions":     first + `<T1><sum>x</sum><veto slot="cuisine" q="thai">thai</veto></T1>`,
		"malformed change": `<T1><sum>x</sum><veto slot="cuisine q=thai>thai</veto></T1>`,
	} {
		assert.Equal(t, both[1:], xmlparse.Parse(reply+second, outing), name)
	}
	for cut := range len(first) {
		assert.Equal(t, both[1:], xmlparse.Parse(second+first[:cut], outing), first[:cut])
	}
	assert.Empty(t, xmlparse.Parse("<think>"+first, outing))
}

func TestTextStaysText(t *testing.T) {
	for written, want := range map[string]string{
		"Salt & Ember": "Salt & Ember", "Salt &amp; Ember": "Salt & Ember", "caf&eacute;": "café", "x < 5 > 3": "x < 5 > 3",
		"<300": "<300", "<bob@x.io>": "<bob@x.io>", `he said "no" twice`: `he said "no" twice`, "a\x00b\xff": "a b\uFFFD", "👍": "👍",
	} {
		readings := xmlparse.Parse(fmt.Sprintf(`<T1><sum>%s</sum><want slot="place" q="%[1]s">%[1]s</want></T1>`, written), outing)
		require.Len(t, readings, 1, written)
		assert.Equal(t, want, readings[0].Summary)
		assert.Equal(t, []state.Change{{Op: state.Want, Slot: "place", Value: want, Quote: want}}, readings[0].Changes)
	}
}

func TestLabelsAndTargets(t *testing.T) {
	assert.Equal(t, []state.Reading{{
		Message: "a", Summary: "s", Act: state.Directive, NewTopic: true,
		Label: state.Label{Domain: "restaurant", Intent: "book", Goal: "g2"}, Also: []state.Label{{Domain: "taxi", Intent: "book"}},
		Changes: []state.Change{
			{Op: state.Any, Domain: "taxi", Slot: "time", Quote: "whenever"},
			{Op: state.AtMost, Goal: "g1", Slot: "budget", Value: "30", Quote: "30"},
			{Op: "dislike", Slot: "cuisine", Value: "thai", Quote: "thai"}, // for the checks to reject, visibly
		},
	}, {
		Message: "b", Summary: "s", Act: state.Acknowledgment, Label: state.Label{Goal: "g1", Intent: "find"},
	}}, xmlparse.Parse(`<T1><sum>s</sum><directive/><new goal="g2">restaurant.book</new><also>taxi.book</also>
		<any slot="taxi.time" q="whenever"/><max slot="g1.budget">30</max><dislike slot="cuisine">thai</dislike></T1>
		<T2><sum>s</sum><act>Acknowledgement</act><on>g1.find</on></T2>`, outing))

	open := batchOf("open-domain")
	intent := open.Schema.Intents()[0].Name
	assert.Equal(t, state.Label{Domain: state.Other, Intent: intent}, xmlparse.Parse("<T1><sum>s</sum><on>"+intent+"</on></T1>", open)[0].Label)
}

func FuzzParse(f *testing.F) {
	for _, reply := range untidy {
		f.Add(reply)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		readings := xmlparse.Parse(reply, outing)
		require.LessOrEqual(t, len(readings), 2)
		for _, reading := range readings {
			require.Contains(t, []string{"a", "b"}, reading.Message)
			require.NotEmpty(t, reading.Summary)
		}
		state.NewFold(outing.Schema).Check(outing.Unread(), readings)
	})
}

func BenchmarkParse(b *testing.B) {
	for name, reply := range map[string]string{
		"two turns": first + second, "1 MiB of open tags": "<T1><sum>" + strings.Repeat(`<a b="`, 1<<20/6),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				xmlparse.Parse(reply, outing)
			}
		})
	}
}
