package server

import (
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/search"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/channels/rows"
	"github.com/channelbar/channelbar/internal/core/copysearch"
)

// A channel's index is in its partition's rows: they cost no KV write, show at once, and go with the channel.
// Only the alarm writes it, so there is one writer without a lock.
const (
	indexPrefix   = "search/"
	indexStateRow = "search-state"

	// One alarm reads about indexSliceBytes of pages, from at most indexSliceLoads stored values.
	indexSliceBytes = 32 << 20
	indexSliceLoads = 300
	firstIndexRetry = 5 * time.Second
	lastIndexRetry  = 6 * time.Hour
)

// indexState is how a channel's index stands.
type indexState struct {
	// Indexed is the tag of the last snapshot that was indexed whole.
	Indexed string `json:"indexed,omitempty"`
	// Failures counts the slices in a row that did not end well. The next one waits until RetryAt.
	Failures int       `json:"failures,omitempty"`
	RetryAt  time.Time `json:"retryAt,omitzero"`
	Damaged  bool      `json:"damaged,omitempty"`
	// Erased are URLs whose text the index may still hold.
	Erased []string `json:"erased,omitempty"`

	// snapshot is the one to index, if the channel has any.
	snapshot *snapshot.Snapshot
	updating bool
}

func (s indexState) behind() bool {
	return s.snapshot != nil && (s.Indexed != s.snapshot.Tag() || s.Damaged || len(s.Erased) > 0)
}

func (s *indexState) backOff(now time.Time) {
	s.RetryAt = now.Add(min(firstIndexRetry<<min(max(s.Failures-1, 0), 20), lastIndexRetry))
}

func (c *call) indexState() (state indexState, err error) {
	subscription, err := c.subscription()
	if err != nil {
		return state, err
	}
	status := subscription.Status()
	if c.id, state.updating = status.ID, status.State == api.Crawling; status.Snapshot == "" {
		return state, nil
	}
	head, err := subscription.Head()
	if err != nil {
		return state, err
	}
	state.snapshot = head.Current
	_, err = rows.Get(c.env.Partition, indexStateRow, &state)
	return state, err
}

func (c *call) changeIndexState(change func(*indexState)) error {
	state, err := c.indexState()
	if err != nil {
		return err
	}
	change(&state)
	return rows.Put(c.env.Partition, indexStateRow, state)
}

// eraseFromIndex has the next alarm remove every version of a page's text from the index.
func (c *call) eraseFromIndex(url string) error {
	c.env.Partition.SetAlarm(c.env.Now())
	return c.changeIndexState(func(s *indexState) { s.Erased = append(s.Erased, url) })
}

// indexSome indexes a slice of what the index lacks, and says when to go on. That is zero if nothing is left.
func (c *call) indexSome() (again time.Time, err error) {
	before, err := c.indexState()
	if errors.Is(err, errNoChannel) {
		return time.Time{}, nil
	}
	if err != nil || !before.behind() {
		return time.Time{}, err
	}
	if c.env.Now().Before(before.RetryAt) {
		return before.RetryAt, nil
	}
	// The slice counts as failed until it ends, since one that the platform kills can note nothing.
	err = c.changeIndexState(func(s *indexState) {
		if s.Failures++; s.Failures > 1 {
			s.backOff(c.env.Now())
		}
	})
	if err != nil {
		return time.Time{}, err
	}
	done, failure := c.indexSlice(before)
	defer c.env.Partition.Notify()
	err = c.changeIndexState(func(s *indexState) {
		s.Damaged = s.Damaged && !before.Damaged
		if failure != nil {
			slog.Error("indexing failed", "channel", c.id, "error", failure)
			s.backOff(c.env.Now())
			again = s.RetryAt
			return
		}
		s.Failures, s.RetryAt, s.Indexed = 0, time.Time{}, ""
		if done {
			s.Indexed, s.Erased = before.snapshot.Tag(), s.Erased[min(len(before.Erased), len(s.Erased)):]
		}
		if s.behind() {
			again = c.env.Now()
		}
	})
	if errors.Is(err, errNoChannel) {
		return time.Time{}, nil
	}
	return again, err
}

func (c *call) indexSlice(state indexState) (done bool, err error) {
	defer recoverInto(func(cause error) { err = cause })
	index := c.index()
	if state.Damaged {
		if err := index.Reset(); err != nil {
			return false, err
		}
	}
	store := c.newPackStore()
	pages, err := copysearch.Pages(state.snapshot, store)
	if err != nil {
		return false, err
	}
	store.loads = 0
	return index.Update(slices.DeleteFunc(pages, func(p search.Page) bool { return slices.Contains(state.Erased, p.URL) }), search.UpdateOptions{
		// Each slice lists the whole snapshot, so a huge one has larger slices. One that failed may have been too large.
		Budget: max(indexSliceBytes, state.snapshot.Entries<<10) >> min(state.Failures, 5),
		Enough: func() bool { return store.loads >= indexSliceLoads },
		Purge:  len(state.Erased) > 0,
	})
}

// index is that of the channel whose partition this is.
func (c *call) index() *search.Index {
	kept, found := c.indexes.Get(c.id)
	if !found {
		kept = search.New(nil)
		c.indexes.Add(c.id, kept)
	}
	return kept.Through(indexRows{c})
}

// indexRows is the search.Store in a channel's rows.
type indexRows struct{ call *call }

func (r indexRows) Get(name string) ([]byte, error) {
	return rows.GetBytes(r.call.env.Partition, indexPrefix+name), nil
}

func (r indexRows) Put(name string, value []byte) error {
	// The channel may have been deleted while a pack was loading.
	if _, err := r.call.subscription(); err != nil {
		return err
	}
	rows.PutBytes(r.call.env.Partition, indexPrefix+name, value)
	return nil
}

func (r indexRows) Delete(name string) error {
	rows.Delete(r.call.env.Partition, indexPrefix+name)
	return nil
}
