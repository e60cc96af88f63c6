package dataset

import (
	"encoding/json"

	"github.com/parley-dst/parley/state"
)

// Remark is what a generated second user adds to a turn of MultiWOZ.
type Remark struct {
	Text string    `json:"text"`
	Act  state.Act `json:"act"`
}

// WithRemarks returns a MultiWOZ file that holds only the given dialogues of
// the file at path, which Read has accepted. Each has a remark for every turn.
// One that is not zero is added to the user's log entry, as "user2".
func WithRemarks(path string, remarks map[string][]Remark) ([]byte, error) {
	source, err := readJSON[map[string]json.RawMessage](path, wozLayout)
	if err != nil {
		return nil, err
	}
	type dialogue struct {
		Goal json.RawMessage  `json:"goal,omitempty"`
		Log  []map[string]any `json:"log"`
	}
	dialogues := map[string]dialogue{}
	for id, turns := range remarks {
		var d dialogue
		if err := json.Unmarshal(source[id], &d); err != nil {
			return nil, flaw(path, id, err)
		}
		for i, remark := range turns[:min(len(turns), len(d.Log)/2)] {
			if remark.Text != "" && d.Log[2*i] != nil {
				d.Log[2*i][SecondUser] = remark
			}
		}
		dialogues[id] = d
	}
	return json.Marshal(dialogues)
}
