package storetest

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/parley-dst/parley/state/store"
)

var logRules = []rule{
	{"UnknownRoom", "An unknown room has the zero Head, no records and no checkpoint, and reading does not create it.", unknownRoom},
	{"Order", "Append numbers a room's records 1, 2, 3, whatever Seq they came with, and returns the new head.", order},
	{"Paging", "Read returns up to limit records above after, and the room's head wherever the page ends.", paging},
	{"Duplicate", "Append returns ErrDuplicate and adds nothing if any key is taken or given twice.", duplicate},
	{"Conflict", "Append returns ErrConflict and adds nothing if at is not the head, even if a key is taken too.", conflict},
	{"NoRecords", "Append with no records checks at and changes nothing.", noRecords},
	{"Tombstones", "A record with no data keeps its Seq and its key. Get finds it; Read skips it without counting it.", tombstones},
	{"AnyBytes", "Data and checkpoints are any bytes, and come back unchanged.", anyBytes},
	{"Names", "Room names and keys are compared byte for byte, and may be 1,024 bytes long.", names},
	{"Rooms", "Rooms pages through the names in byte order.", roomOrder},
	{"Ownership", "The store copies the slices that it keeps, and the caller owns those that it returns.", ownership},
	{"Cancelled", "Every method fails with the context's error once it has ended, and never gives an empty result instead.", cancelled},
}

func unknownRoom(s subject) {
	s.holds(room, store.Head{})
	_, found := s.get(room, "a")
	s.False(found)
	s.Nil(s.checkpoint(room))
	s.Empty(s.rooms("", everything))
}

func order(s subject) {
	s.Equal(store.Head{Seq: 1}, s.append(room, store.Record{Seq: 40, Key: "z", Data: []byte("first")}))
	s.Equal(store.Head{Seq: 1}, s.append("other", records("z")...), "each room has its own numbers and keys")
	s.Equal(store.Head{Seq: 3}, s.append(room, records("b", "a")...))

	want := []store.Record{
		{Seq: 1, Key: "z", Data: []byte("first")},
		{Seq: 2, Key: "b", Data: []byte("data of b")},
		{Seq: 3, Key: "a", Data: []byte("data of a")},
	}
	got, _ := s.read(room, 0, everything)
	s.Equal(want, got)
	for _, record := range want {
		got, _ := s.get(room, record.Key)
		s.Equal(record, got, "Get")
	}
}

func paging(s subject) {
	keys := numbered("k", 1200)
	head := s.append(room, records(keys...)...)
	for _, page := range []struct {
		after int64
		limit int
		want  []string
	}{
		{0, 1, keys[:1]},
		{7, 3, keys[7:10]},
		{1198, 5, keys[1198:]},
		{0, math.MaxInt, keys},
		{1200, 5, nil},
		{5000, 5, nil},
		{0, 0, nil},
	} {
		list, got := s.read(room, page.after, page.limit)
		s.Equal(page.want, keysOf(list), "after %d, limit %d", page.after, page.limit)
		s.Equal(head, got, "after %d, limit %d", page.after, page.limit)
	}
}

func duplicate(s subject) {
	head := s.append(room, records("a")...)
	for _, keys := range [][]string{{"a"}, {"a", "b"}, {"b", "c", "a"}, {"b", "b"}} {
		_, err := s.store.Append(s.ctx, room, &head, records(keys...)...)
		s.ErrorIs(err, store.ErrDuplicate, "keys %v", keys)
		s.holds(room, head, "a")
	}
	s.holds(room, s.append(room, records("b", "c")...), "a", "b", "c")

	_, err := s.store.Append(s.ctx, "new", nil, records("x", "x")...)
	s.ErrorIs(err, store.ErrDuplicate)
	s.Equal([]string{room}, s.rooms("", everything), "a refused Append must not create its room")
}

func conflict(s subject) {
	_, err := s.store.Append(s.ctx, room, &store.Head{Seq: 1}, records("a")...)
	s.ErrorIs(err, store.ErrConflict)
	s.Empty(s.rooms("", everything), "a refused Append must not create its room")

	head, err := s.store.Append(s.ctx, room, &store.Head{}, records("a")...)
	s.NoError(err, "the zero Head is that of a new room")
	for _, at := range []store.Head{{}, {Seq: 2}, {Seq: 1, Epoch: 1}} {
		for _, keys := range [][]string{{"b"}, {"a"}, {"b", "b"}} {
			_, err = s.store.Append(s.ctx, room, &at, records(keys...)...)
			s.ErrorIs(err, store.ErrConflict, "at %+v, keys %v", at, keys)
		}
	}
	head, err = s.store.Append(s.ctx, room, &head, records("b")...)
	s.NoError(err)
	s.holds(room, head, "a", "b")
}

func noRecords(s subject) {
	s.Zero(s.append(room))
	s.Empty(s.rooms("", everything))
	head := s.append(room, records("a")...)
	s.Equal(head, s.append(room))
	_, err := s.store.Append(s.ctx, room, &store.Head{})
	s.ErrorIs(err, store.ErrConflict)
}

