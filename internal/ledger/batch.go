package ledger

import (
	"context"
	"slices"

	"github.com/parley-dst/parley/state"
)

// maxBatchBytes caps the text of a batch. One message may exceed it alone.
const maxBatchBytes = 32 << 10

// Job is a batch that is out for reading.
type Job struct {
	Batch state.Batch
	// Messages are the unread ones. There are none if nothing is left to read.
	Messages []state.Message

	revisions map[string]int
	epoch     int64
}

// Next returns up to limit of the oldest unread messages. First it carries out
// the edits that no longer wait for anything.
func (l *Ledger) Next(ctx context.Context, limit int) (job Job, err error) {
	err = l.with(ctx, 0, func(*book) error {
		if err := l.revise(ctx); err != nil {
			return err
		}
		b := l.book
		start := b.firstUnread()
		for start < len(b.Tail) && !b.due(b.Tail[start]) {
			start++
		}
		job, err = l.job(ctx, b, start, limit)
		return err
	})
	return job, err
}

// Witness returns the newest unread message alone, unless it is the suspect's.
// Reading it tells a bad message from a bad model.
func (l *Ledger) Witness(ctx context.Context, suspect Job) (job Job, err error) {
	err = l.with(ctx, 0, func(b *book) error {
		for i, it := range slices.Backward(b.Tail) {
			if it.Unread() && it.Message.ID != suspect.Messages[0].ID {
				job, err = l.job(ctx, b, i, 1)
				break
			}
		}
		return err
	})
	return job, err
}

// due reports an unread message that can be read now. One that came after an
// edit waits until the edit is carried out.
func (b *book) due(it *item) bool {
	return it.Unread() && (len(b.Revisions) == 0 || it.Seq < b.Revisions[0].Seq)
}

// job cuts a batch from the tail. It ends where something between the messages changes the state.
func (l *Ledger) job(ctx context.Context, b *book, start, limit int) (Job, error) {
	job := Job{revisions: map[string]int{}, epoch: b.Head.Epoch}
	end, size := start, 0
	for i := start; i < len(b.Tail) && len(job.Messages) < limit; i++ {
		it := b.Tail[i]
		if it.Message == nil || it.Reading != nil {
			break
		}
		if size += len(it.Message.Text); i > start && (size > maxBatchBytes || it.Unread() && !b.due(it)) {
			break
		}
		if it.Unread() {
			job.Messages, job.revisions[it.Message.ID], end = append(job.Messages, *it.Message), it.Revision, i+1
		}
	}
	if len(job.Messages) == 0 {
		return job, nil
	}
	fold := b.foldAt(start)
	job.Batch = state.Batch{Schema: l.schema, State: fold.View(), Fold: fold.Clone(), Entries: entriesOf(b.Tail[start:end])}
	job.Batch.State.Room = l.room
	job.Batch.Earlier = slices.DeleteFunc(entriesOf(b.Tail[max(0, start-window):start]), unfit)
	return job, l.quote(ctx, b, &job.Batch)
}

// unfit reports an entry that is no context for reading others. A message that
// could not be read might make every batch fail that shows it.
func unfit(e state.Entry) bool {
	return e.Message == nil || e.Unread() || e.Reading != nil && e.Reading.SetAside != ""
}

// quote adds the messages that a batch replies to, and names them by their own IDs.
func (l *Ledger) quote(ctx context.Context, b *book, batch *state.Batch) error {
	for i, entry := range batch.Entries {
		if !entry.Unread() || entry.Message.ReplyTo == "" {
			continue
		}
		target, err := l.entry(ctx, b, entry.Message.ReplyTo)
		if err != nil {
			return err
		}
		if unfit(target) {
			continue
		}
		reply := *entry.Message
		reply.ReplyTo, batch.Entries[i].Message = target.Message.ID, &reply
		if !slices.ContainsFunc(slices.Concat(batch.Earlier, batch.Entries, batch.Quoted), func(e state.Entry) bool { return e.Message.ID == reply.ReplyTo }) {
			batch.Quoted = append(batch.Quoted, target)
		}
	}
	return nil
}

// Commit checks what an extractor proposed for a job and stores the readings.
// It passes over messages that were read, edited or erased meanwhile, and
// reports whether the job's messages are all still waiting as they were.
func (l *Ledger) Commit(ctx context.Context, job Job, proposed []state.Reading) (readings []state.Reading, stuck bool, err error) {
	err = l.with(ctx, 0, func(b *book) error {
		readings = nil
		if waiting := b.waiting(job); len(waiting) > 0 {
			at := b.position(b.byID[waiting[0].ID])
			readings = b.foldAt(at).Check(waiting, proposed)
			b.renumber(readings, at)
			stuck = len(readings) == 0 && len(waiting) == len(job.Messages)
		}
		return l.keep(ctx, job, readings)
	})
	return readings, stuck, err
}

// SetAside gives up reading a job's messages, so that they do not block the room.
func (l *Ledger) SetAside(ctx context.Context, job Job, reason string) error {
	return l.with(ctx, 0, func(b *book) error {
		var readings []state.Reading
		for _, message := range b.waiting(job) {
			readings = append(readings, state.Reading{Message: message.ID, SetAside: reason})
		}
		return l.keep(ctx, job, readings)
	})
}

func (b *book) waiting(job Job) []state.Message {
	return slices.DeleteFunc(slices.Clone(job.Messages), func(m state.Message) bool {
		it := b.byID[m.ID]
		return it == nil || !it.Unread() || it.Revision != job.revisions[m.ID]
	})
}

func (l *Ledger) keep(ctx context.Context, job Job, readings []state.Reading) error {
	if len(readings) == 0 {
		return nil
	}
	records := make([]record, len(readings))
	for i, reading := range readings {
		if l.book.Head.Epoch != job.epoch {
			redact(&reading) // something may have been erased meanwhile
		}
		records[i] = record{key: readingKey(reading.Message, job.revisions[reading.Message]), Reading: &reading}
	}
	return l.commit(ctx, records...)
}
