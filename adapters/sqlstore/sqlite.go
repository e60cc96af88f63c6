package sqlstore

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/parley-dst/parley/state/store"
)

const (
	// sqliteReaders caps the single reads that run at once.
	sqliteReaders = 2

	// sqlitePragmas hold for one connection, and the pool may hand out a new
	// one at any time, so they are set before every write.
	sqlitePragmas = `PRAGMA synchronous = FULL; PRAGMA secure_delete = ON`

	sqliteHead   = `SELECT seq, epoch FROM parley_rooms WHERE name = $1`
	sqliteHeads  = `SELECT name, seq, epoch FROM json_each($1) CROSS JOIN parley_rooms ON name = value`
	sqliteInsert = `
		INSERT INTO parley_records (room, seq, key, data) VALUES ($1, $2, $3, $4)
		ON CONFLICT (room, key) DO NOTHING`
	sqliteShrink = `
		UPDATE parley_records SET data = $3
		WHERE room = $1 AND key = $2 AND ifnull(length($3), 0) <= ifnull(length(data), 0)`
	sqliteVacate = `UPDATE parley_records SET room = NULL, key = NULL, data = NULL WHERE room = $1 AND key = $2 RETURNING seq`
)

// sqliteMigration lays the data out so that it can be erased. SQLite's
// secure_delete zeroes what is deleted, but not the copies that stay in a page's
// unused space when rows move between pages. So data must never move:
//
//   - A row of parley_records is only added at the end, or shrunk in place. To
//     grow, it is vacated and added again.
//   - A checkpoint follows a page of padding, which pushes all of it out to
//     overflow pages. Those stay put, and are zeroed when freed.
func sqliteMigration(pageSize int) migration {
	return migration{
		stamped: `SELECT 1 FROM sqlite_schema WHERE name = 'parley_format'`,
		steps: [FormatVersion]string{fmt.Sprintf(`
			CREATE TABLE parley_format (version INTEGER NOT NULL) STRICT;
			INSERT INTO parley_format VALUES (1);
			CREATE TABLE parley_rooms (
				name  TEXT PRIMARY KEY,
				seq   INTEGER NOT NULL,
				epoch INTEGER NOT NULL
			) STRICT, WITHOUT ROWID;
			CREATE TABLE parley_records (
				room TEXT,
				seq  INTEGER NOT NULL,
				key  TEXT,
				data BLOB,
				UNIQUE (room, seq),
				UNIQUE (room, key)
			) STRICT;
			CREATE TABLE parley_checkpoints (
				room    TEXT PRIMARY KEY,
				epoch   INTEGER NOT NULL,
				padding BLOB DEFAULT (zeroblob(%d)),
				data    BLOB
			) STRICT`, pageSize),
		},
	}
}

// errStillRead is why the write-ahead log cannot be emptied.
var errStillRead = errors.New("the change is saved, but the old text stays in the database's files while another connection keeps a transaction open")

type sqlite struct {
	db *database
	// writer has one place. Queueing for it is cheaper than polling SQLite's lock.
	writer *semaphore.Weighted
	// path and file identify the database file; path is empty in memory.
	path string
	file os.FileInfo
	// unscrubbed means that the files may still hold replaced data.
	unscrubbed atomic.Bool
}

// NewSQLite returns a Store in a SQLite database. It creates or upgrades its
// tables, which is safe when processes start together, and returns
// [ErrNewerFormat] for tables that it is too old to read.
//
// The database needs no pragmas. The Store puts the file in WAL mode, sets
// synchronous=FULL and secure_delete=ON on the connections that it writes
// with, and waits up to 10 seconds for a lock.
func NewSQLite(ctx context.Context, db *sql.DB) (*Store, error) {
	s := &sqlite{
		db:     &database{pool: db, readers: semaphore.NewWeighted(sqliteReaders), embedded: true},
		writer: semaphore.NewWeighted(1),
	}
	if err := retry(ctx, s.busy, func() error { return s.open(ctx) }); err != nil {
		return nil, fmt.Errorf("sqlstore: open SQLite: %w", err)
	}
	return newStore(s.db, s), nil
}

