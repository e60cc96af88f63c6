package sqlstore

import (
	"context"
	"database/sql"

	"golang.org/x/sync/semaphore"
)

// database runs statements on the caller's pool.
type database struct {
	pool *sql.DB
	// readers caps the connections used for reading. A pool has no limit by
	// default, and a burst of rooms would exhaust the server's.
	readers *semaphore.Weighted
	// prepared holds statements by their text, for a driver that keeps none itself.
	prepared map[string]*sql.Stmt
	// embedded means that statements never wait for a network. They then run
	// without watching their context, which costs a goroutine each.
	embedded bool
}

// session runs statements under one context, on the pool or in a transaction.
type session struct {
	ctx context.Context
	db  *database
	tx  *sql.Tx
	// bound holds the prepared statements that tx has used.
	bound map[string]*sql.Stmt
}

// args lists a statement's arguments, or the targets of its columns.
type args = []any

// runner is a pool or a transaction.
type runner interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func (d *database) session(ctx context.Context) session {
	if d.embedded {
		ctx = context.WithoutCancel(ctx)
	}
	return session{ctx: ctx, db: d}
}

// read runs fn outside any transaction.
func (d *database) read(ctx context.Context, fn func(session) error) error {
	if err := d.readers.Acquire(ctx, 1); err != nil {
		return err
	}
	defer d.readers.Release(1)
	return fn(d.session(ctx))
}

// transact runs fn in a transaction on conn, and commits unless it fails.
func (d *database) transact(ctx context.Context, conn *sql.Conn, options *sql.TxOptions, fn func(session) error) error {
	s := d.session(ctx)
	tx, err := conn.BeginTx(s.ctx, options)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // The failure that led here is the one to report.
	s.tx, s.bound = tx, map[string]*sql.Stmt{}
	if err := fn(s); err != nil {
		return err
	}
	return tx.Commit()
}

// withConn runs fn on a connection of its own, once it has a place in limit.
func (d *database) withConn(ctx context.Context, limit *semaphore.Weighted, fn func(*sql.Conn) error) error {
	if err := limit.Acquire(ctx, 1); err != nil {
		return err
	}
	defer limit.Release(1)
	conn, err := d.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return fn(conn)
}

func (s session) runner() runner {
	if s.tx != nil {
		return s.tx
	}
	return s.db.pool
}

// statement returns the prepared form of query, or nil.
func (s session) statement(query string) *sql.Stmt {
	stmt := s.db.prepared[query]
	if stmt == nil || s.tx == nil {
		return stmt
	}
	if s.bound[query] == nil {
		s.bound[query] = s.tx.StmtContext(s.ctx, stmt)
	}
	return s.bound[query]
}

func (s session) exec(query string, in ...any) error {
	_, err := s.change(query, in...)
	return err
}

// change runs a statement and reports whether it changed any row.
func (s session) change(query string, in ...any) (changed bool, err error) {
	var result sql.Result
	if stmt := s.statement(query); stmt != nil {
		result, err = stmt.ExecContext(s.ctx, in...)
	} else {
		result, err = s.runner().ExecContext(s.ctx, query, in...)
	}
	if err != nil {
		return false, err
	}
	count, err := result.RowsAffected()
	return count > 0, err
}

// rows scans each row of a query into out, and then calls each.
func (s session) rows(query string, in, out args, each func()) (err error) {
	var rows *sql.Rows
	if stmt := s.statement(query); stmt != nil {
		rows, err = stmt.QueryContext(s.ctx, in...)
	} else {
		rows, err = s.runner().QueryContext(s.ctx, query, in...)
	}
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(out...); err != nil {
			return err
		}
		each()
	}
	return rows.Err()
}

// row scans a query's only row into out, and reports whether there was one.
func (s session) row(query string, in args, out ...any) (found bool, err error) {
	err = s.rows(query, in, out, func() { found = true })
	return found, err
}
