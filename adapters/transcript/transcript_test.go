package transcript_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/parley-dst/parley/adapters/transcript"
	"github.com/parley-dst/parley/state"
)

var noon = transcript.Options{Sent: time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)}

func read(t *testing.T, text string, options transcript.Options) []transcript.Event {
	t.Helper()
	chat, err := transcript.Read(strings.NewReader(text), "saved/dinner.txt", options)
	require.NoError(t, err)
	return chat.Events
}

func each[T any](events []transcript.Event, pick func(state.Message) T) (picked []T) {
	for _, event := range events {
		picked = append(picked, pick(event.Message))
	}
	return picked
}

func id(m state.Message) string   { return m.ID }
func room(m state.Message) string { return m.Room }
func said(m state.Message) string {
	return fmt.Sprintf("%s %s/%s: %s", m.Time.Format(time.RFC3339), m.Speaker, m.Role, m.Text)
}

var samples = map[string]struct {
	text string
	want []string
}{
	"JSON Lines": {`{"speaker":7,"name":"Zoë","time":"2027-03-04T18:02:00-08:00","text":"thai"}
{"Speaker":"bot","ROLE":"Agent","text":"","extra":{}}
{"speaker":"u2","time":"2027-03-05 09:00","text":"ok"}
{"speaker":"u2","time":1804240800,"text":"yes"}
`, []string{"2027-03-04T18:02:00-08:00 7/user: thai", "2027-03-04T18:02:00-08:00 bot/agent: ", "2027-03-05T09:00:00Z u2/user: ok", "2027-03-05T10:00:00Z u2/user: yes"}},
	"plain": {`Zoë Li: thai at 7:30?
  or at 8:15
# a comment
zoe` + "\u0308" + ` li:see https://example.com
Bot: Noted: "thai"
山田：寿司
`, []string{"2027-03-01T12:00:00Z Zoë Li/user: thai at 7:30?\nor at 8:15", "2027-03-01T12:00:00Z Zoë Li/user: see https://example.com",
		`2027-03-01T12:00:00Z Bot/agent: Noted: "thai"`, "2027-03-01T12:00:00Z 山田/user: 寿司"}},
	"WhatsApp": {`14/03/2027, 18:00 - Zoë created group "Dinner: Friday"
14/03/2027, 18:02 - Zoë: options:
Ben: thai
[01/01/2020, 10:00:00] Ben: pasted from another chat
15/03/2027, 09:10 - Ben: <Media omitted>
`, []string{"2027-03-14T18:02:00Z Zoë/user: options:\nBen: thai\n[01/01/2020, 10:00:00] Ben: pasted from another chat", "2027-03-15T09:10:00Z Ben/user: <Media omitted>"}},
	"Telegram": {`{
 "name": "Dinner", "type": "private_group", "id": 42,
 "messages": [
  {"id": 1, "type": "service", "date": "2027-03-04T18:00:00", "actor": "Zoë", "action": "create_group", "text": ""},
  {"id": 2, "type": "message", "date": "2027-03-04T23:30:00", "date_unixtime": "1804231800", "from": "Zoë", "from_id": "user1",
   "text": ["try ", {"type": "bold", "text": "Kiln"}, "?"]},
  {"id": 3, "type": "message", "date": "2027-03-05T08:00:00", "from": null, "from_id": 9, "sticker_emoji": "👍", "text": ""}
 ]
}`, []string{"2027-03-04T23:30:00-08:00 user1/user: try Kiln?", "2027-03-05T08:00:00Z 9/user: 👍"}},
	"OpenAI": {`{"model": "any", "messages": [
  {"role": "system", "content": "Be brief."},
  {"role": "user", "name": "Zoë", "content": [{"type": "text", "text": "thai"}, {"type": "image_url", "image_url": {}}, {"type": "text", "text": "at 7"}]},
  {"role": "assistant", "content": null, "tool_calls": []},
  {"role": "tool", "content": "3 places"},
  {"role": "assistant", "content": "Kiln?"},
  {"role": "user", "content": "yes"}
]}`, []string{"2027-03-01T12:00:00Z Zoë/user: thai\nat 7", "2027-03-01T12:00:00Z assistant/agent: Kiln?", "2027-03-01T12:00:00Z user/user: yes"}},
}

