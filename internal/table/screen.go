package table

import (
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"github.com/parley-dst/parley/internal/plain"
)

const (
	defaultWidth = 100 // columns, where there is no terminal to ask
	maxCell      = 40  // characters of a name or a value
	maxSentence  = 200 // characters of a reason or a title
	indent       = "  "
	gap          = "  "
)

// style is the parameter of an ANSI "select graphic rendition" sequence.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// cell is text that is already safe to print.
type cell struct {
	text  string
	style style
}

type row []cell

func text(safe string) cell            { return cell{text: safe} }
func styled(s style, safe string) cell { return cell{safe, s} }
func short(unsafe string) cell         { return text(clean(unsafe, maxCell)) }

// clean makes one line of text that can neither steer a terminal nor reverse
// the columns beside it.
func clean(unsafe string, limit int) string {
	return plain.Line(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, unsafe), limit)
}

// screen lays text out for one writer.
type screen struct {
	strings.Builder
	width  int
	colour bool
}

func newScreen(w io.Writer) *screen {
	s := &screen{width: defaultWidth}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		s.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			s.width = width
		}
	}
	return s
}

func (s *screen) paint(c cell) string {
	if !s.colour || c.style == "" {
		return c.text
	}
	return "\x1b[" + string(c.style) + "m" + c.text + "\x1b[0m"
}

func (s *screen) line(margin string, cells ...cell) {
	words := make([]string, len(cells))
	for i, c := range cells {
		words[i] = s.paint(c)
	}
	s.WriteString(margin + strings.Join(words, " ") + "\n")
}

func (s *screen) heading(safe string) { s.line("\n", styled(bold, safe)) }

// paragraph prints indented text, broken between words to fit the screen.
func (s *screen) paragraph(unsafe string) {
	var words []cell
	used := len(indent)
	for word := range strings.FieldsSeq(clean(unsafe, len(unsafe))) {
		width := uniseg.StringWidth(word)
		if len(words) > 0 && used+width > s.width {
			s.line(indent, words...)
			words, used = nil, len(indent)
		}
		words, used = append(words, text(word)), used+width+1
	}
	if len(words) > 0 {
		s.line(indent, words...)
	}
}

func (s *screen) fits(rows []row) bool {
	total := len(indent) - len(gap)
	for _, width := range columnWidths(rows) {
		total += width + len(gap)
	}
	return total <= s.width
}

// grid aligns rows by the cells that they take on screen, which text/tabwriter
// gets wrong for wide characters.
func (s *screen) grid(rows []row) {
	widths := columnWidths(rows)
	for _, cells := range rows {
		var line strings.Builder
		for i, c := range cells {
			line.WriteString(s.paint(c) + strings.Repeat(" ", widths[i]-uniseg.StringWidth(c.text)) + gap)
		}
		s.WriteString(indent + strings.TrimRight(line.String(), " ") + "\n")
	}
}

func columnWidths(rows []row) []int {
	var widths []int
	for _, cells := range rows {
		for i, c := range cells {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], uniseg.StringWidth(c.text))
		}
	}
	return widths
}
