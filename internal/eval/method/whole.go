package method

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/parley-dst/parley/internal/eval/ask"
	"github.com/parley-dst/parley/internal/eval/dataset"
)

// reader labels all the turns that it is given at once.
type reader func(context.Context, []dataset.Turn) []Prediction

// method runs the reader once on the whole dialogue or, if live, once on the
// dialogue up to each user turn, of which only the last label counts.
func (read reader) method(predicts dataset.Aspect, live bool) Method {
	return Method{Predicts: predicts, LookAhead: !live, Track: func(ctx context.Context, dialogue dataset.Dialogue) []Prediction {
		if !live {
			return read(ctx, dialogue.Turns)
		}
		predictions := make([]Prediction, len(dialogue.Turns))
		var group sync.WaitGroup
		for i := range dialogue.Turns {
			group.Go(func() {
				soFar := slices.Clone(dialogue.Turns[:i+1])
				soFar[i].Reply = nil
				predictions[i] = read(ctx, soFar)[i]
			})
		}
		group.Wait()
		return predictions
	}}
}

// wholePrompt asks for an answer to every turn in one call.
type wholePrompt struct {
	system string
	render func([]dataset.Turn) string
	// split returns the parts of a reply by turn number, from 1.
	split func(reply string) map[int]string
	parse func(answer string) Prediction
}

func (p wholePrompt) method(config Config, predicts dataset.Aspect) Method {
	return reader(func(ctx context.Context, turns []dataset.Turn) []Prediction {
		reply, err := ask.Chat(ctx, config.Model, p.system, p.render(turns))
		answers := p.split(reply)
		predictions := make([]Prediction, len(turns))
		for i := range predictions {
			answer, ok := answers[i+1]
			switch {
			case err != nil:
				predictions[i].Err = err
			case !ok:
				predictions[i].Err = fmt.Errorf("the reply has no answer for T%d", i+1)
			default:
				predictions[i] = p.parse(answer)
			}
		}
		return predictions
	}).method(predicts, config.Live)
}
