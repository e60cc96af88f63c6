// Package storetest checks a [store.Store] against the contract that a tracker
// relies on:
//
//	func TestStore(t *testing.T) {
//		storetest.Run(t, func(t *testing.T) store.Store { return openEmptyStore(t) })
//	}
//
// It cannot see whether writes survive a crash, or whether erased bytes leave
// the disk. Test those where the store keeps its data.
package storetest

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state/store"
)

// Run checks each rule in a subtest, on an empty store from open. A failure
// states the rule that was broken.
func Run(t *testing.T, open func(*testing.T) store.Store) {
	for _, rule := range slices.Concat(logRules, rewriteRules, raceRules) {
		t.Run(rule.name, func(t *testing.T) {
			s := open(t)
			defer func() {
				if t.Failed() {
					t.Log("The rule: " + rule.text)
				}
			}()
			rule.check(subject{Assertions: require.New(t), t: t, ctx: t.Context(), store: s})
		})
	}
}

type rule struct {
	name, text string
	check      func(subject)
}

// subject is the store under test, with shorthands for calls that must succeed.
type subject struct {
	*require.Assertions
	t     *testing.T
	ctx   context.Context
	store store.Store
}

// room is where most rules write.
const room = "room"

// everything is a limit that no rule reaches.
const everything = 100_000

// records returns a record for each key, with data that names the key.
func records(keys ...string) []store.Record {
	list := make([]store.Record, len(keys))
	for i, key := range keys {
		list[i] = store.Record{Key: key, Data: []byte("data of " + key)}
	}
	return list
}

// numbered returns n keys that start with prefix.
func numbered(prefix string, n int) []string {
	keys := make([]string, n)
	for i := range keys {
		keys[i] = fmt.Sprint(prefix, i)
	}
	return keys
}

func keysOf(list []store.Record) []string {
	var keys []string
	for _, record := range list {
		keys = append(keys, record.Key)
	}
	return keys
}

func (s subject) append(room string, list ...store.Record) store.Head {
	s.t.Helper()
	head, err := s.store.Append(s.ctx, room, nil, list...)
	s.NoError(err, "Append")
	return head
}

func (s subject) read(room string, after int64, limit int) ([]store.Record, store.Head) {
	s.t.Helper()
	list, head, err := s.store.Read(s.ctx, room, after, limit)
	s.NoError(err, "Read")
	return list, head
}

func (s subject) get(room, key string) (store.Record, bool) {
	s.t.Helper()
	record, found, err := s.store.Get(s.ctx, room, key)
	s.NoError(err, "Get")
	return record, found
}

func (s subject) rewrite(at store.Head, checkpoint []byte, list ...store.Record) store.Head {
	s.t.Helper()
	head, err := s.store.Rewrite(s.ctx, room, at, list, checkpoint)
	s.NoError(err, "Rewrite")
	return head
}

func (s subject) checkpoint(room string) []byte {
	s.t.Helper()
	checkpoint, err := s.store.Checkpoint(s.ctx, room)
	s.NoError(err, "Checkpoint")
	return checkpoint
}

func (s subject) save(room string, epoch int64, checkpoint []byte) {
	s.t.Helper()
	s.NoError(s.store.SaveCheckpoint(s.ctx, room, epoch, checkpoint), "SaveCheckpoint")
}

func (s subject) rooms(after string, limit int) []string {
	s.t.Helper()
	names, err := s.store.Rooms(s.ctx, after, limit)
	s.NoError(err, "Rooms")
	return names
}

// holds checks the keys of the room's live records, and its head.
func (s subject) holds(room string, head store.Head, keys ...string) {
	s.t.Helper()
	list, got := s.read(room, 0, everything)
	assert.Equal(s.t, keys, keysOf(list), "the keys that Read returns")
	s.Equal(head, got, "the head that Read returns")
}
