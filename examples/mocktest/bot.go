// Package mocktest is a small bot with the unit tests that its author might write.
// They need no key and no network:
//
//	go test -v ./examples/mocktest
package mocktest

import (
	"context"
	"fmt"

	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/route"
	"github.com/parley-dst/parley/state"
)

// Ride is what the group must agree on before a taxi is ordered.
type Ride struct{ From, To, Time string }

// NewOrderTaxi returns the tool that orders a taxi, once everyone agrees.
func NewOrderTaxi(schema *state.Schema) (tools.Tool, error) {
	guard := route.Guard{Name: "order_taxi", Description: "Orders the taxi.", Domain: "taxi", Allow: route.AllAgreed}
	return route.NewGuard(schema, guard, func(_ context.Context, ride Ride) (string, error) {
		return fmt.Sprintf("Taxi from %s to %s at %s.", ride.From, ride.To, ride.Time), nil
	})
}

// NewRouter lets an agent quote fares in any talk of taxis, and order one only when asked to.
func NewRouter(schema *state.Schema, agent func([]tools.Tool) chains.Chain) (middleware.Plugin, error) {
	order, err := NewOrderTaxi(schema)
	if err != nil {
		return nil, err
	}
	fares := route.Func("fares", "Gives the taxi tariff.", func(context.Context, string) (string, error) {
		return "Any ride in town costs 12.", nil
	})
	return route.New(schema, route.Config{Agent: agent, Routes: []route.Route{
		{Domain: "taxi", Tools: []tools.Tool{fares}},
		{Domain: "taxi", Intent: "book", Tools: []tools.Tool{order}},
	}})
}