func tombstones(s subject) {
	s.append(room, store.Record{Key: "nil"}, store.Record{Key: "empty", Data: []byte{}})
	s.append(room, records("a", "b")...)
	s.append(room, store.Record{Key: "last"})
	s.holds(room, store.Head{Seq: 5}, "a", "b")
	page, _ := s.read(room, 0, 1)
	s.Equal([]store.Record{{Seq: 3, Key: "a", Data: []byte("data of a")}}, page)

	for _, key := range []string{"nil", "empty"} {
		record, found := s.get(room, key)
		s.True(found, key)
		s.Empty(record.Data, key)
		_, err := s.store.Append(s.ctx, room, nil, records(key)...)
		s.ErrorIs(err, store.ErrDuplicate, key)
	}
}

func anyBytes(s subject) {
	large := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(large)
	for i, data := range [][]byte{{0}, []byte("a\x00b"), []byte("\xff\xfe\xc3("), []byte(`\x00'"{NULL},`), []byte("007"), large} {
		head := s.append(room, store.Record{Key: strings.Repeat("k", i+1), Data: data})
		page, _ := s.read(room, head.Seq-1, 1)
		s.Len(page, 1)
		s.True(bytes.Equal(data, page[0].Data), "the record %.20q came back as %.20q", data, page[0].Data)
		s.save(room, 0, data)
		s.True(bytes.Equal(data, s.checkpoint(room)), "the checkpoint %.20q came back changed", data)
	}
}

// awkwardNames would collide or sort differently under a collation, as numbers, or unescaped.
func awkwardNames() []string {
	long := make([]byte, 1024) // Random, so that it does not compress.
	random := rand.New(rand.NewPCG(1, 2))
	for i := range long {
		long[i] = byte('!' + random.IntN(94))
	}
	return []string{
		"a", "A", "a ", " a", "B", "_", "%", "1", "01", "1.0", "10", "NULL", `'";--`, `\`, "{a,b}", "a\nb", "<&>",
		"\u00e9", "e\u0301", "\uffee", "🍜", string(long), string(long[:1023]),
	}
}

func names(s subject) {
	all := awkwardNames()
	for _, name := range all {
		s.holds(name, s.append(name, records(all...)...), all...)
		s.save(name, 0, []byte(name))
	}
	for i, name := range all {
		record, _ := s.get(name, name)
		s.Equal(int64(i+1), record.Seq, "Get %.20q", name)
		s.Equal(name, string(s.checkpoint(name)))
	}
}

func roomOrder(s subject) {
	want := awkwardNames()
	for _, name := range want {
		s.append(name, records("a")...)
	}
	slices.Sort(want)
	after := ""
	for page := range slices.Chunk(want, 4) {
		s.Equal(page, s.rooms(after, 4))
		after = page[len(page)-1]
	}
	s.Empty(s.rooms(after, 4))
	s.Empty(s.rooms("", 0))
	s.Equal([]string{"B"}, s.rooms("AA", 1), "after need not name a room")
}

func ownership(s subject) {
	given, checkpoint := records("a", "b"), []byte("checkpoint")
	head := s.append(room, given...)
	s.Equal(records("a", "b"), given, "Append must not change its arguments")
	s.rewrite(head, checkpoint, given[1])
	clear(given[0].Data)
	clear(given[1].Data)
	clear(checkpoint)

	for range 2 {
		list, _ := s.read(room, 0, everything)
		record, _ := s.get(room, "a")
		checkpoint, names := s.checkpoint(room), s.rooms("", everything)
		s.Len(list, 2)
		s.Equal(
			[]string{"data of a", "data of b", "data of a", "checkpoint"},
			[]string{string(list[0].Data), string(list[1].Data), string(record.Data), string(checkpoint)})
		s.Equal([]string{room}, names)
		s.save(room, 1, checkpoint)
		clear(list[0].Data)
		clear(record.Data)
		clear(checkpoint)
		clear(names)
	}
}

func cancelled(s subject) {
	head := s.append(room, records("a")...)
	ctx, cancel := context.WithCancel(s.ctx)
	cancel()

	_, err := s.store.Append(ctx, room, nil, records("b")...)
	s.ErrorIs(err, context.Canceled, "Append")
	_, _, err = s.store.Read(ctx, room, 0, everything)
	s.ErrorIs(err, context.Canceled, "Read")
	_, _, err = s.store.Get(ctx, room, "a")
	s.ErrorIs(err, context.Canceled, "Get")
	_, err = s.store.Rewrite(ctx, room, head, nil, nil)
	s.ErrorIs(err, context.Canceled, "Rewrite")
	_, err = s.store.Checkpoint(ctx, room)
	s.ErrorIs(err, context.Canceled, "Checkpoint")
	s.ErrorIs(s.store.SaveCheckpoint(ctx, room, 0, []byte("x")), context.Canceled, "SaveCheckpoint")
	_, err = s.store.Rooms(ctx, "", everything)
	s.ErrorIs(err, context.Canceled, "Rooms")
	s.holds(room, head, "a")
}
