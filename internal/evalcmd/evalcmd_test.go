package evalcmd

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	data = "../eval/testdata/"
	woz  = data + "woz/dialogues.json"
)

// serve answers the real OpenAI client. An empty answer is a server error. It
// returns the model's flags and a count of its calls.
func serve(t *testing.T, answer func(request string) string) ([]string, *atomic.Int64) {
	t.Helper()
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		request, _ := io.ReadAll(r.Body)
		reply := answer(string(request))
		if reply == "" {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": map[string]any{"content": reply}}}})
	}))
	t.Cleanup(server.Close)
	return []string{"--model", "openai:test", "--base-url", server.URL, "--cache", t.TempDir()}, &calls
}

func execute(ctx context.Context, cmd *cobra.Command, model []string, args ...string) (string, error) {
	var out bytes.Buffer
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	cmd.SetArgs(append(args, model...))
	err := cmd.ExecuteContext(ctx)
	return out.String(), err
}

func object(t *testing.T, text string) (fields map[string]any) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &fields))
	return fields
}

// firstTurns is right on the first turn of the restaurant dialogue and on both of the hotel one.
func firstTurns(request string) string {
	list := func(turn, slots string) string {
		return "<" + turn + "><updated_slot_value>" + slots + "</updated_slot_value></" + turn + ">"
	}
	if strings.Contains(request, "I want thai") {
		const slots = `["restaurant-food=thai", "restaurant-area=centre"]`
		return list("T1", slots) + list("T2", slots) + list("T3", slots)
	}
	const slots = `"hotel-area=east", "hotel-parking=yes"`
	return list("T1", slots) + list("T2", slots+`, "hotel-price_range=dontcare"`)
}

func TestARunFailsResumesAndIsCompared(t *testing.T) {
	var down atomic.Bool
	down.Store(true)
	model, calls := serve(t, func(request string) string {
		if down.Load() && strings.Contains(request, "Any price") {
			return ""
		}
		return firstTurns(request)
	})
	scores, wrong := filepath.Join(t.TempDir(), "scores.jsonl"), filepath.Join(t.TempDir(), "errors.txt")
	run := func(args ...string) (string, error) {
		return execute(t.Context(), Eval(), model, append(args, "--dataset", "multiwoz", "--method", "s3dst", woz)...)
	}

	out, err := run("--json", "--scores", scores)
	require.ErrorContains(t, err, "1 of 2 model calls failed")
	assert.Subset(t, object(t, out), map[string]any{"jga": 0.2, "turns": 5.0, "failed_turns": 2.0, "failed_calls": 1.0, "look_ahead": true})
	assert.Contains(t, out, "status code: 500")

	down.Store(false)
	out, err = run("--json", "--against", scores, "--errors", wrong)
	require.NoError(t, err)
	assert.EqualValues(t, 3, calls.Load(), "only the failed call is made again")
	report := object(t, out)
	assert.Subset(t, report, map[string]any{"jga": 0.6, "calls": 2.0, "jga_domain_hotel": 1.0})
	assert.InDelta(t, (1.0/3+2.0/3+1)/3, report["jga_domain_mean"], 1e-9)
	assert.InDelta(t, 0.4, report["difference"].(map[string]any)["jga"], 1e-9)
	assert.Positive(t, report["output_tokens_per_turn"])

	listing, err := os.ReadFile(wrong)
	require.NoError(t, err)
	assert.Contains(t, string(listing), "  T2 user1: Book it for two people .\n  !! restaurant-name: gold saint anne's kitchen, got nothing\n")
	assert.Contains(t, string(listing), ".. restaurant-name is still wrong")
	assert.NotContains(t, string(listing), "B2.json")

	out, err = run()
	require.NoError(t, err)
	assert.Regexp(t, `\njga +0.6000 +0.3333 to 1.0000 +5\n`, out)
	assert.Regexp(t, `\n1 +restaurant-name missed +A1.json, turn 2\n`, out)

	_, err = run("--no-cache", "--limit", "1")
	require.NoError(t, err)
	assert.EqualValues(t, 4, calls.Load())
}

func TestEvalReadsWhatAugmentWrites(t *testing.T) {
	model, _ := serve(t, func(request string) string {
		switch {
		case strings.Contains(request, "Pick the speech act"):
			return "directive"
		case strings.Contains(request, "You are user2"):
			return "Is it far?"
		case strings.Contains(request, "Answer True"):
			return "True"
		case strings.Contains(request, "Is it far?") && strings.Contains(request, "Track what user1 wants"):
			return firstTurns(request)
		}
		return ""
	})
	path := filepath.Join(t.TempDir(), "two.json")
	out, err := execute(t.Context(), Augment(), model, "--out", path, woz)
	require.NoError(t, err)
	assert.Regexp(t, `directive +5 +100.0%`, out)

	out, err = execute(t.Context(), Eval(), model, "--dataset", "multiwoz", "--method", "s3dst", "--json", path)
	require.NoError(t, err)
	assert.Subset(t, object(t, out), map[string]any{"jga": 0.6})

	_, err = execute(t.Context(), Augment(), model, "--out", path+"2", path)
	assert.ErrorContains(t, err, "already has a second user")
}

func TestAugmentWritesNothingAfterAFailedCall(t *testing.T) {
	model, _ := serve(t, func(string) string { return "" })
	path := filepath.Join(t.TempDir(), "two.json")
	_, err := execute(t.Context(), Augment(), model, "--out", path, woz)
	assert.ErrorContains(t, err, "status code: 500")
	assert.NoFileExists(t, path)
}

func TestAnInterruptedRunGivesNoFigures(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	model, _ := serve(t, func(request string) string { cancel(); return firstTurns(request) })
	out, err := execute(ctx, Eval(), model, "--dataset", "multiwoz", "--method", "s3dst", woz)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, out)
}

func TestBadFlagsAreRefusedBeforeAnyCall(t *testing.T) {
	model, calls := serve(t, firstTurns)
	input := filepath.Join(t.TempDir(), "input.json")
	require.NoError(t, os.WriteFile(input, []byte("{}"), 0o600))
	for want, args := range map[string][]string{
		`"dataset" not set`:            {woz},
		`unknown data set "woz"`:       {"--dataset", "woz", woz},
		"--db applies only":            {"--dataset", "sgd", "--db", data, data + "sgd"},
		"--limit must not":             {"--dataset", "multiwoz", "--limit", "-1", woz},
		"as --multiwoz":                {"--dataset", "multiuser", data + "multiuser.jsonlist"},
		"restaurant_db.json":           {"--dataset", "multiwoz", "--db", data, woz},
		"not written by --scores":      {"--dataset", "multiwoz", "--against", woz, woz},
		"would be overwritten":         {"--dataset", "multiwoz", "--scores", input, input},
		filepath.Join(data, "nowhere"): {"--dataset", "multiwoz", "--errors", data + "nowhere/errors.txt", woz},
	} {
		_, err := execute(t.Context(), Eval(), model, append(args, "--method", "s3dst")...)
		assert.ErrorContains(t, err, want)
	}
	assert.Zero(t, calls.Load())
}
