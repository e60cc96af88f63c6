package provider_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/internal/provider"
)

const openAIReply = `{"choices":[{"message":{"role":"assistant","content":"pong"}}]}`

func open(t *testing.T, args ...string) (llms.Model, error) {
	t.Helper()
	var flags provider.Flags
	set := pflag.NewFlagSet("test", pflag.ContinueOnError)
	flags.Register(set)
	require.NoError(t, set.Parse(args))
	return flags.Open()
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("ANTHROPIC_API_KEY", "")
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestEachProviderReachesItsServerWithoutAKey(t *testing.T) {
	for _, c := range []struct{ model, name, base, path, reply string }{
		{"openai:small", "small", "/v1/", "/v1/chat/completions", openAIReply},
		{"anthropic:small", "small", "/v1", "/v1/messages", `{"content":[{"type":"text","text":"pong"}]}`},
		{"ollama:small:8b", "small:8b", "", "/api/chat", `{"message":{"role":"assistant","content":"pong"},"done":true}`},
	} {
		t.Run(c.model, func(t *testing.T) {
			url := serve(t, func(w http.ResponseWriter, r *http.Request) {
				var body struct{ Model string }
				assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
				assert.Equal(t, c.name, body.Model)
				assert.Equal(t, c.path, r.URL.Path)
				_, _ = io.WriteString(w, c.reply)
			})
			model, err := open(t, "--model", c.model, "--base-url", url+c.base)
			require.NoError(t, err)
			reply, err := llms.GenerateFromSinglePrompt(t.Context(), model, "ping")
			require.NoError(t, err)
			assert.Equal(t, "pong", reply)
		})
	}
}

func TestKeyIsSent(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer made-up", r.Header.Get("Authorization"))
		_, _ = io.WriteString(w, openAIReply)
	})
	t.Setenv("OPENAI_API_KEY", "made-up\n")
	model, err := open(t, "--model", "openai:small", "--base-url", url)
	require.NoError(t, err)
	_, err = llms.GenerateFromSinglePrompt(t.Context(), model, "ping")
	require.NoError(t, err)
}

func TestBadFlagsAreNamed(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("ANTHROPIC_API_KEY", "")
	for want, args := range map[string][]string{
		"no model given":           {},
		"must be PROVIDER:NAME":    {"--model", "gpt-4o"},
		`unknown provider "llama"`: {"--model", "llama:8b"},
		"OPENAI_API_KEY":           {"--model", "openai:small"},
		"ANTHROPIC_API_KEY":        {"--model", "anthropic:small"},
		"not an http://":           {"--model", "ollama:small", "--base-url", "127.0.0.1:1"},
		"--base-url needs --model": {"--base-url", "http://127.0.0.1:1"},
		"--parallel":               {"--parallel", "0"},
		"--timeout":                {"--timeout", "0s"},
	} {
		_, err := open(t, args...)
		assert.ErrorContains(t, err, want)
	}
}

func TestTimeoutIsADeadlineError(t *testing.T) {
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	model, err := open(t, "--model", "openai:small", "--base-url", url, "--timeout", "20ms")
	require.NoError(t, err)
	_, err = llms.GenerateFromSinglePrompt(t.Context(), model, "ping")
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.ErrorContains(t, err, "--timeout")
}

func TestParallelLimitsCallsInFlight(t *testing.T) {
	var inFlight atomic.Int32
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		assert.LessOrEqual(t, inFlight.Add(1), int32(2))
		time.Sleep(5 * time.Millisecond)
		inFlight.Add(-1)
		_, _ = io.WriteString(w, openAIReply)
	})
	model, err := open(t, "--model", "openai:small", "--base-url", url, "--parallel", "2")
	require.NoError(t, err)
	var calls sync.WaitGroup
	for range 12 {
		calls.Go(func() {
			_, err := llms.GenerateFromSinglePrompt(t.Context(), model, "ping")
			assert.NoError(t, err)
		})
	}
	calls.Wait()
}
