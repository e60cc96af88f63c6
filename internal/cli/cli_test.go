package cli

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/parley-dst/parley/state"
)

func TestMistakesAreNamed(t *testing.T) {
	chat := save(t, "chat.txt", "Ana: hi\n")
	const start = "track --schema outing "
	for args, want := range map[string]string{
		"trak":                                              "Did you mean this?\n  track",
		"schema chek x":                                     `unknown command "chek"`,
		"track " + chat:                                     `required flag(s) "schema"`,
		"track --schema nope " + chat:                       "neither a file nor a starter (meeting, open-domain, outing)",
		start:                                               `expected one argument, the chat's file or - for standard input, and got 0; see "parley track --help"`,
		start + "--jsno -":                                  `unknown flag: --jsno; see "parley track --help"`,
		start + "missing.txt":                               "missing.txt",
		start + "-":                                         "stdin: the chat is empty",
		start + "--tz Mars/Base " + chat:                    `--tz "Mars/Base" is not a time zone`,
		start + "--date 4/3/27 " + chat:                     `--date "4/3/27"`,
		start + "--date-order dym " + chat:                  "is not one of dmy, mdy, ymd",
		start + "--parallel 0 " + chat:                      "--parallel must be at least 1",
		start + "--model openai:x " + chat:                  "OPENAI_API_KEY",
		start + "--store chats.db " + chat:                  "sqlite:FILE",
		start + "--html " + chat + " " + chat:               "would be overwritten",
		start + save(t, "a.txt", "A: hi\nhello"):            `a.txt:2: expected "Name: text"`,
		start + save(t, "b.csv", "a,b\n1,2"):                "these are read: JSON Lines",
		start + save(t, "c.txt", "03/04/27, 18:00 - A: hi"): "(mdy); choose with --date-order",
		"schema show dinner":                                "there are meeting, open-domain, outing",
		"schema check " + save(t, "s.yaml", "domains:\n  a:\n    slots:\n      b: {type: colour}\n"): "s.yaml:4",
	} {
		got := parley(t, "", strings.Fields(args)...)
		assert.Equal(t, exitFailed, got.status, args)
		assert.Contains(t, got.err, want, args)
		assert.Empty(t, got.out, args)
	}
}

func TestAPrintedStarterIsASchema(t *testing.T) {
	for _, name := range state.Starters() {
		path := save(t, "mine.yaml", parley(t, "", "schema", "show", name).ok(t).out)
		assert.Equal(t, parley(t, "", "schema", "check", name).ok(t).out, parley(t, "", "schema", "check", path).ok(t).out)
	}
	assert.Equal(t, "ok: 3 domains, 6 intents, 16 slots\n", parley(t, "", "schema", "check", outing).out)
}

func TestHelpVersionAndCompletion(t *testing.T) {
	for _, command := range []string{"", "track", "state", "forget", "schema check", "schema show", "eval", "augment"} {
		assert.Contains(t, parley(t, "", strings.Fields(command+" --help")...).ok(t).out, "Examples:", command)
	}
	assert.Contains(t, parley(t, "", "--version").ok(t).out, "parley version ")
	assert.Contains(t, parley(t, "", "completion", "bash").ok(t).out, "__start_parley")
	assert.Contains(t, parley(t, "", "__complete", "track", "--schema", "").ok(t).out, "outing\n")
}

func TestCtrlCEndsTheWaitForInput(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stdin, typist := io.Pipe()
	defer typist.Close()
	go func() {
		_, _ = io.WriteString(typist, "Ana: half a li")
		cancel()
	}()
	assert.Equal(t, exitInterrupted, execute(ctx, []string{"track", "--schema", "outing", "-"}, stdin, io.Discard, io.Discard))
}
