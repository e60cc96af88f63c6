package augment

import (
	"github.com/parley-dst/parley/internal/eval/dataset"
)

// Share is how many turns got one speech act.
type Share struct {
	// Act is "none" for the turns that were left alone.
	Act   string  `json:"act"`
	Turns int     `json:"turns"`
	Share float64 `json:"share"`
}

// Spread counts the speech acts of remarks, in a fixed order.
func Spread(remarks []dataset.Remark) []Share {
	counts := map[string]int{}
	for _, remark := range remarks {
		counts[string(remark.Act)]++
	}
	share := func(name string, turns int) Share {
		return Share{name, turns, float64(turns) / float64(max(1, len(remarks)))}
	}
	var spread []Share
	for _, a := range acts {
		spread = append(spread, share(string(a.name), counts[string(a.name)]))
	}
	return append(spread, share("none", counts[""]))
}
