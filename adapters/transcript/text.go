package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxTitle is the most lines of text that may stand above the first message.
const maxTitle = 5

var (
	newlines  = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	jsonStart = regexp.MustCompile(`^(\{|\[\s*(\{|\]?$))`)
)

// decode returns the file as UTF-8 with "\n" line ends.
func decode(r io.Reader) (string, error) {
	tooLarge := fmt.Errorf("the file is over the limit of %d MiB; split it", MaxSize>>20)
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > MaxSize {
			return "", tooLarge
		}
	}
	limited := &io.LimitedReader{R: r, N: MaxSize + 1}
	data, err := io.ReadAll(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	switch {
	case err != nil:
		return "", err
	case limited.N == 0:
		return "", tooLarge
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return "", errors.New("this is a zip archive; unpack it and give the chat inside")
	case len(bytes.TrimSpace(data)) == 0:
		return "", errors.New("the chat is empty")
	}
	text := newlines.Replace(string(data))
	for number, line := range (section{text, 1}).lines() {
		// UTF-16 without its mark passes for UTF-8, with a NUL in its first character.
		if !utf8.ValidString(line) || number == 1 && strings.Contains(line[:min(len(line), 2)], "\x00") {
			return "", errorAt(number, "the text is not UTF-8; if it is a chat, save it as UTF-8\nas it stands, it is %w", ErrFormat)
		}
	}
	return text, nil
}

// section is the file's text from the start of some line on.
type section struct {
	text  string
	first int // the number of that line
}

func (s section) lines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := s.first
		for line := range strings.SplitSeq(s.text, "\n") {
			if !yield(number, line) {
				return
			}
			number++
		}
	}
}

type parser func(*reader, section) error

// detect finds the format and where the messages start. A title may look like
// "Name: text", so that format is chosen only if no other starts soon after.
func detect(text string) (parse parser, body section, title []string) {
	var above []string
	offset := 0
	for number, raw := range (section{text, 1}).lines() {
		rest, line := section{text[offset:], number}, trim(raw)
		offset += len(raw) + 1
		if line == "" {
			continue
		}
		if _, _, ok := cutStamp(line); ok {
			return (*reader).whatsApp, rest, above
		}
		// A line with a JSON key is a damaged record, and no title.
		_, _, named := cutName(line)
		if jsonStart.MatchString(line) || !named && strings.Contains(line, `":`) {
			return (*reader).json, rest, above
		}
		if named && parse != nil {
			break
		} else if named {
			parse, body, title = (*reader).plain, rest, above
		}
		if above = append(above, line); len(above) > maxTitle {
			break
		}
	}
	return parse, body, title
}

// trim removes space from both ends, and the byte-order marks that joining files leaves.
func trim(line string) string { return strings.Trim(line, " \t\u00a0\ufeff") }
