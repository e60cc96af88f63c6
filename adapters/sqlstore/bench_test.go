package sqlstore_test

import (
	"database/sql"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/parley-dst/parley/middleware"
	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/state/store"
)

// Each benchmark measures its baseline too, and reports the "ratio" to it.

func benchBoth(b *testing.B, benchmark func(*testing.B, backend)) {
	for _, kind := range backends {
		b.Run(kind.name, func(b *testing.B) { benchmark(b, kind.create(b)) })
	}
}

// nth is a room's nth message: four people who keep changing their minds.
func nth(room string, n int) state.Message {
	texts := []string{"cuisine: thai", "sounds good to me", "people: 4", "cuisine: greek", "dish: the green curry"}
	message := said(n, fmt.Sprint("u", n%4), texts[n%len(texts)])
	message.Room = room
	return message
}

// exchange stores a message, its reading and a reply.
func exchange(b *testing.B, tracker *middleware.Tracker, room string, n int) error {
	_, err := tracker.Wrap(parrot).Answer(b.Context(), nth(room, n))
	return err
}

func timed(b *testing.B, do func() error) time.Duration {
	start := time.Now()
	err := do()
	elapsed := time.Since(start)
	require.NoError(b, err)
	return elapsed
}

// together runs do(0) to do(n-1) at once.
func together(n int, do func(i int) error) error {
	var group errgroup.Group
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

// fill gives a room its past. It is lived in memory and then copied, which is quicker.
func fill(b *testing.B, s store.Store, room string, messages int) {
	ctx, memory := b.Context(), store.NewMemory()
	tracker := newTracker(b, memory)
	for n := range messages / 2 {
		require.NoError(b, exchange(b, tracker, room, n))
	}
	require.NoError(b, tracker.Close(ctx))
	for after := int64(0); ; {
		records, _, err := memory.Read(ctx, room, after, 2000)
		require.NoError(b, err)
		if len(records) == 0 {
			break
		}
		after = mustAppend(b, s, room, records...).Seq
	}
	checkpoint, err := memory.Checkpoint(ctx, room)
	require.NoError(b, err)
	require.NoError(b, s.SaveCheckpoint(ctx, room, 0, checkpoint))
}

// BenchmarkRoomAge compares an exchange in a room of 100,000 messages with one
// in a room of 100. A cold exchange is the first of a new tracker.
func BenchmarkRoomAge(b *testing.B) {
	const (
		young, old = 100, 100_000
		// A young room is replaced after this many exchanges, which span several checkpoints.
		lifetime = 64
	)
	benchBoth(b, func(b *testing.B, db backend) {
		s := db.open(b)
		fill(b, s, "old", old)
		next := old
		for _, start := range []string{"warm", "cold"} {
			b.Run(start, func(b *testing.B) {
				tracker := newTracker(b, s)
				measure := func(room string) time.Duration {
					if next++; start == "cold" {
						tracker = newTracker(b, s)
					}
					return timed(b, func() error { return exchange(b, tracker, room, next) })
				}
				var inYoung, inOld time.Duration
				for b.Loop() {
					room := fmt.Sprint("young", next)
					fill(b, s, room, young)
					measure(room)
					measure("old")
					for range lifetime {
						inYoung += measure(room)
						inOld += measure("old")
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(inYoung.Microseconds())/float64(b.N*lifetime), "µs/young")
				b.ReportMetric(float64(inOld.Microseconds())/float64(b.N*lifetime), "µs/old")
				b.ReportMetric(float64(inOld)/float64(inYoung), "ratio")
			})
		}
	})
}

// BenchmarkThroughput compares exchanges in 64 rooms at once with 64 writers
// that each commit three plain inserts for an exchange. The baseline has a
// prepared statement and a tuned pool, and on SQLite the same WAL mode and
// synchronous=FULL.
func BenchmarkThroughput(b *testing.B) {
	const rooms, perRound, writesPerExchange = 64, 32, 3
	benchBoth(b, func(b *testing.B, db backend) {
		pool := db.pool(b)
		pool.SetMaxIdleConns(10)
		tracker := newTracker(b, db.openOn(b, pool))
		insert, row := bareInsert(b, db, rooms), strings.Repeat("x", 200)

		next := 0
		round := func(do func(room string, n int) error) time.Duration {
			return timed(b, func() error {
				return together(rooms, func(room int) (err error) {
					for n := next; n < next+perRound && err == nil; n++ {
						err = do(fmt.Sprint("room", room), n)
					}
					return err
				})
			})
		}
		rounds := func() (bare, tracked time.Duration) {
			bare = round(func(room string, n int) (err error) {
				for i := 0; i < writesPerExchange && err == nil; i++ {
					_, err = insert.Exec(room, n*writesPerExchange+i, row)
				}
				return err
			})
			tracked = round(func(room string, n int) error { return exchange(b, tracker, room, n) })
			next += perRound
			return bare, tracked
		}

		rounds() // Opens the connections and the rooms.
		var bare, tracked time.Duration
		for b.Loop() {
			oneBare, oneTracked := rounds()
			bare, tracked = bare+oneBare, tracked+oneTracked
		}
		exchanges := float64(b.N * rooms * perRound)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(exchanges/tracked.Seconds(), "exchanges/s")
		b.ReportMetric(exchanges*writesPerExchange/bare.Seconds(), "bare-inserts/s")
		b.ReportMetric(bare.Seconds()/tracked.Seconds(), "ratio")
	})
}

func bareInsert(b *testing.B, db backend, writers int) *sql.Stmt {
	db.exec(b, `CREATE TABLE bare (room text, seq integer, data text, PRIMARY KEY (room, seq))`)
	if db.driver == "sqlite" {
		db.address += "?_pragma=synchronous(FULL)"
		writers = 1 // SQLite has one writer, and queueing for it is fastest.
	}
	pool := db.pool(b)
	pool.SetMaxOpenConns(writers)
	pool.SetMaxIdleConns(writers)
	insert, err := pool.Prepare(`INSERT INTO bare VALUES ($1, $2, $3)`)
	require.NoError(b, err)
	return insert
}

// BenchmarkIdleRooms compares the live heap after one exchange in each of
// 100,000 rooms with that after 10,000.
func BenchmarkIdleRooms(b *testing.B) {
	const few, many, writers = 10_000, 100_000, 50
	benchBoth(b, func(b *testing.B, db backend) {
		pool := db.pool(b)
		pool.SetMaxIdleConns(10)
		s := db.openOn(b, pool)
		for round := 0; b.Loop(); round++ {
			tracker := newTracker(b, s)
			heapAfter := func(from, to int) float64 {
				require.NoError(b, together(writers, func(i int) (err error) {
					for room := from + i; room < to && err == nil; room += writers {
						err = exchange(b, tracker, fmt.Sprint(round, "/", room), 0)
					}
					return err
				}))
				var stats runtime.MemStats
				runtime.GC()
				runtime.GC() // Empties the sync.Pools.
				runtime.ReadMemStats(&stats)
				return float64(stats.HeapAlloc) / (1 << 20)
			}
			afterFew, afterMany := heapAfter(0, few), heapAfter(few, many)
			b.ReportMetric(afterFew, "MiB/10k")
			b.ReportMetric(afterMany, "MiB/100k")
			b.ReportMetric(afterMany/afterFew, "ratio")
			require.NoError(b, tracker.Close(b.Context()))
		}
	})
}
