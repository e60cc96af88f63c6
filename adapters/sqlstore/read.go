package sqlstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/parley-dst/parley/state/store"
)

const (
	// selectLog is one statement, so that the head, which is the row with an
	// empty key, and the records are of one instant.
	selectLog = `
		SELECT seq, epoch, '', NULL FROM parley_rooms WHERE name = $1
		UNION ALL
		SELECT * FROM (
			SELECT seq, 0, key, data FROM parley_records
			WHERE room = $1 AND seq > $2 AND data IS NOT NULL ORDER BY seq LIMIT $3
		) AS log`
	countRecords = `SELECT count(*) FROM parley_records WHERE room = $1 AND seq > $2 AND seq <= $3`
	selectRecord = `SELECT seq, data FROM parley_records WHERE room = $1 AND key = $2`
)

// Read implements [store.Store]. It fails if records are missing from the log.
func (s *Store) Read(ctx context.Context, room string, after int64, limit int) (records []store.Record, head store.Head, err error) {
	after = max(after, 0)
	err = s.inRoom(ctx, room, "read", func() (err error) {
		// Most reads find nothing new, and those share one query.
		if head, err = s.heads.do(ctx, room); err != nil || head.Seq <= after || limit <= 0 {
			return err
		}
		return s.db.read(ctx, func(q session) (err error) {
			records, head, err = readLog(q, room, after, limit)
			return err
		})
	})
	if err != nil {
		return nil, store.Head{}, err
	}
	return records, head, nil
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, room, key string) (record store.Record, found bool, err error) {
	err = s.inRoom(ctx, room, "read", func() error {
		return s.db.read(ctx, func(q session) (err error) {
			found, err = q.row(selectRecord, args{room, key}, &record.Seq, &record.Data)
			return err
		})
	})
	if err != nil || !found {
		return store.Record{}, false, err
	}
	record.Key = key
	return record, true, nil
}

func (s *Store) readHeads(ctx context.Context, rooms []string) ([]store.Head, error) {
	var (
		room  string
		head  store.Head
		known = make(map[string]store.Head, len(rooms))
	)
	query, list := s.engine.selectHeads(rooms)
	err := s.db.session(ctx).rows(query, args{list}, args{&room, &head.Seq, &head.Epoch}, func() {
		known[room] = head
	})
	heads := make([]store.Head, len(rooms))
	for i, room := range rooms {
		heads[i] = known[room]
	}
	return heads, err
}

func readLog(q session, room string, after int64, limit int) (records []store.Record, head store.Head, err error) {
	var (
		row   store.Record
		epoch int64
	)
	err = q.rows(selectLog, args{room, after, limit}, args{&row.Seq, &epoch, &row.Key, &row.Data}, func() {
		if row.Key == "" {
			head = store.Head{Seq: row.Seq, Epoch: epoch}
		} else {
			records = append(records, row)
		}
	})
	if err != nil {
		return nil, head, err
	}
	slices.SortFunc(records, func(a, b store.Record) int { return cmp.Compare(a.Seq, b.Seq) })
	last := head.Seq
	if len(records) == limit {
		last = records[limit-1].Seq
	}
	if int64(len(records)) != last-after {
		err = checkGaps(q, room, after, last)
	}
	return records, head, err
}

// checkGaps makes sure that what a read skipped were tombstones and not lost rows.
func checkGaps(q session, room string, after, last int64) error {
	var count int64
	if _, err := q.row(countRecords, args{room, after, last}, &count); err != nil {
		return err
	}
	if missing := last - after - count; missing != 0 {
		return fmt.Errorf("the log is damaged: it lacks %d of records %d to %d", missing, after+1, last)
	}
	return nil
}
