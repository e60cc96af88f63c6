package middleware

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/callbacks"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/memory"
	"github.com/tmc/langchaingo/schema"
)

// Variables that a wrapped chain's template may name.
const (
	StateKey   = "parley_state"   // the state in words, and what to ask next
	HistoryKey = "parley_history" // the room's latest messages, with names
)

// agentHistoryKey is where langchaingo's conversational agent prints history, even without a memory.
const agentHistoryKey = "history"

// runChain is the innermost Handler.
func runChain(ctx context.Context, turn Turn) (Reply, error) {
	if turn.exchange == nil {
		return Reply{}, errNoExchange
	}
	v := view{Chain: turn.Chain, memory: memory.NewSimple()}
	if perRoom := turn.Tracker().config.Memory; perRoom != nil {
		v.memory, v.ownMemory = perRoom(turn.room.name), true
	} else if len(memoryKeys(turn.Chain)) > 1 {
		return Reply{}, errors.New("the chain's memory has several variables, which the room's history cannot replace: set Config.Memory")
	}
	if shared := nestedMemory(reflect.ValueOf(turn.Chain), 0); shared != nil {
		return Reply{}, fmt.Errorf("a chain inside the wrapped one has a %s, which all rooms would share: wrap that chain too", shared)
	}
	var err error
	if v.briefing, err = brief(ctx, turn); err != nil {
		return Reply{}, err
	}
	s := turnScope(ctx, turn)
	s.briefing = v.briefing
	outputs, err := chains.Call(s.on(ctx), v, withText(turn), turn.Options...)
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{Outputs: maps.Clone(outputs)}
	if keys := turn.Chain.GetOutputKeys(); len(keys) > 0 {
		if text, ok := outputs[keys[0]].(string); ok {
			delete(reply.Outputs, keys[0])
			reply.Text = text
		} else {
			reply.Text = fmt.Sprint(outputs[keys[0]])
		}
	}
	return reply, nil
}

// withText returns the turn's inputs, with the user's text under the key that the chain lacks.
func withText(turn Turn) map[string]any {
	keys := inputKeys(turn.Chain)
	missing := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return turn.Inputs[key] != nil })
	if len(missing) != 1 {
		return turn.Inputs
	}
	inputs := map[string]any{missing[0]: turn.text}
	if len(keys) > 1 {
		maps.Copy(inputs, turn.Inputs)
	}
	return inputs
}

func memoryKeys(chain chains.Chain) []string {
	if m := chain.GetMemory(); m != nil {
		return m.MemoryVariables(context.Background())
	}
	return nil
}

// inputKeys returns the keys that a chain needs from its caller.
func inputKeys(chain chains.Chain) []string {
	remembered := memoryKeys(chain)
	return slices.DeleteFunc(slices.Clone(chain.GetInputKeys()), func(key string) bool {
		return key == StateKey || key == HistoryKey || slices.Contains(remembered, key)
	})
}

// view is a chain as one room sees it for one call. It adds the state inside
// Call, where neither callbacks nor a memory's SaveContext take it for input.
type view struct {
	chains.Chain
	memory    schema.Memory
	ownMemory bool // from Config.Memory
	briefing  *briefing
}

func (v view) GetMemory() schema.Memory { return v.memory }

func (v view) GetInputKeys() []string { return inputKeys(v.Chain) }

func (v view) GetCallbackHandler() callbacks.Handler {
	if haver, ok := v.Chain.(callbacks.HandlerHaver); ok {
		return haver.GetCallbackHandler()
	}
	return nil
}

func (v view) Call(ctx context.Context, values map[string]any, options ...chains.ChainCallOption) (map[string]any, error) {
	key, keys := agentHistoryKey, memoryKeys(v.Chain)
	if len(keys) > 0 {
		key = keys[0]
	}
	if !v.ownMemory && (len(keys) > 0 || values[key] == nil) {
		values[key] = v.briefing.transcript
		if returnsMessages(v.Chain.GetMemory()) {
			values[key] = v.briefing.chatMessages()
		}
	}
	if !slices.Contains(v.Chain.GetInputKeys(), StateKey) {
		switch history := values[key].(type) {
		case string:
			values[key] = strings.TrimPrefix(history+"\n"+v.briefing.state, "\n")
		case []llms.ChatMessage:
			values[key] = append(slices.Clip(history), llms.SystemChatMessage{Content: v.briefing.state})
		}
	}
	values[StateKey], values[HistoryKey] = v.briefing.state, v.briefing.transcript
	return v.Chain.Call(ctx, values, options...)
}
