package channels

import (
	"math/rand/v2"
	"time"
)

const (
	// indexBytes is about what one step of indexing for search takes.
	indexBytes        = 64 << 20
	firstIndexRetry   = 500 * time.Millisecond
	longestIndexRetry = 30 * time.Second
)

// Index runs one step of indexing, which says when it wants the next. Steps share memory in a queue of their own, so
// that they delay no update; one that does not fit is put off.
func (v *Service) Index(s *Subscription, step func() (again time.Time)) {
	id := s.record.ID
	defer v.indexing.leave(id)
	var again time.Time
	if v.indexing.fits(id, indexBytes, s.env.Now()) {
		again, s.indexRetry = step(), 0
	} else {
		s.indexRetry = min(max(2*s.indexRetry, firstIndexRetry), longestIndexRetry)
		again = s.env.Now().Add(s.indexRetry/2 + rand.N(s.indexRetry/2))
	}
	if s.env.Partition.State() == s.state && !s.record.Deleting {
		s.WakeBy(again)
	}
}
