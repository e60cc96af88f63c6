package storetest

import (
	"bytes"

	"github.com/parley-dst/parley/state/store"
)

var rewriteRules = []rule{
	{"Rewrite", "Rewrite replaces data by key, keeps each Seq, ignores unknown keys, and advances the epoch by one.", rewrite},
	{"RewriteConflict", "Rewrite returns ErrConflict and changes nothing if at is not the head.", rewriteConflict},
	{"RewriteUnknownRoom", "Rewrite advances the epoch of an unknown room too, so that a first write in flight conflicts.", rewriteUnknownRoom},
	{"Checkpoint", "A room has one checkpoint, which SaveCheckpoint and Rewrite replace without touching the log.", checkpoints},
	{"StaleCheckpoint", "SaveCheckpoint does nothing for an unknown room or another epoch: it could bring back erased text.", staleCheckpoint},
}

func rewrite(s subject) {
	before := s.append(room, records("shorter", "longer", "erased", "kept")...)
	s.append("other", records("erased")...)
	long := bytes.Repeat([]byte("long "), 3000)
	head := s.rewrite(before, nil,
		store.Record{Key: "longer", Data: long, Seq: 99},
		store.Record{Key: "unknown", Data: []byte("x")},
		store.Record{Key: "erased"},
		store.Record{Key: "shorter", Data: []byte{0}})
	s.Equal(store.Head{Seq: 4, Epoch: 1}, head)

	list, _ := s.read(room, 0, everything)
	s.Equal([]store.Record{
		{Seq: 1, Key: "shorter", Data: []byte{0}},
		{Seq: 2, Key: "longer", Data: long},
		{Seq: 4, Key: "kept", Data: []byte("data of kept")},
	}, list)
	s.holds("other", store.Head{Seq: 1}, "erased")

	_, err := s.store.Append(s.ctx, room, nil, records("erased")...)
	s.ErrorIs(err, store.ErrDuplicate, "an erased key stays taken")
	_, err = s.store.Append(s.ctx, room, &before, records("late")...)
	s.ErrorIs(err, store.ErrConflict, "the head from before the rewrite is void")
	head = s.append(room, records("unknown")...)
	s.Equal(store.Head{Seq: 5, Epoch: 1}, head, "Append keeps the epoch")

	s.rewrite(head, nil, append(records("erased"), store.Record{Key: "kept", Data: []byte{}})...)
	s.holds(room, store.Head{Seq: 5, Epoch: 2}, "shorter", "longer", "erased", "unknown")
}

func rewriteConflict(s subject) {
	head := s.append(room, records("a")...)
	s.save(room, 0, []byte("kept"))
	for _, at := range []store.Head{{}, {Seq: 2}, {Seq: 1, Epoch: 1}} {
		_, err := s.store.Rewrite(s.ctx, room, at, []store.Record{{Key: "a"}}, nil)
		s.ErrorIs(err, store.ErrConflict, "at %+v", at)
	}
	s.holds(room, head, "a")
	s.Equal("kept", string(s.checkpoint(room)))

	_, err := s.store.Rewrite(s.ctx, "new", head, nil, nil)
	s.ErrorIs(err, store.ErrConflict)
	s.Equal([]string{room}, s.rooms("", everything), "a refused Rewrite must not create its room")
}

func rewriteUnknownRoom(s subject) {
	s.rewrite(store.Head{}, nil)
	s.holds(room, store.Head{Epoch: 1})
	_, err := s.store.Append(s.ctx, room, &store.Head{}, records("a")...)
	s.ErrorIs(err, store.ErrConflict)
}

func checkpoints(s subject) {
	head := s.append(room, records("a")...)
	s.append("other", records("a")...)
	s.Nil(s.checkpoint(room))
	for _, checkpoint := range []string{"the first one", "second"} {
		s.save(room, 0, []byte(checkpoint))
		s.Equal(checkpoint, string(s.checkpoint(room)))
	}
	s.Nil(s.checkpoint("other"))
	s.holds(room, head, "a")

	head = s.rewrite(head, []byte("rewritten"))
	s.Equal("rewritten", string(s.checkpoint(room)))
	head = s.rewrite(head, nil)
	s.Nil(s.checkpoint(room), "a Rewrite with a nil checkpoint removes it")
	s.save(room, head.Epoch, []byte("after"))
	s.Equal("after", string(s.checkpoint(room)))
}

func staleCheckpoint(s subject) {
	s.save(room, 0, []byte("too early"))
	s.Empty(s.rooms("", everything))
	head := s.rewrite(s.append(room, records("a")...), nil)
	for _, epoch := range []int64{head.Epoch - 1, head.Epoch + 1} {
		s.save(room, epoch, []byte("stale"))
		s.Nil(s.checkpoint(room), "saved at epoch %d", epoch)
	}
}
