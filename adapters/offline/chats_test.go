package offline_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

// TestChats plays the chats in testdata, whose README gives their form.
func TestChats(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".txt")
		schema, err := state.Starter(name)
		if err != nil {
			schema, err = state.LoadSchema("testdata/" + name + ".yaml")
		}
		require.NoError(t, err)
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		for chat := range strings.SplitSeq(strings.TrimSpace(string(data)), "\n\n") {
			lines := strings.Split(chat, "\n")
			t.Run(name+"/"+strings.TrimPrefix(lines[0], "# "), func(t *testing.T) { play(t, schema, lines[1:]) })
		}
	}
}

func play(t *testing.T, schema *state.Schema, lines []string) {
	var messages []state.Message
	var expected []string
	for i, line := range lines {
		line, want, _ := strings.Cut(line, " => ")
		who, text, _ := strings.Cut(line, ": ")
		message := state.Message{Room: "r", ID: fmt.Sprint(i + 1), Text: strings.TrimSpace(text), Time: monday.Add(time.Duration(i) * time.Second)}
		if message.Speaker, message.ReplyTo, _ = strings.Cut(who, " re "); who == "bot" {
			message.Role = state.Agent
		}
		messages, expected = append(messages, message), append(expected, want)
	}
	for i, entry := range history(t, schema, messages, 0).Entries {
		if entry.Reading != nil {
			assert.Equal(t, expected[i], describe(*entry.Reading, strings.HasPrefix(expected[i], "[")), entry.Message.Text)
		}
	}
}

func describe(reading state.Reading, labelled bool) string {
	var parts []string
	if labelled {
		mark := map[bool]string{true: "new "}[reading.NewTopic]
		parts = append(parts, "["+mark+strings.TrimSpace(reading.Domain+" "+reading.Intent)+"]")
	}
	for _, change := range reading.Changes {
		part := strings.TrimSpace(fmt.Sprint(change.Op, " ", change.Slot, " ", change.Value))
		if change.Goal != "g1" {
			part = change.Goal + " " + part
		}
		parts = append(parts, part)
	}
	for _, rejection := range reading.Rejected {
		parts = append(parts, "rejected "+cmp.Or(rejection.Slot, rejection.Reason))
	}
	return strings.Join(parts, "; ")
}
