package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

const (
	outing    = "../../testdata/cases/outing.yaml"
	cases     = "../../testdata/cases/outing.chats.jsonl"
	asCommand = "PARLEY_TEST_AS_COMMAND"
)

// TestMain lets the test binary stand in for the command, for tests that need a process to signal.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		os.Exit(Main())
	}
	os.Unsetenv("OPENAI_API_KEY")
	os.Unsetenv("ANTHROPIC_API_KEY")
	m.Run()
}

func process(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(os.Environ(), asCommand+"=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

type result struct {
	status   int
	out, err string
}

func parley(t testing.TB, stdin string, args ...string) result {
	var out, err strings.Builder
	status := execute(t.Context(), args, strings.NewReader(stdin), &out, &err)
	return result{status, out.String(), err.String()}
}

// track runs "track --json" on a chat given on standard input.
func track(t testing.TB, chat string, flags ...string) result {
	return parley(t, chat, append([]string{"track", "--schema", outing, "--json", "-"}, flags...)...)
}

func (r result) ok(t testing.TB) result {
	t.Helper()
	require.Zero(t, r.status, r.err)
	return r
}

func (r result) rooms(t testing.TB) (rooms []state.Snapshot) {
	t.Helper()
	for line := range strings.Lines(r.out) {
		var room state.Snapshot
		require.NoError(t, json.Unmarshal([]byte(line), &room), line)
		rooms = append(rooms, room)
	}
	require.NotEmpty(t, rooms, r.err)
	return rooms
}

// value returns the group's value for a slot of the first room's first goal.
func (r result) value(t testing.TB, slot string) string {
	t.Helper()
	goals := r.rooms(t)[0].Goals
	require.NotEmpty(t, goals, r.out)
	return goals[0].Slots[slot].Value.String()
}

func save(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func newStore(t testing.TB) string { return "sqlite:" + filepath.Join(t.TempDir(), "chats.db") }

// script writes JSON Lines from lines of "room id speaker text". The speaker
// "bot" is the agent, and a text that starts with "edit " or is "delete" is that event.
func script(lines ...string) string {
	var chat strings.Builder
	for i, line := range lines {
		part := strings.SplitN(line, " ", 4)
		m := map[string]string{"room": part[0], "id": part[1], "speaker": part[2], "text": part[3], "time": fmt.Sprintf("2027-03-01T%02d:%02d:00Z", 9+i/60, i%60)}
		if text, edit := strings.CutPrefix(part[3], "edit "); edit {
			m["event"], m["text"] = "edit", text
		} else if text == "delete" {
			m["event"] = "delete"
		} else if part[2] == "bot" {
			m["role"] = "agent"
		}
		_ = json.NewEncoder(&chat).Encode(m)
	}
	return chat.String()
}

// model is a loopback server that speaks each provider's protocol. It takes
// "slot=value" in a message for a want, and its summaries record the batch.
type model struct {
	url   string
	calls atomic.Int32
}

// fault may answer a call, counted from 1, in the model's place.
type fault func(call int, request string, w http.ResponseWriter, r *http.Request) (answered bool)

var (
	unreadMessage = regexp.MustCompile(`<(T\d+)[^>]*>([^<]*)</T`)
	slotValue     = regexp.MustCompile(`(\w+)=(\S+)`)
	replyForms    = map[string]string{
		"/chat/completions": `{"choices":[{"message":{"role":"assistant","content":%s}}],"usage":{"prompt_tokens":100,"completion_tokens":7}}`,
		"/messages":         `{"content":[{"type":"text","text":%s}],"usage":{"input_tokens":100,"output_tokens":7}}`,
		"/api/chat":         `{"message":{"role":"assistant","content":%s},"done":true,"prompt_eval_count":100,"eval_count":7}`,
	}
)

func newModel(t testing.TB, fail fault) *model {
	m := &model{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(body))
		if call := int(m.calls.Add(1)); fail != nil && fail(call, request, w, r) {
			return
		}
		var reply strings.Builder
		batch := unreadMessage.FindAllStringSubmatch(request, -1)
		for _, message := range batch {
			fmt.Fprintf(&reply, "<%s><sum>%[1]s of %d</sum><on>restaurant.find</on>", message[1], len(batch))
			for _, want := range slotValue.FindAllStringSubmatch(message[2], -1) {
				fmt.Fprintf(&reply, `<want slot="%s" q="%s">%s</want>`, want[1], want[0], want[2])
			}
			fmt.Fprintf(&reply, "</%s>\n", message[1])
		}
		answer(w, r, reply.String())
	}))
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func answer(w http.ResponseWriter, r *http.Request, text string) {
	quoted, _ := json.Marshal(text)
	fmt.Fprintf(w, replyForms[r.URL.Path], quoted)
}

func (m *model) flags(more ...string) []string {
	return append([]string{"--model", "openai:test", "--base-url", m.url}, more...)
}
