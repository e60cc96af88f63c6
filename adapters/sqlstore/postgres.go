package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/parley-dst/parley/state/store"
)

// A Store uses at most this many PostgreSQL connections for single reads, as
// many for transactions, and one each for batches of appends and of heads.
const postgresConns = 4

var postgresMigration = migration{
	stamped: `SELECT 1 FROM pg_tables WHERE tablename = 'parley_format' AND schemaname = ANY (current_schemas(false))`,
	lock:    `SELECT pg_advisory_xact_lock(hashtext('parley_format'))`,
	steps: [FormatVersion]string{`
		CREATE TABLE parley_format (version integer NOT NULL);
		INSERT INTO parley_format VALUES (1);
		CREATE TABLE parley_rooms (
			name  text COLLATE "C" PRIMARY KEY,
			seq   bigint NOT NULL,
			epoch bigint NOT NULL
		) WITH (fillfactor = 50);
		CREATE TABLE parley_records (
			room text COLLATE "C" NOT NULL,
			seq  bigint NOT NULL,
			key  text COLLATE "C" NOT NULL,
			data bytea,
			PRIMARY KEY (room, seq),
			UNIQUE (room, key)
		);
		CREATE TABLE parley_checkpoints (
			room  text COLLATE "C" PRIMARY KEY,
			epoch bigint NOT NULL,
			data  bytea
		);
		-- Statistics would keep samples of the data after it is erased.
		ALTER TABLE parley_records ALTER data SET STATISTICS 0;
		ALTER TABLE parley_checkpoints ALTER data SET STATISTICS 0`,
	},
}

const (
	// postgresAppend appends to many rooms, each named once, in one round trip.
	// It returns a row, with the head as it was, for each room that it could lock
	// or make. It skips a room that is locked and makes rooms in order, so
	// replicas cannot deadlock.
	//
	// Each LATERAL keeps a lookup on its index, and the subqueries around the
	// arrays hide their lengths, so that the server plans it once for all calls.
	postgresAppend = `
		WITH given AS (
			SELECT * FROM unnest((SELECT $1::bigint[]), (SELECT $2::bigint[]), (SELECT $3::text[]), (SELECT $4::text[]), (SELECT $5::bytea[]))
				AS given (request, place, room, key, data)
		), asked AS (
			SELECT * FROM unnest((SELECT $6::text[]), (SELECT $7::bigint[]), (SELECT $8::bigint[]), (SELECT $9::bigint[]))
				WITH ORDINALITY AS asked (room, size, at_seq, at_epoch, request)
		), locked AS (
			SELECT asked.*, head.*, request IN (
				SELECT request FROM given,
				LATERAL (SELECT FROM parley_records WHERE room = given.room AND key = given.key LIMIT 1) AS taken
			) AS duplicate
			FROM asked, LATERAL (SELECT seq, epoch FROM parley_rooms WHERE name = room FOR UPDATE SKIP LOCKED) AS head
		), moved AS (
			INSERT INTO parley_rooms (name, seq, epoch)
			SELECT room, seq + size, epoch FROM locked
			WHERE NOT duplicate AND (at_seq IS NULL OR (at_seq, at_epoch) = (seq, epoch))
			ON CONFLICT (name) DO UPDATE SET seq = excluded.seq
			RETURNING name, seq
		), made AS (
			INSERT INTO parley_rooms (name, seq, epoch)
			SELECT room, size, 0 FROM asked
			LEFT JOIN LATERAL (SELECT name FROM parley_rooms WHERE name = room LIMIT 1) AS known ON true
			WHERE name IS NULL AND (at_seq IS NULL OR (at_seq, at_epoch) = (0, 0)) ORDER BY room
			ON CONFLICT (name) DO NOTHING
			RETURNING name, seq
		), added AS (
			INSERT INTO parley_records (room, seq, key, data)
			SELECT name, seq - size + place, key, nullif(data, '')
			FROM (TABLE moved UNION ALL TABLE made) AS head JOIN asked ON asked.room = name JOIN given USING (request)
		)
		SELECT request, seq, epoch, duplicate FROM locked
		UNION ALL
		SELECT request, 0, 0, false FROM made JOIN asked ON room = name`
	// postgresReplace only updates. It is written as an upsert of the records
	// that exist, because an UPDATE's join may be planned as a scan of the room.
	postgresReplace = `
		INSERT INTO parley_records (room, seq, key, data)
		SELECT room, seq, key, nullif(data, '') FROM unnest($2::text[], $3::bytea[]) AS given (key, data),
		LATERAL (SELECT room, seq FROM parley_records WHERE room = $1 AND key = given.key LIMIT 1) AS known
		ON CONFLICT (room, key) DO UPDATE SET data = excluded.data`
	postgresHeads = `
		SELECT name, seq, epoch FROM unnest((SELECT $1::text[])) AS room,
		LATERAL (SELECT * FROM parley_rooms WHERE name = room LIMIT 1) AS head`
)

