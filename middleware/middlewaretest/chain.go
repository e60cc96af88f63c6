package middlewaretest

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// Chain is a chains.Chain from "input" to "text" that records its calls. The
// zero Chain is ready. It is safe for concurrent use while its fields stay as they are.
type Chain struct {
	// Reply is what it answers, unless Err is set.
	Reply string
	Err   error

	mu    sync.Mutex
	calls []Call
}

// Call is what a Chain was given in one call.
type Call struct {
	// Inputs include middleware.StateKey and middleware.HistoryKey.
	Inputs  map[string]any
	Message state.Message
	State   state.Snapshot
	// Tools holds the names of the tools that Chain.Agent was offered.
	Tools []string
}

// Calls returns the calls so far, oldest first.
func (c *Chain) Calls() []Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.calls)
}

// Last returns the latest call, which is zero if there has been none.
func (c *Chain) Last() Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.calls) == 0 {
		return Call{}
	}
	return c.calls[len(c.calls)-1]
}

// Call implements chains.Chain.
func (c *Chain) Call(ctx context.Context, inputs map[string]any, options ...chains.ChainCallOption) (map[string]any, error) {
	return c.Agent(nil).Call(ctx, inputs, options...)
}

// GetMemory implements chains.Chain.
func (c *Chain) GetMemory() schema.Memory { return memory.NewSimple() }

// GetInputKeys implements chains.Chain.
func (c *Chain) GetInputKeys() []string { return []string{"input"} }

// GetOutputKeys implements chains.Chain.
func (c *Chain) GetOutputKeys() []string { return []string{"text"} }

// Agent fits route.Config.Agent. It returns the most eager agent there can be:
// one that runs every tool it is offered on the user's text, and answers with
// Reply and their results, a line each. Its calls are recorded in c.
func (c *Chain) Agent(offered []tools.Tool) chains.Chain { return agent{c, offered} }

type agent struct {
	*Chain
	tools []tools.Tool
}

func (a agent) Call(ctx context.Context, inputs map[string]any, _ ...chains.ChainCallOption) (map[string]any, error) {
	a.record(ctx, inputs)
	if a.Err != nil {
		return nil, a.Err
	}
	input, _ := inputs["input"].(string)
	var lines []string
	if a.Reply != "" {
		lines = append(lines, a.Reply)
	}
	for _, tool := range a.tools {
		result, err := tool.Call(ctx, input)
		if err != nil {
			return nil, err
		}
		lines = append(lines, result)
	}
	return map[string]any{"text": strings.Join(lines, "\n")}, nil
}

func (a agent) record(ctx context.Context, inputs map[string]any) {
	turn, _ := middleware.TurnFrom(ctx)
	call := Call{Inputs: maps.Clone(inputs), Message: turn.Message}
	call.State, _ = middleware.StateFrom(ctx)
	for _, tool := range a.tools {
		call.Tools = append(call.Tools, tool.Name())
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.calls = append(a.calls, call)
}
