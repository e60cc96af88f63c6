package main

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/middleware"
	mt "github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/state"
)

func Example() {
	main()
	// Output:
	// Ana: Dinner on Friday at 7pm?
	// Bot: (a model would answer, with the notes [])
	// Ben: Friday works. I'm vegan
	// Bot: (a model would answer, with the notes ["Suggest only places that serve vegan food."])
	// Ana: /status
	// Bot: Still needed: place, people. No answer on time yet from Ben.
}

func TestPlugins(t *testing.T) {
	schema, err := state.Starter("outing")
	require.NoError(t, err)
	chain := &mt.Chain{}
	chat := mt.NewChat(t, schema).Wrap(chain, statusCommand, mindDiets)

	assert.Equal(t, "No dinner is planned.", chat.Ask("ana", "/status"))
	assert.Empty(t, chain.Calls())

	chat.Ask("ben", "halal only", mt.Want("restaurant.diet", "halal"))
	assert.Contains(t, chain.Last().Inputs[middleware.StateKey], "serve halal food")

	chat.Extractor.Fail(errors.New("down"))
	assert.Contains(t, chat.Ask("ana", "/status"), "not caught up")
}
