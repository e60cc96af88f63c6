package sqlstore_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/internal/pgtest"
	"github.com/parley-dst/parley/state/store"
)

func assertNamesRoomAndCause(t *testing.T, err error, cause string) {
	t.Helper()
	assert.ErrorContains(t, err, `room "lunch"`)
	assert.ErrorContains(t, err, cause)
}

func TestSQLiteLocked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // The store's patience passes at once.
		b := newSQLite(t)
		s := b.open(t)
		head := mustAppend(t, s, "lunch", record("a", "thai"))
		release := b.hold(t, `UPDATE parley_format SET version = version`)

		_, err := s.Append(t.Context(), "lunch", nil, record("b", "greek"))
		assertNamesRoomAndCause(t, err, "database is locked")

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = s.Append(ctx, "lunch", nil, record("b", "greek"))
		assertNamesRoomAndCause(t, err, "database is locked")
		assert.ErrorIs(t, err, context.DeadlineExceeded)

		assert.Equal(t, head, mustAppend(t, s, "lunch"), "a writer does not keep readers out")

		time.AfterFunc(5*time.Second, release)
		assert.Equal(t, store.Head{Seq: 2}, mustAppend(t, s, "lunch", record("b", "greek")), "a short lock is waited out")
	})
}

func TestPostgresLockedRoomHoldsUpNoOther(t *testing.T) {
	b := newPostgres(t)
	s := b.open(t)
	mustAppend(t, s, "lunch", record("a", "thai"))
	mustAppend(t, s, "dinner", record("a", "thai"))
	release := b.hold(t, `SELECT FROM parley_rooms WHERE name = 'lunch' FOR UPDATE`)

	waiting := make(chan error)
	go func() {
		_, err := s.Append(t.Context(), "lunch", nil, record("b", "greek"))
		waiting <- err
	}()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := s.Append(ctx, "lunch", nil, record("c", "pizza"))
	assertNamesRoomAndCause(t, err, "deadline exceeded")
	assert.Equal(t, store.Head{Seq: 2}, mustAppend(t, s, "dinner", record("b", "greek")))

	release()
	assert.NoError(t, <-waiting)
}

func TestSQLiteFull(t *testing.T) {
	b := newSQLite(t)
	small := b
	small.address += "?_pragma=max_page_count(20)" // Fails as a full disk does, with SQLITE_FULL.
	s := small.open(t)
	var (
		stored int
		err    error
	)
	for ; err == nil; stored++ {
		_, err = s.Append(t.Context(), "lunch", nil, record(fmt.Sprint(stored), strings.Repeat("x", 3000)))
	}
	assertNamesRoomAndCause(t, err, "database or disk is full")

	records, head, err := s.Read(t.Context(), "lunch", 0, 100)
	require.NoError(t, err)
	assert.Len(t, records, stored-1, "what was acknowledged is still there")
	assert.Equal(t, head.Seq+1, mustAppend(t, b.open(t), "lunch", record("later", "x")).Seq)
}

func TestSQLiteFileLost(t *testing.T) {
	b := newSQLite(t)
	s := b.open(t)
	mustAppend(t, s, "lunch", record("a", "thai"))
	require.NoError(t, os.RemoveAll(filepath.Dir(b.address)))

	_, err := s.Append(t.Context(), "lunch", nil, record("b", "greek"))
	assertNamesRoomAndCause(t, err, "the database file is lost")
}

func TestSQLiteFileDamaged(t *testing.T) {
	b := newSQLite(t)
	db := b.pool(t)
	mustAppend(t, b.openOn(t, db), "lunch", record("a", "thai"))
	require.NoError(t, db.Close())
	file, err := os.ReadFile(b.address)
	require.NoError(t, err)
	clear(file[2*4096:]) // Leaves the schema and the format version.
	require.NoError(t, os.WriteFile(b.address, file, 0o600))

	_, _, err = b.open(t).Read(t.Context(), "lunch", 0, 10)
	assertNamesRoomAndCause(t, err, "malformed")
}

func TestPostgresLostAndBack(t *testing.T) {
	server := pgtest.NewServer(t)
	b := newPostgres(t)
	b.address = server.URL
	s := b.open(t)
	head := mustAppend(t, s, "lunch", record("a", "thai"))

	server.Crash()
	for range 12 { // Enough to use up the pool's dead connections.
		_, _, err := s.Read(t.Context(), "lunch", 0, 10)
		require.ErrorContains(t, err, `room "lunch"`)
	}
	_, err := s.Append(t.Context(), "lunch", nil, record("b", "greek"))
	assertNamesRoomAndCause(t, err, "connection refused")

	server.Start()
	_, err = s.Append(t.Context(), "lunch", &head, record("b", "greek"))
	assert.NoError(t, err)
}

func TestLostRowsAreNotAnEmptyRoom(t *testing.T) {
	for _, lost := range []string{"seq = 1", "seq = 2", "seq = 3", "seq > 0"} {
		t.Run(lost, func(t *testing.T) {
			inBoth(t, func(t *testing.T, b backend) {
				s := b.open(t)
				mustAppend(t, s, "lunch", record("a", "thai"), record("b", "greek"), record("c", "pizza"))
				b.exec(t, `DELETE FROM parley_records WHERE `+lost)
				_, _, err := s.Read(t.Context(), "lunch", 0, 10)
				assertNamesRoomAndCause(t, err, "the log is damaged")
			})
		})
	}
}
