package sqlstore_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state/store"
)

// Rows of mixed sizes that grow and shrink are what makes SQLite move rows
// between pages and leave copies behind, even with secure_delete.
func TestSQLiteLeavesNoCopies(t *testing.T) {
	b := newSQLite(t)
	s, random := b.open(t), rand.New(rand.NewPCG(4, 7))
	const rooms, keys = 100, 10
	secret := func() []byte { return bytes.Repeat([]byte("secret "), 2+random.IntN(1<<(3+random.IntN(6)))) }
	everyKey := func(data func() []byte) (records []store.Record) {
		for key := range keys {
			records = append(records, store.Record{Key: fmt.Sprint(key), Data: data()})
		}
		return records
	}
	rewrite := func(room int, records []store.Record, checkpoint []byte) {
		name := fmt.Sprint(room)
		_, err := s.Rewrite(t.Context(), name, mustAppend(t, s, name), records, checkpoint)
		require.NoError(t, err)
	}

	for room := range rooms {
		mustAppend(t, s, fmt.Sprint(room), everyKey(secret)...)
	}
	b.exec(t, `PRAGMA secure_delete = ON; VACUUM`) // As the manual advises.
	for range 3 * rooms {
		rewrite(random.IntN(rooms), everyKey(secret), secret())
	}
	require.True(t, b.contents(t).has("secret"))
	for room := range rooms {
		rewrite(room, everyKey(func() []byte { return nil }), nil)
	}
	assert.False(t, b.contents(t).has("secret"))
}

func TestSQLiteFinishesErasingLater(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // The store's patience passes at once.
		b := newSQLite(t)
		s := b.open(t)
		head := mustAppend(t, s, "room", record("a", "my secret"))
		release := b.hold(t, `SELECT * FROM parley_rooms`)

		_, err := s.Rewrite(t.Context(), "room", head, []store.Record{{Key: "a"}}, nil)
		require.ErrorContains(t, err, `finish erasing from room "room": the change is saved, but`)
		require.True(t, b.contents(t).has("my secret"))

		release()
		mustAppend(t, s, "another room", record("b", "hello"))
		assert.False(t, b.contents(t).has("my secret"))
	})
}
