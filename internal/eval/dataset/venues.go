package dataset

import (
	"path/filepath"
	"slices"

	"github.com/parley-dst/parley/state"
)

// wozSchema returns the MultiWOZ schema with its known values, and with the
// merge rule on every slot that has none.
func wozSchema(options Options, merge state.Merge) (*state.Schema, error) {
	schema, err := options.schema("multiwoz")
	if err != nil {
		return nil, err
	}
	known, err := readVenues(options.DB)
	if err != nil {
		return nil, err
	}
	domains := slices.Clone(schema.Domains())
	for d, domain := range domains {
		domains[d].Slots = slices.Clone(domain.Slots)
		for s, slot := range domain.Slots {
			if options.Schema == "" || slot.Merge == "" || slot.Merge == state.ByConsensus {
				slot.Merge = merge
			}
			slot.Values = distinct(slices.Concat(slot.Values, known[SlotKey(domain.Name, slot.Name)]))
			domains[d].Slots[s] = slot
		}
	}
	return state.NewSchema(schema.Intents(), domains...)
}

// readVenues returns the names in MultiWOZ's database by the key of each slot that takes them.
func readVenues(dir string) (map[string][]string, error) {
	if dir == "" {
		return nil, nil
	}
	type row struct{ Name, Food, Departure, Destination string }
	known := map[string][]string{}
	add := func(value string, keys ...string) {
		for _, key := range keys {
			known[key] = append(known[key], value)
		}
	}
	for _, domain := range []string{"restaurant", "hotel", "attraction", "train"} {
		rows, err := readJSON[[]row](filepath.Join(dir, domain+"_db.json"), "a table of the MultiWOZ database (a list of objects)")
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			add(r.Name, domain+"-name", "taxi-departure", "taxi-destination")
			add(r.Food, "restaurant-food")
			add(r.Departure, "train-departure", "train-destination")
			add(r.Destination, "train-departure", "train-destination")
		}
	}
	return known, nil
}

// distinct keeps the first spelling of each value, and drops blanks.
func distinct(values []string) []string {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(values, func(value string) bool {
		key := Squash(value)
		again := seen[key]
		seen[key] = true
		return again
	})
}
