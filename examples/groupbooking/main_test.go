package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// play runs the example, and returns its output and the bot's replies.
func play(t *testing.T, input string, args ...string) (output string, replies []string) {
	t.Helper()
	var out strings.Builder
	require.NoError(t, run(t.Context(), args, strings.NewReader(input), &out))
	for _, match := range regexp.MustCompile(`(?m)^Bot: (.*)`).FindAllStringSubmatch(out.String(), -1) {
		replies = append(replies, match[1])
	}
	return out.String(), replies
}

func TestFriendsDisagreeSettleAndBookOnce(t *testing.T) {
	output, replies := play(t, "")
	require.Len(t, replies, 3)
	assert.Equal(t, "Not done. Conflict over place between Ana and Ben. Conflict over time between Ana and Cara.", replies[0])
	assert.Regexp(t, `^Booked Luigi's for 3 on Friday .* at 20:00\.$`, replies[1])
	assert.Equal(t, "Already done, so not repeated. "+replies[1], replies[2])
	assert.Regexp(t, `(?s)a stand-in.*place +conflict.*place +agreed +Luigi's.*restaurant \(done\)`, output)
}

func TestTypedLines(t *testing.T) {
	output, replies := play(t, `Jo: @bot hello
Jo: Casa Verde tomorrow at 7pm
Max: sounds good
no name here
Jo: @bot where are we?

Jo: @bot book it for 4 people
Jo: @bot change the booking to 5 people
Max: @bot cancel the booking
Jo: @bot cancel the booking
Jo: @bot thanks
`, "--interactive")
	assert.Contains(t, output, "Write each line as Name: text")
	want := []string{"no plan yet", "Still needed: people.", "Booked Casa Verde for 4", "Changed to Casa Verde for 5", "only Jo may", "Cancelled", "plan is ready"}
	require.Len(t, replies, len(want))
	for i := range want {
		assert.Contains(t, replies[i], want[i])
	}
}

func TestANamedModelReadsAndReplies(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text := "Thai it is."
		if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), "State of this chat") {
			text = `<T1><sum>Jo wants Thai</sum><want slot="restaurant.cuisine" q="the usual">thai</want></T1>`
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": map[string]any{"content": text}}}})
	}))
	defer server.Close()
	t.Setenv("OPENAI_API_KEY", "test")

	output, replies := play(t, "Jo: @bot the usual\n", "-i", "--model", "openai:test", "--base-url", server.URL)
	assert.Equal(t, []string{"Thai it is."}, replies)
	assert.Regexp(t, `cuisine +agreed +thai`, output)
	assert.NotContains(t, output, "stand-in")
}

func TestBadInput(t *testing.T) {
	for want, args := range map[string][]string{"unknown flag": {"--nope"}, "PROVIDER:NAME": {"--model", "gpt"}, "chat.txt": {"chat.txt"}, "64 KiB": {"-i"}} {
		assert.ErrorContains(t, run(t.Context(), args, strings.NewReader(strings.Repeat("a", 70_000)), io.Discard), want)
	}
}
