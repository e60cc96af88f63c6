// Package output holds what commands share in handing over results: files that
// are checked before a long run, and progress while it lasts.
package output

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Check fails if a result could not be saved at path, or would overwrite one of
// the inputs. An empty path passes.
func Check(path string, inputs ...string) error {
	if path == "" {
		return nil
	}
	existing, err := os.Stat(path)
	if err != nil {
		if _, err = os.Stat(filepath.Dir(path)); err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
		return nil
	}
	if existing.IsDir() {
		return fmt.Errorf("%s is a folder", path)
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
			return fmt.Errorf("%s is an input, and would be overwritten", path)
		}
	}
	return nil
}

// WriteFile creates a file and fills it. It does nothing if path is empty.
func WriteFile(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
