package llmextract_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
	"github.com/tmc/langchaingo/llms/ollama"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/llmextract"
	"github.com/parley-dst/parley/state"
)

const good = `<T1><sum>wants Thai</sum><want slot="restaurant.cuisine" q="thai">thai</want></T1>`

type provider struct {
	open  func(url string) (llms.Model, error)
	shape string // of a response, with %s for the reply
	usage middleware.Usage
}

var providers = map[string]provider{
	"openai": {
		func(url string) (llms.Model, error) {
			return openai.New(openai.WithBaseURL(url), openai.WithToken("k"))
		},
		`{"choices":[{"message":{"content":%s}}],"usage":{"prompt_tokens":100,"completion_tokens":7,"prompt_tokens_details":{"cached_tokens":80}}}`,
		middleware.Usage{Calls: 1, Input: 100, Output: 7, Cached: 80},
	},
	"anthropic": {
		func(url string) (llms.Model, error) {
			model, err := anthropic.New(anthropic.WithBaseURL(url), anthropic.WithToken("k"))
			return middleware.Model(model), err
		},
		`{"content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":%s}],"usage":{"input_tokens":20,"cache_read_input_tokens":80,"output_tokens":7}}`,
		middleware.Usage{Calls: 1, Input: 100, Output: 7, Cached: 80},
	},
	"ollama": {
		func(url string) (llms.Model, error) {
			return ollama.New(ollama.WithServerURL(url), ollama.WithModel("m"))
		},
		`{"message":{"role":"assistant","content":%s},"done":true,"prompt_eval_count":100,"eval_count":7}`,
		middleware.Usage{Calls: 1, Input: 100, Output: 7},
	},
}

// extract reads one message through a real client. The server gives the replies
// in turn; a number is an HTTP status.
func extract(ctx context.Context, t *testing.T, name string, replies ...string) (middleware.Extraction, []string, error) {
	t.Helper()
	var mu sync.Mutex
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		reply := replies[min(len(requests), len(replies)-1)]
		requests = append(requests, string(body))
		if status, err := strconv.Atoi(reply); err == nil {
			http.Error(w, `{"error":{"message":"no"}}`, status)
			return
		}
		text, _ := json.Marshal(reply)
		fmt.Fprintf(w, providers[name].shape, text)
	}))
	defer server.Close()
	model, err := providers[name].open(server.URL)
	require.NoError(t, err)
	schema, err := state.Starter("outing")
	require.NoError(t, err)
	result, err := llmextract.New(model).Extract(ctx, state.Batch{
		Schema: schema, Entries: []state.Entry{{Message: &state.Message{ID: "m1", Speaker: "ana", Text: "thai for me"}}},
	})
	mu.Lock()
	defer mu.Unlock()
	return result, requests, err
}

func TestEachProvidersClient(t *testing.T) {
	for name, provider := range providers {
		result, requests, err := extract(t.Context(), t, name, good)
		require.NoError(t, err, name)
		assert.Equal(t, "thai", result.Readings[0].Changes[0].Value, name)
		assert.Equal(t, provider.usage, result.Usage, name)
		assert.Contains(t, requests[0], "thai for me", name)
		assert.Contains(t, requests[0], "kind of food", name)
		if name == "anthropic" {
			assert.Regexp(t, `"cache_control":\{"type":"ephemeral"\}.*thai for me`, requests[0])
		}
	}
}

func TestFailures(t *testing.T) {
	for name, tc := range map[string]struct {
		replies             []string
		calls               int
		failed, unavailable bool
	}{
		"a passing fault is retried": {replies: []string{"429", good}, calls: 2},
		"retries are bounded":        {replies: []string{"503"}, calls: 3, failed: true, unavailable: true},
		"a wrong key is not retried": {replies: []string{"401"}, calls: 1, failed: true, unavailable: true},
		"a refusal may be the text":  {replies: []string{"400"}, calls: 1, failed: true},
		"a bad reply is repaired":    {replies: []string{good[:40], good}, calls: 2},
		"but only once":              {replies: []string{"", "I cannot"}, calls: 2, failed: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, requests, err := extract(t.Context(), t, "openai", tc.replies...)
			assert.Len(t, requests, tc.calls)
			assert.Equal(t, tc.calls, result.Usage.Calls)
			assert.Equal(t, tc.failed, err != nil, err)
			if tc.unavailable {
				assert.ErrorIs(t, err, middleware.ErrUnavailable)
			} else {
				assert.NotErrorIs(t, err, middleware.ErrUnavailable)
			}
		})
	}
}

func TestAContextsErrorSurvivesTheClient(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := extract(ctx, t, "openai", good)
	assert.ErrorIs(t, err, context.Canceled)
}
