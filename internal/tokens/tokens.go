// Package tokens counts tokens offline with the o200k vocabulary, so that costs
// compare across providers, including those that report no usage.
package tokens

import (
	"fmt"
	"sync"

	"github.com/tiktoken-go/tokenizer/codec"
)

var o200k = sync.OnceValue(codec.NewO200kBase)

// Count returns the number of tokens in text. It is safe for concurrent use.
func Count(text string) int {
	n, err := o200k().Count(text)
	if err != nil {
		// The splitter fails only on a time-out, and it is given none.
		panic(fmt.Sprintf("tokens: %v", err))
	}
	return n
}
