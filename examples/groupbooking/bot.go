package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/route"
	"github.com/parley-dst/parley/state"
)

// newBot wraps an ordinary conversation chain. Only a request to book goes to an agent with tools.
func newBot(extractor middleware.Extractor, model llms.Model, config middleware.Config) (*middleware.Bot, error) {
	schema, err := state.Starter("outing")
	if err != nil {
		return nil, err
	}
	book, bookErr := route.NewGuard(schema, route.Guard{
		Name: "book_table", Description: "Books the table, or changes the booking.", Domain: "restaurant",
	}, bookTable)
	cancel, cancelErr := route.NewGuard(schema, route.Guard{
		Name: "cancel_table", Description: "Cancels the booking.", Domain: "restaurant", Undo: true, Allow: route.OwnerOnly,
	}, cancelTable)
	if err := errors.Join(bookErr, cancelErr); err != nil {
		return nil, err
	}
	router, err := route.New(schema, route.Config{
		Routes: []route.Route{{Domain: "restaurant", Intent: "book", Tools: []tools.Tool{book, cancel}}},
		Agent: func(offered []tools.Tool) chains.Chain {
			return agents.NewExecutor(agents.NewConversationalAgent(middleware.Model(model), offered))
		},
	})
	if err != nil {
		return nil, err
	}
	tracker, err := middleware.New(schema, extractor, config)
	if err != nil {
		return nil, err
	}
	return tracker.Wrap(chains.NewConversation(model, memory.NewConversationBuffer()), router), nil
}

// Booking is filled from what the group agreed, a field for each slot.
type Booking struct {
	Place  string
	Date   time.Time
	Time   string
	People int
}

// bookTable only pretends. A real one would send the restaurant request.Key as its idempotency key.
func bookTable(ctx context.Context, b Booking) (string, error) {
	verb := "Booked"
	if request := route.RequestFrom(ctx); request.Earlier != nil {
		verb = "Changed to"
	}
	return fmt.Sprintf("%s %s for %d on %s at %s.", verb, b.Place, b.People, b.Date.Format("Monday 2 January"), b.Time), nil
}

func cancelTable(ctx context.Context, _ struct{}) (string, error) {
	return fmt.Sprintf("Cancelled %q", route.RequestFrom(ctx).Earlier.Result), nil
}
