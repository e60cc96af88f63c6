package middleware_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/middleware/llmextract"
	"github.com/parley-dst/parley/state"
)

// constant is a model that does no work of its own.
type constant struct {
	reply   string
	latency time.Duration
}

func (c constant) GenerateContent(context.Context, []llms.MessageContent, ...llms.CallOption) (*llms.ContentResponse, error) {
	time.Sleep(c.latency)
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: c.reply}}}, nil
}

func (c constant) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, c, prompt, options...)
}

// versusBare times a wrapped conversation and a bare one in turn. Both start a
// new conversation after 20 exchanges, since the bare buffer grows without limit.
func versusBare(b *testing.B, config middleware.Config, latency time.Duration) {
	const text = "thai on friday works for me"
	reader := constant{`<T1><sum>takes Thai on Friday</sum><constative/><on>restaurant.find</on>` +
		`<want slot="cuisine" q="thai">thai</want><want slot="date" q="friday">friday</want></T1>`, latency}
	talker := constant{"Thai on Friday it is. What time suits you all?", latency}
	tracker, err := middleware.New(outing, llmextract.New(reader), config)
	require.NoError(b, err)
	bot := tracker.Wrap(conversation(talker))

	var bare chains.Chain
	var spent [2]time.Duration
	for i := 0; b.Loop(); i++ {
		if i%20 == 0 {
			bare = conversation(talker)
		}
		ctx := middleware.WithMessage(b.Context(), state.Message{Room: fmt.Sprint(i / 20), Speaker: fmt.Sprint("u", i%4)})
		for side, chain := range []chains.Chain{bare, bot} {
			start := time.Now()
			_, err := chains.Run(ctx, chain, text)
			spent[side] += time.Since(start)
			require.NoError(b, err)
		}
	}
	b.ReportMetric(float64(spent[0].Microseconds())/float64(b.N), "bare-µs")
	b.ReportMetric(float64(spent[1].Microseconds())/float64(b.N), "wrapped-µs")
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "ratio")
}

func BenchmarkWrappedCall(b *testing.B) { versusBare(b, middleware.Config{}, 0) }

func BenchmarkConcurrentWait(b *testing.B) {
	versusBare(b, middleware.Config{Concurrent: true}, 50*time.Millisecond)
}

func BenchmarkErasure(b *testing.B) {
	for _, size := range []int{1_000, 100_000} {
		c := newChat(b, middleware.Config{})
		oldest := c.say("ana", "want restaurant.people 2")
		c.chatter(size)
		newest := c.say("ana", "want restaurant.people 3")
		c.sync()
		for name, do := range map[string]func(i int){
			"edit newest": func(i int) { c.edit(newest, fmt.Sprint("want restaurant.dish number ", i)) },
			"edit oldest": func(i int) { c.edit(oldest, fmt.Sprint("want restaurant.dish number ", i)) },
			"forget": func(int) {
				require.NoError(b, c.Observe(b.Context(), state.Message{Room: "room", Speaker: "ben", Time: newest.Time, Text: "hello"}))
				require.NoError(b, c.Forget(b.Context(), "room", "ben"))
			},
		} {
			b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					do(i)
					c.sync()
				}
			})
		}
	}
}

func BenchmarkBacklog(b *testing.B) {
	for _, size := range []int{5_000, 50_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				c := newChat(b, middleware.Config{})
				c.chatter(size)
				c.sync()
			}
		})
	}
}
