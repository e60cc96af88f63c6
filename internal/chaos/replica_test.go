package chaos

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tmc/langchaingo/chains"

	"github.com/parley-dst/parley/internal/storeurl"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

// A process with these variables is a replica instead of a test.
const (
	storeVariable    = "PARLEY_CHAOS_STORE"
	bookingsVariable = "PARLEY_CHAOS_BOOKINGS"
)

const (
	// bookIt addresses the bot. Any other message is a want, such as "from gate 7".
	bookIt = "book the taxi"

	faultRate = 0.2
)

func TestMain(m *testing.M) {
	if address := os.Getenv(storeVariable); address != "" {
		log.Fatal(serve(address, os.Getenv(bookingsVariable)))
	}
	os.Exit(m.Run())
}

// serve runs a bot that takes webhooks, after printing where it listens.
func serve(address, bookingsPath string) error {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // Ends with the test, however that ends.
		os.Exit(0)
	}()
	rooms, _, err := storeurl.Open(context.Background(), address)
	if err != nil {
		return err
	}
	tracker, err := newTracker(middleware.Config{Store: rooms, ReadAfter: 20 * time.Millisecond})
	if err != nil {
		return err
	}
	bookings, err := os.OpenFile(bookingsPath, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	bot := tracker.Wrap(chains.NewTransform(booker{bookings}.answer, []string{"input"}, []string{"output"}))

	http.Handle("/message", handle(func(ctx context.Context, message state.Message) (any, error) {
		if message.Text != bookIt {
			return "", tracker.Observe(ctx, message)
		}
		reply, err := bot.Answer(ctx, message)
		return reply.Text, err
	}))
	http.Handle("/edit", handle(func(ctx context.Context, message state.Message) (any, error) {
		return "", tracker.Edit(ctx, message)
	}))
	http.Handle("/delete", handle(func(ctx context.Context, message state.Message) (any, error) {
		return "", tracker.Delete(ctx, message.Room, message.ID)
	}))
	http.Handle("/sync", handle(func(ctx context.Context, room string) (any, error) { return tracker.Sync(ctx, room) }))

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())
	return http.Serve(listener, nil)
}

func newTracker(config middleware.Config) (*middleware.Tracker, error) {
	schema, err := state.Starter("outing")
	if err != nil {
		return nil, err
	}
	config.Logger = slog.New(slog.DiscardHandler)
	return middleware.New(schema, flakyModel{}, config)
}

func handle[Request any](do func(context.Context, Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var (
			request Request
			result  any
		)
		err := json.NewDecoder(r.Body).Decode(&request)
		if err == nil {
			result, err = do(r.Context(), request)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_ = json.NewEncoder(w).Encode(result) // The sender tries again.
	}
}

// flakyModel reads messages correctly, except that some of its calls fail or are cut short.
type flakyModel struct{}

func (flakyModel) Extract(_ context.Context, batch state.Batch) (middleware.Extraction, error) {
	time.Sleep(rand.N(3 * time.Millisecond)) // Long enough for another replica to get in between.
	var readings []state.Reading
	for _, message := range batch.Unread() {
		reading := state.Reading{Message: message.ID, Summary: "about the taxi", Label: state.Label{Domain: "taxi"}}
		if slot, place, _ := strings.Cut(message.Text, " "); message.Text != bookIt {
			reading.Changes = []state.Change{{Op: state.Want, Slot: slot, Value: place, Quote: place}}
		}
		readings = append(readings, reading)
	}
	switch luck := rand.Float64(); {
	case luck < faultRate/3:
		return middleware.Extraction{}, middleware.ErrUnavailable
	case luck < faultRate*2/3:
		return middleware.Extraction{}, errors.New("the reply is garbled")
	case luck < faultRate:
		readings = readings[:len(readings)/2]
	}
	return middleware.Extraction{Readings: readings}, nil
}

// booker is a guarded tool. Each booking is a line in a file, which outlives the process.
type booker struct{ bookings io.Writer }

var errNotReady = errors.New("not ready")

func (b booker) answer(ctx context.Context, _ map[string]any, _ ...chains.ChainCallOption) (map[string]any, error) {
	turn, _ := middleware.TurnFrom(ctx)
	tracker, room := turn.Tracker(), turn.Message.Room
	action, err := tracker.Claim(ctx, room, func(snap state.Snapshot) (state.Action, error) {
		goal, ok := snap.Current("taxi")
		if !ok || snap.Stale || goal.Slots["from"].Value.IsZero() {
			return state.Action{}, errNotReady
		}
		// No pick-up place is named twice, edited or deleted, so no key may ever run twice.
		return state.Action{Key: room + "/" + goal.Digest("from"), Goal: goal.ID, Tool: "book", Slots: []string{"from"}}, nil
	})
	if err != nil {
		return map[string]any{"output": "not booked: " + err.Error()}, nil //nolint:nilerr // A refusal is an answer.
	}
	time.Sleep(rand.N(5 * time.Millisecond))
	if _, err := fmt.Fprintln(b.bookings, action.Key); err != nil {
		return nil, err
	}
	time.Sleep(rand.N(5 * time.Millisecond))
	return map[string]any{"output": "booked " + action.Key}, tracker.Resolve(ctx, room, action.Key, state.Succeeded, "booked")
}