func TestEveryFormatHoweverItIsSaved(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	savings := map[string]func(string) string{
		"byte-order mark": func(text string) string { return "\ufeff" + text },
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"CR":              strings.NewReplacer("\n", "\r").Replace,
		"UTF-16LE":        utf16(unicode.LittleEndian),
		"UTF-16BE":        utf16(unicode.BigEndian),
		"blank lines":     func(text string) string { return "\n \n" + text + "\n\n\t\n" },
		"title":           func(text string) string { return "Friday's dinner\n\n" + text },
		"no last newline": strings.TrimSpace,
	}
	for format, sample := range samples {
		clean := read(t, sample.text, noon)
		assert.Equal(t, sample.want, each(clean, said), format)
		for saving, save := range savings {
			events := read(t, save(sample.text), noon)
			assert.Equal(t, sample.want, each(events, said), "%s, %s", format, saving)
			assert.Equal(t, each(clean, id), each(events, id), "%s, %s", format, saving)
		}
	}
}

func TestATitleIsHandedBack(t *testing.T) {
	chat, err := transcript.Read(strings.NewReader("Export: dinner\n"+samples["WhatsApp"].text), "x", noon)
	require.NoError(t, err)
	assert.Equal(t, []string{"Export: dinner"}, chat.Title)
	assert.Equal(t, 3, chat.Events[0].Line)
}

func TestFaultsNameTheirPlace(t *testing.T) {
	const good = `{"speaker":"a","text":"hi"}` + "\n"
	for text, want := range map[string]string{
		"":                               "chat.txt: the chat is empty",
		"[]":                             "chat.txt: the chat holds no messages",
		"speaker,text\nana,hi at 7:30\n": `chat.txt: not a chat in a known format; these are read: JSON Lines`,
		`{"a":1}`:                        "chat.txt:1: not a chat in a known format",
		"PK\x03\x04\x00":                 "zip archive",
		"Ana: hi\nZo\xeb: hi":            "chat.txt:2: the text is not UTF-8",
		"A\x00:\x00":                     "chat.txt:1: the text is not UTF-8",
		"Ana: hi\n\nsee you at 7:30":     `chat.txt:3: expected "Name: text"`,
		good + `{"speaker":"a","text":` + "\n" + good + good:                       "chat.txt:2: malformed JSON",
		good + "\n" + `{"speaker":"a"`:                                             "chat.txt:3: malformed JSON",
		good + "oops\n" + good:                                                     "chat.txt:2: malformed JSON",
		good[1:] + good:                                                            "chat.txt:1: expected a JSON object",
		"{\n \"messages\": [\n  {},\n ]\n}":                                        "chat.txt:4: malformed JSON",
		good + `{"text":"hi"}`:                                                     `chat.txt:2: the message has no "speaker"`,
		good + `{"speaker":"a","txt":"hi"}`:                                        `chat.txt:2: the message has no "text"`,
		good + `{"speaker":{},"text":""}`:                                          `chat.txt:2: "speaker" must be a string`,
		good + `{"event":"delete"}`:                                                `chat.txt:2: the event "delete" needs the "id"`,
		good + `{"event":"pin","id":"m1"}`:                                         `chat.txt:2: the event "pin"`,
		`{"speaker":"a","text":"","role":"cat"}`:                                   `chat.txt:1: invalid message: role "cat"`,
		`{"speaker":"a","text":"","time":"01/02/2027"}`:                            `chat.txt:1: "time" is "01/02/2027"`,
		`{"speaker":"a","text":"","time":1804240800000}`:                           `chat.txt:1: "time" is`,
		"[\n" + `{"role":"user","content":"a"},` + "\n" + `{"role":"cat"}]`:        `chat.txt:3: the role "cat"`,
		`{"chats":{"list":[` + "\n" + `{"messages":[` + "\n" + `{"date":"x"}]}]}}`: `chat.txt:3: "date" is "x"`,
		"Ana: hi\nBen: " + strings.Repeat("x", state.MaxText+1):                    "chat.txt:2: invalid message: the text has 65537 bytes",
		"Ana: hi\n" + strings.Repeat(" more\n", state.MaxText):                     "chat.txt:1: the message is over the limit of 64 KiB",
		"14/03/2027, 18:00 - Ana: hi\n03/14/2027, 18:00 - Ana: hi":                 `chat.txt:2: "03/14/2027" is not a date`,
		"14/03/2027, 25:00 - Ana: hi":                                              `chat.txt:1: "25:00" is not a time`,
	} {
		_, err := transcript.Read(strings.NewReader(text), "chat.txt", noon)
		assert.ErrorContains(t, err, want, "%.80q", text)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestTooMuchInputIsRefused(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "sparse"))
	require.NoError(t, err)
	defer file.Close()
	require.NoError(t, file.Truncate(transcript.MaxSize+1))
	for _, input := range []io.Reader{file, endless{}} {
		_, err := transcript.Read(input, "chat", noon)
		assert.ErrorContains(t, err, "over the limit of 256 MiB")
	}
}

