package route_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/tools"

	"github.com/parley-dst/parley/middleware"
	mt "github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/middleware/route"
	"github.com/parley-dst/parley/state"
)

var book = mt.Label("restaurant", "book")

type booking struct {
	Place, Date, Time string
	People            int
}

func starter(t testing.TB, name string) *state.Schema {
	t.Helper()
	schema, err := state.Starter(name)
	require.NoError(t, err)
	return schema
}

func newRouter(t testing.TB, schema *state.Schema, config route.Config) middleware.Plugin {
	t.Helper()
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	router, err := route.New(schema, config)
	require.NoError(t, err)
	return router
}

func newGuard[T any](t testing.TB, schema *state.Schema, config route.Guard, act func(context.Context, T) (string, error)) tools.Tool {
	t.Helper()
	guard, err := route.NewGuard(schema, config, act)
	require.NoError(t, err)
	return guard
}

// echo is a tool that answers with its name.
func echo(name string) tools.Tool {
	return route.Func(name, "The "+name+" tool.", func(context.Context, string) (string, error) { return name + " ran", nil })
}

// venue is the outside service that a guard protects.
type venue struct {
	mu       sync.Mutex
	bookings []booking
	requests []route.Request
	// during, if set, runs within each call and may fail it.
	during func(context.Context) error
}

func (v *venue) book(ctx context.Context, b booking) (string, error) {
	v.mu.Lock()
	v.bookings, v.requests = append(v.bookings, b), append(v.requests, route.RequestFrom(ctx))
	n := len(v.bookings)
	v.mu.Unlock()
	if v.during != nil {
		if err := v.during(ctx); err != nil {
			return "", err
		}
	}
	return fmt.Sprint("ref-", n), nil
}

func (v *venue) calls() []booking {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.bookings)
}

// dinner is a chat whose bot books a table whenever it is offered the tool.
type dinner struct {
	*mt.Chat
	venue  *venue
	agent  *mt.Chain
	guard  tools.Tool
	router middleware.Plugin
}

func newDinner(t testing.TB, allow route.Rule) *dinner {
	t.Helper()
	return dinnerIn(t, mt.NewChat(t, starter(t, "outing")), allow)
}

func dinnerIn(t testing.TB, chat *mt.Chat, allow route.Rule) *dinner {
	t.Helper()
	d, schema := &dinner{Chat: chat, venue: &venue{}, agent: &mt.Chain{}}, chat.Tracker.Schema()
	d.guard = newGuard(t, schema, route.Guard{Name: "book_table", Domain: "restaurant", Allow: allow}, d.venue.book)
	d.router = newRouter(t, schema, route.Config{
		Agent:  d.agent.Agent,
		Routes: []route.Route{{Domain: "restaurant", Intent: "book", Tools: []tools.Tool{d.guard}}},
	})
	d.Wrap(&mt.Chain{Reply: "default"}, d.router)
	return d
}

// plan has Ana propose a whole dinner, and Ben take the time.
func (d *dinner) plan() *dinner {
	d.Say("ana", "Luigi's on Friday at 7pm, four of us", wants("Luigi's", "friday"))
	d.Say("ben", "7pm works", mt.Want("time", "7pm"))
	return d
}

var planned = booking{"Luigi's", "2027-03-05", "19:00", 4}

func wants(place, day string) mt.Meaning {
	return mt.OnGoal("", mt.Label("restaurant", "find"), mt.Want("place", place), mt.Want("date", day), mt.Want("time", "7pm"), mt.Want("people", "4"))
}

func (d *dinner) resize(people int) {
	d.Say("ana", fmt.Sprint("we are ", people), mt.Want("people", fmt.Sprint(people)))
}
