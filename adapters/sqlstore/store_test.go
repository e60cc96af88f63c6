package sqlstore_test

import (
	"context"
	"database/sql"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/parley-dst/parley/adapters/sqlstore"
	"github.com/parley-dst/parley/state/store"
	"github.com/parley-dst/parley/state/store/storetest"
)

func TestContract(t *testing.T) {
	for _, kind := range backends {
		t.Run(kind.name, func(t *testing.T) {
			storetest.Run(t, func(t *testing.T) store.Store { return kind.create(t).open(t) })
		})
		t.Run(kind.name+"Replicas", func(t *testing.T) {
			storetest.Run(t, func(t *testing.T) store.Store {
				b := kind.create(t)
				return replicas{b.open(t), []store.Store{b.open(t), b.open(t), b.open(t)}}
			})
		})
	}
	t.Run("SQLiteOneConnection", func(t *testing.T) {
		storetest.Run(t, func(t *testing.T) store.Store {
			b := newSQLite(t)
			db := b.pool(t)
			db.SetMaxOpenConns(1)
			return b.openOn(t, db)
		})
	})
}

// replicas spreads writes over stores that share a database, and reads from another.
type replicas struct {
	store.Store
	writers []store.Store
}

func (r replicas) any() store.Store { return r.writers[rand.IntN(len(r.writers))] }

func (r replicas) Append(ctx context.Context, room string, at *store.Head, records ...store.Record) (store.Head, error) {
	return r.any().Append(ctx, room, at, records...)
}

func (r replicas) Rewrite(ctx context.Context, room string, at store.Head, records []store.Record, checkpoint []byte) (store.Head, error) {
	return r.any().Rewrite(ctx, room, at, records, checkpoint)
}

func (r replicas) SaveCheckpoint(ctx context.Context, room string, epoch int64, checkpoint []byte) error {
	return r.any().SaveCheckpoint(ctx, room, epoch, checkpoint)
}

func TestReplicasStartTogether(t *testing.T) {
	inBoth(t, func(t *testing.T, b backend) {
		var group errgroup.Group
		for _, key := range []string{"a", "b", "c", "d", "e", "f", "g", "h"} {
			db := b.pool(t)
			group.Go(func() error {
				s, err := b.newStore(t.Context(), db)
				if err == nil {
					_, err = s.Append(t.Context(), "room", nil, record(key, "hello"))
				}
				return err
			})
		}
		require.NoError(t, group.Wait())
		assert.Equal(t, store.Head{Seq: 8}, mustAppend(t, b.open(t), "room"))
	})
}

func TestFormatVersion(t *testing.T) {
	inBoth(t, func(t *testing.T, b backend) {
		b.open(t)
		b.exec(t, `UPDATE parley_format SET version = version + 1`)
		_, err := b.newStore(t.Context(), b.pool(t))
		require.ErrorIs(t, err, sqlstore.ErrNewerFormat)
		assert.ErrorContains(t, err, "it has format 2, and this version reads up to 1")

		b.exec(t, `DELETE FROM parley_format`)
		_, err = b.newStore(t.Context(), b.pool(t))
		assert.ErrorContains(t, err, "parley_format is damaged")
	})
}

func TestBadNameFailsAlone(t *testing.T) {
	inBoth(t, func(t *testing.T, b backend) {
		s := b.open(t)
		for _, name := range []string{"", "a\x00b", "\xff"} {
			_, err := s.Append(t.Context(), name, nil, record("key", "x"))
			assert.ErrorContains(t, err, "UTF-8 without NUL")
			_, err = s.Append(t.Context(), "room", nil, record(name, "x"))
			assert.ErrorContains(t, err, "UTF-8 without NUL")
		}
	})
}

func TestSQLiteInMemory(t *testing.T) {
	db, err := sql.Open("sqlite", ":memory:")
	require.NoError(t, err)
	defer db.Close()
	_, err = sqlstore.NewSQLite(t.Context(), db)
	require.ErrorContains(t, err, "use a file, or store.NewMemory")

	db.SetMaxOpenConns(1)
	s, err := sqlstore.NewSQLite(t.Context(), db)
	require.NoError(t, err)
	_, err = s.Rewrite(t.Context(), "room", mustAppend(t, s, "room", record("a", "x")), nil, nil)
	assert.NoError(t, err)
}
