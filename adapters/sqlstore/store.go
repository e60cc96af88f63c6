// Package sqlstore keeps a tracker's rooms in SQLite or PostgreSQL.
//
// It works on the caller's [sql.DB] and imports no driver. Use
// modernc.org/sqlite with [NewSQLite], and github.com/jackc/pgx/v5/stdlib with
// [NewPostgres]. Its tables are all named parley_*, so it can share a database
// with the application.
//
// Appends that arrive together share one commit, whatever their rooms. An idle
// Store holds no goroutine and no connection, and there is nothing to close
// but the database.
package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cenkalti/backoff/v5"

	"github.com/parley-dst/parley/state/store"
)

const (
	// maxName is the contract's limit on room names and keys, in bytes.
	maxName = 1024
	// patience is how long an operation is retried while the database is busy.
	patience = 10 * time.Second
)

// Store is a [store.Store] in a SQL database. Any number of processes may share
// the database.
//
// As with any database, a write that fails because its context ended or its
// connection broke may have been committed all the same.
type Store struct {
	db      *database
	engine  engine
	appends batcher[appendRequest, appendResult]
	heads   batcher[string, store.Head]
}

var _ store.Store = (*Store)(nil)

// engine is what SQLite and PostgreSQL do differently.
type engine interface {
	// write runs fn in a transaction and commits it durably.
	write(ctx context.Context, fn func(session) error) error
	// appendAll answers the requests in order. It must not wait for any one
	// room, and answers errAlone instead.
	appendAll(ctx context.Context, requests []appendRequest) ([]appendResult, error)
	// appendIn answers one request in a transaction that has locked its room.
	appendIn(tx session, request appendRequest) (appendResult, error)
	// selectHeads returns a query, and its argument, for the name, seq and epoch of the rooms.
	selectHeads(rooms []string) (query string, arg any)
	// replace gives records new data.
	replace(tx session, room string, records []store.Record) error
	// scrub removes the copies of replaced data that a commit leaves behind.
	scrub(ctx context.Context) error
	// busy reports whether err came from a clash with another connection, and
	// changed nothing.
	busy(err error) bool
}

func newStore(db *database, e engine) *Store {
	s := &Store{db: db, engine: e}
	s.appends.serve = e.appendAll
	s.heads.serve = s.readHeads
	return s
}

const (
	selectCheckpoint = `SELECT data FROM parley_checkpoints WHERE room = $1`
	// A checkpoint has its own epoch, so that a writer that raced with a
	// Rewrite loses without having to lock the room.
	upsertCheckpoint = `
		INSERT INTO parley_checkpoints (room, epoch, data)
		SELECT name, epoch, $3 FROM parley_rooms WHERE name = $1 AND epoch = $2
		ON CONFLICT (room) DO UPDATE SET epoch = excluded.epoch, data = excluded.data
		WHERE parley_checkpoints.epoch <= excluded.epoch`
	selectRooms = `SELECT name FROM parley_rooms WHERE name > $1 ORDER BY name LIMIT $2`
)

// Checkpoint implements [store.Store].
func (s *Store) Checkpoint(ctx context.Context, room string) (checkpoint []byte, err error) {
	err = s.inRoom(ctx, room, "load the checkpoint of", func() error {
		return s.db.read(ctx, func(q session) error {
			_, err := q.row(selectCheckpoint, args{room}, &checkpoint)
			return err
		})
	})
	return checkpoint, err
}

// SaveCheckpoint implements [store.Store].
func (s *Store) SaveCheckpoint(ctx context.Context, room string, epoch int64, checkpoint []byte) error {
	return s.inRoom(ctx, room, "save the checkpoint of", func() error {
		return s.engine.write(ctx, func(tx session) error {
			return tx.exec(upsertCheckpoint, room, epoch, orNull(checkpoint))
		})
	})
}

// Rooms implements [store.Store].
func (s *Store) Rooms(ctx context.Context, after string, limit int) ([]string, error) {
	var rooms []string
	err := retry(ctx, s.engine.busy, func() error {
		return s.db.read(ctx, func(q session) error {
			var room string
			rooms = nil
			return q.rows(selectRooms, args{after, max(limit, 0)}, args{&room}, func() {
				rooms = append(rooms, room)
			})
		})
	})
	if err != nil {
		return nil, fmt.Errorf("sqlstore: list the rooms: %w", err)
	}
	return rooms, nil
}

// inRoom runs op until the database is not busy, and names the room in its error.
func (s *Store) inRoom(ctx context.Context, room, verb string, op func() error) error {
	err := checkName(room)
	if err == nil {
		err = retry(ctx, s.engine.busy, op)
	}
	if err != nil {
		return fmt.Errorf("sqlstore: %s room %.256q: %w", verb, room, err)
	}
	return nil
}

// checkName refuses a room name or key that the database might, since that
// would fail the other rooms in the same commit.
func checkName(name string) error {
	if name == "" || len(name) > maxName || !utf8.ValidString(name) || strings.ContainsRune(name, 0) {
		return fmt.Errorf("%.40q must be 1 to %d bytes of UTF-8 without NUL", name, maxName)
	}
	return nil
}

// retry runs op again while it fails as busy, until ctx or patience ends.
func retry(ctx context.Context, busy func(error) bool, op func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	clash := op()
	if clash == nil || !busy(clash) {
		return clash
	}
	pauses := &backoff.ExponentialBackOff{
		InitialInterval: time.Millisecond, MaxInterval: 20 * time.Millisecond, Multiplier: 1.5, RandomizationFactor: 0.9,
	}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := op()
		if err != nil && !busy(err) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(patience))
	if ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		return fmt.Errorf("%w: %w", clash, err)
	}
	return err
}

// orNull makes empty data NULL, the one stored form of a tombstone or of no checkpoint.
func orNull(data []byte) sql.Null[[]byte] {
	return sql.Null[[]byte]{V: data, Valid: len(data) > 0}
}
