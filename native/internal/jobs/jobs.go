// Package jobs runs a crawl's downloads and store calls on goroutines.
package jobs

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/driver"
)

// Fetcher makes GETs, from any goroutine.
type Fetcher interface {
	Fetch(context.Context, crawl.Fetch) driver.Outcome
}

// streamer is a store that takes a large value without having it in memory.
type streamer interface {
	PutFrom(key string, value io.WriterTo) error
}

// Jobs implements driver.Jobs.
type Jobs struct {
	fetcher Fetcher
	store   snapshot.Store
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	ended   chan driver.Outcome
	ready   chan struct{}
}

// New makes jobs whose downloads end with the context. The store is called from any goroutine.
func New(ctx context.Context, fetcher Fetcher, store snapshot.Store) *Jobs {
	ctx, cancel := context.WithCancel(ctx)
	return &Jobs{fetcher: fetcher, store: store, ctx: ctx, cancel: cancel, ended: make(chan driver.Outcome, 64), ready: make(chan struct{}, 1)}
}

// Close cancels the downloads, and waits for every job.
func (j *Jobs) Close() {
	j.cancel()
	j.running.Wait()
	for outcome, more := j.Ended(); more; outcome, more = j.Ended() {
		release(outcome)
	}
}

func release(outcome driver.Outcome) {
	if outcome.Body != nil {
		outcome.Body.Release()
	}
}

func (j *Jobs) start(id int, job func() driver.Outcome) {
	j.running.Go(func() { j.report(id, job()) })
}

func (j *Jobs) report(id int, outcome driver.Outcome) {
	outcome.ID = id
	select {
	case j.ended <- outcome:
	case <-j.ctx.Done():
		release(outcome)
	}
	select {
	case j.ready <- struct{}{}:
	default:
	}
}

type receivedKey struct{}

// Received lets a Fetcher say what crawl.Crawler.Received is told, before it works on an answer.
func Received(ctx context.Context) {
	if tell, found := ctx.Value(receivedKey{}).(func()); found {
		tell()
	}
}

// Download also hashes, scans and compresses the body, so that those use every core.
func (j *Jobs) Download(id int, fetch crawl.Fetch) {
	ctx := context.WithValue(j.ctx, receivedKey{}, func() { j.report(id, driver.Outcome{Received: true}) })
	j.start(id, func() driver.Outcome {
		outcome := j.fetcher.Fetch(ctx, fetch)
		if outcome.Err == nil && outcome.Body == nil {
			outcome.Result.Prepare(fetch)
		}
		return outcome
	})
}

// Get implements driver.Jobs.
func (j *Jobs) Get(id int, key string) {
	j.start(id, func() driver.Outcome {
		switch value, err := j.store.Get(key); {
		case errors.Is(err, snapshot.ErrMissing):
			return driver.Outcome{}
		case err != nil:
			return driver.Outcome{Err: err}
		default:
			return driver.Outcome{Body: blob.Bytes(value)}
		}
	})
}

// Put implements driver.Jobs.
func (j *Jobs) Put(id int, key string, value blob.Blob) {
	j.start(id, func() driver.Outcome {
		store, streams := j.store.(streamer)
		if source, inFile := value.(io.WriterTo); streams && inFile {
			return driver.Outcome{Err: store.PutFrom(key, source)}
		}
		return driver.Outcome{Err: j.store.Put(key, value.Bytes())}
	})
}

// Delete implements driver.Jobs.
func (j *Jobs) Delete(id int, key string) {
	j.start(id, func() driver.Outcome { return driver.Outcome{Err: j.store.Delete(key)} })
}

// Ended implements driver.Jobs.
func (j *Jobs) Ended() (driver.Outcome, bool) {
	select {
	case outcome := <-j.ended:
		return outcome, true
	default:
		return driver.Outcome{}, false
	}
}

// Ready signals that a job may have ended, for a host that waits for other things too.
func (j *Jobs) Ready() <-chan struct{} { return j.ready }

// Wait implements driver.Jobs.
func (j *Jobs) Wait(longest time.Duration) {
	var passed <-chan time.Time
	if longest != driver.Forever {
		passed = time.After(longest)
	}
	select {
	case <-j.ready:
	case <-passed:
	case <-j.ctx.Done():
	}
}
