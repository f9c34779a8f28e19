package crawl

import "github.com/channelbar/channelbar/cdfcore/snapshot"

// skipList says why URLs were left out. It may name one that was stored later.
type skipList struct {
	skips []skip
	// places holds each URL's place in skips, from 1.
	places []int32
}

type skip struct {
	url, via urlID
	reason   snapshot.Reason
	status   int16
}

func (l *skipList) has(id urlID) bool { return int(id) < len(l.places) && l.places[id] != 0 }

// add keeps a URL's first reason, unless the new one is final or the first was only the route's:
// the URL was too far from one page, say, and is missing when another leads to it.
func (l *skipList) add(s skip, final bool) {
	l.places = grownTo(l.places, s.url)
	switch at := l.places[s.url]; {
	case at == 0:
		l.skips = append(l.skips, s)
		l.places[s.url] = int32(len(l.skips))
	case final || isByRoute(l.skips[at-1].reason) && !isByRoute(s.reason):
		l.skips[at-1] = s
	}
}

// isByRoute reports whether a reason says no more than that a link leads out of the channel.
func isByRoute(reason snapshot.Reason) bool {
	switch reason {
	case snapshot.ReasonLevel, snapshot.ReasonOffSite, snapshot.ReasonNofollow, snapshot.ReasonOutOfScope, snapshot.ReasonTrap:
		return true
	}
	return false
}

// isOfEntry reports whether a reason tells of a fault in a URL that is stored.
func isOfEntry(reason snapshot.Reason) bool {
	return reason == snapshot.ReasonScanLimit || reason == snapshot.ReasonNeedsScripts || reason == snapshot.ReasonRenderFailed
}

// tally is how many URLs have something in common, and the first of them.
type tally struct {
	count int
	first string
}

type tallies map[snapshot.Reason]tally

func (t tallies) add(reason snapshot.Reason, count int, url string) {
	if count == 0 {
		return
	}
	if sum, seen := t[reason]; seen {
		count, url = count+sum.count, sum.first
	}
	t[reason] = tally{count, url}
}

// list gives as many skips as the limit allows, and counts them all. Links that merely lead out of
// the channel are the first to be only counted.
func (l *skipList) list(t *table, limit int, counts tallies) (listed []snapshot.Skip) {
	stands := func(s skip) bool {
		n := t.peek(s.url)
		return n == nil || !n.kept || isOfEntry(s.reason)
	}
	roomByRoute := limit
	for _, s := range l.skips {
		if stands(s) && !isByRoute(s.reason) {
			roomByRoute--
		}
	}
	for _, s := range l.skips {
		if !stands(s) {
			continue
		}
		counts.add(s.reason, 1, t.text(s.url))
		if isByRoute(s.reason) {
			if roomByRoute--; roomByRoute < 0 {
				continue
			}
		}
		if len(listed) < limit {
			listed = append(listed, snapshot.Skip{URL: t.text(s.url), Via: t.text(s.via), Reason: s.reason, Status: int(s.status)})
		}
	}
	return listed
}