func (s *sqlite) open(ctx context.Context) error {
	q := s.db.session(ctx)
	var pageSize int
	_, err := q.row(`SELECT file, page_size FROM pragma_database_list, pragma_page_size WHERE name = 'main'`, nil, &s.path, &pageSize)
	if err != nil {
		return err
	}
	if s.path == "" && s.db.pool.Stats().MaxOpenConnections != 1 {
		return errors.New("each connection to an in-memory database sees a different one: use a file, or store.NewMemory")
	}
	if s.path != "" {
		if s.file, err = os.Stat(s.path); err != nil {
			return err
		}
	}
	if err := sqliteMigration(pageSize).run(ctx, s.db, s); err != nil {
		return err
	}
	if err := q.exec(`PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	// A process may have died between a Rewrite and its scrub. If this one is
	// blocked, the next write tries again.
	_ = s.scrub(ctx)
	return s.prepare(ctx,
		selectLog, selectRecord, selectCheckpoint, upsertCheckpoint, lockRoom, upsertHead,
		sqliteHead, sqliteHeads, sqliteInsert, sqliteShrink, sqliteVacate)
}

func (s *sqlite) prepare(ctx context.Context, queries ...string) (err error) {
	s.db.prepared = map[string]*sql.Stmt{}
	for _, query := range queries {
		if s.db.prepared[query], err = s.db.pool.PrepareContext(ctx, query); err != nil {
			return err
		}
	}
	return nil
}

func (s *sqlite) write(ctx context.Context, fn func(session) error) error {
	return s.db.withConn(ctx, s.writer, func(conn *sql.Conn) error {
		if _, err := conn.ExecContext(context.WithoutCancel(ctx), sqlitePragmas); err != nil {
			return err
		}
		if s.unscrubbed.Load() {
			_ = s.emptyLog(ctx, conn) // If it fails, the next write tries again.
		}
		if err := s.db.transact(ctx, conn, nil, fn); err != nil {
			return err
		}
		return s.checkFile()
	})
}

// checkFile notices a database that was deleted or replaced while open. SQLite
// would go on committing to a file that nobody can open again.
func (s *sqlite) checkFile() error {
	if s.path == "" {
		return nil
	}
	now, err := os.Stat(s.path)
	if err != nil {
		return fmt.Errorf("the database file is lost: %w", err)
	}
	if !os.SameFile(s.file, now) {
		return fmt.Errorf("the database file is lost: %s was replaced while in use", s.path)
	}
	return nil
}

func (s *sqlite) appendAll(ctx context.Context, requests []appendRequest) ([]appendResult, error) {
	results := make([]appendResult, len(requests))
	return results, s.write(ctx, func(tx session) (err error) {
		for i, request := range requests {
			if results[i], err = s.appendIn(tx, request); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *sqlite) appendIn(tx session, request appendRequest) (appendResult, error) {
	var head store.Head
	if _, err := tx.row(sqliteHead, args{request.room}, &head.Seq, &head.Epoch); err != nil {
		return appendResult{}, err
	}
	// The first insert checks its own key. The others are looked up before it,
	// so that a refusal has nothing to undo.
	duplicate, err := anyTaken(tx, request.room, request.records[1:])
	if refusal := request.judge(head, duplicate); err != nil || refusal != nil {
		return appendResult{refusal: refusal}, err
	}
	for _, record := range request.records {
		head.Seq++
		added, err := tx.change(sqliteInsert, request.room, head.Seq, record.Key, orNull(record.Data))
		if err != nil || !added {
			return appendResult{refusal: store.ErrDuplicate}, err
		}
	}
	return appendResult{head: head}, tx.exec(upsertHead, request.room, head.Seq, head.Epoch)
}

func anyTaken(tx session, room string, records []store.Record) (bool, error) {
	for _, record := range records {
		if taken, err := tx.row(selectRecord, args{room, record.Key}, new(int64), new([]byte)); err != nil || taken {
			return taken, err
		}
	}
	return false, nil
}

func (s *sqlite) selectHeads(rooms []string) (string, any) {
	list, _ := json.Marshal(rooms) // Strings always encode.
	return sqliteHeads, string(list)
}

func (s *sqlite) replace(tx session, room string, records []store.Record) error {
	for _, record := range records {
		if err := replaceRecord(tx, room, record); err != nil {
			return err
		}
	}
	return nil
}

// replaceRecord never makes a row grow; sqliteMigration tells why.
func replaceRecord(tx session, room string, record store.Record) error {
	data := orNull(record.Data)
	if shrunk, err := tx.change(sqliteShrink, room, record.Key, data); err != nil || shrunk {
		return err
	}
	if found, err := tx.row(sqliteVacate, args{room, record.Key}, &record.Seq); err != nil || !found {
		return err
	}
	return tx.exec(sqliteInsert, room, record.Seq, record.Key, data)
}

func (s *sqlite) scrub(ctx context.Context) error {
	return s.db.withConn(ctx, s.writer, func(conn *sql.Conn) error { return s.emptyLog(ctx, conn) })
}

// emptyLog overwrites the main file's old pages, and drops those in the write-ahead log.
func (s *sqlite) emptyLog(ctx context.Context, conn *sql.Conn) error {
	var blocked bool
	err := conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&blocked, new(int), new(int))
	if err == nil && blocked {
		err = errStillRead
	}
	s.unscrubbed.Store(err != nil)
	return err
}

// busy goes by SQLite's own wording, since drivers share no error type.
func (s *sqlite) busy(err error) bool {
	return errors.Is(err, errStillRead) || strings.Contains(err.Error(), "database is locked")
}
