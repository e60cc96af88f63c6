// Package store defines where a tracker keeps its rooms, and holds the
// in-memory store that it uses by default.
//
// A store sees only opaque records. Each room has an ordered log, which is the
// truth, and one checkpoint, which is a disposable cache. Package storetest
// checks an implementation against the contract.
package store

import (
	"context"
	"errors"
)

var (
	// ErrDuplicate reports that the room already holds a record's key.
	ErrDuplicate = errors.New("duplicate record key")
	// ErrConflict reports that the room's head is not where the caller saw it.
	ErrConflict = errors.New("the log has moved")
)

// Record is one entry of a room's log.
type Record struct {
	// Seq is the record's place in the log: 1, 2, 3 and so on, without gaps.
	// The store assigns it.
	Seq int64
	// Key is unique within the room and makes Append idempotent.
	Key string
	// Data holds any bytes. A record with none is a tombstone: it only keeps
	// its key taken, so that erased content cannot be delivered again.
	Data []byte
}

// Head identifies the content of a room's log. An unknown room has the zero Head.
type Head struct {
	// Seq is that of the last record appended.
	Seq int64
	// Epoch counts the rewrites. Whatever was derived from an earlier epoch is void.
	Epoch int64
}

// Store keeps the logs and checkpoints of all rooms.
//
// Every method is atomic and safe for concurrent use, across processes if the
// store is shared. A write that returns nil is durable. A failure is always an
// error, never an empty result. Slices are not shared: the store copies what it
// keeps, and the caller owns what it returns. Room names and keys are non-empty
// UTF-8 without NUL, at most 1,024 bytes long, and compared byte for byte.
type Store interface {
	// Append adds all of the records or none, and returns the new head. If at is
	// not nil and differs from the room's head, it returns ErrConflict.
	// Otherwise, if any key is taken or given twice, it returns ErrDuplicate.
	// A record never becomes visible before one with a lower Seq.
	Append(ctx context.Context, room string, at *Head, records ...Record) (Head, error)

	// Read returns, in order, up to limit records whose Seq is above after, and
	// the room's head at that same instant. It leaves out tombstones.
	Read(ctx context.Context, room string, after int64, limit int) ([]Record, Head, error)

	// Get returns the record with the key, even a tombstone, and whether there is one.
	Get(ctx context.Context, room, key string) (Record, bool, error)

	// Rewrite replaces the Data of the records with the same keys, ignoring keys
	// that the room lacks. It also replaces the checkpoint (nil removes it) and
	// advances the epoch by one. The old bytes physically leave the store. It
	// returns the new head, or ErrConflict if at is not the room's head.
	Rewrite(ctx context.Context, room string, at Head, records []Record, checkpoint []byte) (Head, error)

	// Checkpoint returns the room's checkpoint, or nil if it has none.
	Checkpoint(ctx context.Context, room string) ([]byte, error)

	// SaveCheckpoint replaces the checkpoint. It does nothing if the room is
	// unknown or its epoch differs, so that a slow writer cannot bring back
	// erased text. It need not be durable.
	SaveCheckpoint(ctx context.Context, room string, epoch int64, checkpoint []byte) error

	// Rooms returns, in byte order, up to limit names of rooms that sort above after.
	Rooms(ctx context.Context, after string, limit int) ([]string, error)
}
