// Package docstest checks that the code and links in the docs are real.
package docstest

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../.."

var (
	goBlock = regexp.MustCompile("(?ms)^ *```go\n(.*?)^ *```")
	link    = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
)

// files returns the text of each file with an extension, by its path.
func files(t *testing.T, extension string) map[string]string {
	t.Helper()
	texts := map[string]string{}
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != extension {
			return err
		}
		text, err := os.ReadFile(path)
		texts[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
		return err
	}))
	return texts
}

func squeeze(code string) string { return strings.Join(strings.Fields(code), " ") }

// A block is a whole file, which must compile, or else a passage of code that is compiled anyway.
func TestGoBlocksCompile(t *testing.T) {
	var source strings.Builder
	for _, text := range files(t, ".go") {
		source.WriteString(squeeze(text))
	}
	for path, text := range files(t, ".md") {
		for i, block := range goBlock.FindAllStringSubmatch(text, -1) {
			if !strings.HasPrefix(block[1], "package ") {
				assert.True(t, strings.Contains(source.String(), squeeze(block[1])), "%s: no Go file holds\n%s", path, block[1])
				continue
			}
			file := filepath.Join(t.TempDir(), fmt.Sprintf("block%d.go", i))
			require.NoError(t, os.WriteFile(file, []byte(block[1]), 0o600))
			output, err := exec.CommandContext(t.Context(), "go", "vet", file).CombinedOutput()
			assert.NoError(t, err, "%s: %s", path, output)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for path, text := range files(t, ".md") {
		for _, match := range link.FindAllStringSubmatch(goBlock.ReplaceAllString(text, ""), -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(path), match[1]))
			assert.NoError(t, err, path)
		}
	}
}
