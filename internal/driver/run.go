// Package driver does what a crawler asks for, on any host: the worker, a machine or a browser. It starts no
// goroutine and sets no timer; whatever runs side by side does so behind Jobs.
package driver

import (
	"context"
	"errors"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
)

// Run is one stretch of a crawl. Crawler, Jobs, Now and Room are needed, and the rest may be left out.
type Run struct {
	// Crawler is called anew after each wait, during which others may have used the crawler.
	Crawler func() *crawl.Crawler
	Jobs    Jobs
	Now     func() time.Time
	// Room is what the whole run may start.
	Room crawl.Room
	// MaxScan is the crawl's limit. A longer body is never brought into Go's memory.
	MaxScan int
	// LongestWait is a pause, such as a Crawl-delay, that is sat out. A longer one ends the run.
	LongestWait time.Duration
	// CheckpointEvery bounds the work that a killed process loses.
	CheckpointEvery time.Duration

	// Enough is given the bytes downloaded so far. Once it says so, no more fetches start.
	Enough func(downloaded int) bool
	// Abandoned reports that the fetches in flight are no longer wanted.
	Abandoned func() bool
	// Permit gives, for each call of the store, nil or the error with which it is declined. It may wait.
	Permit func([]snapshot.Op) []error
	// Stored sees how each call of the store ended. Its error ends the run; otherwise the crawler tries again.
	Stored func(op snapshot.Op, err error) error
	// Progress is called before each wait.
	Progress func()

	lastJob    int
	downloads  map[int]*download
	ops        map[int]snapshot.Op
	downloaded int
	answered   bool
	// held are the large bodies that stay with the host, by the ID of their fetch.
	held    map[int]blob.Blob
	scratch []byte
}

// Do goes on until the crawler asks for no more, the room is used up or the context ends. Unless the journal or the
// store has failed, it leaves the crawler checkpointed. Jobs.Wait must return when the context ends.
func (r *Run) Do(ctx context.Context) error {
	r.downloads, r.ops, r.held = map[int]*download{}, map[int]snapshot.Op{}, map[int]blob.Blob{}
	saved := r.Now()
	for more := true; more && ctx.Err() == nil; {
		now := r.Now()
		if r.CheckpointEvery > 0 && now.Sub(saved) >= r.CheckpointEvery {
			if err := r.Crawler().Checkpoint(); err != nil {
				return err
			}
			saved = now
		}
		if r.Abandoned != nil && r.Abandoned() {
			r.cancelDownloads()
		}
		if r.Enough != nil && r.Enough(r.downloaded) {
			r.Room.Fetches = 0
		}
		work, err := r.Crawler().Next(now, r.Room)
		if err != nil {
			return err
		}
		r.start(work)
		// Asking for a permit may have waited or been refused, and either may have made more work.
		if len(work.Ops) > 0 {
			continue
		}
		if more, err = r.receive(now); err != nil {
			return err
		}
	}
	return errors.Join(ctx.Err(), r.Crawler().Checkpoint())
}

func (r *Run) start(work crawl.Work) {
	r.Room.Ops -= len(work.Ops)
	for _, id := range work.Release {
		r.release(id)
	}
	for _, fetch := range work.Fetches {
		r.startDownload(&download{fetch: fetch})
	}
	r.startOps(work.Ops)
}

// receive hands the crawler one outcome, or waits until it has more to do. It gives false when the run is over.
// A pause counts from when the crawler was last asked, so that one which has ended since does not end the run.
func (r *Run) receive(asked time.Time) (more bool, err error) {
	outcome, ended := r.Jobs.Ended()
	if !ended {
		if r.Progress != nil {
			r.Progress()
		}
		wait := Forever
		if due := r.Crawler().Wake().Sub(asked); due > 0 && due <= r.LongestWait && r.Room.Fetches > 0 && r.Crawler().Busy() {
			wait = due
		} else if len(r.downloads)+len(r.ops) == 0 {
			return false, nil
		}
		r.Jobs.Wait(wait)
		if outcome, ended = r.Jobs.Ended(); !ended {
			return true, nil
		}
	}
	if op, isOp := r.ops[outcome.ID]; isOp {
		delete(r.ops, outcome.ID)
		return true, r.stored(op, outcome)
	}
	if wanted := r.downloads[outcome.ID]; wanted != nil && outcome.Received {
		r.Crawler().Received(wanted.fetch.ID)
	} else if wanted != nil {
		delete(r.downloads, outcome.ID)
		r.deliver(wanted, outcome)
	} else if outcome.Body != nil {
		outcome.Body.Release()
	}
	return true, nil
}
