package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	mt "github.com/parley-dst/parley/middleware/middlewaretest"
	"github.com/parley-dst/parley/state"
)

func TestEachMessageGetsTheToolsOfItsIntent(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), nil, &out))
	assert.Equal(t, []string{
		"(an agent with search_web and search_images)",
		"(plain chat, with no tools)",
		"(an agent with search_web and search_images)",
		"(an agent with generate_image)",
	}, regexp.MustCompile(`\(.*\)`).FindAllString(out.String(), -1))
}

func TestTheDomainDoesNotMatter(t *testing.T) {
	script := (&mt.Extractor{}).On("a cat, please", mt.Label("pets_and_animals", "creation"))
	bot, err := newAssistant(script, &mt.Chain{}, (&mt.Chain{}).Agent)
	require.NoError(t, err)
	reply, err := bot.Answer(t.Context(), state.Message{Room: "session", Speaker: "user", Text: "a cat, please"})
	require.NoError(t, err)
	assert.Contains(t, reply.Text, `generate_image would now run on "a cat, please"`)
}
