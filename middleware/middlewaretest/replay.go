package middlewaretest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/internal/llm"
)

// exchange is one call in a recording. The prompt is kept as lines, for readable diffs.
type exchange struct {
	Prompt  []string `json:"prompt"`
	Tools   []string `json:"tools,omitempty"`
	Choices []choice `json:"choices"`
}

type choice struct {
	Text  string         `json:"text"`
	Stop  string         `json:"stop,omitempty"`
	Calls []toolCall     `json:"calls,omitempty"`
	Usage map[string]int `json:"usage,omitempty"`
}

type toolCall struct {
	ID string `json:"id"`
	llms.FunctionCall
}

// Record returns a model that passes calls to a real one, and writes them to a
// file for Replay when the test ends. The file holds the prompts and replies in
// full. If a call fails, so does the test, and the file stays as it was.
func Record(t testing.TB, path string, model llms.Model) llms.Model {
	var mu sync.Mutex
	var recorded []exchange
	var failure error
	t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		if failure == nil && len(recorded) > 0 {
			failure = save(path, recorded)
		}
		if failure != nil {
			t.Errorf("%s was not recorded: %v", path, failure)
		}
	})
	// Not llm.Decorate: a prompt must take the same form live and in replay.
	return llm.Func(func(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
		response, err := model.GenerateContent(ctx, messages, options...)
		mu.Lock()
		defer mu.Unlock()
		if err != nil {
			failure = err
			return nil, err
		}
		call := newExchange(newRequest(messages, options))
		for _, c := range response.Choices {
			call.Choices = append(call.Choices, keep(c))
		}
		recorded = append(recorded, call)
		return response, nil
	})
}

// Replay returns a model that answers from a file that Record wrote. Each recorded
// call answers one request with the same prompt and tool names, in any order. Any
// other request fails the test, which shows how it differs from the next recorded one.
func Replay(t testing.TB, path string) llms.Model {
	t.Helper()
	var left []exchange
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &left)
	}
	if err != nil {
		t.Fatalf("replay %s: %v", path, err)
	}
	var mu sync.Mutex
	take := func(asked exchange) (exchange, bool) {
		mu.Lock()
		defer mu.Unlock()
		if i := slices.IndexFunc(left, asked.sameRequest); i >= 0 {
			found := left[i]
			left = slices.Delete(left, i, i+1)
			return found, true
		}
		if len(left) == 0 {
			t.Errorf("%s has no call left; record it again", path)
		} else {
			assert.Equal(t, exchange{Prompt: left[0].Prompt, Tools: left[0].Tools}, asked, "%s lacks this request; record it again", path)
		}
		return exchange{}, false
	}
	return llm.Func(func(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
		request := newRequest(messages, options)
		found, ok := take(newExchange(request))
		if !ok {
			return nil, errors.New("the recording lacks this request")
		}
		var choices []*llms.ContentChoice
		for _, c := range found.Choices {
			choices = append(choices, c.restore())
		}
		return request.deliver(ctx, choices...)
	})
}

func newExchange(request Request) exchange {
	return exchange{Prompt: strings.Split(request.Text(), "\n"), Tools: request.Tools()}
}

func (e exchange) sameRequest(other exchange) bool {
	return slices.Equal(e.Prompt, other.Prompt) && slices.Equal(e.Tools, other.Tools)
}

func keep(c *llms.ContentChoice) choice {
	kept := choice{Text: c.Content, Stop: c.StopReason, Usage: map[string]int{}}
	for _, call := range c.ToolCalls {
		if call.FunctionCall != nil {
			kept.Calls = append(kept.Calls, toolCall{call.ID, *call.FunctionCall})
		}
	}
	for key, value := range c.GenerationInfo {
		switch n := value.(type) {
		case int:
			kept.Usage[key] = n
		case int32:
			kept.Usage[key] = int(n)
		}
	}
	return kept
}

func (c choice) restore() *llms.ContentChoice {
	restored := &llms.ContentChoice{Content: c.Text, StopReason: c.Stop, GenerationInfo: map[string]any{}}
	for _, call := range c.Calls {
		restored.ToolCalls = append(restored.ToolCalls, llms.ToolCall{ID: call.ID, Type: "function", FunctionCall: &call.FunctionCall})
		restored.FuncCall = restored.ToolCalls[0].FunctionCall
	}
	for key, n := range c.Usage {
		restored.GenerationInfo[key] = n
	}
	return restored
}

func save(path string, recorded []exchange) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := errors.Join(encoder.Encode(recorded), os.MkdirAll(filepath.Dir(path), 0o750)); err != nil {
		return err
	}
	return os.WriteFile(path, data.Bytes(), 0o600)
}
