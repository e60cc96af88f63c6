// Package page writes rooms as one self-contained HTML page: the chat with its
// segments and summaries, and each goal as it stood after any message.
//
// Every state is worked out here, by state.Fold. The page holds the differences
// between them, and its script only looks them up and draws them.
package page

import (
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/parley-dst/parley/state"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string

	layout = template.Must(template.New("page").Parse(markup))
)

// Write writes the page for rooms tracked with the schema.
func Write(w io.Writer, schema *state.Schema, rooms ...state.History) error {
	views := make([]room, len(rooms))
	for i, history := range rooms {
		views[i] = newRoom(schema, history)
	}
	err := layout.Execute(w, map[string]any{
		// The browser runs this script and style alone, and fetches nothing.
		"Policy": fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s", policyHash(style), policyHash(script)),
		"Style":  template.CSS(style),
		"Script": template.JS(script),
		"Rooms":  views,
	})
	if err != nil {
		return fmt.Errorf("write page: %w", err)
	}
	return nil
}

// policyHash hashes source as a browser reads it, which turns the CRLF of a Windows checkout into LF.
func policyHash(source string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
