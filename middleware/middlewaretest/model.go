package middlewaretest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tmc/langchaingo/llms"
)

// Model is an llms.Model that answers from a script and records its requests.
// A call past the end of the script fails. It is safe for concurrent use.
type Model struct {
	mu        sync.Mutex
	script    []Response
	otherwise func(Request) Response
	requests  []Request
}

// Response is one scripted answer: text, a tool call, or a failure.
type Response struct {
	Text string
	// Tool names a function to call, and Arguments is the JSON for it.
	Tool, Arguments string
	Err             error
}

// Request is one call that a Model received.
type Request struct {
	Messages []llms.MessageContent
	Options  llms.CallOptions
}

// NewModel returns a model that answers with the texts, in order.
func NewModel(texts ...string) *Model {
	m := &Model{}
	for _, text := range texts {
		m.Then(Response{Text: text})
	}
	return m
}

// Then adds to the script.
func (m *Model) Then(responses ...Response) *Model {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = append(m.script, responses...)
	return m
}

// Otherwise answers every call past the end of the script. It suits calls whose
// order is not known, and may run for several at once.
func (m *Model) Otherwise(respond func(Request) Response) *Model {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.otherwise = respond
	return m
}

// Requests returns the calls so far, oldest first.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Call implements llms.Model.
func (m *Model) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, m, prompt, options...)
}

// GenerateContent implements llms.Model. A streaming caller gets the text a word at a time.
func (m *Model) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	request := newRequest(messages, options)
	respond, number := m.next(request)
	response := respond(request)
	if response.Err != nil {
		return nil, response.Err
	}
	choice := &llms.ContentChoice{Content: response.Text, StopReason: "stop"}
	if response.Tool != "" {
		choice.FuncCall = &llms.FunctionCall{Name: response.Tool, Arguments: response.Arguments}
		choice.ToolCalls = []llms.ToolCall{{ID: fmt.Sprint("call_", number), Type: "function", FunctionCall: choice.FuncCall}}
		choice.StopReason = "tool_calls"
	}
	return request.deliver(ctx, choice)
}

// next records a request, and returns what answers it and its number.
func (m *Model) next(request Request) (func(Request) Response, int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	number := len(m.requests)
	response := Response{Err: fmt.Errorf("the scripted model has no answer for call %d", number)}
	if len(m.script) > 0 {
		response, m.script = m.script[0], m.script[1:]
	} else if m.otherwise != nil {
		return m.otherwise, number
	}
	return func(Request) Response { return response }, number
}

func newRequest(messages []llms.MessageContent, options []llms.CallOption) Request {
	request := Request{Messages: slices.Clone(messages)}
	for _, option := range options {
		option(&request.Options)
	}
	return request
}

// deliver streams the choices' text, if the request asks for that, and returns them.
func (r Request) deliver(ctx context.Context, choices ...*llms.ContentChoice) (*llms.ContentResponse, error) {
	for _, choice := range choices {
		if r.Options.StreamingFunc == nil || choice.Content == "" {
			continue
		}
		for word := range strings.SplitAfterSeq(choice.Content, " ") {
			if err := r.Options.StreamingFunc(ctx, []byte(word)); err != nil {
				return nil, err
			}
		}
	}
	return &llms.ContentResponse{Choices: choices}, nil
}

// Text returns the whole prompt, each part after its role. Parts other than text are JSON.
func (r Request) Text() string {
	var lines []string
	for _, message := range r.Messages {
		for _, part := range message.Parts {
			text, ok := part.(llms.TextContent)
			if !ok {
				data, _ := json.Marshal(part) // langchaingo's parts are plain data
				text.Text = string(data)
			}
			lines = append(lines, string(message.Role)+": "+text.Text)
		}
	}
	return strings.Join(lines, "\n")
}

// Tools returns the names offered through llms.WithTools or llms.WithFunctions.
func (r Request) Tools() []string {
	var names []string
	for _, tool := range r.Options.Tools {
		if tool.Function != nil {
			names = append(names, tool.Function.Name)
		}
	}
	for _, function := range r.Options.Functions {
		names = append(names, function.Name)
	}
	return names
}
