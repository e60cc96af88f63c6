package storeurl_test

import (
	"context"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/internal/pgtest"
	"github.com/parley-dst/parley/internal/storeurl"
	"github.com/parley-dst/parley/state/store"
)

func assertPersists(t *testing.T, address string) {
	t.Helper()
	s, closer, err := storeurl.Open(t.Context(), address)
	require.NoError(t, err)
	_, err = s.Append(t.Context(), "room", nil, store.Record{Key: "a", Data: []byte("x")})
	require.NoError(t, err)
	require.NoError(t, closer.Close())

	s, closer, err = storeurl.OpenExisting(t.Context(), address)
	require.NoError(t, err)
	defer closer.Close()
	rooms, err := s.Rooms(t.Context(), "", 10)
	require.NoError(t, err)
	assert.Equal(t, []string{"room"}, rooms)
}

func TestSQLite(t *testing.T) {
	for _, name := range []string{"parley.db", "what? 100% #1 é.db"} {
		t.Chdir(t.TempDir())
		assertPersists(t, "sqlite:"+name)
		files, err := filepath.Glob("*")
		require.NoError(t, err)
		assert.Equal(t, []string{name}, files)
	}
	assertPersists(t, "sqlite://"+filepath.Join(t.TempDir(), "absolute.db"))
}

func TestPostgres(t *testing.T) {
	assertPersists(t, pgtest.URL(t))
}

func TestOpenExistingCreatesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "typo.db")
	_, _, err := storeurl.OpenExisting(t.Context(), "sqlite:"+path)
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.NoFileExists(t, path)
}

func TestBadAddress(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("notes.txt", []byte("These are notes, and not a database."), 0o600))
	for address, want := range map[string]string{
		"parley.db":             "must be sqlite:FILE or postgres://",
		"sqlite:":               "needs a file name",
		"sqlite:.":              "is a directory",
		"sqlite:no/folder/a.db": "no/folder/a.db",
		"sqlite:notes.txt":      "notes.txt: sqlstore: open SQLite: file is not a database",
	} {
		_, _, err := storeurl.Open(t.Context(), address)
		assert.ErrorContains(t, err, want)
	}
}

func TestErrorsHidePasswords(t *testing.T) {
	// The context has ended, so nothing is dialled even if an address gets through.
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, address := range []string{
		"mysql://ann:hunter2@127.0.0.1/db",
		"host=127.0.0.1 password=hunter2",
		"postgres:ann:hunter2@127.0.0.1/db",
		"postgres://ann:hunter2@127.0.0.1/db",
		"postgres://ann:hunter2@127.0.0.1:port/db",
		"postgres://ann:hunter2%@127.0.0.1/db",
		"postgres://ann:1/hunter2@127.0.0.1/db",
		"postgres://ann:1@hunter2@127.0.0.1/db",
		"postgres://127.0.0.1/db?password=hunter2&sslmode=maybe",
	} {
		_, _, err := storeurl.Open(ctx, address)
		require.Error(t, err, address)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestWrongPassword(t *testing.T) {
	address, err := url.Parse(pgtest.URL(t))
	require.NoError(t, err)
	address.User = url.UserPassword("nobody", "hunter2")
	_, _, err = storeurl.Open(t.Context(), address.String())
	require.ErrorContains(t, err, "nobody")
	assert.NotContains(t, err.Error(), "hunter2")
}
