package channels

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// editWait is how long EditHistory waits for the store to show a change.
const editWait = 20 * time.Second

// History lists the snapshots that are kept. Without one, it gives the refusal that Head does.
func (s *Subscription) History() (*snapshot.History, error) {
	if _, err := s.Head(); err != nil {
		return nil, err
	}
	return s.use().History(), nil
}

// EditHistory makes one of the owner's changes, and reports whether the store shows it yet. If
// not, it follows the update that is running, or the end of a pause.
func (s *Subscription) EditHistory(edit func(*snapshot.Ledger) error) (done bool, err error) {
	if err := s.asked(s.use().EditHistory(edit)); err != nil {
		return false, err
	}
	s.waitWhile(editWait, func() bool { return !s.record.Deleting && s.use().Busy() })
	if s.record.Deleting {
		return false, ErrAbsent
	}
	err = s.use().EditHistory(func(ledger *snapshot.Ledger) error {
		done = !ledger.Pending() && !ledger.HeadBehind
		return nil
	})
	return done, err
}
