package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/parley-dst/parley/internal/cli/output"
	"github.com/parley-dst/parley/internal/page"
	"github.com/parley-dst/parley/internal/table"
	"github.com/parley-dst/parley/state"
)

// viewFlags choose how rooms are shown.
type viewFlags struct {
	json bool
	html string
}

func (f *viewFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print a line of JSON for each room instead of a table")
	cmd.Flags().StringVar(&f.html, "html", "", "also write the chat and its state to `FILE`, as one web page")
}

// printer prints rooms in their order, whichever finishes first. The room whose
// turn it is prints as it goes. It is safe for concurrent use.
type printer struct {
	viewFlags
	out   io.Writer
	aside func(func()) // runs a write to the terminal

	mu       sync.Mutex
	turn     int
	waiting  map[int][]state.Snapshot
	finished map[int]state.History
	pages    []state.History
	started  bool
}

func newPrinter(cmd *cobra.Command, view viewFlags, aside func(func())) *printer {
	return &printer{viewFlags: view, out: cmd.OutOrStdout(), aside: aside, waiting: map[int][]state.Snapshot{}, finished: map[int]state.History{}}
}

func (p *printer) show(room int, snapshot state.Snapshot) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting[room] = append(p.waiting[room], snapshot)
	return p.flush()
}

// finish ends a room's turn.
func (p *printer) finish(room int, history state.History) error {
	if p.html == "" {
		history = state.History{}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.finished[room] = history
	return p.flush()
}

func (p *printer) flush() (err error) {
	for ; ; p.turn++ {
		for _, snapshot := range p.waiting[p.turn] {
			if p.aside(func() { err = p.write(snapshot) }); err != nil {
				return err
			}
		}
		delete(p.waiting, p.turn)
		history, ok := p.finished[p.turn]
		if !ok {
			return nil
		}
		delete(p.finished, p.turn)
		if p.html != "" {
			p.pages = append(p.pages, history)
		}
	}
}

func (p *printer) write(snapshot state.Snapshot) error {
	if !p.json {
		if p.started {
			fmt.Fprintln(p.out)
		}
		p.started = true
		return table.Write(p.out, snapshot)
	}
	line, err := json.Marshal(snapshot)
	if err != nil {
		return err
	}
	_, err = p.out.Write(append(escapeControls(line), '\n'))
	return err
}

func (p *printer) writePage(schema *state.Schema) error {
	return output.WriteFile(p.html, func(w io.Writer) error { return page.Write(w, schema, p.pages...) })
}

// escapeControls escapes the control characters that encoding/json leaves raw, and a terminal may obey.
func escapeControls(line []byte) (escaped []byte) {
	for {
		i := bytes.IndexFunc(line, unicode.IsControl)
		if i < 0 {
			return append(escaped, line...)
		}
		r, size := utf8.DecodeRune(line[i:])
		escaped, line = fmt.Appendf(escaped, `%s\u%04x`, line[:i], r), line[i+size:]
	}
}
