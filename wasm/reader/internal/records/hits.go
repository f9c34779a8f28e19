package records

import (
	"slices"
	"time"

	"github.com/channelbar/channelbar/internal/core/hitlog"
)

const (
	// maxWaitingHits bounds what piles up for a target that never answers. The oldest hits give way.
	maxWaitingHits = 5000
	// batchHits keeps a post under hitlog.MaxBytes with URLs of up to 4,000 bytes.
	batchHits = 250
)

type hits struct {
	Waiting []hitlog.Hit `json:"waiting"`
	// Sealed may have reached the target already, so it is sent again only under the same batch name.
	Sealed hitlog.Log `json:"sealed"`
}

func (s Store) changeHits(url string, edit func(*hits)) error {
	return change(s.Storage, hitsPrefix+url, func(stored *hits) error {
		edit(stored)
		return nil
	})
}

// StartView records a view as it begins, since a tab may close without warning.
func (s Store) StartView(url string, hit hitlog.Hit) error {
	return s.changeHits(url, func(stored *hits) {
		stored.Waiting = append(stored.Waiting[max(0, len(stored.Waiting)+1-maxWaitingHits):], hit)
	})
}

// EndView gives a view its duration, unless it has been sent in the meantime.
func (s Store) EndView(url string, hit hitlog.Hit) error {
	return s.changeHits(url, func(stored *hits) {
		for i, started := range stored.Waiting {
			if started.URL == hit.URL && started.Time.Equal(hit.Time) {
				stored.Waiting[i].Duration = hit.Duration
			}
		}
	})
}

// NextBatch drops the hits from before the cutoff and gives those to send now: the batch that is
// still unconfirmed, or else a new one of the given name. It is empty when nothing waits.
func (s Store) NextBatch(url, name string, cutoff time.Time) (batch hitlog.Log, err error) {
	expired := func(hit hitlog.Hit) bool { return hit.Time.Before(cutoff) }
	err = s.changeHits(url, func(stored *hits) {
		stored.Waiting = slices.DeleteFunc(stored.Waiting, expired)
		stored.Sealed.Hits = slices.DeleteFunc(stored.Sealed.Hits, expired)
		if len(stored.Sealed.Hits) == 0 {
			n := min(len(stored.Waiting), batchHits)
			stored.Sealed, stored.Waiting = hitlog.Log{Batch: name, Hits: stored.Waiting[:n]}, stored.Waiting[n:]
		}
		batch = stored.Sealed
	})
	return batch, err
}

// ConfirmBatch forgets a batch that the target has answered.
func (s Store) ConfirmBatch(url, name string) error {
	return s.changeHits(url, func(stored *hits) {
		if stored.Sealed.Batch == name {
			stored.Sealed = hitlog.Log{}
		}
	})
}

// DropHits forgets every view that has not been sent.
func (s Store) DropHits(url string) error {
	return s.changeHits(url, func(stored *hits) { *stored = hits{} })
}
