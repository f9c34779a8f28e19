package native

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

const (
	// checkpointEvery bounds the work that a killed process loses.
	checkpointEvery = 5 * time.Second
	// longestWait is how long a site may ask the crawl to stand still. Past it, the crawl stops
	// and says so, and a later run goes on.
	longestWait = 2 * time.Minute
	// keptBufferBytes keeps one huge body from staying in memory for the rest of the crawl.
	keptBufferBytes = 4 << 20
)

// task is slow work for any goroutine. Its answer is for the one that may touch the crawler.
type (
	task   func() answer
	answer func(now time.Time) error
)

// host does the fetching and storing that a crawler asks for.
type host struct {
	crawler  *crawl.Crawler
	client   *Client
	store    snapshot.Store
	progress func(crawl.Status)

	idle     chan task
	answers  chan answer
	inFlight int
	buffers  [][]byte
	workers  sync.WaitGroup
}

func (h *host) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	h.idle, h.answers = make(chan task), make(chan answer, 64)
	defer h.workers.Wait()
	defer close(h.idle)
	defer cancel()
	checkpoints := time.NewTicker(checkpointEvery)
	defer checkpoints.Stop()

	for {
		work, err := h.crawler.Next(time.Now(), crawl.Unlimited)
		if err != nil {
			return err
		}
		h.start(ctx, work)
		if h.progress != nil {
			h.progress(h.crawler.Status())
		}
		var wake <-chan time.Time
		if h.inFlight == 0 {
			wait := time.Until(h.crawler.Wake())
			if !h.crawler.Busy() || wait > longestWait {
				return h.crawler.Checkpoint()
			}
			wake = time.After(wait)
		}
		select {
		case first := <-h.answers:
			err = h.deliver(first)
		case <-wake:
		case <-checkpoints.C:
			err = h.crawler.Checkpoint()
		case <-ctx.Done():
			err = errors.Join(ctx.Err(), h.crawler.Checkpoint())
		}
		if err != nil {
			return err
		}
	}
}

// deliver hands over an answer, and all that have come with it.
func (h *host) deliver(next answer) error {
	for now := time.Now(); ; next = <-h.answers {
		h.inFlight--
		if err := next(now); err != nil || len(h.answers) == 0 {
			return err
		}
	}
}

func (h *host) start(ctx context.Context, work crawl.Work) {
	for _, fetch := range work.Fetches {
		var buffer []byte
		if last := len(h.buffers) - 1; last >= 0 {
			buffer, h.buffers = h.buffers[last], h.buffers[:last]
		}
		h.launch(ctx, func() answer {
			result := h.fetch(ctx, fetch, buffer)
			return func(now time.Time) error {
				h.crawler.Fetched(now, result)
				if cap(result.Body) > cap(buffer) && cap(result.Body) <= keptBufferBytes {
					buffer = result.Body
				}
				h.buffers = append(h.buffers, buffer)
				return nil
			}
		})
	}
	for _, op := range work.Ops {
		h.launch(ctx, func() answer {
			value, err := op.Apply(h.store)
			return func(now time.Time) error {
				if err != nil && !errors.Is(err, snapshot.ErrMissing) {
					// Unlike a network's faults, a full or read-only disk will not mend in a moment.
					return err
				}
				h.crawler.Stored(now, op.ID, value, err)
				return nil
			}
		})
	}
}

// fetch also hashes and scans the body, so that those use every core.
func (h *host) fetch(ctx context.Context, fetch crawl.Fetch, buffer []byte) crawl.Result {
	got, err := h.client.do(ctx, request{url: fetch.URL, header: fetch.Header, maxBytes: fetch.MaxBytes, buffer: buffer})
	result := crawl.Result{ID: fetch.ID, Status: got.status, Header: got.header, Body: got.body}
	switch {
	case err == nil:
		result.Prepare(fetch)
	case errors.Is(err, errCancelled):
		result.Failure = crawl.Cancelled
	case errors.Is(err, errTimeout):
		result.Failure = crawl.Timeout
	case errors.Is(err, errBlocked):
		result.Failure = crawl.Blocked
	case errors.Is(err, errTooLarge):
		result.Failure = crawl.TooLarge
	default:
		result.Failure, result.Detail = crawl.Network, rootCause(err)
	}
	return result
}

// launch gives a task to an idle goroutine if there is one, as a new one must first grow its stack.
func (h *host) launch(ctx context.Context, next task) {
	h.inFlight++
	select {
	case h.idle <- next:
		return
	default:
	}
	h.workers.Go(func() {
		for ok := true; ok; next, ok = <-h.idle {
			select {
			case h.answers <- next():
			case <-ctx.Done():
			}
		}
	})
}
