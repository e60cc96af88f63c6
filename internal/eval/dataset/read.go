package dataset

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/parley-dst/parley/state"
)

//go:embed schemas
var schemas embed.FS

// Options holds what some kinds of data set need besides their own files.
type Options struct {
	// Schema is a schema file that replaces the data set's own.
	Schema string
	// DB is the folder of MultiWOZ's database, whose names become known values.
	DB string
	// Variants is TripPy's label_maps.json. If it is empty, a file of that name
	// beside the MultiWOZ file is used.
	Variants string
	// MultiWOZ is the MultiWOZ file that holds the states for "multiuser".
	MultiWOZ string
	// SingleUser gives "multiuser" the original one-user text of its turns.
	SingleUser bool
	// Pairs makes every second utterance of "dialseg" or "tiage" the bot's.
	Pairs bool
}

var readers = map[string]func(path string, options Options) (*Set, error){
	"multiwoz":  readMultiWOZ,
	"multiuser": readMultiUser,
	"dialseg":   readDialSeg,
	"tiage":     readTIAGE,
	"sgd":       readSGD,
	"cases":     readCases,
}

// Kinds lists the layouts that Read knows.
func Kinds() []string { return slices.Sorted(maps.Keys(readers)) }

// Read loads a data set. An error names the file, and the dialogue if it is about one.
func Read(kind, path string, options Options) (*Set, error) {
	read, ok := readers[kind]
	if !ok {
		return nil, fmt.Errorf("unknown data set %q; use one of %s", kind, strings.Join(Kinds(), ", "))
	}
	set, err := read(path, options)
	if err != nil {
		return nil, err
	}
	if len(set.Dialogues) == 0 {
		return nil, fmt.Errorf("%s holds no dialogues", path)
	}
	seen := map[string]bool{}
	for _, d := range set.Dialogues {
		if seen[d.ID] {
			return nil, fmt.Errorf("%s holds dialogue %q twice", path, d.ID)
		}
		seen[d.ID] = true
	}
	set.Kind = kind
	return set, nil
}

// schema returns the user's schema if there is one, or else a built-in one.
func (o Options) schema(builtIn string) (*state.Schema, error) {
	if o.Schema != "" {
		return state.LoadSchema(o.Schema)
	}
	source, err := schemas.ReadFile("schemas/" + builtIn + ".yaml")
	if err != nil {
		return nil, err
	}
	return state.ParseSchema(source)
}

// filesOf returns a folder's files whose names start and end as given, or path
// itself if it is a file.
func filesOf(path, prefix, suffix string) (dir string, files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return filepath.Dir(path), []string{path}, err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && strings.HasSuffix(entry.Name(), suffix) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no %s*%s", path, prefix, suffix)
	}
	return path, files, err
}

func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// readJSON reads a file that holds one JSON value. layout names what it should be.
func readJSON[T any](path, layout string) (value T, err error) {
	data, err := readText(path)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return value, notA(path, layout, err)
	}
	return value, nil
}

// readJSONLines reads a file that holds a JSON value on each line.
func readJSONLines[T any](path, layout string) ([]T, error) {
	data, err := readText(path)
	if err != nil {
		return nil, err
	}
	var values []T
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var value T
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, fmt.Errorf("%w (record %d)", notA(path, layout, err), len(values)+1)
		}
		values = append(values, value)
	}
}

// notA reports a file of another layout, without the names of Go's types.
func notA(path, layout string, cause error) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](cause); ok {
		cause = fmt.Errorf("unexpected JSON %s", mismatch.Value)
		if mismatch.Field != "" {
			cause = fmt.Errorf("%w in %q", cause, mismatch.Field)
		}
	}
	return fmt.Errorf("%s is not %s: %w", path, layout, cause)
}

// flaw reports a dialogue that cannot be scored.
func flaw(path, id string, cause error) error {
	return fmt.Errorf("%s: dialogue %q: %w", path, id, cause)
}
