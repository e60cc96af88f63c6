package offline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/parley-dst/parley/adapters/offline"
	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
)

func Example() {
	ctx := context.Background()
	schema, err := state.Starter("outing")
	if err != nil {
		log.Fatal(err)
	}
	tracker, err := middleware.New(schema, offline.New(), middleware.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer tracker.Close(ctx)

	for _, said := range [][2]string{{"ana", "Dinner at 7? I fancy Thai"}, {"ben", "7 works, but no Thai please"}} {
		if err := tracker.Observe(ctx, state.Message{Room: "friends", Speaker: said[0], Text: said[1]}); err != nil {
			log.Print(err)
		}
	}
	snap, err := tracker.Sync(ctx, "friends")
	if err != nil {
		log.Print(err)
	}
	dinner, _ := snap.Current("restaurant")
	fmt.Println("time:", dinner.Slots["time"].Status, dinner.Slots["time"].Value)
	fmt.Println("cuisine:", dinner.Slots["cuisine"].Status)
	// Output:
	// time: agreed 19:00
	// cuisine: conflict
}
