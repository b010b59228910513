package attempt

import (
	"context"
	"errors"
	"fmt"

	"oslens.invalid/oslens.git/apps/oslens-eval/internal/cases"
	"oslens.invalid/oslens.git/apps/oslens-eval/internal/chat"
	"oslens.invalid/oslens.git/apps/oslens-eval/internal/records"
)

// One failure may be down to its case; this many in a row are not.
const mostFailuresInARow = 3

// Series is every attempt of a run.
type Series struct {
	Runner        Runner
	Cases         []cases.Case
	Repeats       int
	ControlledPID int
	Journal       *records.Journal
	OnAttempt     func(records.Key, records.Record, error)
}

// Run makes the attempts that the journal lacks. It returns how many are now recorded, and an error unless that is all.
func (s Series) Run(ctx context.Context) (recorded int, err error) {
	pending := s.pending()
	total := len(s.Cases) * s.Repeats
	recorded, failuresInARow := total-len(pending), 0
	for _, next := range pending {
		record, err := s.attempt(ctx, next)
		if ctx.Err() != nil {
			return recorded, errors.New("interrupted")
		}
		s.OnAttempt(next.key(), record, err)
		if err != nil {
			status, answered := errors.AsType[*chat.StatusError](err)
			if failuresInARow++; failuresInARow == mostFailuresInARow || answered && status.AffectsAll() {
				return recorded, fmt.Errorf("stopped: %w", err)
			}
			continue
		}
		if err := s.Journal.Add(record); err != nil {
			return recorded, err
		}
		recorded, failuresInARow = recorded+1, 0
	}
	if recorded < total {
		return recorded, fmt.Errorf("%d of %d attempts failed", total-recorded, total)
	}
	return recorded, nil
}

type turn struct {
	cases.Case
	repeat int
}

func (t turn) key() records.Key { return records.Key{ID: t.ID, Repeat: t.repeat} }

// pending goes through all cases before it repeats one, so that a run cut short has whole repeats.
func (s Series) pending() (turns []turn) {
	for repeat := 1; repeat <= s.Repeats; repeat++ {
		for _, c := range s.Cases {
			if next := (turn{c, repeat}); !s.Journal.Has(next.key()) {
				turns = append(turns, next)
			}
		}
	}
	return turns
}

func (s Series) attempt(ctx context.Context, t turn) (records.Record, error) {
	record, err := s.Runner.Run(ctx, t.WithPID(s.ControlledPID), t.repeat)
	if t.NeedsPID() {
		record.ControlledPID = s.ControlledPID
	}
	return record, err
}
