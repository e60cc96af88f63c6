package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/route"
	"github.com/parley-dst/parley/state"
)

// newAssistant sends searching and creating to an agent, and all else to the chat chain.
func newAssistant(extractor middleware.Extractor, chat chains.Chain, agent func([]tools.Tool) chains.Chain) (*middleware.Bot, error) {
	schema, schemaErr := state.Starter("open-domain")
	router, routerErr := route.New(schema, route.Config{Agent: agent, Routes: []route.Route{
		{Intent: "information_seeking", Tools: []tools.Tool{searchWeb, searchImages}},
		{Intent: "creation", Tools: []tools.Tool{generateImage}},
	}})
	tracker, trackerErr := middleware.New(schema, extractor, middleware.Config{Timeout: 2 * time.Minute})
	if err := errors.Join(schemaErr, routerErr, trackerErr); err != nil {
		return nil, err
	}
	return tracker.Wrap(chat, router), nil
}

var (
	searchWeb     = placeholder("search_web", "Searches the web. The input is a query.")
	searchImages  = placeholder("search_images", "Finds an existing photo or picture. The input is a query.")
	generateImage = placeholder("generate_image", "Makes a new picture. The input describes it.")
)

// placeholder is a tool with no service behind it, and says so.
func placeholder(name, description string) tools.Tool {
	return route.Func(name, description, func(_ context.Context, input string) (string, error) {
		return fmt.Sprintf("%s would now run on %q; this example connects it to no service.", name, input), nil
	})
}
