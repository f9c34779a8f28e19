package crawl

import (
	"strconv"
	"time"

	"github.com/channelbar/channelbar/cdfcore/internal/httpdate"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// A site starts with few connections, and gets up to many while its answers are prompt.
const fewConnections, manyConnections = 2, 6

const (
	// A Retry-After up to patience is waited out. A longer one closes the origin to this update.
	patience      = 10 * time.Second
	maxRetryAfter = 7 * 24 * time.Hour

	// A 429 without Retry-After brings a pause, twice as long for each in a row, and then a gap between
	// requests that shrinks with every good answer. The site is left for a later update after
	// maxRefusals in a row, and half way there the URLs that it refused last time too are passed over.
	firstPause  = time.Second
	firstGap    = 250 * time.Millisecond
	leastGap    = 20 * time.Millisecond
	maxRefusals = 4

	// A site that hangs would cost a timeout for each of its URLs, which comes to hours. It is treated
	// likewise, so that each update gets further than the last, and pages that always hang cannot
	// shut out those behind them.
	maxTimeouts = 24
)

// pace is how a site has been answering.
type pace struct {
	loopback              bool
	inFlight, connections int
	// quickest is the time of its best answer, and prompt counts the answers in a row that came near that.
	quickest time.Duration
	prompt   int
}

// room is how many more requests the site may have at once.
func (all *sites) room(s *site) int {
	most := s.connections
	switch {
	case all.gap(s) > 0:
		most = 1
	case all.Requests.Connections > 0:
		most = all.Requests.Connections
	case s.loopback:
		most = all.Limits.InFlight
	}
	return most - s.inFlight
}

// gap is the time to leave between an answer and the next request.
func (all *sites) gap(s *site) time.Duration {
	gap := max(all.Requests.Wait, all.run.Faults[s.origin].Gap)
	if s.rules != nil && !all.ignoresRobots(s.host) {
		gap = max(gap, s.rules.Delay)
	}
	return gap
}

func (all *sites) startGap(s *site) {
	if gap := all.gap(s); gap > 0 {
		all.pause(s, sitePause{Until: all.now.Add(gap)})
	}
}

func (all *sites) pause(s *site, p sitePause) {
	if p.Until.After(all.pauses[s.origin].Until) {
		all.pauses[s.origin] = sitePause{Until: p.Until, Closed: p.Closed || all.askedToWait(s)}
	}
}

// askedToWait reports whether the site is inside a long Retry-After.
func (all *sites) askedToWait(s *site) bool {
	p := all.pauses[s.origin]
	return p.Closed && p.Until.After(all.now)
}

// closed reports whether the site wants no more requests from this update.
func (all *sites) closed(s *site) bool {
	return all.askedToWait(s) || all.run.Faults[s.origin].Refusals >= maxRefusals
}

// passOver is the record of a node whose site is not to be asked for it now, or nil.
func (all *sites) passOver(n *node) *record {
	switch f := all.run.Faults[n.site.origin]; {
	case f.Refusals >= maxRefusals/2 && n.old != nil && n.old.status == statusTooMany:
		return n.old
	case all.closed(n.site):
		return n.old.failing(snapshot.ReasonRateLimited, 0)
	case f.Timeouts >= maxTimeouts/2 && n.old != nil && n.old.reason == snapshot.ReasonTimeout:
		return n.old.failing(snapshot.ReasonTimeout, 0)
	case f.Timeouts >= maxTimeouts:
		return n.old.failing(snapshot.ReasonUnresponsive, 0)
	}
	return nil
}

// heed adjusts a site's pace to an answer, and reports whether that asks for the URL to be tried
// again within this update.
func (all *sites) heed(r *request, result *Result) (again bool) {
	s := r.site
	if r.node != nil {
		s.adapt(all.now.Sub(r.sent), result)
	}
	wait, told := retryAfter(all.now, result)
	refused := result.Status == statusTooMany && !told
	f := all.run.Faults[s.origin]
	switch {
	case result.Failure == Timeout:
		f.Timeouts++
	case f.Timeouts < maxTimeouts:
		f.Timeouts = 0
	}
	switch {
	case r.refusals != f.Refusals:
		// It was on its way when the site last refused, and says nothing of the pace since.
	case refused:
		wait = firstPause << f.Refusals
		f.Refusals, f.Gap = f.Refusals+1, min(max(2*f.Gap, firstGap), patience)
	case f.Gap-f.Gap/16 < leastGap:
		f.Refusals, f.Gap = 0, 0
	default:
		f.Refusals, f.Gap = 0, f.Gap-f.Gap/16
	}
	all.run.setFaults(s.origin, f)
	if f.Refusals >= maxRefusals {
		return false
	}
	if all.startGap(s); wait > 0 {
		all.pause(s, sitePause{Until: all.now.Add(wait), Closed: wait > patience})
	}
	return (told || refused) && !all.closed(s)
}

func (p *pace) adapt(took time.Duration, result *Result) {
	// A large body or a drawing takes long whatever the site's load.
	const large, slack = 256 << 10, 500 * time.Millisecond
	if len(result.Body)+result.Held > large || result.Drawing != nil {
		return
	}
	failed := result.Failure != 0 || result.Status == statusTooMany || result.Status >= 500
	if !failed && (p.quickest == 0 || took < p.quickest) {
		p.quickest = max(took, 1)
	}
	if failed || took > 3*p.quickest+slack {
		p.connections, p.prompt = max(p.connections-1, fewConnections), 0
	} else if p.prompt++; p.prompt%2 == 0 {
		p.connections = min(p.connections+1, manyConnections)
	}
}

func retryAfter(now time.Time, result *Result) (time.Duration, bool) {
	if result.Status != statusTooMany && result.Status != 503 {
		return 0, false
	}
	header := result.Header.Get("retry-after")
	if seconds, err := strconv.ParseUint(header, 10, 63); err == nil {
		return time.Duration(min(seconds, uint64(maxRetryAfter/time.Second))) * time.Second, true
	}
	date, ok := httpdate.Parse(header)
	return max(0, min(date.Sub(now), maxRetryAfter)), ok
}
