package channels

import "github.com/channelbar/channelbar/cdfcore/snapshot"

// Retain says how long history is kept, for a channel that need not have any yet.
func (s *Subscription) Retain(retention snapshot.Retention) error {
	return s.asked(s.use().EditHistory(func(ledger *snapshot.Ledger) error { return ledger.Keep(retention) }))
}
