package crawl

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"time"

	"github.com/channelbar/channelbar/cdfcore/schedule"
)

const (
	// Back-off starts at the minimum interval between updates, or at shortestRetry if that is more.
	shortestRetry = 10 * time.Second
	longestRetry  = 4 * time.Hour
	// maxRetries is how often the same failed pages are tried between scheduled updates.
	maxRetries = 5
)

// atOnce is a Wake that has always passed.
var atOnce = time.Unix(1, 0).UTC()

// Wake is when Next will have something to do: a time that has passed if it has now, and zero if it
// never will. While work is in flight, only a time in the future means anything.
func (c *Crawler) Wake() time.Time {
	var next time.Time
	switch state := c.state; {
	case state.Pause != nil:
		next = state.Pause.Until
	case state.Run != nil && !state.Run.IdleUntil.IsZero():
		next = state.Run.IdleUntil
	case c.Busy() || state.Ledger.HeadBehind:
		next = atOnce
	case !c.settings.OnRequest:
		next = c.nextUpdate()
	}
	return earlier(next, c.state.Ledger.NextCleanUp())
}

// Due reports whether there is an update to make: one that is running or has been asked for, or one
// whose time has come by the schedules, the subscriber's interval or the back-off.
func (c *Crawler) Due(now time.Time) bool {
	return !c.state.Deleted && (c.state.Run != nil || c.state.Asked != nil || hasCome(c.nextUpdate(), now))
}

// hasCome takes a zero time for "never".
func hasCome(moment, now time.Time) bool { return !moment.IsZero() && !moment.After(now) }

// nextUpdate is when the next update that nobody asks for is due, or zero.
func (c *Crawler) nextUpdate() time.Time {
	past := &c.state.History
	next := c.settings.nextMoment(past, past.Scheduled)
	if past.Failed {
		next = past.RetryAt
	}
	if next = earlier(next, past.RetryAt); next.IsZero() {
		return next
	}
	if pause := c.state.SitePauses[c.settings.url.Origin()]; pause.Closed {
		next = later(next, pause.Until)
	}
	return later(next, past.Started.Add(c.settings.Limits.MinInterval))
}

// planRetry arranges for pages that failed to be tried again before their next window.
func (c *Crawler) planRetry(now time.Time, t *troubles) {
	past := &c.state.History
	if t.changed || t.retryAt == "" {
		past.Attempts = 0
	}
	past.RetryAt = time.Time{}
	if t.retryAt != "" && past.Attempts < maxRetries {
		c.backOff(now, t.retryAt)
	}
}

// backOff sets the next try, which is not before the origin that failed has asked for.
func (c *Crawler) backOff(now time.Time, origin string) {
	past := &c.state.History
	wait := doubled(max(c.settings.Limits.MinInterval, shortestRetry), past.Attempts, longestRetry)
	past.RetryAt = later(now.Add(wait), c.state.SitePauses[origin].Until)
	past.Attempts++
}

func doubled(d time.Duration, times int, most time.Duration) time.Duration {
	for ; times > 0 && d < most; times-- {
		d *= 2
	}
	return min(d, most)
}

// earlier takes a zero time for "never".
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// timetable holds the schedules that govern some part of a channel.
type timetable struct {
	zone      *time.Location
	seed      uint64
	schedules map[string]*schedule.Schedule
}

// add returns a key that is the same for schedules that say the same.
func (t *timetable) add(s *schedule.Schedule) string {
	key, _ := json.Marshal(s) // A schedule always encodes.
	t.schedules[string(key)] = s
	return string(key)
}

// next is the first moment at which any of the schedules is due, or zero.
func (t *timetable) next(past *history) (next time.Time) {
	for _, s := range t.schedules {
		next = earlier(next, t.moment(s, past))
	}
	return next
}

// moment is the schedule's first moment that no update has covered, or zero if it has run out.
// However many have been missed, one update covers them all. A window in which everything was
// refreshed has had its update.
func (t *timetable) moment(s *schedule.Schedule, past *history) time.Time {
	plan, interval := s.In(t.zone, past.Subscribed), s.Effective().Interval
	if window, ok := plan.Previous(past.Covered); ok && window.Start.After(past.Refreshed) {
		if moment := t.momentIn(window, interval); moment.After(past.Covered) {
			return moment
		}
	}
	if window, ok := plan.After(past.Covered); ok {
		return t.momentIn(window, interval)
	}
	return time.Time{}
}

// momentIn picks a window's moment, the same one whenever it is asked. A window that overlaps the
// next is cut short, so that moments stay in order.
func (t *timetable) momentIn(window schedule.Window, interval time.Duration) time.Time {
	window.End = earlier(window.End, window.Start.Add(interval))
	sum := sha256.Sum256(fmt.Append(nil, t.seed, window.Start.Unix()))
	fraction := float64(binary.BigEndian.Uint32(sum[:])) / (1 << 32)
	return window.At(fraction).Truncate(time.Second).UTC()
}
