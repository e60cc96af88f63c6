package state_test

import (
	"fmt"
	"log"
	"time"

	"github.com/parley-dst/parley/state"
)

// An extractor's readings are proposals: Check lets through those that their message bears out.
func ExampleFold() {
	schema, err := state.Starter("outing")
	if err != nil {
		log.Fatal(err)
	}
	messages := []state.Message{
		{ID: "m1", Speaker: "u1", Name: "Ana", Text: "Thai or Greek?"},
		{ID: "m2", Speaker: "u2", Name: "Ben", Text: "not thai"},
	}
	proposed := []state.Reading{
		{Message: "m1", Summary: "Ana offers Thai or Greek", Changes: []state.Change{
			{Op: state.Want, Slot: "cuisine", Value: "thai", Quote: "Thai"},
			{Op: state.Want, Slot: "cuisine", Value: "greek", Quote: "Greek"},
		}},
		{Message: "m2", Summary: "Ben rules out Thai", Changes: []state.Change{
			{Op: state.Veto, Slot: "cuisine", Value: "thai", Quote: "not thai"},
			{Op: state.Want, Slot: "people", Value: "2", Quote: "two of us"},
		}},
	}

	fold := state.NewFold(schema)
	for i, reading := range fold.Check(messages, proposed) {
		fold.Add(state.Entry{Message: &messages[i], Reading: &reading})
	}

	snap := fold.Snapshot()
	goal, _ := snap.Current("restaurant")
	cuisine := goal.Slots["cuisine"]
	fmt.Println(cuisine.Value, "is", cuisine.Status)
	for _, said := range cuisine.Evidence {
		fmt.Printf("%s: %s %s, from %q\n", goal.Name(said.Speaker), said.Op, said.Value, said.Quote)
	}
	fmt.Printf("rejected %s: %s\n", snap.Rejected[0].Slot, snap.Rejected[0].Reason)
	// Output:
	// greek is proposed
	// Ana: want thai, from "Thai"
	// Ana: want greek, from "Greek"
	// Ben: veto thai, from "not thai"
	// rejected people: the quote is not in the message
}

func ExampleDecode() {
	schema, err := state.NewSchema(nil, state.Domain{Name: "dinner", Slots: []state.Slot{
		{Name: "date", Type: state.Date},
		{Name: "budget", Type: state.Number, Merge: state.ByMin},
		{Name: "diet", Merge: state.ByUnion},
	}})
	if err != nil {
		log.Fatal(err)
	}
	now := time.Date(2027, time.March, 4, 18, 0, 0, 0, time.UTC)
	fold := state.NewFold(schema)
	changes, err := fold.CheckApp(now, []state.Change{
		{Speaker: "ana", Op: state.Want, Slot: "date", Value: "tomorrow"},
		{Speaker: "ana", Op: state.Want, Slot: "budget", Value: "$40"},
		{Speaker: "ana", Op: state.Want, Slot: "diet", Value: "vegan"},
		{Speaker: "ben", Op: state.AtMost, Slot: "budget", Value: "thirty"},
		{Speaker: "ben", Op: state.Want, Slot: "diet", Value: "halal"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fold.Add(state.Entry{Time: now, Changes: changes})

	type Dinner struct {
		Date   string  `validate:"required"`
		Budget float64 `validate:"gt=0"`
		Diet   []string
	}
	dinner, err := state.Decode[Dinner](fold.Snapshot().Goals[0])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", dinner)
	// Output: {Date:2027-03-05 Budget:30 Diet:[vegan halal]}
}

func ExampleParseSchema() {
	_, err := state.ParseSchema([]byte(`domains:
  dinner:
    slots:
      cuisine: {type: enum}
      people: {type: integer}`))
	fmt.Println(err)
	// Output:
	// schema:4: domains.dinner.slots.cuisine: an enum needs values
	// schema:5: domains.dinner.slots.people.type: "integer" is not one of [text enum int number bool date time]
}