func TestEditsAndDeletions(t *testing.T) {
	events := read(t, `{"id":"m1","speaker":"u1","name":"Ana","time":"2027-03-04T18:00:00Z","text":"7pm"}
{"id":"m1","event":"edit","time":"2027-03-05T09:00:00Z","text":"8pm"}
{"id":"m1","event":"Edit","text":"9pm"}
{"id":"m1","event":"delete"}`, noon)
	require.Len(t, events, 4)
	edited := events[0].Message
	edited.Text, edited.Edited = "8pm", time.Date(2027, 3, 5, 9, 0, 0, 0, time.UTC)
	assert.Equal(t, transcript.Event{Kind: transcript.Edit, Message: edited, Line: 2}, events[1])
	assert.True(t, events[2].Message.Edited.After(edited.Edited))
	assert.Equal(t, transcript.Delete, events[3].Kind)
	assert.Equal(t, "dinner", events[3].Message.Room)
}

func TestAnIDStandsForOneMessage(t *testing.T) {
	const post, edit = `{"id":"m1","speaker":"u1","text":"7pm"}` + "\n", `{"id":"m1","event":"edit","text":"8pm"}` + "\n"
	assert.Len(t, read(t, post+edit+post+`{"id":"m1","speaker":"u1","text":"8pm"}`, noon), 4, "redeliveries")
	for second, want := range map[string]string{
		`{"id":"m1","speaker":"u1","text":"9pm"}`:                `chat:2: the id "m1" has other text on line 1`,
		`{"id":"m1","speaker":"u2","event":"edit","text":"9pm"}`: `chat:2: the id "m1" has another speaker on line 1`,
		`{"id":"m2","event":"edit","text":"9pm"}`:                `chat:2: no line above has the id "m2"`,
	} {
		_, err := transcript.Read(strings.NewReader(post+second), "chat", noon)
		assert.ErrorContains(t, err, want)
	}
}

func TestIDs(t *testing.T) {
	ids := func(text string) []string { return each(read(t, text, transcript.Options{}), id) }
	first := ids("Ana: thai?\nBen: yes\nBen: yes\n")
	assert.NotEqual(t, first[1], first[2], "a repeated line is a further message")
	assert.Equal(t, first, ids("Ana: thai?\nBen: yes\nBen: yes\nAna: good")[:3], "a chat may grow")
	for _, other := range ids("Ana: greek?\nBen: yes\nBen: yes\n") {
		assert.NotContains(t, first, other, "the same words in another chat")
	}

	const early, late = "14/03/2027, 18:00 - Ana: thai?\n", "14/03/2027, 18:01 - Ben: yes\n"
	export := ids(early + late + late)
	assert.NotEqual(t, export[1], export[2])
	assert.Equal(t, export[1:], ids(late+late), "a later export may start later")
	assert.Equal(t, export, each(read(t, early+late+late, transcript.Options{Location: time.FixedZone("", 3600)}), id))
}

