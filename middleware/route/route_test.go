package route_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/middleware"
	mt "github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/middleware/route"
	"github.com/parley-dst/parley/state"
)

func TestRoutesMatchTheAskingMessage(t *testing.T) {
	schema, search := starter(t, "outing"), echo("search")
	router := newRouter(t, schema, route.Config{Agent: (&mt.Chain{}).Agent, Routes: []route.Route{
		{Domain: "hotel", Intent: "find", Chain: &mt.Chain{Reply: "concierge"}},
		{Domain: state.Other, Chain: &mt.Chain{Reply: "small talk"}},
		{Domain: "Restaurant", Intent: "BOOK", Tools: []tools.Tool{echo("table")}},
		{Domain: "taxi", Tools: []tools.Tool{echo("cab"), search}},
		{Domain: route.Any, Intent: "find", Tools: []tools.Tool{search}},
	}})
	for name, c := range map[string]struct {
		labels []mt.Meaning
		want   string
	}{
		"exact":                      {[]mt.Meaning{book}, "table ran"},
		"any domain":                 {[]mt.Meaning{mt.Label("restaurant", "find")}, "search ran"},
		"matches add up, once each":  {[]mt.Meaning{mt.Label("taxi", "find")}, "cab ran\nsearch ran"},
		"an earlier chain wins":      {[]mt.Meaning{mt.Label("hotel", "find")}, "concierge"},
		"outside the schema":         {[]mt.Meaning{mt.Label("other", "")}, "small talk"},
		"no match":                   {[]mt.Meaning{mt.Label("hotel", "book")}, "default"},
		"tools come before a chain":  {[]mt.Meaning{mt.Label("other", ""), book}, "table ran"},
		"a further request's chain":  {[]mt.Meaning{mt.Label("hotel", "book"), mt.Label("hotel", "find")}, "concierge"},
		"the first request's chain":  {[]mt.Meaning{mt.Label("other", ""), mt.Label("hotel", "find")}, "small talk"},
		"no intent needs a wildcard": {[]mt.Meaning{mt.Label("restaurant", "")}, "default"},
	} {
		t.Run(name, func(t *testing.T) {
			chat := mt.NewChat(t, schema).Wrap(&mt.Chain{Reply: "default"}, router)
			assert.Equal(t, c.want, chat.Ask("ana", "well?", c.labels...))
		})
	}
}

func TestAWildcardMatchesEachDomainsSpellingOfAnIntent(t *testing.T) {
	schema, err := state.ParseSchema([]byte("domains: {a: {intents: {look_up: x}}, b: {intents: {Look-Up: x}}}"))
	require.NoError(t, err)
	router := newRouter(t, schema, route.Config{Routes: []route.Route{{Intent: "lookup", Chain: &mt.Chain{Reply: "found"}}}})
	chat := mt.NewChat(t, schema).Wrap(&mt.Chain{}, router)
	assert.Equal(t, "found", chat.Ask("ana", "one", mt.Label("a", "lookup")))
	assert.Equal(t, "found", chat.Ask("ana", "two", mt.Label("b", "lookup")))
}

func TestBookItAndGetUsACab(t *testing.T) {
	d := newDinner(t, nil).plan()
	type ride struct{ From, To, Time string }
	cab := newGuard(t, d.Tracker.Schema(), route.Guard{Name: "order_cab", Domain: "taxi"},
		func(_ context.Context, r ride) (string, error) { return "cab to " + r.To, nil })
	d.Wrap(&mt.Chain{}, newRouter(t, d.Tracker.Schema(), route.Config{Agent: d.agent.Agent, Routes: []route.Route{
		{Domain: "restaurant", Intent: "book", Tools: []tools.Tool{d.guard}},
		{Domain: "taxi", Intent: "book", Tools: []tools.Tool{cab}},
		{Domain: "hotel", Intent: "book", Tools: []tools.Tool{echo("book_rooms")}},
	}}))
	d.Say("ana", "taxi from mine at 6:30", mt.Label("taxi", "find"), mt.Want("from", "Elm Street"), mt.Want("to", "Luigi's"), mt.Want("time", "6:30pm"))

	assert.Equal(t, "ref-1\ncab to Luigi's", d.Ask("ana", "book it and get us a cab", book, mt.Label("taxi", "book")))
	assert.Equal(t, []string{"book_table", "order_cab"}, d.agent.Last().Tools)
}

func TestAStaleTurnTakesTheDefaultRoute(t *testing.T) {
	d, fallback := newDinner(t, nil).plan(), &mt.Chain{Reply: "default"}
	d.Wrap(fallback, d.router)
	d.Ask("ana", "how do we book?", mt.Label("restaurant", "find"))
	d.Extractor.Fail(errors.New("down"))

	assert.Equal(t, "default", d.Ask("ana", "book it", book))
	assert.Contains(t, fallback.Last().Inputs[middleware.StateKey], "nothing that it asks for has been done")
	assert.Empty(t, d.venue.calls())

	d.Extractor.Fail(nil)
	assert.Equal(t, "ref-1", d.Ask("ana", "book it", book))
}