type postgres struct {
	db      *database
	writers *semaphore.Weighted
}

// NewPostgres returns a Store in a PostgreSQL database opened with pgx. It
// creates or upgrades its tables in the connection's current schema, which is
// safe when replicas start together, and returns [ErrNewerFormat] for tables
// that it is too old to read.
//
// The Store uses up to 10 connections. Let db keep that many idle
// ([sql.DB.SetMaxIdleConns]), or a busy bot spends time reconnecting.
func NewPostgres(ctx context.Context, db *sql.DB) (*Store, error) {
	p := &postgres{
		db:      &database{pool: db, readers: semaphore.NewWeighted(postgresConns)},
		writers: semaphore.NewWeighted(postgresConns),
	}
	if err := postgresMigration.run(ctx, p.db, p); err != nil {
		return nil, fmt.Errorf("sqlstore: open PostgreSQL: %w", err)
	}
	return newStore(p.db, p), nil
}

func (p *postgres) write(ctx context.Context, fn func(session) error) error {
	return p.db.withConn(ctx, p.writers, func(conn *sql.Conn) error {
		// Whatever the server's default, a statement must see what was
		// committed while the one before it waited for a lock.
		return p.db.transact(ctx, conn, &sql.TxOptions{Isolation: sql.LevelReadCommitted}, fn)
	})
}

func (p *postgres) appendAll(ctx context.Context, requests []appendRequest) ([]appendResult, error) {
	return appendRooms(p.db.session(ctx), requests)
}

func (p *postgres) appendIn(tx session, request appendRequest) (appendResult, error) {
	results, err := appendRooms(tx, []appendRequest{request})
	if err != nil {
		return appendResult{}, err
	}
	return results[0], nil
}

// appendRooms runs postgresAppend for the first request of each room.
func appendRooms(q session, requests []appendRequest) ([]appendResult, error) {
	results := make([]appendResult, len(requests))
	var (
		columns appendColumns
		sent    []int // Indexes into requests.
		seen    = make(map[string]bool, len(requests))
	)
	for i, request := range requests {
		results[i].refusal = errAlone
		if !seen[request.room] {
			seen[request.room] = true
			sent = append(sent, i)
			columns.add(request)
		}
	}
	var (
		number    int
		head      store.Head
		duplicate bool
	)
	err := q.rows(postgresAppend, columns.args(), args{&number, &head.Seq, &head.Epoch, &duplicate}, func() {
		i := sent[number-1]
		results[i] = appendResult{head, requests[i].judge(head, duplicate)}
		results[i].head.Seq += int64(len(requests[i].records))
	})
	return results, err
}

// appendColumns holds the arguments of postgresAppend.
type appendColumns struct {
	// One element for each record.
	requests, places  []int64
	recordRooms, keys []string
	data              [][]byte
	// One element for each request.
	rooms            []string
	sizes            []int64
	atSeqs, atEpochs []*int64
}

func (c *appendColumns) add(request appendRequest) {
	var seq, epoch *int64
	if request.at != nil {
		seq, epoch = &request.at.Seq, &request.at.Epoch
	}
	c.rooms = append(c.rooms, request.room)
	c.sizes = append(c.sizes, int64(len(request.records)))
	c.atSeqs, c.atEpochs = append(c.atSeqs, seq), append(c.atEpochs, epoch)
	for i, record := range request.records {
		c.requests = append(c.requests, int64(len(c.rooms)))
		c.places = append(c.places, int64(i+1))
		c.recordRooms = append(c.recordRooms, request.room)
		c.keys = append(c.keys, record.Key)
		c.data = append(c.data, record.Data)
	}
}

func (c *appendColumns) args() args {
	return args{c.requests, c.places, c.recordRooms, c.keys, c.data, c.rooms, c.sizes, c.atSeqs, c.atEpochs}
}

func (p *postgres) selectHeads(rooms []string) (string, any) {
	return postgresHeads, rooms
}

func (p *postgres) replace(tx session, room string, records []store.Record) error {
	const perStatement = 2000
	for chunk := range slices.Chunk(records, perStatement) {
		keys, data := make([]string, len(chunk)), make([][]byte, len(chunk))
		for i, record := range chunk {
			keys[i], data[i] = record.Key, record.Data
		}
		if err := tx.exec(postgresReplace, room, keys, data); err != nil {
			return err
		}
	}
	return nil
}

// scrub has nothing to do: the server's vacuum reclaims dead rows.
func (p *postgres) scrub(context.Context) error { return nil }

func (p *postgres) busy(err error) bool {
	const (
		serializationFailure = "40001"
		deadlockDetected     = "40P01"
		// A key committed after postgresAppend began; the next try sees it.
		uniqueViolation = "23505"
	)
	var server interface{ SQLState() string }
	return errors.As(err, &server) &&
		slices.Contains([]string{serializationFailure, deadlockDetected, uniqueViolation}, server.SQLState())
}
