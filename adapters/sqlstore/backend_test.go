package sqlstore_test

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/hex"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"github.com/parley-dst/parley/adapters/sqlstore"
	"github.com/parley-dst/parley/internal/pgtest"
	"github.com/parley-dst/parley/state/store"
)

// backend is one database, opened the plain way: no pragmas and no pool settings.
type backend struct {
	driver, address string
	newStore        func(context.Context, *sql.DB) (*sqlstore.Store, error)
}

func newSQLite(t testing.TB) backend {
	return backend{"sqlite", filepath.Join(t.TempDir(), "parley.db"), sqlstore.NewSQLite}
}

func newPostgres(t testing.TB) backend {
	return backend{"pgx", pgtest.URL(t), sqlstore.NewPostgres}
}

var backends = []struct {
	name   string
	create func(testing.TB) backend
}{{"SQLite", newSQLite}, {"PostgreSQL", newPostgres}}

// inBoth runs a test on an empty database of each kind.
func inBoth(t *testing.T, test func(*testing.T, backend)) {
	for _, kind := range backends {
		t.Run(kind.name, func(t *testing.T) { test(t, kind.create(t)) })
	}
}

func (b backend) pool(t testing.TB) *sql.DB {
	db, err := sql.Open(b.driver, b.address)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// open returns a store on a pool of its own, as another process would have.
func (b backend) open(t testing.TB) *sqlstore.Store {
	return b.openOn(t, b.pool(t))
}

func (b backend) openOn(t testing.TB, db *sql.DB) *sqlstore.Store {
	s, err := b.newStore(t.Context(), db)
	require.NoError(t, err)
	return s
}

// exec runs a statement behind the store's back.
func (b backend) exec(t testing.TB, statement string, args ...any) {
	_, err := b.pool(t).Exec(statement, args...)
	require.NoError(t, err)
}

// hold runs a statement in a transaction that stays open until release is called.
func (b backend) hold(t testing.TB, statement string) (release func()) {
	tx, err := b.pool(t).Begin()
	require.NoError(t, err)
	release = func() { _ = tx.Rollback() }
	t.Cleanup(release)
	_, err = tx.Exec(statement)
	require.NoError(t, err)
	return release
}

// contents is every byte of SQLite's files, or a dump of PostgreSQL.
type contents []byte

func (b backend) contents(t testing.TB) contents {
	if b.driver == "pgx" {
		return pgtest.Dump(t, b.address)
	}
	files, err := filepath.Glob(b.address + "*")
	require.NoError(t, err)
	var all contents
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		all = append(all, data...)
	}
	return all
}

func (c contents) has(text string) bool {
	return bytes.Contains(c, []byte(text)) || bytes.Contains(c, hex.AppendEncode(nil, []byte(text)))
}

func record(key, data string) store.Record {
	return store.Record{Key: key, Data: []byte(data)}
}

func mustAppend(t testing.TB, s store.Store, room string, records ...store.Record) store.Head {
	head, err := s.Append(t.Context(), room, nil, records...)
	require.NoError(t, err)
	return head
}
