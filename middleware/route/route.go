package route

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// Any matches every domain or intent, as does an empty name.
const Any = "*"

// unreadNote keeps the default chain from pretending to do what a route would have done.
const unreadNote = "This message could not be read for now, so nothing that it asks for has been done."

// Route leads messages with a domain and an intent to either a chain or tools.
type Route struct {
	// Domain is a domain of the schema, state.Other or Any.
	Domain string
	// Intent is an intent of that domain, or Any.
	Intent string
	Chain  chains.Chain
	Tools  []tools.Tool
}

// Config describes a router.
type Config struct {
	// Routes are tried in order, for each request that a message makes. If its
	// first match has a Chain, the request goes there; otherwise it gets the
	// Tools of all its matches. A message gets the tools of all its requests, or
	// if there are none, the first of their chains.
	Routes []Route
	// Agent builds the chain that answers one message with its tools. Build it on
	// middleware.Model, so that it sees the history and the state. Nil means that
	// the wrapped chain answers, and takes its tools from ToolsFrom.
	Agent func([]tools.Tool) chains.Chain
	// Logger gets the errors and panics of tools. Nil means slog.Default().
	Logger *slog.Logger
}

// New returns a plugin that routes each turn. The wrapped chain is the default
// route: it answers, with no routed tools, when nothing matches or the state is stale.
func New(schema *state.Schema, config Config) (middleware.Plugin, error) {
	if schema == nil {
		return nil, errors.New("a router needs a schema")
	}
	r := &router{schema: schema, agent: config.Agent, logger: cmp.Or(config.Logger, slog.Default())}
	for i, route := range config.Routes {
		if err := r.add(route); err != nil {
			return nil, fmt.Errorf("route %d (%s/%s): %w", i+1, cmp.Or(route.Domain, Any), cmp.Or(route.Intent, Any), err)
		}
	}
	return r.wrap, nil
}

type router struct {
	schema *state.Schema
	routes []Route // spelt as in the schema, with no Tools
	tools  []*routedTool
	agent  func([]tools.Tool) chains.Chain
	logger *slog.Logger
}

func (r *router) wrap(next middleware.Handler) middleware.Handler {
	return func(ctx context.Context, turn middleware.Turn) (middleware.Reply, error) {
		reading, err := turn.Reading(ctx)
		if err != nil {
			return middleware.Reply{}, err
		}
		var offered Tools
		if reading.Domain == "" || turn.Stale(ctx) {
			turn.Notes = append(slices.Clip(turn.Notes), unreadNote)
		} else if offered, turn.Chain, err = r.choose(requests(reading), turn.Chain); err != nil {
			return middleware.Reply{}, err
		}
		return next(context.WithValue(ctx, toolsKey{}, offered), turn)
	}
}

// requests returns a label for each thing that a message asks.
func requests(reading state.Reading) []state.Label {
	return append([]state.Label{reading.Label}, reading.Also...)
}

// choose returns the tools for a message, and the chain that answers it.
func (r *router) choose(labels []state.Label, fallback chains.Chain) (Tools, chains.Chain, error) {
	var offered Tools
	for _, tool := range r.tools {
		if slices.ContainsFunc(labels, tool.serves) {
			offered = append(offered, tool)
		}
	}
	if len(offered) > 0 {
		chain, err := r.agentFor(offered, fallback)
		return offered, chain, err
	}
	for _, label := range labels {
		if chain := r.chainFor(label); chain != nil {
			return nil, chain, nil
		}
	}
	return nil, fallback, nil
}

// chainFor returns the chain of a label's first match, if that has one.
func (r *router) chainFor(label state.Label) chains.Chain {
	for _, route := range r.routes {
		if r.matches(route, label) {
			return route.Chain
		}
	}
	return nil
}

func (r *router) agentFor(offered Tools, wrapped chains.Chain) (chains.Chain, error) {
	if r.agent == nil {
		if _, fixed := wrapped.(*agents.Executor); fixed {
			return nil, errors.New("the wrapped agent's tools are fixed, so routed ones cannot reach it: set route.Config.Agent")
		}
		return wrapped, nil
	}
	if agent := r.agent(slices.Clone(offered)); agent != nil {
		return agent, nil
	}
	return nil, errors.New("route.Config.Agent returned no chain")
}

func (r *router) matches(route Route, label state.Label) bool {
	if route.Domain != Any && route.Domain != label.Domain {
		return false
	}
	if route.Intent == Any || route.Intent == label.Intent {
		return true
	}
	intent, ok := r.schema.Intent(label.Domain, route.Intent) // two domains may spell one intent differently
	return ok && intent.Name == label.Intent
}
