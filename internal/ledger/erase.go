package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/state/store"
)

// Forget erases a speaker's messages and readings, the app's changes in their
// name and the bot's replies to them. Others' readings from then on are redacted.
func (l *Ledger) Forget(ctx context.Context, speaker string) error {
	return l.erase(ctx, true, func() change {
		theirs := map[string]bool{}
		return func(r record) []record {
			kept := slices.DeleteFunc(slices.Clone(r.Changes), func(c state.Change) bool { return c.Speaker == speaker })
			switch m := r.Message; {
			case m != nil && (m.Speaker == speaker || r.To == speaker || m.Role == state.Agent && theirs[m.ReplyTo]):
				theirs[m.ID] = true
				r = record{key: r.key}
			case r.Reading != nil && theirs[r.Reading.Message], r.Revision != nil && theirs[r.Revision.ID]:
				r = record{key: r.key}
			case r.Reading != nil && len(theirs) > 0 && redact(r.Reading):
			case len(kept) < len(r.Changes):
				r.Changes = kept
			default:
				return nil
			}
			return []record{r}
		}
	})
}

// redact removes the parts of a reading that may hold another message's words,
// and reports whether it had any. A summary may retell what its message answers,
// and a change is often rejected for quoting the wrong message.
func redact(reading *state.Reading) (had bool) {
	const reason = "the details were erased"
	had, reading.Summary = reading.Summary != "", ""
	for i := range reading.Rejected {
		rejection := &reading.Rejected[i]
		had = had || rejection.Reason != reason
		rejection.Quote, rejection.Value, rejection.Reason = "", "", reason
	}
	return had
}

// Expire erases what was said or done before a time. An action stays while its
// outcome is unknown or more recent, and so does the room's roster.
func (l *Ledger) Expire(ctx context.Context, before time.Time) error {
	return l.erase(ctx, false, func() change {
		old, claims, members := map[string]bool{}, map[string][]record{}, roster{}
		return func(r record) []record {
			blank := []record{{key: r.key}}
			switch {
			case r.Message != nil && r.Message.Time.Before(before):
				old[r.Message.ID] = true
				return blank
			case r.Action != nil && r.Action.Outcome == state.Unknown:
				claims[r.Action.Key] = blank
			case r.Reading != nil && old[r.Reading.Message], r.Revision != nil && old[r.Revision.ID], old[r.Alias]:
				return blank
			case r.Action != nil && r.Made.Before(before):
				return append(blank, claims[r.Action.Key]...)
			case len(r.Changes) > 0 && r.Made.Before(before):
				return members.expire(r)
			}
			return nil
		}
	})
}

// roster holds, by speaker, the expired record that keeps them on the room's
// roster. Losing it would let anyone in the room take part in every goal.
type roster map[string]*record

// expire cuts a record of changes down to those who join the room. It returns
// the records to rewrite, among them earlier ones whose Join this one ends.
func (members roster) expire(r record) (changed []record) {
	changes := r.Changes
	r.Changes = nil
	for _, c := range changes {
		if c.Goal != "" {
			continue
		}
		if earlier := members[c.Speaker]; earlier != nil {
			earlier.Changes = slices.DeleteFunc(slices.Clone(earlier.Changes), func(join state.Change) bool { return join.Speaker == c.Speaker })
			changed = append(changed, *earlier)
		}
		if delete(members, c.Speaker); c.Op == state.Join {
			r.Changes, members[c.Speaker] = append(r.Changes, c), &r
		}
	}
	if len(r.Changes) < len(changes) {
		changed = append(changed, r)
	}
	return changed
}

// Clear erases the whole room. It decodes nothing, so it works on a damaged one.
func (l *Ledger) Clear(ctx context.Context) error {
	return l.locked(ctx, func() error {
		l.book = nil
		var blanks []store.Record
		for after := int64(0); ; {
			page, head, err := l.store.Read(ctx, l.room, after, pageSize)
			if err != nil {
				return err
			}
			for _, stored := range page {
				blanks, after = append(blanks, store.Record{Key: stored.Key}), stored.Seq
			}
			if head.Seq == 0 {
				return nil
			}
			if len(page) < pageSize {
				if _, err := l.store.Rewrite(ctx, l.room, head, blanks, nil); !errors.Is(err, store.ErrConflict) {
					return err
				}
			}
		}
	})
}

// change is shown the log's records in order, and returns those to rewrite
// with their new content. If it returns one twice, the later content counts.
type change func(record) []record

// erase goes through the log once and rewrites it. If another replica appends
// meanwhile, only the new records are read, so a busy room cannot outrun it.
// If one rewrites, erase begins again.
//
// With always it rewrites even if nothing is left to change, so that a store
// whose last erasure failed half-way finishes it or fails again.
func (l *Ledger) erase(ctx context.Context, always bool, begin func() change) error {
	return l.locked(ctx, func() error {
		var head store.Head
		var changed []record
		for pick := begin(); ; {
			whole, err := l.scan(ctx, &head, func(r record) bool {
				changed = append(changed, pick(r)...)
				return true
			})
			if err != nil || whole && len(changed) == 0 && (!always || head.Seq == 0) {
				return err
			}
			if l.book = nil; !whole {
				head, changed, pick = store.Head{}, nil, begin()
			} else if err := l.rewrite(ctx, head, changed, nil); !errors.Is(err, store.ErrConflict) {
				return err
			}
		}
	})
}

func (l *Ledger) rewrite(ctx context.Context, at store.Head, changed []record, checkpoint []byte) error {
	last := make(map[string]record, len(changed))
	for _, r := range changed {
		last[r.key] = r
	}
	stored, err := encodeAll(slices.Collect(maps.Values(last)))
	if err == nil {
		_, err = l.store.Rewrite(ctx, l.room, at, stored, checkpoint)
	}
	return err
}
