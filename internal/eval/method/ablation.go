package method

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/internal/llm"
	"github.com/parley-dst/parley/prompt"
	"github.com/parley-dst/parley/state"
)

// ablation takes one part out of Parley's prompt, to measure what it buys for
// its tokens. It works around the model, so the product needs no such option.
type ablation struct {
	// instruction matches what asks for the part, in the system text.
	instruction *regexp.Regexp
	// trace matches the part where it comes back in a request. It may be nil.
	trace *regexp.Regexp
	// filler is put at the start of each reading, in place of a part that the checks require.
	filler string
}

var (
	noSummary = ablation{
		instruction: regexp.MustCompile(`(?m)<sum>[^<]*</sum>|^SUM\b.*\n`),
		trace:       regexp.MustCompile(`<sum\b[^>]*>[^<]*</sum>\n?| about="-"`),
		filler:      "<sum>-</sum>",
	}
	noAct = ablation{instruction: regexp.MustCompile(`(?m)<ACT/>|^ACT\b.*\n`)}

	// readingStart also matches <T1/>, which is all there is to say of some messages without a summary.
	readingStart = regexp.MustCompile(`<(T\d+)\b([^<>/]*)(/?)>`)
)

// fits keeps a reworded prompt from being scored as an ablation that removed nothing.
func (a *ablation) fits(schema *state.Schema) error {
	if !a.instruction.MatchString(prompt.System(schema)) {
		return fmt.Errorf("the prompt has nothing that matches %s", a.instruction)
	}
	return nil
}

func (a *ablation) wrap(model llms.Model) llms.Model {
	return llm.Decorate(model, func(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
		messages = slices.Clone(messages)
		for i, message := range messages {
			pattern := a.trace
			if message.Role == llms.ChatMessageTypeSystem {
				pattern = a.instruction
			}
			if pattern != nil {
				messages[i] = llms.TextParts(message.Role, pattern.ReplaceAllString(llm.MessageText(message), ""))
			}
		}
		response, err := model.GenerateContent(ctx, messages, options...)
		if err != nil {
			return nil, err
		}
		for _, choice := range response.Choices {
			choice.Content = readingStart.ReplaceAllStringFunc(choice.Content, a.fill)
		}
		return response, nil
	})
}

func (a *ablation) fill(startTag string) string {
	match := readingStart.FindStringSubmatch(startTag)
	filled := "<" + match[1] + match[2] + ">" + a.filler
	if match[3] != "" {
		filled += "</" + match[1] + ">"
	}
	return filled
}
