package route_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/middleware"
	mt "github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/middleware/route"
	"github.com/parley-dst/parley/state"
)

func Example() {
	schema, err := state.Starter("outing")
	if err != nil {
		log.Fatal(err)
	}
	type Ride struct{ From, To, Time string }
	order, err := route.NewGuard(schema, route.Guard{Name: "order_taxi", Description: "Orders the taxi.", Domain: "taxi"},
		func(_ context.Context, ride Ride) (string, error) { return "Ordered for " + ride.Time + ".", nil })
	if err != nil {
		log.Fatal(err)
	}
	router, err := route.New(schema, route.Config{
		Routes: []route.Route{{Domain: "taxi", Intent: "book", Tools: []tools.Tool{order}}},
		Agent:  (&mt.Chain{}).Agent, // runs every tool that it is offered
	})
	if err != nil {
		log.Fatal(err)
	}
	script := (&mt.Extractor{}).
		On("get us a cab home from Luigi's", mt.Label("taxi", "book"), mt.Want("from", "Luigi's"), mt.Want("to", "home")).
		On("at 11pm", mt.Want("time", "11pm"))
	tracker, err := middleware.New(schema, script, middleware.Config{})
	if err != nil {
		log.Fatal(err)
	}
	bot := tracker.Wrap(&mt.Chain{}, router)

	for _, text := range []string{"get us a cab home from Luigi's", "at 11pm", "go on, order it"} {
		reply, err := bot.Answer(context.Background(), state.Message{Room: "friends", Speaker: "ana", Text: text})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(reply.Text)
	}
	// Output:
	// Not done. Still needed: time.
	// Ordered for 23:00.
	// Already done, so not repeated. Ordered for 23:00.
}
