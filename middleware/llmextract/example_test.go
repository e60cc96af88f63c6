package llmextract_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tmc/langchaingo/llms/fake"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/llmextract"
	"github.com/parley-dst/parley/state"
)

func Example() {
	// Any llms.Model fits. This one's scripted reply also claims a want that the message lacks.
	model := fake.NewFakeLLM([]string{`<T1><sum>wants Thai</sum><on>restaurant.find</on>
		<want slot="cuisine" q="thai">thai</want><want slot="time" q="at 7pm">7pm</want></T1>`})
	schema, err := state.Starter("outing")
	if err != nil {
		log.Fatal(err)
	}
	tracker, err := middleware.New(schema, llmextract.New(model), middleware.Config{})
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	if err := tracker.Observe(ctx, state.Message{Room: "friends", Speaker: "Ana", Text: "Thai for me"}); err != nil {
		log.Fatal(err)
	}
	snap, err := tracker.Sync(ctx, "friends")
	if err != nil {
		log.Fatal(err)
	}
	dinner, _ := snap.Current("restaurant")
	fmt.Println("cuisine:", dinner.Slots["cuisine"].Value)
	fmt.Println("time:", snap.Rejected[0].Reason)
	// Output:
	// cuisine: thai
	// time: the quote is not in the message
}
