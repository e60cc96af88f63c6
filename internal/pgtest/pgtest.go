// Package pgtest gives tests a real PostgreSQL. Without one they skip, and say
// how to get one.
package pgtest

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // Registers the driver "pgx".
	"github.com/stretchr/testify/require"
)

const (
	serverVariable   = "PARLEY_TEST_POSTGRES"
	programsVariable = "PARLEY_TEST_POSTGRES_BIN"
)

// URL returns the address of a new, empty schema on the shared test server.
// The schema is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	server := setting(t, serverVariable, "a server's postgres:// URL")
	address, err := url.Parse(server)
	require.NoError(t, err)

	schema := "test_" + strings.ToLower(rand.Text())
	execute(t, server, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { execute(t, server, "DROP SCHEMA "+schema+" CASCADE") })

	query := address.Query()
	query.Set("options", "-csearch_path="+schema)
	address.RawQuery = query.Encode()
	return address.String()
}

// Open returns a pool for the address, and closes it when the test ends.
func Open(t testing.TB, address string) *sql.DB {
	t.Helper()
	db, err := sql.Open("pgx", address)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// Dump returns pg_dump's output for the schema at the address. Binary columns
// are in hexadecimal.
func Dump(t testing.TB, address string) []byte {
	t.Helper()
	var schema string
	require.NoError(t, Open(t, address).QueryRow("SELECT current_schema()").Scan(&schema))
	dump, err := exec.Command(program(t, "pg_dump"), "--schema", schema, address).CombinedOutput()
	require.NoError(t, err, "pg_dump: %s", dump)
	return dump
}

func execute(t testing.TB, address, statement string) {
	t.Helper()
	db, err := sql.Open("pgx", address)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Exec(statement)
	require.NoError(t, err)
}

func program(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(setting(t, programsVariable, "the folder with PostgreSQL's initdb"), name)
}

func setting(t testing.TB, variable, meaning string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Skipf("needs PostgreSQL: run `. .ci/postgres` first, or set %s to %s", variable, meaning)
	}
	return value
}