func TestLocationIsTheZoneOfEveryTime(t *testing.T) {
	events := read(t, samples["JSON Lines"].text, transcript.Options{Location: time.FixedZone("", 9*3600)})
	assert.Equal(t, []string{"05 11:02+09", "05 11:02+09", "05 09:00+09", "05 19:00+09"},
		each(events, func(m state.Message) string { return m.Time.Format("02 15:04Z07") }))
}

func TestRooms(t *testing.T) {
	const conversation = `{"messages":[{"role":"user","content":"hi"}]}` + "\n"
	assert.Equal(t, []string{"dinner", "dinner-2"}, each(read(t, conversation+conversation, noon), room))
	assert.Equal(t, []string{"ours"}, each(read(t, conversation, transcript.Options{Room: "ours"}), room))
	_, err := transcript.Read(strings.NewReader(conversation+conversation), "x", transcript.Options{Room: "ours"})
	assert.ErrorContains(t, err, "x:2: a second room")

	const messages = `"messages":[{"id":5,"date_unixtime":"1804231800","edited":"2027-03-06T10:00:00","from":"A","text":"","reply_to_message_id":4}]`
	account := read(t, `{"chats":{"list":[{"name":"Bo","id":1,`+messages+`},{"name":"Bo","id":2,`+messages+`}]},"left_chats":{"list":[{"id":3,`+messages+`}]}}`, noon)
	assert.Equal(t, []string{"Bo 1", "Bo 2", "3"}, each(account, room))
	assert.Equal(t, "4", account[0].Message.ReplyTo)
	assert.Equal(t, 6, account[0].Message.Edited.Day())
}

func FuzzRead(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		chat, err := transcript.Read(strings.NewReader(text), "chat", noon)
		if err != nil {
			return
		}
		for _, event := range chat.Events {
			require.NotEmpty(t, event.Message.ID)
			if event.Kind != transcript.Delete {
				require.NoError(t, event.Message.Validate())
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const words = "how about thai on friday at seven, the place by the station"
	formats := []struct{ name, head, item, separator, tail string }{
		{"JSONLines", "", `{"room":"r","id":"m%[1]d","speaker":"u1","name":"Ana","time":"2027-03-14T18:02:00Z","text":"%[2]s"}`, "\n", ""},
		{"Plain", "", "Ana: %[2]s %[1]d", "\n", ""},
		{"WhatsApp", "", "3/14/27, 6:02 PM - Ana: %[2]s %[1]d", "\n", ""},
		{"Telegram", `{"name":"r","messages":[`, `{"id":%[1]d,"type":"message","date":"2027-03-04T23:30:00","date_unixtime":"1804231800","from":"Ana","text":"%[2]s"}`, ",\n", "]}"},
		{"OpenAI", `{"messages":[`, `{"role":"user","content":"%[2]s %[1]d"}`, ",\n", "]}"},
	}
	for _, format := range formats {
		for _, count := range []int{100, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", format.name, count), func(b *testing.B) {
				items := make([]string, count)
				for i := range items {
					items[i] = fmt.Sprintf(format.item, i, words)
				}
				file := strings.NewReader(format.head + strings.Join(items, format.separator) + format.tail)
				b.ReportAllocs()
				for b.Loop() {
					_, _ = file.Seek(0, io.SeekStart)
					chat, err := transcript.Read(file, "chat", noon)
					require.NoError(b, err)
					require.Len(b, chat.Events, count)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/message")
			})
		}
	}
}

func ExampleRead() {
	export := "14/03/2027, 18:00 - Ana added Ben\n14/03/2027, 18:02 - Ben: not thai\n"
	chat, err := transcript.Read(strings.NewReader(export), "dinner.txt", transcript.Options{})
	if err != nil {
		panic(err)
	}
	for _, event := range chat.Events {
		fmt.Println(event.Message.Room, event.Message.Time.Format(time.DateTime), event.Message.Speaker, event.Message.Text)
	}
	// Output: dinner 2027-03-14 18:02:00 Ben not thai
}
