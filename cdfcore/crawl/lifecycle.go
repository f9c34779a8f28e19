package crawl

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// autoCheckpoint is the size of log at which a checkpoint is made without the host's asking.
const autoCheckpoint = 1 << 20

// advance starts, continues and ends updates until it needs an answer from the host.
func (c *Crawler) advance(now time.Time, room int) ([]Fetch, error) {
	// A scheduled update does not start in the call that ended another, so that the host sees the end.
	for due := c.isDue(now); due || c.state.Run != nil || c.state.Asked != nil && c.isDue(now); due = false {
		if err := c.load(now); err != nil {
			return nil, err
		}
		u := c.update
		if u.draft != nil {
			if !c.writer.Staged() {
				return nil, nil
			}
			manifest := c.writer.Commit(now)
			return nil, c.succeed(now, true, func() [][]byte { return manifest })
		}
		if failure := u.advance(now); failure != nil {
			if err := c.fail(now, failure); err != nil {
				return nil, err
			}
			continue
		}
		if !u.walked() {
			return c.issue(now, room)
		}
		if draft := u.conclude(); !c.writer.Stage(draft) {
			describe := c.state.Ledger.Describe(draft)
			c.release = append(c.release, c.writer.Abandon(now)...)
			if err := c.succeed(now, false, describe); err != nil {
				return nil, err
			}
		}
	}
	return nil, nil
}

func (c *Crawler) isDue(now time.Time) bool {
	if c.state.Deleted || c.state.Ledger.HeadBehind {
		return false
	}
	next := c.nextUpdate()
	return c.state.Asked != nil || !next.IsZero() && !next.After(now)
}

// load makes sure that there is an update in memory, starting one if none is running.
func (c *Crawler) load(now time.Time) (err error) {
	if c.update != nil {
		return nil
	}
	if c.state.Run == nil {
		c.start(now)
	}
	if c.update, err = loadUpdate(c.settings, c.journal, c.writer); !isDamage(err) {
		return err
	}
	// The journal only spares work: without it the channel is crawled afresh, while the last
	// snapshot goes on being served.
	c.endRun()
	c.release = append(c.release, c.writer.Abandon(now)...)
	c.journal.forgetArchive()
	c.state.Ledger.Digest = ""
	c.ask(false)
	c.start(now)
	c.update, err = loadUpdate(c.settings, c.journal, c.writer)
	return err
}

func (c *Crawler) start(now time.Time) {
	asked, past := c.state.Asked, &c.state.History
	if past.Subscribed.IsZero() {
		past.Subscribed = now
	}
	c.state.Run = &run{Started: now, Asked: asked != nil, Force: asked != nil && asked.Force}
	c.state.Run.All = asked != nil || past.Owed
	c.state.Asked = nil
	for origin, hold := range c.state.Holds {
		if !hold.Until.After(now) {
			delete(c.state.Holds, origin)
		}
	}
}

func (c *Crawler) issue(now time.Time, room int) ([]Fetch, error) {
	// Fetching stands back while the store catches up, or packs would pile up in memory.
	const maxBacklog = 3
	slots := min(room, c.settings.Limits.InFlight-len(c.flying))
	if c.writer.Backlog() > maxBacklog {
		slots = 0
	}
	var fetches []Fetch
	for _, request := range c.update.requests(now, slots) {
		c.lastFetch++
		request.fetch.ID = c.lastFetch
		c.flying[c.lastFetch] = request
		fetches = append(fetches, request.fetch)
	}
	c.state.Run.Progress.Requests += len(fetches)
	if len(c.update.log) > autoCheckpoint {
		return fetches, c.Checkpoint()
	}
	return fetches, nil
}

// succeed ends an update whose draft was published, or turned out to be no news.
func (c *Crawler) succeed(now time.Time, published bool, manifest func() [][]byte) error {
	u, past := c.update, &c.state.History
	if err := u.saveArchive(published); err != nil {
		return err
	}
	past.Covered = u.run.Started
	if u.allDue {
		past.Refreshed = u.run.Started
	}
	past.Scheduled = u.timetable.next(past)
	past.Title, past.MovedTo = u.draft.Title, u.movedTo
	past.LastError, past.NeedsLogin = u.troubles.sentence(), u.needsLogin
	past.Failed, past.Owed = false, false
	c.planRetry(now, u.troubles)
	return c.finish(now, manifest)
}

// fail ends an update that leaves the last snapshot as it is.
func (c *Crawler) fail(now time.Time, failure error) error {
	u, past := c.update, &c.state.History
	c.release = append(c.release, c.writer.Abandon(now)...)
	if !past.Failed {
		past.Attempts = 0
	}
	past.Failed, past.Owed = true, u.run.All
	past.LastError, past.NeedsLogin = failure.Error(), u.needsLogin
	c.backOff(now, u.failedAt)
	return c.finish(now, nil)
}

func (c *Crawler) finish(now time.Time, manifest func() [][]byte) error {
	// It is kept only for somebody who asked for this update, and has not asked for another since.
	if c.manifest = nil; c.state.Run.Asked && c.state.Asked == nil {
		c.manifest = manifest
	}
	past := &c.state.History
	past.Started, past.Ended, past.Progress = c.state.Run.Started, now, c.update.progress()
	c.endRun()
	return c.journal.save()
}

func (c *Crawler) endRun() {
	c.journal.forgetRun()
	if c.update != nil {
		// Fetches still in flight would otherwise keep all of it in memory.
		*c.update = update{}
	}
	c.update = nil
}

// Status describes the channel.
func (c *Crawler) Status() Status {
	past, ledger := &c.state.History, &c.state.Ledger
	status := Status{
		ID: c.settings.ID, URL: c.settings.url.String(), Title: past.Title, State: c.phase(),
		Progress: past.Progress, LastChecked: optional(past.Ended), NextUpdate: optional(c.nextUpdate()),
		LastError: past.LastError, MovedTo: past.MovedTo, NeedsLogin: past.NeedsLogin, StoredBytes: ledger.StoredBytes(),
	}
	if run := c.state.Run; run != nil {
		status.Progress, status.NextUpdate = run.Progress, nil
		if !run.IdleUntil.IsZero() {
			status.Waiting = "The site asks for a pause between requests."
		}
	}
	if u := c.update; u != nil {
		status.Progress = u.progress()
		if u.title != "" {
			status.Title = u.title
		}
	}
	if pause := c.state.Pause; pause != nil {
		status.Waiting, status.NextUpdate = pause.Why, optional(pause.Until)
	}
	if current := servedSnapshot(ledger); current != nil {
		status.Snapshot, status.Entries, status.Bytes = current.ID, current.Entries, current.Bytes
	}
	return status
}

func servedSnapshot(ledger *snapshot.Ledger) *snapshot.Snapshot {
	if ledger.HeadBehind {
		return ledger.Head.Previous
	}
	return ledger.Head.Current
}

func (c *Crawler) phase() api.State {
	switch {
	case c.state.Deleted && c.state.Ledger.Empty():
		return Deleted
	case c.state.Deleted:
		return Deleting
	case c.Busy():
		return api.Crawling
	case c.state.History.Failed:
		return api.Failed
	}
	return api.Ready
}

func optional(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Truncate(time.Second))
}
