package ask_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/llms"

	"github.com/parley-dst/parley/internal/eval/ask"
	"github.com/parley-dst/parley/internal/eval/ask/asktest"
)

// counting numbers its replies, so that a repeated call shows.
func counting() llms.Model {
	var calls atomic.Int64
	return asktest.Model(func(string, []string) (string, error) { return strconv.FormatInt(calls.Add(1), 10), nil })
}

func chat(t *testing.T, model llms.Model, dir, name, system, input string) string {
	t.Helper()
	cached, err := ask.Cached(model, dir, name)
	require.NoError(t, err)
	reply, err := ask.Chat(t.Context(), cached, system, input)
	require.NoError(t, err)
	return reply
}

func TestTheCacheAnswersOnlyTheSameRequestToTheSameModel(t *testing.T) {
	dir, model := t.TempDir(), counting()
	assert.Equal(t, "1", chat(t, model, dir, "a", "rules", "hi"))
	assert.Equal(t, "1", chat(t, model, dir, "a", "rules", "hi"))
	assert.Equal(t, "2", chat(t, model, dir, "b", "rules", "hi"))
	assert.Equal(t, "3", chat(t, model, dir, "a", "rule", "shi"))
}

func TestADamagedCacheFileIsAskedAgain(t *testing.T) {
	dir, model := t.TempDir(), counting()
	chat(t, model, dir, "a", "rules", "hi")
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	require.Len(t, files, 1)
	require.NoError(t, os.WriteFile(files[0], []byte(`{"text":"1`), 0o600))
	assert.Equal(t, "2", chat(t, model, dir, "a", "rules", "hi"))
}

func TestEqualRequestsAtOnceShareOneReply(t *testing.T) {
	cached, err := ask.Cached(counting(), t.TempDir(), "a")
	require.NoError(t, err)
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() {
			reply, err := ask.Chat(t.Context(), cached, "rules", "hi")
			assert.NoError(t, err)
			assert.Equal(t, "1", reply)
		})
	}
	group.Wait()
}

func TestFailuresAreCountedAndNotCached(t *testing.T) {
	calls := 0
	cached, err := ask.Cached(asktest.Model(func(string, []string) (string, error) {
		switch calls++; calls {
		case 1:
			return "", errors.New("outage")
		case 2:
			return " \n", nil
		}
		return "one two three", nil
	}), t.TempDir(), "a")
	require.NoError(t, err)
	var meter ask.Meter
	for _, fails := range []bool{true, true, false, false} {
		_, err := ask.Chat(t.Context(), meter.Wrap(cached), "be brief", "hello")
		assert.Equal(t, fails, err != nil)
	}
	assert.Equal(t, 3, calls)
	// Each of these words is one token.
	assert.Equal(t, ask.Usage{Calls: 4, Failed: 2, Input: 6, System: 4, Output: 6}, meter.Usage())
}

func TestChatDropsReasoning(t *testing.T) {
	model := asktest.Model(func(string, []string) (string, error) { return "<think>False?</think>\nTrue", nil })
	reply, err := ask.Chat(t.Context(), model, "rules", "hi")
	require.NoError(t, err)
	assert.Equal(t, "True", reply)
}
