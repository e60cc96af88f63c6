package state_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

func TestDecode(t *testing.T) {
	type When struct {
		Date time.Time
		Time string
	}
	type meal struct {
		When
		Guests  int `json:"people,omitempty" validate:"min=2"`
		Budget  float64
		Outside *bool
		Diet    []string
		Dish    map[string]string
		Cuisine state.Decision
		Place   string // in conflict
		Stars   *int   // dontcare
		Area    string `json:"-"`
	}
	r := newRoom(t)
	r.say("ana", want("date", "friday"), want("time", "7pm"), want("people", "4"), want("budget", "12.5"), want("outside", "no"),
		want("diet", "vegan"), want("dish", "soup"), veto("cuisine", "thai"), want("place", "here"), want("area", "Soho"))
	r.say("ben", want("diet", "halal"), want("dish", "pie"), want("place", "there"), state.Change{Op: state.Any, Slot: "stars"})

	got, err := state.Decode[meal](r.goal("g1"))
	require.NoError(t, err)
	assert.Equal(t, meal{
		When:   When{time.Date(2027, time.March, 5, 0, 0, 0, 0, time.UTC), "19:00"},
		Guests: 4, Budget: 12.5, Outside: new(false), Diet: []string{"vegan", "halal"},
		Dish: map[string]string{"ana": "soup", "ben": "pie"}, Cuisine: r.slot("cuisine"),
	}, got)

	slots, err := state.SlotsOf[meal](parse(t, testSchema), "meal")
	require.NoError(t, err)
	assert.Equal(t, []string{"date", "time", "people", "budget", "outside", "diet", "dish", "cuisine", "place", "stars"}, slots)
	_, err = state.SlotsOf[meal](parse(t, testSchema), "taxi")
	assert.ErrorContains(t, err, `field Date matches no slot of domain "taxi"`)
}

func decodeError[T any](t *testing.T, goal state.Goal) error {
	value, err := state.Decode[T](goal)
	assert.Zero(t, value)
	return err
}

func TestDecodeErrorsNameTheirCause(t *testing.T) {
	r := newRoom(t)
	r.say("ana", want("people", "4"), want("budget", "12.5"), want("time", "7pm"))
	goal := r.goal("g1")
	type (
		tooFew struct {
			People int `validate:"min=6"`
		}
		absent struct {
			Place string `validate:"required"`
		}
		badTag struct {
			People int `validate:"nonsense"`
		}
	)
	assert.ErrorContains(t, decodeError[tooFew](t, goal), "People")
	assert.ErrorContains(t, decodeError[absent](t, goal), "Place")
	assert.ErrorContains(t, decodeError[badTag](t, goal), "bad validate tag")
	assert.ErrorContains(t, decodeError[struct{ Budget int }](t, goal), "meal.budget into field Budget")
	assert.ErrorContains(t, decodeError[struct{ Time time.Time }](t, goal), `"19:00" is not a date`)
	assert.ErrorContains(t, decodeError[struct{ *absent }](t, goal), "embeds the pointer")
	assert.ErrorContains(t, decodeError[string](t, goal), "into a struct")
}
