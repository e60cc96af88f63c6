package route_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/middleware"
	mt "github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/middleware/route"
)

// runTools is an agent that runs its tools and keeps no record.
func runTools(offered []tools.Tool) chains.Chain {
	return chains.NewTransform(func(ctx context.Context, _ map[string]any, _ ...chains.ChainCallOption) (_ map[string]any, err error) {
		var text string
		for _, tool := range offered {
			text, err = tool.Call(ctx, "")
		}
		return map[string]any{"text": text}, err
	}, []string{"input"}, []string{"text"})
}

// BenchmarkRoutedTurn times a whole turn, with a route for each of the 49 open domains and without a router.
func BenchmarkRoutedTurn(b *testing.B) {
	schema := starter(b, "open-domain")
	config := route.Config{Agent: runTools}
	for _, domain := range schema.Domains() {
		config.Routes = append(config.Routes, route.Route{Domain: domain.Name, Intent: "creation", Tools: []tools.Tool{echo(domain.Name)}})
	}
	for name, plugins := range map[string][]middleware.Plugin{"no router": nil, "49 routes": {newRouter(b, schema, config)}} {
		b.Run(name, func(b *testing.B) {
			chat := mt.NewChat(b, schema).Wrap(runTools(nil), plugins...)
			chat.Extractor.On("draw", mt.Label("design", "creation"))
			for b.Loop() {
				chat.Ask("ana", "draw")
			}
		})
	}
}

// BenchmarkGuardedCall times a whole turn that runs a guard, in rooms of two ages.
func BenchmarkGuardedCall(b *testing.B) {
	for _, age := range []int{10, 10_000} {
		for name, turn := range map[string]func(d *dinner, i int) string{
			"books": func(d *dinner, i int) string {
				return d.Ask("ana", "book", mt.OnGoal(fmt.Sprint("g", i+2), book, mt.Want("place", "Luigi's"), mt.Want("date", "friday"), mt.Want("time", "7pm"), mt.Want("people", "4")))
			},
			"amends": func(d *dinner, i int) string {
				return d.Ask("ana", "change", book, mt.Want("people", fmt.Sprint(5+i%2)))
			},
		} {
			b.Run(fmt.Sprintf("%s after %d messages", name, age), func(b *testing.B) {
				d := newDinner(b, nil).plan()
				d.Wrap(runTools(nil), newRouter(b, d.Tracker.Schema(), route.Config{Agent: runTools, Routes: []route.Route{{Tools: []tools.Tool{d.guard}}}}))
				for range age {
					d.Say("ben", "lol")
				}
				d.State()
				for i := 0; b.Loop(); i++ {
					if reply := turn(d, i); reply != fmt.Sprint("ref-", i+1) {
						b.Fatal(reply)
					}
				}
			})
		}
	}
}
