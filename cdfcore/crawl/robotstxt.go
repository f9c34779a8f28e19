package crawl

import (
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/core/robots"
)

func robotsURL(s *site) string { return s.origin + "/robots.txt" }

// robotsVerdict gives the reason that robots.txt keeps the crawl off a URL, or "". It reports false
// while robots.txt is being fetched.
func (f *files) robotsVerdict(s *site, url string) (snapshot.Reason, bool) {
	switch {
	case f.sites.ignoresRobots(s.host):
		return "", true
	case !f.readRobots(s):
		return "", false
	case s.unreadable == nil:
		_, _, path := splitURL(url)
		return reasonIf(!s.rules.Allows(path), snapshot.ReasonRobots), true
	case s.unreadable.reason == snapshot.ReasonServerError || !s.unreadable.Temporary() && s.unreadable.reason != snapshot.ReasonAddress:
		return snapshot.ReasonRobotsUnavailable, true
	}
	return s.unreadable.reason, true
}

// knownVerdict is robotsVerdict if this update has had a reason of its own to fetch robots.txt.
func (f *files) knownVerdict(s *site, url string) (verdict snapshot.Reason, known bool) {
	if s.rules == nil && !f.sites.ignoresRobots(s.host) && f.known[fileKey{url: robotsURL(s), robots: true}] == nil {
		return "", false
	}
	verdict, known = f.robotsVerdict(s, url)
	return verdict, known && s.unreadable == nil
}

// readRobots reports whether the site has its rules.
func (f *files) readRobots(s *site) bool {
	if s.rules != nil {
		return true
	}
	answer, _, failed := f.get(robotsURL(s), fileRobots)
	switch {
	case answer == nil && failed == nil:
		return false
	case answer != nil:
		s.rules = new(robots.Parse(string(answer.body), Agent))
		// A Crawl-delay counts from robots.txt itself, unless a request has brought a pause since.
		if _, paused := f.sites.pauses[s.origin]; !paused {
			f.sites.startGap(s)
		}
	case failed.Temporary() || failed.reason == snapshot.ReasonTooLarge || failed.reason == snapshot.ReasonAddress:
		s.rules, s.unreadable = &robots.Rules{}, failed
	default:
		// A file that is absent, refused or lost in redirects allows everything (RFC 9309, 2.3.1).
		s.rules = &robots.Rules{}
	}
	return true
}
