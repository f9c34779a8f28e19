package channels

import (
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/channels/directory"
	"github.com/channelbar/channelbar/internal/driver"
	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/internal/settings"
)

const (
	// shortWait is a wait, such as a Crawl-delay, that is cheaper to sit out than to set an alarm for.
	shortWait = 10 * time.Second
	// timePerSlice is the running time that one slice of the daily quota pays for. A longer slice counts as several.
	timePerSlice = 8 * time.Second
	// longestQueueing is how long one alarm waits for its turn.
	longestQueueing = time.Minute
)

// newRun prepares one slice of a crawl, whose room is halved for each earlier slice that the platform killed.
func newRun(env *platform.Env, config *settings.Settings, jobs driver.Jobs, killed int) *driver.Run {
	shrink := func(amount int) int { return max(1, amount>>killed) }
	end := env.Now().Add(time.Duration(shrink(int(config.SliceTime))))
	return &driver.Run{
		Jobs: jobs, Now: env.Now,
		Room:    crawl.Room{Fetches: shrink(config.Slice.Fetches), Ops: config.Slice.Ops},
		MaxScan: config.Limits.MaxScan, LongestWait: shortWait, CheckpointEvery: config.CheckpointEvery,
		Enough: func(downloaded int) bool { return downloaded > shrink(config.SliceBytes) || env.Now().After(end) },
	}
}

// runSlice turns a panic into an error, since the crawler has to be opened again after either.
func (s *Subscription) runSlice() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("an update panicked", "channel", s.record.ID, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%v", cause)
		}
	}()
	defer func(began time.Time) { s.unreported += 1 + int(s.env.Now().Sub(began)/timePerSlice) }(s.env.Now())
	if ready, err := s.awaitTurn(); !ready {
		return err
	}
	config, err := s.crawlConfig()
	if err != nil {
		return err
	}
	jobs := s.env.Fetcher.Open(config)
	defer jobs.Close()
	run := newRun(s.env, s.settings, jobs, s.notes.Killed)
	spent := run.Enough
	run.Enough = func(downloaded int) bool { return spent(downloaded) || !s.fits() }
	run.Crawler, run.Permit, run.Stored = s.use, s.permit, s.stored
	run.Abandoned = func() bool { return s.record.Deleting }
	if err := run.Do(s.env.Context); err != nil {
		return err
	}
	if s.waiters > 0 && !s.use().Busy() {
		if manifest := s.use().Manifest(); manifest != nil {
			s.manifest = manifest
		}
	}
	return nil
}

func (s *Subscription) fits() bool {
	bytes := s.weight.of(s.use())
	if s.settings.MayDraw(s.record.ByVisitor) {
		bytes += drawingBytes
	}
	return s.queue.fits(s.record.ID, bytes, s.env.Now()) || s.record.Deleting
}

// awaitTurn gives false if the turn has not come in time.
func (s *Subscription) awaitTurn() (bool, error) {
	if !s.fits() && !s.use().Idle() {
		if err := s.reopen(); err != nil {
			return false, err
		}
	}
	for end := s.env.Now().Add(longestQueueing); !s.fits(); s.env.Partition.Wait(turnPoll) {
		if err := s.env.Context.Err(); err != nil || s.env.Now().After(end) {
			return false, err
		}
	}
	return true, nil
}

// permit lets through the calls of the store that the directory grants. The head is never declined.
func (s *Subscription) permit(ops []snapshot.Op) []error {
	headKey := snapshot.HeadKey(s.record.ID)
	var spent, wants directory.Spending
	for _, op := range ops {
		spending := &wants
		if op.Key == headKey {
			spending = &spent
		}
		switch op.Kind {
		case snapshot.OpPut:
			spending.Writes++
		case snapshot.OpDelete:
			spending.Deletes++
		}
	}
	if spent == (directory.Spending{}) && wants == (directory.Spending{}) {
		return nil
	}
	grant, err := s.report(spent, wants)
	for _, id := range grant.History {
		// What the update has so far is the best guess at what more it needs.
		needed := max(s.use().Status().UnpublishedBytes, snapshot.PackSize)
		if _, err := directory.GiveWay.Ask(s.env, Partition(id), needed); err != nil {
			slog.Error("asking history to give way", "channel", id, "error", err)
		}
	}
	refusals := make([]error, len(ops))
	for i, op := range ops {
		switch {
		case op.Kind == snapshot.OpGet || op.Key == headKey:
		case err != nil:
			refusals[i] = err
		case op.Kind == snapshot.OpPut && grant.Writes != nil:
			refusals[i] = grant.Writes
		case op.Kind == snapshot.OpDelete && grant.Deletes != nil:
			refusals[i] = grant.Deletes
		}
	}
	return refusals
}

func (s *Subscription) stored(op snapshot.Op, _ error) error {
	if op.Key == snapshot.HeadKey(s.record.ID) {
		s.env.Cache.Forget(op.Key)
	}
	return nil
}
