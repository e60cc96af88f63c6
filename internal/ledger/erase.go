package ledger

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/parley-dst/parley/state"
	"github.com/parley-dst/parley/state/store"
)

// Forget erases a speaker's messages and readings, the app's changes in their
// name and the bot's replies to them. Others' summaries from then on go too,
// since a summary may retell the message that it answers.
func (l *Ledger) Forget(ctx context.Context, speaker string) error {
	return l.erase(ctx, true, func() change {
		theirs := map[string]bool{}
		return func(r record) []record {
			kept := slices.DeleteFunc(slices.Clone(r.Changes), func(c state.Change) bool { return c.Speaker == speaker })
			switch m := r.Message; {
			case m != nil && (m.Speaker == speaker || m.Role == state.Agent && theirs[m.ReplyTo]):
				theirs[m.ID] = true
				r = record{key: r.key}
			case r.Reading != nil && theirs[r.Reading.Message], r.Revision != nil && theirs[r.Revision.ID]:
				r = record{key: r.key}
			case r.Reading != nil && r.Reading.Summary != "" && len(theirs) > 0:
				r.Reading.Summary = ""
			case len(kept) < len(r.Changes):
				r.Changes = kept
			default:
				return nil
			}
			return []record{r}
		}
	})
}

// Expire erases what was said or done before a time. An action stays while its
// outcome is unknown or more recent.
func (l *Ledger) Expire(ctx context.Context, before time.Time) error {
	return l.erase(ctx, false, func() change {
		old, claims := map[string]bool{}, map[string][]record{}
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
				return blank
			}
			return nil
		}
	})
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

// change is shown the log's records in order, and returns those to rewrite with their new content.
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
	stored, err := encodeAll(changed)
	if err == nil {
		_, err = l.store.Rewrite(ctx, l.room, at, stored, checkpoint)
	}
	return err
}
