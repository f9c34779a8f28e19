package crawl

import (
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// fetching decides what to request next. It runs ahead of the walk.
type fetching struct {
	// active are the sites that have something waiting.
	active []*site
	wanted int32
	// unscouted are answers that the walk has not come to, and aheadBytes their size.
	unscouted  []*node
	aheadBytes int
}

// request is a fetch in flight, for a node or else for a file.
type request struct {
	fetch  Fetch
	update *update
	site   *site
	node   *node
	file   fileRequest
	// conditional says that a 304 is a proper answer.
	conditional bool
}

// want puts a node in line for a record, if it is not already.
func (u *update) want(n *node, v visit) {
	if n.order == 0 || v.levels > n.guess.levels {
		n.guess = v
	}
	if n.order == 0 {
		u.wanted++
		n.order, n.site = u.wanted, u.siteOf(u.urls.text(n.id))
		n.site.waiting = append(n.site.waiting, n)
		u.activate(n.site)
	}
}

func (u *update) activate(s *site) {
	if !s.active {
		s.active, u.active = true, append(u.active, s)
	}
}

// requests returns up to so many fetches, earliest wanted first.
func (u *update) requests(now time.Time, slots int) []*request {
	u.now = now
	var requests []*request
	for {
		s, n, idleUntil := u.firstInLine()
		switch {
		case s != nil && len(requests) < slots:
			requests = append(requests, u.take(s, n))
		case s == nil && len(requests) < slots && u.scout():
		default:
			u.run.IdleUntil = idleUntil
			return requests
		}
	}
}

// firstInLine is the site to ask next and the node to ask it for, which is nil for a file. If every
// site that has something waiting is on hold, it says when the first hold ends.
func (u *update) firstInLine() (first *site, firstNode *node, idleUntil time.Time) {
	// Sites are about in the order of their wants, so a channel with thousands need not look at all.
	const enough = 8
	seen := 0
	// Looking at one site can activate another, which its robots.txt redirects to.
	for ready := 0; seen < len(u.active) && ready < enough; seen++ {
		s := u.active[seen]
		n := u.nextOf(s)
		switch until := u.journal.state.Holds[s.origin].Until; {
		case len(s.files) == 0 && n == nil, s.hasDelay() && s.inFlight > 0:
		case until.After(u.now):
			idleUntil = earlier(idleUntil, until)
		case len(s.files) > 0:
			first, firstNode, ready = s, nil, enough
		default:
			if ready++; first == nil || n.order < firstNode.order {
				first, firstNode = s, n
			}
		}
	}
	u.dropIdleSites(seen)
	if first != nil {
		idleUntil = time.Time{}
	}
	return first, firstNode, idleUntil
}

// dropIdleSites looks at the first so many active sites, and leaves the rest where they are.
func (u *update) dropIdleSites(count int) {
	start := count
	for _, s := range slices.Backward(u.active[:count]) {
		if s.active = len(s.files)+len(s.waiting) > 0; s.active {
			start--
			u.active[start] = s
		}
	}
	u.active = u.active[start:]
}

// nextOf is the site's next node that is cleared to be fetched, or nil.
func (u *update) nextOf(s *site) *node {
	for len(s.waiting) > 0 && (s.waiting[0].flying || s.waiting[0].settled || u.resolve(s.waiting[0])) {
		s.waiting = s.waiting[1:]
	}
	if len(s.waiting) == 0 {
		return nil
	}
	n := s.waiting[0]
	if u.bytes+u.aheadBytes > u.Limits.MaxBytes {
		// What is on hand may fill the snapshot, so only what the walk is waiting for is fetched.
		n = u.awaited
	}
	if n.site != s || !n.cleared || n.flying || n.record != nil {
		return nil
	}
	return n
}

// scout wants what an early answer links to, so that one slow answer ahead of it does not leave
// the other slots idle. The walk will come to the same URLs unless it meets a limit first.
func (u *update) scout() bool {
	if len(u.unscouted) == 0 {
		return false
	}
	n := u.unscouted[0]
	u.unscouted = u.unscouted[1:]
	if n.settled || n.order == 0 || n.record == nil {
		return true
	}
	u.follow(n.guess, n.record, func(v visit, refusal snapshot.Reason) {
		if refusal == "" && int(u.wanted) < u.Limits.MaxURLs && !u.full() && u.siteOf(u.urls.text(v.url)).refusal(v.isPage()) == "" {
			u.want(u.node(v.url), v)
		}
	})
	return true
}

func (u *update) take(s *site, n *node) *request {
	var r *request
	var etag, lastModified string
	if n != nil {
		r, n.flying = u.pageRequest(n), true
		if u.canReuse(n) {
			etag, lastModified = n.old.etag, n.old.lastModified
		}
	} else {
		r = &request{file: s.files[0], fetch: Fetch{URL: s.files[0].key.url, MaxBytes: s.files[0].maxBytes}}
		if s.files = s.files[1:]; !u.run.Force {
			etag, lastModified = u.archive.files[r.file.key].validators()
		}
	}
	s.inFlight++
	r.update, r.site, r.conditional = u, s, etag != "" || lastModified != ""
	r.fetch.Header = u.requestHeader(r.fetch.URL, s, etag, lastModified)
	return r
}

func (u *update) pageRequest(n *node) *request {
	fetch := Fetch{URL: u.urls.text(n.id), MaxBytes: u.Limits.MaxBody, MayHold: true, scanLimit: u.Limits.MaxScan}
	if u.canReuse(n) {
		fetch.known = n.old.SHA256
	}
	return &request{node: n, fetch: fetch}
}

func (u *update) requestHeader(url string, s *site, etag, lastModified string) snapshot.Header {
	header := snapshot.Header("user-agent: " + UserAgent + "\naccept: */*\n")
	header = withAny(withAny(header, "if-none-match", etag), "if-modified-since", lastModified)
	if s.origin == u.url.Origin() {
		header = withAny(header, "authorization", u.authorization)
	}
	return withAny(header, "cookie", u.cookiesFor(url))
}

// requeue puts a request back at the front of its site's line.
func (u *update) requeue(r *request) {
	switch s := r.site; {
	case r.node != nil:
		u.putFirst(r.node)
	case u.closed(s):
		u.files.keep(r.file.key, &file{reason: snapshot.ReasonRateLimited})
	default:
		s.files = append(s.files, r.file)
	}
	u.activate(r.site)
}