func TestBadRoutesFailAtConstruction(t *testing.T) {
	schema, chain := starter(t, "outing"), &mt.Chain{}
	one := []tools.Tool{echo("one")}
	guard := newGuard(t, schema, route.Guard{Name: "book_table", Domain: "restaurant"}, (&venue{}).book)
	for want, routes := range map[string][]route.Route{
		`route 1 (cafe/*): the schema has no domain "cafe"; it has restaurant, hotel, taxi, other`: {{Domain: "cafe", Chain: chain}},
		`no intent "order" here; it has book, find`:                                                {{Domain: "taxi", Intent: "order", Chain: chain}},
		`route 1 (*/pay): the schema has no intent "pay"`:                                          {{Intent: "pay", Chain: chain}},
		`no intent "book" here; it has none`:                                                       {{Domain: state.Other, Intent: "book", Chain: chain}},
		`route 1 (taxi/*): it needs either a Chain or Tools`:                                       {{Domain: "taxi"}},
		`route 1 (*/*): it needs either a Chain or Tools`:                                          {{Chain: chain, Tools: one}},
		`route 2 (taxi/book): it is never reached`:                                                 {{Domain: "taxi", Chain: chain}, {Domain: "taxi", Intent: "book", Tools: one}},
		`route 2 (taxi/*): it is never reached`:                                                    {{Tools: one}, {Domain: "taxi", Chain: chain}},
		`two different tools are named "ONE"`:                                                      {{Tools: one}, {Tools: []tools.Tool{echo("ONE")}}},
		`a tool is nil`:                                                                            {{Tools: []tools.Tool{nil}}},
		`the guard "book_table" acts on restaurant`:                                                {{Domain: "taxi", Tools: []tools.Tool{guard}}},
	} {
		_, err := route.New(schema, route.Config{Routes: routes})
		assert.ErrorContains(t, err, want)
	}
	_, err := route.New(nil, route.Config{})
	assert.ErrorContains(t, err, "needs a schema")
}

func TestToolsThatCannotReachAnAgentAreAnError(t *testing.T) {
	schema := starter(t, "outing")
	fixed := agents.NewExecutor(agents.NewConversationalAgent(mt.NewModel(), nil))
	for want, factory := range map[string]func([]tools.Tool) chains.Chain{
		"set route.Config.Agent": nil,
		"returned no chain":      func([]tools.Tool) chains.Chain { return nil },
	} {
		router := newRouter(t, schema, route.Config{Agent: factory, Routes: []route.Route{{Tools: []tools.Tool{echo("one")}}}})
		chat := mt.NewChat(t, schema).Wrap(fixed, router)
		_, err := chat.Bot.Answer(t.Context(), chat.Message("ana", "hello"))
		assert.ErrorContains(t, err, want)
	}
}

func TestAToolKeptFromAnEarlierTurnCannotRun(t *testing.T) {
	schema, agent := starter(t, "outing"), &mt.Chain{}
	var kept []tools.Tool
	router := newRouter(t, schema, route.Config{
		Agent: func(offered []tools.Tool) chains.Chain {
			kept = append(kept, offered...)
			return agent.Agent(kept)
		},
		Routes: []route.Route{{Domain: "taxi", Tools: []tools.Tool{echo("cab")}}, {Domain: "hotel", Tools: []tools.Tool{echo("rooms")}}},
	})
	chat := mt.NewChat(t, schema).Wrap(&mt.Chain{}, router)
	assert.Equal(t, "cab ran", chat.Ask("ana", "a cab", mt.Label("taxi", "find")))
	assert.Equal(t, "Not done. No tool named \"cab\" is available for this message.\nrooms ran", chat.Ask("ana", "a room", mt.Label("hotel", "find")))
}

func TestAFailingToolAnswersInWords(t *testing.T) {
	var log strings.Builder
	d := newDinner(t, nil).plan()
	failing := func(name string, fail func() error) tools.Tool {
		return route.Func(name, "", func(context.Context, string) (string, error) { return "", fail() })
	}
	d.Wrap(&mt.Chain{}, newRouter(t, d.Tracker.Schema(), route.Config{
		Agent: d.agent.Agent, Logger: slog.New(slog.NewTextHandler(&log, nil)),
		Routes: []route.Route{{Tools: []tools.Tool{
			failing("menu", func() error { panic("no menu") }),
			failing("map", func() error { return errors.New("GET /map?key=secret: 500") }),
			failing("hours", func() error { return route.ErrNothingDone }),
		}}},
	}))

	assert.Equal(t, "The tool menu failed and gave no result.\nThe tool map failed and gave no result.\nNot done. hours says: nothing was done",
		d.Ask("ben", "where is it? I'm vegan", mt.Want("diet", "vegan")))
	assert.Contains(t, log.String(), "panic: no menu")
	assert.Contains(t, log.String(), "key=secret")
	d.Expect("restaurant.time", state.Agreed, "19:00")
	d.Expect("restaurant.diet", state.Proposed, "vegan")
}

func TestAReadMessageIsNotRoutedWhileAnotherIsUnread(t *testing.T) {
	d := newDinner(t, nil).plan()
	asking := d.Message("ana", "book it", book) // sent first, so read first, but delivered second
	d.Say("ben", "wait", mt.Unreadable(errors.New("nonsense")))
	reply, err := d.Bot.Answer(t.Context(), asking)
	require.NoError(t, err)
	assert.Equal(t, "default", reply.Text)
	d.ExpectTopic("restaurant", "book")
}
