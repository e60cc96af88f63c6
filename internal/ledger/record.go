package ledger

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"time"

	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/state/store"
)

// format is the version of the stored form: this byte, a CRC-32, then JSON.
const (
	format    = 1
	headerLen = 5
)

// record is the content of one log record. Exactly one of Message, Reading,
// Changes, Action, Revision and Alias is set.
type record struct {
	Message *state.Message `json:"message,omitempty"`
	// Former holds a fingerprint of each text that Message had before an edit.
	// Their number is the message's revision.
	Former []string `json:"former,omitempty"`
	// Named holds the goals that Message's reading named before an edit, so that it keeps them.
	Named []state.Label `json:"named,omitempty"`
	// To is the speaker whom a reply answers, and Outputs what the chain returned beside its text.
	To      string         `json:"to,omitempty"`
	Outputs map[string]any `json:"outputs,omitempty"`

	Reading *state.Reading `json:"reading,omitempty"`

	Changes []state.Change `json:"changes,omitempty"`
	Action  *state.Action  `json:"action,omitempty"`
	// At places Changes or Action among the messages, and Made is the clock time.
	At   time.Time `json:"at,omitzero"`
	Made time.Time `json:"made,omitzero"`

	// Revision is an edit that waits for the answers to the old text to be read.
	Revision *state.Message `json:"revision,omitempty"`
	// Alias is the ID of the reply that a platform knows by this record's key.
	Alias string `json:"alias,omitempty"`

	key string
	seq int64
}

const messagePrefix = "m:"

func messageKey(id string) string { return messagePrefix + id }
func sentKey(id string) string    { return "s:" + id }
func freshKey() string            { return "x:" + rand.Text() }

// readingKey ties a reading to the revision that it read.
func readingKey(id string, revision int) string { return "r:" + strconv.Itoa(revision) + ":" + id }

// successKey finds a message's success with a tool long after the state has let go of it.
func successKey(action state.Action) string {
	return fmt.Sprintf("a:%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", action.Goal, action.Tool, action.Message)))
}

func fingerprint(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:4])
}

// erased reports a tombstone.
func (r record) erased() bool {
	return r.Message == nil && r.Reading == nil && len(r.Changes) == 0 && r.Action == nil && r.Revision == nil && r.Alias == ""
}

func encodeAll(records []record) ([]store.Record, error) {
	stored := make([]store.Record, len(records))
	for i, r := range records {
		stored[i].Key = r.key
		if r.erased() {
			continue
		}
		var err error
		if stored[i].Data, err = encode(r); err != nil {
			return nil, err
		}
	}
	return stored, nil
}

func decodeRecord(stored store.Record) (record, error) {
	r := record{key: stored.Key, seq: stored.Seq}
	if len(stored.Data) == 0 {
		return r, nil
	}
	if err := decode(stored.Data, &r); err != nil {
		return r, fmt.Errorf("record %d %w", stored.Seq, err)
	}
	return r, nil
}

func encode(content any) ([]byte, error) {
	body, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	data := append(make([]byte, 0, headerLen+len(body)), format)
	return append(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(body)), body...), nil
}

func decode(data []byte, content any) error {
	switch {
	case len(data) < headerLen || data[0] == 0 || binary.BigEndian.Uint32(data[1:]) != crc32.ChecksumIEEE(data[headerLen:]):
		return errors.New("is damaged: its checksum does not match")
	case data[0] > format:
		return fmt.Errorf("has format %d, which is newer than this version of Parley reads (%d)", data[0], format)
	}
	if err := json.Unmarshal(data[headerLen:], content); err != nil {
		return fmt.Errorf("is damaged: %w", err)
	}
	return nil
}
