package crawl

import (
	"strconv"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl/internal/robots"
	"github.com/channelbar/channelbar/cdfcore/internal/httpdate"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const (
	// A Retry-After up to patience is waited out, for at most maxPauses tries of a URL. A longer
	// one closes the origin to this update.
	patience      = 10 * time.Second
	maxPauses     = 2
	maxRetryAfter = 7 * 24 * time.Hour
)

// site is an origin: what it allows, and what is waiting to be fetched from it.
type site struct {
	origin, host string
	// The refusals are the address policy's.
	pageRefusal, assetRefusal snapshot.Reason
	// listed says that the channel lists a page here.
	listed bool

	// rules is nil until robots.txt has answered; unreadable is why it could not be had.
	rules      *robots.Rules
	unreadable *failure

	files    []fileRequest
	waiting  []*node
	inFlight int
	active   bool
}

func (u *update) siteOf(url string) *site {
	origin, host, _ := splitURL(url)
	s := u.sites[origin]
	if s == nil {
		root, _ := weburl.Parse(origin + "/")
		s = &site{origin: origin, host: host, pageRefusal: u.guard.Check(root, true), assetRefusal: u.guard.Check(root, false)}
		u.sites[origin] = s
	}
	return s
}

func (s *site) refusal(isPage bool) snapshot.Reason {
	if isPage {
		return s.pageRefusal
	}
	return s.assetRefusal
}

// robotsVerdict gives the reason that robots.txt keeps the crawl off a URL, or "". It reports false
// while robots.txt is being fetched.
func (u *update) robotsVerdict(s *site, url string) (snapshot.Reason, bool) {
	if s.rules == nil && !u.readRobots(s) {
		return "", false
	}
	if s.unreadable != nil {
		if s.unreadable.reason == snapshot.ReasonServerError || !s.unreadable.Temporary() && s.unreadable.reason != snapshot.ReasonAddress {
			return snapshot.ReasonRobotsUnavailable, true
		}
		return s.unreadable.reason, true
	}
	if _, _, path := splitURL(url); !s.rules.Allows(path) {
		return snapshot.ReasonRobots, true
	}
	return "", true
}

func (u *update) readRobots(s *site) bool {
	f, _, failed := u.file(s.origin+"/robots.txt", fileRobots)
	switch {
	case f == nil && failed == nil:
		return false
	case f != nil:
		s.rules = new(robots.Parse(string(f.body), Agent))
		u.space(s)
	case failed.Temporary() || failed.reason == snapshot.ReasonTooLarge || failed.reason == snapshot.ReasonAddress:
		s.rules, s.unreadable = &robots.Rules{}, failed
	default:
		// A file that is absent, refused or lost in redirects allows everything (RFC 9309, 2.3.1).
		s.rules = &robots.Rules{}
	}
	return true
}

// space makes a site's Crawl-delay count from its robots.txt, unless a request has set a hold since.
func (u *update) space(s *site) {
	if _, held := u.journal.state.Holds[s.origin]; !held {
		u.delay(s)
	}
}

// delay starts a site's Crawl-delay.
func (u *update) delay(s *site) {
	if s.hasDelay() {
		u.holdUntil(s, hold{Until: u.now.Add(s.rules.Delay)})
	}
}

func (s *site) hasDelay() bool { return s.rules != nil && s.rules.Delay > 0 }

func (u *update) holdUntil(s *site, h hold) {
	holds := u.journal.state.Holds
	if h.Until.After(holds[s.origin].Until) {
		holds[s.origin] = hold{Until: h.Until, Closed: h.Closed || u.closed(s)}
	}
}

func (u *update) closed(s *site) bool {
	h := u.journal.state.Holds[s.origin]
	return h.Closed && h.Until.After(u.now)
}

// heedRetryAfter holds the site if the answer asks for that, and reports whether the wait is short
// enough to try the URL again in this update.
func (u *update) heedRetryAfter(s *site, result *Result) bool {
	if result.Status != 429 && result.Status != 503 {
		return false
	}
	wait, ok := retryAfter(u.now, result.Header.Get("retry-after"))
	if !ok {
		return false
	}
	u.holdUntil(s, hold{Until: u.now.Add(wait), Closed: wait > patience})
	if u.closed(s) {
		for _, waiting := range s.files {
			u.files.keep(waiting.key, &file{reason: snapshot.ReasonRateLimited})
		}
		s.files = nil
	}
	return !u.closed(s)
}

func retryAfter(now time.Time, header string) (time.Duration, bool) {
	if seconds, err := strconv.ParseUint(header, 10, 63); err == nil {
		return time.Duration(min(seconds, uint64(maxRetryAfter/time.Second))) * time.Second, true
	}
	date, ok := httpdate.Parse(header)
	return max(0, min(date.Sub(now), maxRetryAfter)), ok
}
