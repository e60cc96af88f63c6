package storetest

import (
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/parley-dst/parley/state/store"
)

var raceRules = []rule{
	{"RacingAppends", "Appends that race all land, each in one piece, and a reader never sees a gap.", racingAppends},
	{"RacingRooms", "A refused Append does not affect those to other rooms at the same moment.", racingRooms},
	{"RacingDuplicates", "Of Appends that race with one key, exactly one lands and the rest get ErrDuplicate.", racingDuplicates},
	{"RacingHeads", "Of Appends and Rewrites that race at one head, exactly one lands and the rest get ErrConflict.", racingHeads},
	{"ReadDuringRewrite", "Read returns the records and the head of one instant.", readDuringRewrite},
	{"SaveDuringRewrite", "A checkpoint saved during a Rewrite never outlives it.", saveDuringRewrite},
}

const (
	racers = 8
	rounds = 20
)

// race runs racer(0) to racer(n-1) at once. All must return nil.
func (s subject) race(n int, racer func(i int) error) {
	s.t.Helper()
	var group errgroup.Group
	for i := range n {
		group.Go(func() error { return racer(i) })
	}
	s.NoError(group.Wait())
}

// oneWins runs a race in which all but one must fail with refusal.
func (s subject) oneWins(refusal error, racer func(i int) (store.Head, error)) store.Head {
	s.t.Helper()
	winners := make(chan store.Head, racers)
	s.race(racers, func(i int) error {
		head, err := racer(i)
		if err == nil {
			winners <- head
		}
		if errors.Is(err, refusal) {
			return nil
		}
		return err
	})
	s.Len(winners, 1, "calls that succeeded")
	return <-winners
}

func racingAppends(s subject) {
	var heads [racers][rounds]store.Head
	s.race(racers, func(i int) (err error) {
		for round := range rounds {
			if heads[i][round], err = s.store.Append(s.ctx, room, nil, records(pair(i, round)...)...); err != nil {
				return err
			}
			list, head, err := s.store.Read(s.ctx, room, 0, everything)
			if err != nil {
				return err
			}
			if int64(len(list)) != head.Seq || head.Seq < heads[i][round].Seq {
				return fmt.Errorf("after appending up to %d, Read gave %d records and the head %d", heads[i][round].Seq, len(list), head.Seq)
			}
		}
		return nil
	})
	list, _ := s.read(room, 0, everything)
	s.Len(list, 2*racers*rounds)
	for i := range racers {
		for round, head := range heads[i] {
			s.Equal(pair(i, round), keysOf(list[head.Seq-2:head.Seq]), "the records up to the head that Append returned")
		}
	}
}

func pair(racer, round int) []string {
	return numbered(fmt.Sprintf("%d/%d/", racer, round), 2)
}

func racingRooms(s subject) {
	rooms, keys := numbered("room", 4*racers), numbered("k", rounds)
	s.race(len(rooms), func(i int) error {
		for _, key := range keys {
			if _, err := s.store.Append(s.ctx, rooms[i], nil, records(key)...); err != nil {
				return err
			}
			if _, err := s.store.Append(s.ctx, rooms[i], nil, records("new", key)...); !errors.Is(err, store.ErrDuplicate) {
				return errors.Join(errors.New("a taken key must give ErrDuplicate"), err)
			}
		}
		return nil
	})
	for _, room := range rooms {
		s.holds(room, store.Head{Seq: rounds}, keys...)
	}
}

func racingDuplicates(s subject) {
	keys := numbered("k", rounds)
	for _, key := range keys {
		s.oneWins(store.ErrDuplicate, func(int) (store.Head, error) {
			return s.store.Append(s.ctx, room, nil, records(key)...)
		})
	}
	s.holds(room, store.Head{Seq: rounds}, keys...)
}

func racingHeads(s subject) {
	var head store.Head
	for round := range rounds {
		head = s.oneWins(store.ErrConflict, func(i int) (store.Head, error) {
			if (i+round)%2 == 0 {
				return s.store.Rewrite(s.ctx, room, head, nil, nil)
			}
			return s.store.Append(s.ctx, room, &head, records(fmt.Sprint(round, "/", i))...)
		})
	}
	_, got := s.read(room, 0, everything)
	s.Equal(head, got)
	s.EqualValues(rounds, head.Seq+head.Epoch)
}

func readDuringRewrite(s subject) {
	stamped := func(epoch int64) []store.Record {
		data := strconv.AppendInt(nil, epoch, 10)
		return []store.Record{{Key: "a", Data: data}, {Key: "b", Data: data}}
	}
	head := s.append(room, stamped(0)...)
	var finished atomic.Bool
	s.race(2, func(i int) (err error) {
		if i == 0 {
			defer finished.Store(true)
			for head.Epoch < rounds && err == nil {
				head, err = s.store.Rewrite(s.ctx, room, head, stamped(head.Epoch+1), nil)
			}
			return err
		}
		for !finished.Load() {
			list, seen, err := s.store.Read(s.ctx, room, 0, everything)
			if err != nil {
				return err
			}
			for _, record := range list {
				if string(record.Data) != strconv.FormatInt(seen.Epoch, 10) {
					return fmt.Errorf("data of epoch %s was read with the head %+v", record.Data, seen)
				}
			}
		}
		return nil
	})
}

func saveDuringRewrite(s subject) {
	head := s.append(room, records("a")...)
	for range rounds {
		s.race(racers, func(i int) error {
			if i == racers/2 {
				_, err := s.store.Rewrite(s.ctx, room, head, nil, nil)
				return err
			}
			return s.store.SaveCheckpoint(s.ctx, room, head.Epoch, []byte("erased text"))
		})
		s.Nil(s.checkpoint(room))
		head.Epoch++
	}
}
