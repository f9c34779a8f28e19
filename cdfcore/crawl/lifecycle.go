package crawl

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// advance starts, continues and ends updates until it needs an answer from the host.
func (c *Crawler) advance(now time.Time, room int) ([]Fetch, error) {
	// A scheduled update does not start in the call that ended another, so that the host sees the end.
	for due := !c.settings.OnRequest && c.Due(now); ; due = false {
		if c.state.Run == nil {
			if done, err := c.tidy(now); !done || !due && c.state.Asked == nil {
				return nil, err
			}
		}
		if err := c.load(now); err != nil {
			return nil, err
		}
		u := c.update
		if u.report != nil {
			if !c.writer.Staged() {
				return nil, nil
			}
			return nil, c.succeed(now, true, c.writer.Publish(now))
		}
		var err error
		switch failure := u.advance(now); {
		case failure != nil:
			err = c.fail(now, failure)
		case u.report == nil:
			return c.issue(room)
		case u.report.failure != nil:
			err = c.fail(now, u.report.failure)
		case !c.writer.Stage(u.report.draft):
			manifest := c.writer.Unchanged(u.report.draft)
			c.release = append(c.release, c.writer.Abandon(now)...)
			err = c.succeed(now, false, manifest)
		}
		if err != nil {
			return nil, err
		}
	}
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
	c.restart(now)
	c.journal.forgetRecords()
	c.state.Ledger.Digest = ""
	c.start(now)
	c.update, err = loadUpdate(c.settings, c.journal, c.writer)
	return err
}

// restart gives up the running update and all that it has written, and asks for it again.
func (c *Crawler) restart(now time.Time) {
	c.journal.restartRun()
	c.dropUpdate()
	c.release = append(c.release, c.writer.Abandon(now)...)
}

func (c *Crawler) start(now time.Time) {
	asked, past := c.state.Asked, &c.state.History
	if past.Subscribed.IsZero() {
		past.Subscribed = now
	}
	r := &run{Started: now, All: past.Owed}
	if asked != nil {
		r.Asked, r.All, r.Force, r.Accept = true, true, asked.Force, asked.Accept
	}
	c.state.Run, c.state.Asked = r, nil
	maps.DeleteFunc(c.state.SitePauses, func(_ string, p sitePause) bool { return !p.Until.After(now) || p.Closed && r.Force })
}

func (c *Crawler) issue(room int) ([]Fetch, error) {
	slots := min(room, c.settings.Limits.InFlight-c.connections())
	if c.update.recorder.isAhead() {
		slots = 0
	}
	var fetches []Fetch
	for _, request := range c.update.fetcher.requests(slots) {
		c.lastFetch++
		request.fetch.ID = c.lastFetch
		c.flying[c.lastFetch] = request
		fetches = append(fetches, request.fetch)
	}
	c.state.Run.Progress.Requests += len(fetches)
	if c.update.log.isLong() {
		return fetches, c.Checkpoint()
	}
	return fetches, nil
}

// succeed ends an update whose draft was published, or turned out to be no news.
func (c *Crawler) succeed(now time.Time, published bool, manifest iter.Seq[[]byte]) error {
	u, past := c.update, &c.state.History
	r := u.report
	if published {
		if err := c.journal.replace(&c.state.Channel, r.draft.Channel); err != nil {
			return err
		}
	}
	next := &previous{files: u.files.worthKeeping(), schedules: slices.Sorted(maps.Keys(u.plan.timetable.schedules)), memory: u.reader.memory}
	if err := u.previous.replace(c.journal, u.table, r.nodes, next, published); err != nil {
		return err
	}
	c.forgetTakenDown()
	past.Covered = u.run.Started
	if u.plan.allDue {
		past.Refreshed = u.run.Started
	}
	if u.run.Accept {
		past.Common = r.common
	}
	past.Scheduled = u.plan.timetable.next(past)
	past.Updates, past.Pages, past.Scope = past.Updates+1, r.loss.left(), u.scopeDigest()
	past.Title, past.MovedTo, past.As, past.Scripted = r.draft.Title, u.reader.movedTo, string(u.reader.as), r.scripted
	past.Failed, past.Owed, past.Throttled, past.Held, past.LastError = false, false, r.throttled, nil, r.troubles.sentence()
	c.planRetry(now, &r.troubles)
	return c.finish(now, manifest)
}

// fail ends an update that leaves the last snapshot as it is.
func (c *Crawler) fail(now time.Time, cause error) error {
	u, past := c.update, &c.state.History
	c.release = append(c.release, c.writer.Abandon(now)...)
	if !past.Failed {
		past.Attempts = 0
	}
	past.Failed, past.Owed, past.LastError = true, u.run.All, cause.Error()
	past.Title, past.MovedTo = cmp.Or(past.Title, u.reader.title), cmp.Or(u.reader.movedTo, past.MovedTo)
	origin := ""
	if failed, ok := errors.AsType[*failure](cause); ok && weburl.IsWeb(failed.url) {
		origin = originOf(failed.url)
	} else if u.report != nil {
		origin = u.report.troubles.retryAt
	}
	if held, ok := errors.AsType[*heldUpdate](cause); ok {
		// Only an update of everything can show that the site has recovered.
		past.Held, past.Owed = held, true
	}
	c.backOff(now, origin)
	if r := u.report; r != nil && r.loss.pages == 0 {
		// With no page to lose, what failed is worth knowing: the next try passes over it, and gets further.
		if err := u.previous.replace(c.journal, u.table, r.nodes, u.previous, false); err != nil {
			return err
		}
	}
	if err := c.noteTakenDown(u); err != nil {
		return err
	}
	return c.finish(now, nil)
}

func (c *Crawler) finish(now time.Time, manifest iter.Seq[[]byte]) error {
	// It is kept only for somebody who asked for this update, and has not asked for another since.
	if c.manifest = nil; c.state.Run.Asked && c.state.Asked == nil {
		c.manifest = manifest
	}
	u, past := c.update, &c.state.History
	past.Started, past.Ended, past.Progress = u.run.Started, now, u.progress()
	past.NeedsLogin, past.Notices = u.reader.needsLogin, nil
	if r := u.report; r != nil {
		past.NeedsLogin, past.Notices = past.NeedsLogin || r.troubles.needsLogin, r.notices
		past.Doubts, past.Doubted = u.doubts.remembered(!past.Failed && r.troubles.count == 0), r.doubted+r.alike
	}
	if u.dates.wrong != nil {
		past.DistrustUntil = now.Add(distrustFor)
	}
	c.endRun()
	return c.journal.save()
}

func (c *Crawler) endRun() {
	c.journal.forgetRun()
	c.dropUpdate()
}

// dropUpdate takes the update out of memory. Its fetches still count as in flight, but their answers are not wanted.
func (c *Crawler) dropUpdate() {
	c.update = nil
	for id := range c.flying {
		c.flying[id] = nil
	}
}
