package mocktest

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/middleware"
	mt "github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/state"
)

func TestRouting(t *testing.T) {
	schema, err := state.Starter("outing")
	require.NoError(t, err)
	agent := &mt.Chain{}
	router, err := NewRouter(schema, agent.Agent)
	require.NoError(t, err)
	chat := mt.NewChat(t, schema).Wrap(&mt.Chain{Reply: "small talk"}, router)

	chat.Ask("ana", "what does a cab cost?", mt.Label("taxi", "find"))
	assert.Equal(t, []string{"fares"}, agent.Last().Tools)
	chat.Ask("ben", "order one", mt.Label("taxi", "book"))
	assert.Equal(t, []string{"fares", "order_taxi"}, agent.Last().Tools)
	assert.Equal(t, "small talk", chat.Ask("ana", "nice weather", mt.Label("other", "")))
}

// planRide returns a chat in which Ana has proposed a whole ride.
func planRide(t *testing.T) *mt.Chat {
	schema, err := state.Starter("outing")
	require.NoError(t, err)
	chat := mt.NewChat(t, schema)
	chat.Say("ana", "cab from the station to Luigi's at 7pm?", mt.Label("taxi", "find"),
		mt.Want("from", "the station"), mt.Want("to", "Luigi's"), mt.Want("time", "7pm"))
	return chat
}

func TestState(t *testing.T) {
	chat := planRide(t)
	chat.Say("ben", "8pm is better", mt.Want("time", "8pm"))
	chat.Expect("taxi.time", state.Conflict, "")
	chat.Say("ana", "whenever, then", mt.Any("time"))
	chat.Expect("taxi.time", state.Agreed, "20:00")
}

func TestOneToolAlone(t *testing.T) {
	chat := planRide(t)
	order, err := NewOrderTaxi(chat.Tracker.Schema())
	require.NoError(t, err)

	result, err := order.Call(middleware.WithState(t.Context(), chat.State()), "")
	require.NoError(t, err)
	assert.Equal(t, "Taxi from the station to Luigi's at 19:00.", result)
}

func TestARealAgentOnAScriptedModel(t *testing.T) {
	chat := planRide(t)
	model := mt.NewModel().Then(mt.Response{Tool: "order_taxi", Arguments: "{}"}, mt.Response{Text: "On its way."})
	router, err := NewRouter(chat.Tracker.Schema(), func(offered []tools.Tool) chains.Chain {
		return agents.NewExecutor(agents.NewOpenAIFunctionsAgent(middleware.Model(model), offered))
	})
	require.NoError(t, err)
	chat.Wrap(&mt.Chain{}, router)

	assert.Equal(t, "On its way.", chat.Ask("ana", "order it", mt.Label("taxi", "book")))
	assert.Contains(t, model.Requests()[0].Text(), "ana: cab from the station")
	assert.Equal(t, state.Done, chat.Goal("taxi").Status)
}

func TestAnOutageOrdersNothing(t *testing.T) {
	chat, agent := planRide(t), &mt.Chain{}
	router, err := NewRouter(chat.Tracker.Schema(), agent.Agent)
	require.NoError(t, err)
	chat.Wrap(&mt.Chain{Reply: "small talk"}, router)

	chat.Extractor.Fail(errors.New("the model is down"))
	assert.Equal(t, "small talk", chat.Ask("ana", "order it", mt.Label("taxi", "book")))
	assert.Empty(t, agent.Calls())
}
