package middlewaretest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/llmextract"
	mt "github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/state"
)

func TestModelFollowsItsScript(t *testing.T) {
	down := errors.New("down")
	model := mt.NewModel("one two").Then(mt.Response{Err: down})

	var chunks []string
	text, err := model.Call(t.Context(), "hello", llms.WithStreamingFunc(func(_ context.Context, chunk []byte) error {
		chunks = append(chunks, string(chunk))
		return nil
	}))
	require.NoError(t, err)
	assert.Equal(t, "one two", text)
	assert.Equal(t, []string{"one ", "two"}, chunks)
	assert.Equal(t, "human: hello", model.Requests()[0].Text())

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = model.Call(ended, "hello")
	assert.ErrorIs(t, err, context.Canceled)
	_, err = model.Call(t.Context(), "hello")
	assert.ErrorIs(t, err, down)
	_, err = model.Call(t.Context(), "hello")
	assert.ErrorContains(t, err, "no answer for call 3")
}

func TestModelServesManyCallersAtOnce(t *testing.T) {
	model := mt.NewModel().Otherwise(func(r mt.Request) mt.Response { return mt.Response{Text: r.Text()} })
	var wg sync.WaitGroup
	for i := range 100 {
		wg.Go(func() {
			text, err := model.Call(t.Context(), fmt.Sprint(i))
			assert.NoError(t, err)
			assert.Equal(t, fmt.Sprint("human: ", i), text)
		})
	}
	wg.Wait()
	assert.Len(t, model.Requests(), 100)
}

func TestARecordedChatReplays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "testdata", "dinner.json")
	play := func(t *testing.T, model llms.Model) {
		tracker, err := middleware.New(outing(t), llmextract.New(model), middleware.Config{})
		require.NoError(t, err)
		chat := mt.ChatOn(t, tracker, nil)
		chat.Say("ana", "thai on friday?")
		chat.Expect("restaurant.date", state.Agreed, "2027-03-05")
		chat.Say("ben", "not thai")
		chat.Expect("restaurant.cuisine", state.Conflict, "")
	}
	t.Run("record", func(t *testing.T) {
		play(t, mt.Record(t, path, mt.NewModel(
			`<T1><sum>Ana suggests Thai</sum><want slot="restaurant.cuisine" q="thai">thai</want><want slot="restaurant.date" q="friday">friday</want></T1>`,
			`<T1><sum>Ben objects</sum><veto slot="restaurant.cuisine" q="not thai">thai</veto></T1>`,
		)))
	})
	t.Run("replay", func(t *testing.T) { play(t, mt.Replay(t, path)) })
}

func TestReplayKeepsToolCallsAndMatchesRequests(t *testing.T) {
	path := filepath.Join(t.TempDir(), "calls.json")
	withTool := llms.WithFunctions([]llms.FunctionDefinition{{Name: "search"}})
	ask := func(model llms.Model, prompt string, options ...llms.CallOption) *llms.ContentChoice {
		response, err := model.GenerateContent(t.Context(), []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, prompt)}, options...)
		if err != nil {
			return nil
		}
		return response.Choices[0]
	}
	var live *llms.ContentChoice
	t.Run("record", func(t *testing.T) {
		model := mt.Record(t, path, mt.NewModel("first", "second").Then(mt.Response{Tool: "search", Arguments: `{"q":"<b>"}`}))
		ask(model, "same")
		ask(model, "same")
		live = ask(model, "same", withTool)
	})

	model := mt.Replay(t, path)
	replayed := ask(model, "same", withTool)
	assert.Equal(t, live.ToolCalls, replayed.ToolCalls)
	assert.Equal(t, live.FuncCall, replayed.FuncCall)
	assert.Equal(t, "first", ask(model, "same").Content)
	assert.Equal(t, "second", ask(model, "same").Content)

	before, err := os.ReadFile(path)
	require.NoError(t, err)
	for want, test := range map[string]func(testing.TB){
		"human: changed": func(t testing.TB) { ask(mt.Replay(t, path), "changed") },
		"no such file":   func(t testing.TB) { mt.Replay(t, path+".missing") },
		"was not recorded": func(t testing.TB) {
			model := mt.Record(t, path, mt.NewModel("only one"))
			ask(model, "one")
			ask(model, "two")
		},
	} {
		output, failed := runSpied(t, test)
		assert.True(t, failed, want)
		assert.Contains(t, output, want)
	}
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, before, after, "a failed recording keeps the old file")
}
