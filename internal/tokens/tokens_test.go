package tokens_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/parley-dst/parley/internal/tokens"
)

func TestCount(t *testing.T) {
	assert.Zero(t, tokens.Count(""))
	assert.Equal(t, 4, tokens.Count("Hello, world!"))
	// OpenAI's token counting guide gives 8 for o200k, against 9 for cl100k.
	assert.Equal(t, 8, tokens.Count("お誕生日おめでとう"))
	assert.Positive(t, tokens.Count("\xff"))
}
