package host

import (
	"context"
	"errors"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/internal/driver"
	"github.com/channelbar/channelbar/wasm/crawler/internal/device"
)

const (
	// checkpointEvery is the most work that closing the tab loses.
	checkpointEvery = time.Second
	longestWait     = 2 * time.Minute
	describeEvery   = 100 * time.Millisecond
	// shortestPause keeps a crawl that cannot go on from spinning.
	shortestPause = 100 * time.Millisecond
)

// run is this tab's wish to see a channel's update to its end.
type run struct {
	// live is set while this tab is the one that crawls, and after a failure that could not be saved.
	live  *api.Status
	again chan struct{}
}

func (h *Host) status(id string) (api.Status, error) {
	if r := h.runs[id]; r != nil && r.live != nil {
		return *r.live, nil
	}
	s, err := load(id)
	if err != nil {
		return api.Status{}, err
	}
	return s.Status, nil
}

// start has the channel's update go on, if it has one, as soon as no other tab works on it.
func (h *Host) start(id string) {
	if r := h.runs[id]; r != nil {
		select {
		case r.again <- struct{}{}:
		default:
		}
		return
	}
	r := &run{again: make(chan struct{}, 1)}
	h.runs[id] = r
	go func() {
		defer delete(h.runs, id)
		for {
			var due <-chan time.Time
			switch wake, err := h.stretch(id, r); {
			case err != nil && !errors.Is(err, errAbsent):
				r.live = &api.Status{ID: id, State: api.Failed, LastError: api.Sentence(err.Error())}
			case !wake.IsZero():
				due = time.After(max(time.Until(wake), shortestPause))
			case len(r.again) == 0:
				return
			}
			select {
			case <-r.again:
			case <-due:
			}
			r.live = nil
		}
	}()
}

// stretch crawls until the update ends, must wait or is in somebody's way. It gives the time to go
// on, or zero.
func (h *Host) stretch(id string, r *run) (wake time.Time, err error) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	unlock, err := device.Lock(id, stop)
	if err != nil {
		return wake, err
	}
	defer unlock()
	s, err := load(id)
	if err != nil {
		return wake, err
	}
	crawler, err := h.open(s)
	if err != nil {
		return wake, err
	}
	defer func() { r.live = nil }()
	if crawler.Busy() {
		err = h.drive(ctx, s, crawler, r)
	}
	if err != nil && ctx.Err() == nil {
		return wake, err
	}
	if s.describe(crawler); crawler.Busy() {
		if wake = crawler.Wake(); ctx.Err() != nil || wake.IsZero() {
			wake = time.Now()
		}
	}
	return wake, s.save()
}

func (h *Host) drive(ctx context.Context, s *subscription, crawler *crawl.Crawler, r *run) error {
	limits := limitsFor(s.Wish)
	var described, saved time.Time
	work := driver.Run{
		Crawler: func() *crawl.Crawler { return crawler },
		Jobs:    device.NewJobs(ctx, limits.FetchTimeout, h.folders[s.Status.ID]),
		Now:     time.Now, Room: crawl.Unlimited, MaxScan: limits.MaxScan, LongestWait: longestWait, CheckpointEvery: checkpointEvery,
		Progress: func() {
			now := time.Now()
			if now.Sub(described) < describeEvery {
				return
			}
			s.describe(crawler)
			// The snapshot can be read only once the last write has ended.
			s.Status.State = api.Crawling
			described, r.live = now, &s.Status
			if now.Sub(saved) >= checkpointEvery {
				saved = now
				go s.save() //nolint:errcheck // It only shows other tabs the progress.
			}
		},
	}
	return work.Do(ctx)
}
