package route

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/state"
)

// ErrNothingDone marks a tool's error as a definite failure, such as a full
// restaurant. The agent is told its text, and a guard lets the tool try again.
// The text of any other error is only logged, since it may hold a secret.
var ErrNothingDone = errors.New("nothing was done")

// Func makes a tool of a function that takes the agent's input. For a tool that
// changes anything, use NewGuard.
func Func(name, description string, run func(ctx context.Context, input string) (string, error)) tools.Tool {
	return &funcTool{name, description, run}
}

type funcTool struct {
	name, description string
	run               func(context.Context, string) (string, error)
}

func (f *funcTool) Name() string        { return f.name }
func (f *funcTool) Description() string { return f.description }

func (f *funcTool) Call(ctx context.Context, input string) (string, error) { return f.run(ctx, input) }

// Tools are the tools routed to one message. They report failures in words,
// since an error would abort an agent's run.
type Tools []tools.Tool

type toolsKey struct{}

// ToolsFrom returns the tools routed to the message being answered, for a chain
// that calls the model itself. It is empty on the default route.
func ToolsFrom(ctx context.Context) Tools {
	offered, _ := ctx.Value(toolsKey{}).(Tools)
	return slices.Clone(offered)
}

// Definitions returns the tools for llms.WithTools. Each takes one string, "input",
// unless it has a method Parameters() any that returns its own JSON Schema.
func (ts Tools) Definitions() []llms.Tool {
	var definitions []llms.Tool
	for _, tool := range ts {
		parameters := ownParameters(tool)
		if parameters == nil {
			parameters = map[string]any{
				"type": "object", "required": []string{"input"},
				"properties": map[string]any{"input": map[string]any{"type": "string"}},
			}
		}
		definitions = append(definitions, llms.Tool{
			Type:     "function",
			Function: &llms.FunctionDefinition{Name: tool.Name(), Description: tool.Description(), Parameters: parameters},
		})
	}
	return definitions
}

// Call runs the tool that a model chose from Definitions, and returns the message
// that answers it. A tool with its own Parameters gets the arguments as JSON.
func (ts Tools) Call(ctx context.Context, call llms.ToolCall) llms.MessageContent {
	var function llms.FunctionCall
	if call.FunctionCall != nil {
		function = *call.FunctionCall
	}
	response := llms.ToolCallResponse{ToolCallID: call.ID, Name: function.Name, Content: ts.run(ctx, function)}
	return llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{response}}
}

func (ts Tools) run(ctx context.Context, function llms.FunctionCall) string {
	i := slices.IndexFunc(ts, func(tool tools.Tool) bool { return strings.EqualFold(tool.Name(), function.Name) })
	if i < 0 {
		return notOffered(function.Name)
	}
	input := function.Arguments
	var arguments struct{ Input *string }
	if ownParameters(ts[i]) == nil && json.Unmarshal([]byte(input), &arguments) == nil && arguments.Input != nil {
		input = *arguments.Input
	}
	return inWords(ctx, ts[i], input)
}

func ownParameters(tool tools.Tool) any {
	if routed, ok := tool.(*routedTool); ok {
		tool = routed.Tool
	}
	if typed, ok := tool.(interface{ Parameters() any }); ok {
		return typed.Parameters()
	}
	return nil
}

// routedTool is a tool with the routes that lead to it.
type routedTool struct {
	tools.Tool
	routes []Route
	router *router
}

// routedKey finds the routedTool that is running.
type routedKey struct{}

// serves reports that a request is routed to the tool.
func (t *routedTool) serves(label state.Label) bool {
	return slices.ContainsFunc(t.routes, func(r Route) bool { return t.router.matches(r, label) }) && t.router.chainFor(label) == nil
}

// Call refuses in a turn that was not offered the tool, as when an agent is kept from an earlier one.
func (t *routedTool) Call(ctx context.Context, input string) (string, error) {
	if !slices.Contains(ToolsFrom(ctx), tools.Tool(t)) {
		return notOffered(t.Name()), nil
	}
	return inWords(context.WithValue(ctx, routedKey{}, t), t.Tool, input), nil
}

func notOffered(name string) string {
	return notDone(fmt.Sprintf("No tool named %.64q is available for this message.", name))
}

func notDone(reason string) string { return "Not done. " + reason }

// inWords runs a tool, and returns its result or says that it failed.
func inWords(ctx context.Context, tool tools.Tool, input string) string {
	result, err := recovered(func() (string, error) { return tool.Call(ctx, input) })
	switch {
	case err == nil:
		return result
	case errors.Is(err, ErrNothingDone):
		return declined(tool.Name(), err)
	default:
		logFailure(ctx, "parley: a tool failed", tool.Name(), "error", err)
		return fmt.Sprintf("The tool %s failed and gave no result.", tool.Name())
	}
}

func declined(tool string, err error) string { return notDone(fmt.Sprintf("%s says: %v", tool, err)) }

// recovered turns a panic in the app's code into an error.
func recovered[T any](run func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return run()
}

func logFailure(ctx context.Context, message, tool string, attributes ...any) {
	logger := slog.Default()
	if routed, ok := ctx.Value(routedKey{}).(*routedTool); ok {
		logger = routed.router.logger
	}
	logger.With("tool", tool).WarnContext(ctx, message, attributes...)
}
