package sqlstore

import (
	"bytes"
	"context"
	"errors"

	"github.com/parley-dst/parley/state/store"
)

const (
	// lockRoom makes the room if it is new, and returns its head.
	lockRoom = `
		INSERT INTO parley_rooms (name, seq, epoch) VALUES ($1, 0, 0)
		ON CONFLICT (name) DO UPDATE SET seq = parley_rooms.seq
		RETURNING seq, epoch`
	upsertHead = `
		INSERT INTO parley_rooms (name, seq, epoch) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET seq = excluded.seq, epoch = excluded.epoch`
)

// errAlone answers an append that needs a transaction of its own.
var errAlone = errors.New("the append cannot share a commit")

// appendRequest has at least one record, and no key twice. It owns its data,
// since it may outlive its caller.
type appendRequest struct {
	room    string
	at      *store.Head
	records []store.Record
}

type appendResult struct {
	head store.Head
	// refusal is store.ErrConflict, store.ErrDuplicate, errAlone or nil.
	refusal error
}

// Append implements [store.Store].
func (s *Store) Append(ctx context.Context, room string, at *store.Head, records ...store.Record) (store.Head, error) {
	var result appendResult
	err := s.inRoom(ctx, room, "append to", func() (err error) {
		result, err = s.append(ctx, room, at, records)
		return err
	})
	if err == nil {
		err = result.refusal
	}
	if err != nil {
		return store.Head{}, err
	}
	return result.head, nil
}

func (s *Store) append(ctx context.Context, room string, at *store.Head, records []store.Record) (appendResult, error) {
	request := appendRequest{room: room, records: lastOfEachKey(records)}
	if at != nil {
		request.at = new(*at)
	}
	if len(records) == 0 || len(request.records) < len(records) {
		head, err := s.heads.do(ctx, room)
		return appendResult{head, request.judge(head, len(records) > 0)}, err
	}
	for i, record := range request.records {
		if err := checkName(record.Key); err != nil {
			return appendResult{}, err
		}
		request.records[i].Data = bytes.Clone(record.Data)
	}
	result, err := s.appends.do(ctx, request)
	if errors.Is(result.refusal, errAlone) {
		return s.appendAlone(ctx, request)
	}
	return result, err
}

// appendAlone waits for the room without holding up any other.
func (s *Store) appendAlone(ctx context.Context, request appendRequest) (result appendResult, err error) {
	err = s.engine.write(ctx, func(tx session) (err error) {
		if err := tx.exec(lockRoom, request.room); err != nil {
			return err
		}
		if result, err = s.engine.appendIn(tx, request); err != nil {
			return err
		}
		return result.refusal // Rolls back a room made for nothing.
	})
	if errors.Is(err, result.refusal) {
		return result, nil
	}
	return result, err
}

// judge returns why the contract refuses r, or nil.
func (r appendRequest) judge(head store.Head, duplicate bool) error {
	switch {
	case r.at != nil && *r.at != head:
		return store.ErrConflict
	case duplicate:
		return store.ErrDuplicate
	}
	return nil
}

// Rewrite implements [store.Store].
func (s *Store) Rewrite(ctx context.Context, room string, at store.Head, records []store.Record, checkpoint []byte) (store.Head, error) {
	next := store.Head{Seq: at.Seq, Epoch: at.Epoch + 1}
	records = lastOfEachKey(records)
	err := s.inRoom(ctx, room, "rewrite", func() error {
		return s.engine.write(ctx, func(tx session) error {
			var head store.Head
			if _, err := tx.row(lockRoom, args{room}, &head.Seq, &head.Epoch); err != nil {
				return err
			}
			if head != at {
				return store.ErrConflict
			}
			if err := s.engine.replace(tx, room, records); err != nil {
				return err
			}
			if err := tx.exec(upsertHead, room, next.Seq, next.Epoch); err != nil {
				return err
			}
			return tx.exec(upsertCheckpoint, room, next.Epoch, orNull(checkpoint))
		})
	})
	if err == nil {
		// The change is made, so a caller that gives up must not leave it half erased.
		ctx := context.WithoutCancel(ctx)
		err = s.inRoom(ctx, room, "finish erasing from", func() error { return s.engine.scrub(ctx) })
	}
	if err != nil {
		return store.Head{}, err
	}
	return next, nil
}

// lastOfEachKey returns a copy of records without those whose key comes again.
func lastOfEachKey(records []store.Record) []store.Record {
	last := make(map[string]int, len(records))
	for i, record := range records {
		last[record.Key] = i
	}
	kept := make([]store.Record, 0, len(last))
	for i, record := range records {
		if last[record.Key] == i {
			kept = append(kept, record)
		}
	}
	return kept
}
