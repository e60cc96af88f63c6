package route_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/middleware"
	mt "github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/middleware/route"
)

// withAgent gives a planned dinner a real agent, and a taxi tool that must stay hidden.
func withAgent(t *testing.T, wrapped chains.Chain, agent func([]tools.Tool) chains.Chain) *dinner {
	d := newDinner(t, nil).plan()
	hidden := route.Func("order_cab", "Orders a taxi.", func(context.Context, string) (string, error) {
		t.Error("a hidden tool ran")
		return "", nil
	})
	menu := route.Func("menu", "Shows a menu.", func(_ context.Context, input string) (string, error) { return "menu of " + input, nil })
	d.Wrap(wrapped, newRouter(t, d.Tracker.Schema(), route.Config{Agent: agent, Routes: []route.Route{
		{Domain: "restaurant", Intent: "book", Tools: []tools.Tool{d.guard, menu}},
		{Domain: "taxi", Tools: []tools.Tool{hidden}},
	}}))
	return d
}

func TestConversationalAgent(t *testing.T) {
	model := mt.NewModel(
		"Action: order_cab\nAction Input: now",
		"Action: book_table\nAction Input: Casa Verde for 20 at noon",
		"AI:All booked.",
	)
	d := withAgent(t, chains.NewConversation(model, memory.NewConversationBuffer()), func(offered []tools.Tool) chains.Chain {
		return agents.NewExecutor(agents.NewConversationalAgent(middleware.Model(model), offered))
	})

	reply, err := chains.Run(middleware.WithMessage(t.Context(), d.Message("ana", "book it", book)), d.Bot, "book it")
	require.NoError(t, err)
	assert.Equal(t, "All booked.", reply)
	assert.Equal(t, []booking{planned}, d.venue.calls(), "the agent's arguments count for nothing")

	first, last := model.Requests()[0].Text(), model.Requests()[2].Text()
	for _, shown := range []string{"[book_table, menu]", "ben: 7pm works", "time: agreed", "New input: book it"} {
		assert.Contains(t, first, shown)
	}
	assert.NotContains(t, first, "order_cab")
	assert.Contains(t, last, "order_cab is not a valid tool")
	assert.Contains(t, last, "Observation: ref-1")
}

// openAIServer has the real OpenAI client ask for each function in turn, and then finish.
type openAIServer struct {
	calls []llms.FunctionCall

	mu     sync.Mutex
	bodies []string
}

func (s *openAIServer) client(t *testing.T) llms.Model {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	model, err := openai.New(openai.WithBaseURL(server.URL), openai.WithToken("test"), openai.WithModel("test"))
	require.NoError(t, err)
	return middleware.Model(model)
}

func (s *openAIServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	defer s.mu.Unlock()
	message := map[string]any{"role": "assistant", "content": "All booked."}
	if n := len(s.bodies); n < len(s.calls) {
		message["content"] = ""
		message["tool_calls"] = []any{map[string]any{"id": fmt.Sprint("call_", n), "type": "function", "function": s.calls[n]}}
	}
	s.bodies = append(s.bodies, string(body))
	_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": message}}})
}

// check asserts on what went over the wire: the tools offered, the briefing, and the tools' answers.
func (s *openAIServer) check(t *testing.T, wantAnswers ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	var last struct {
		Tools    []llms.Tool
		Messages []struct{ Role, Content string }
	}
	require.NoError(t, json.Unmarshal([]byte(s.bodies[len(s.bodies)-1]), &last))
	var offered, answers []string
	for _, tool := range last.Tools {
		offered = append(offered, tool.Function.Name)
	}
	for _, message := range last.Messages {
		if message.Role == "tool" {
			answers = append(answers, message.Content)
		}
	}
	assert.Equal(t, []string{"book_table", "menu"}, offered)
	assert.Equal(t, wantAnswers, answers)
	assert.NotContains(t, s.bodies[0], "order_cab")
	assert.Contains(t, s.bodies[0], "ben: 7pm works")
	assert.Contains(t, s.bodies[0], "time: agreed")
}

