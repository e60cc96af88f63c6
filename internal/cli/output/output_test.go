package output_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/internal/cli/output"
)

func TestOnlyALongRunShowsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		output.StartProgress(&log, "messages", 9).Stop()
		assert.Empty(t, log.String())

		progress := output.StartProgress(&log, "messages", 9)
		progress.Add(4)
		time.Sleep(15 * time.Second)
		progress.Add(40)
		time.Sleep(10 * time.Second)
		progress.Stop()
		assert.Equal(t, "4 of 9 messages in 10s\n9 of 9 messages in 20s\n", log.String())
	})
}

func TestCheckGuardsInputs(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "chat.txt")
	require.NoError(t, output.Check(path))
	require.NoError(t, output.WriteFile(path, func(w io.Writer) error { _, err := io.WriteString(w, "hi"); return err }))

	assert.ErrorContains(t, output.Check(dir+"/./chat.txt", "missing", path), "would be overwritten")
	assert.ErrorContains(t, output.Check(dir), "is a folder")
	assert.ErrorIs(t, output.Check(filepath.Join(dir, "no", "page.html")), os.ErrNotExist)
}
