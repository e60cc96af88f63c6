//go:build unix

package cli

import (
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// interrupt runs the command as a process, and signals it some time after its
// nth model call arrives. With no delay, that call is never answered.
func interrupt(t *testing.T, signal os.Signal, nth int, delay time.Duration, args ...string) result {
	started := make(chan *os.Process, 1)
	m := newModel(t, func(call int, _ string, _ http.ResponseWriter, r *http.Request) bool {
		if call == nth {
			process := <-started
			time.AfterFunc(delay, func() { _ = process.Signal(signal) }) // it may have finished
			if delay == 0 {
				<-r.Context().Done()
			}
		}
		return false
	})
	var stderr strings.Builder
	cmd := process(t, m.flags(args...)...)
	cmd.Stderr = &stderr
	require.NoError(t, cmd.Start())
	started <- cmd.Process
	_ = cmd.Wait() // the status tells
	return result{status: cmd.ProcessState.ExitCode(), err: stderr.String()}
}

func TestAKilledRunEndsAsACleanOne(t *testing.T) {
	path, m := save(t, "chat.jsonl", eventful(2)), newModel(t, nil)
	args := func(store string) []string {
		return []string{"track", "--schema", outing, "--json", "--store", store, path}
	}
	clean := parley(t, "", m.flags(args(newStore(t))...)...).ok(t)
	require.Equal(t, "greek", clean.value(t, "cuisine"))
	require.Equal(t, "18:00", clean.value(t, "time"))

	random := rand.New(rand.NewPCG(1, 2))
	for nth := range int(m.calls.Load()) {
		store := newStore(t)
		interrupt(t, os.Kill, nth+1, time.Duration(nth%2*random.IntN(8000))*time.Microsecond, args(store)...)
		interrupt(t, os.Kill, 1, time.Duration(random.IntN(8000))*time.Microsecond, args(store)...)
		assert.Equal(t, clean.out, parley(t, "", m.flags(args(store)...)...).ok(t).out, "killed at call %d", nth+1)
	}
}

func TestCtrlCLeavesTheStoreWhole(t *testing.T) {
	store, chat := newStore(t), eventful(1)
	got := interrupt(t, os.Interrupt, 2, 0, "track", "--schema", outing, "--store", store, save(t, "chat.jsonl", chat))
	assert.Equal(t, exitInterrupted, got.status)
	assert.Contains(t, got.err, "interrupted")
	assert.True(t, stored(t, store).ok(t).rooms(t)[0].Stale)

	m := newModel(t, nil)
	assert.Equal(t, track(t, chat, m.flags()...).ok(t).out, track(t, chat, m.flags("--store", store)...).ok(t).out)
}