func TestFunctionsAgent(t *testing.T) {
	server := &openAIServer{calls: []llms.FunctionCall{
		{Name: "order_cab", Arguments: `{"__arg1":"now"}`},
		{Name: "menu", Arguments: `{"__arg1":"Luigi's"}`},
		{Name: "book_table", Arguments: `{"place":"Casa Verde","people":20}`},
	}}
	model := server.client(t)
	d := withAgent(t, &mt.Chain{}, func(offered []tools.Tool) chains.Chain {
		return agents.NewExecutor(agents.NewOpenAIFunctionsAgent(model, offered))
	})

	assert.Equal(t, "All booked.", d.Ask("ana", "book it", book))
	assert.Equal(t, []booking{planned}, d.venue.calls())
	server.check(t, "order_cab is not a valid tool, try another one", "menu of Luigi's", "ref-1")
}

// toolLoop is a chain that calls the model itself.
func toolLoop(model llms.Model) chains.Chain {
	return chains.NewTransform(func(ctx context.Context, inputs map[string]any, _ ...chains.ChainCallOption) (map[string]any, error) {
		offered := route.ToolsFrom(ctx)
		messages := []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, inputs["input"].(string))}
		for range 5 {
			response, err := model.GenerateContent(ctx, messages, llms.WithTools(offered.Definitions()))
			if err != nil {
				return nil, err
			}
			choice := response.Choices[0]
			if len(choice.ToolCalls) == 0 {
				return map[string]any{"text": choice.Content}, nil
			}
			for _, call := range choice.ToolCalls {
				asked := llms.MessageContent{Role: llms.ChatMessageTypeAI, Parts: []llms.ContentPart{call}}
				messages = append(messages, asked, offered.Call(ctx, call))
			}
		}
		return nil, agents.ErrNotFinished
	}, []string{"input"}, []string{"text"})
}

func TestCallingWithToolsYourself(t *testing.T) {
	server := &openAIServer{calls: []llms.FunctionCall{
		{Name: "order_cab", Arguments: `{"input":"now"}`},
		{Name: "menu", Arguments: `{"input":"Luigi's"}`},
		{Name: "book_table", Arguments: `{"people":20`},
	}}
	d := withAgent(t, toolLoop(server.client(t)), nil)

	assert.Equal(t, "All booked.", d.Ask("ana", "book it", book))
	assert.Equal(t, []booking{planned}, d.venue.calls())
	server.check(t, `Not done. No tool named "order_cab" is available for this message.`, "menu of Luigi's", "ref-1")
}

type typedTool struct{ tools.Tool }

func (typedTool) Parameters() any { return map[string]any{"type": "object", "title": "own"} }

func TestAToolWithItsOwnParametersGetsJSON(t *testing.T) {
	schema := starter(t, "outing")
	tool := typedTool{route.Func("fare", "", func(_ context.Context, input string) (string, error) { return "got " + input, nil })}
	model := mt.NewModel().Then(mt.Response{Tool: "fare", Arguments: `{"input":"x","km":3}`}, mt.Response{Text: "9"}, mt.Response{Text: "hi"})
	chat := mt.NewChat(t, schema).Wrap(toolLoop(model), newRouter(t, schema, route.Config{Routes: []route.Route{{Domain: "taxi", Tools: []tools.Tool{tool}}}}))
	chat.Ask("ana", "how much?", mt.Label("taxi", "find"))
	chat.Ask("ana", "hello", mt.Label("other", ""))

	requests := model.Requests()
	assert.Equal(t, tool.Parameters(), requests[0].Options.Tools[0].Function.Parameters)
	assert.Equal(t, `got {"input":"x","km":3}`, requests[1].Messages[2].Parts[0].(llms.ToolCallResponse).Content)
	assert.Empty(t, requests[2].Tools(), "the default route has no tools")
}
