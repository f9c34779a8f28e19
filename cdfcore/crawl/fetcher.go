package crawl

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// maxRetriesAtOnce is how often one URL is asked for again within an update.
const maxRetriesAtOnce = 2

// fetcher turns the queue into requests, and hands each answer to the part that wants it. It runs
// ahead of the walk.
type fetcher struct {
	*env
	table    *table
	budget   *budget
	sites    *sites
	queue    *queue
	files    *files
	recorder *recorder
	resolver *resolver
	cookies  *cookieJar
	rules    *linkRules

	// These are answers that the walk had not come to, whose parts or whose hyperlinks are not wanted yet.
	partsUnseen, linksUnseen []*node
}

// request is a fetch in flight, for a node or else for a file.
type request struct {
	fetch Fetch
	site  *site
	node  *node
	file  fileRequest
	// conditional says that a 304 is a proper answer.
	conditional bool
	// received says that its connection is free again.
	received bool
	// refusals is how many the site had made in a row when the request was sent.
	sent     time.Time
	refusals int
}

// requests returns up to so many fetches, earliest wanted first.
func (f *fetcher) requests(slots int) []*request {
	for _, n := range f.partsUnseen {
		f.lookAhead(n, func(visit) bool { return true })
	}
	f.partsUnseen = f.partsUnseen[:0]
	var requests []*request
	for {
		s, n, idleUntil := f.firstInLine()
		switch {
		case s != nil && len(requests) < slots:
			requests = append(requests, f.take(s, n))
		case s == nil && len(requests) < slots && f.findMore():
		default:
			f.run.IdleUntil = idleUntil
			return requests
		}
	}
}

// firstInLine is the site to ask next and the node to ask it for, which is nil for a file. If every
// site that has something waiting is paused, it says when the first pause ends.
func (f *fetcher) firstInLine() (first *site, firstNode *node, idleUntil time.Time) {
	// A channel with thousands of sites need not look at all.
	const enough = 8
	seen := 0
	// Looking at one site can activate another, which its robots.txt redirects to.
	for ready := 0; seen < len(f.queue.active) && ready < enough; seen++ {
		s := f.queue.active[seen]
		n := f.nextOf(s)
		switch until := f.sites.pauses[s.origin].Until; {
		case len(s.files) == 0 && n == nil, f.sites.room(s) <= 0:
		case until.After(f.now):
			idleUntil = earlier(idleUntil, until)
		case len(s.files) > 0:
			first, firstNode, ready = s, nil, enough
		default:
			if ready++; first == nil || n.order < firstNode.order {
				first, firstNode = s, n
			}
		}
	}
	f.queue.dropIdle(seen)
	if first != nil {
		idleUntil = time.Time{}
	}
	return first, firstNode, idleUntil
}

// nextOf is the site's next node that is cleared to be fetched, or nil.
func (f *fetcher) nextOf(s *site) *node {
	n := s.first()
	for ; n != nil && (n.flying || n.settled || f.resolver.resolve(n)); n = s.first() {
		// A first page is answered by the channel's source, and its links need not wait for the logos.
		if s.dropFirst(); n.asked && !n.settled && !n.flying && n.old == nil {
			f.linksUnseen = append(f.linksUnseen, n)
		}
	}
	if n != nil && f.budget.mayBeSpent() {
		n = f.queue.awaited
	}
	if n == nil || n.site != s || !n.cleared || n.flying || n.answer != nil {
		return nil
	}
	return n
}

// findMore wants what an early answer links to, so that one slow answer ahead of it does not leave
// the other slots idle. The walk will come to the same URLs unless it meets a limit or a trap first.
func (f *fetcher) findMore() bool {
	const plenty = 32
	if len(f.linksUnseen) == 0 {
		return false
	}
	n := f.linksUnseen[0]
	if !n.settled && n.site.length() > plenty {
		return false
	}
	f.linksUnseen = f.linksUnseen[1:]
	f.lookAhead(n, func(v visit) bool {
		target := f.table.peek(v.url)
		return target != nil && target.order != 0
	})
	return true
}

func (f *fetcher) lookAhead(n *node, passOver func(visit) bool) {
	if n.settled || n.probed || n.order == 0 || n.answer == nil {
		return
	}
	f.rules.follow(n.guess, n.answer, passOver, func(v visit, refusal snapshot.Reason) {
		if refusal == "" && f.budget.admissionRefusal(v.attached) == "" && int(f.queue.wanted) < 2*f.Limits.MaxURLs &&
			f.sites.of(f.table.text(v.url)).refusal(v.isPage()) == "" {
			f.queue.want(f.table.node(v.url), v)
		}
	})
}

func (f *fetcher) take(s *site, n *node) *request {
	r := &request{site: s, node: n, sent: f.now, refusals: f.run.Faults[s.origin].Refusals}
	var etag, lastModified, accept, referer string
	if n != nil {
		r.fetch, n.flying = f.resolver.fetchFor(n), true
		if f.resolver.canReuse(n) {
			etag, lastModified = n.old.etag, n.old.lastModified
		}
		if accept = acceptFor(n.guess, r.fetch.URL); n.guess.referrer != noURL {
			referer = refererFor(f.table.text(n.guess.referrer), r.fetch.URL)
		}
	} else {
		r.file, s.files = s.files[0], s.files[1:]
		r.fetch, accept = Fetch{URL: r.file.key.url, MaxBytes: r.file.maxBytes}, r.file.accept
		if !f.run.Force {
			etag, lastModified = f.files.previous[r.file.key].validators()
		}
	}
	s.inFlight++
	r.fetch.Update, r.fetch.Force = f.run.Started.UnixNano(), f.run.Force
	r.conditional = etag != "" || lastModified != ""
	header := snapshot.Header("user-agent: " + UserAgent + "\naccept: " + accept + "\n")
	header = withAny(withAny(withAny(header, "referer", referer), "if-none-match", etag), "if-modified-since", lastModified)
	if s.origin == f.url.Origin() {
		header = withAny(header, "authorization", f.authorization)
	}
	r.fetch.Header = withAny(header, "cookie", f.cookies.header(f.now, r.fetch.URL))
	return r
}

func (f *fetcher) receive(r *request, result *Result) {
	if !r.received {
		r.site.inFlight--
	}
	retries := &r.file.retries
	if r.node != nil {
		r.node.flying, retries = false, &r.node.retries
	}
	if result.Failure == Cancelled {
		f.requeue(r)
		return
	}
	again := f.sites.heed(r, result)
	again = f.cookies.take(f.now, r.fetch, result) || again
	switch n := r.node; {
	case again && *retries < maxRetriesAtOnce:
		*retries++
		f.requeue(r)
	case n == nil:
		f.files.receive(r, result)
	case !n.settled:
		f.recorder.receive(r, result)
		f.partsUnseen, f.linksUnseen = append(f.partsUnseen, n), append(f.linksUnseen, n)
	}
	if f.sites.closed(r.site) {
		f.files.giveUp(r.site)
	}
}

// requeue puts a request back at the front of its site's line.
func (f *fetcher) requeue(r *request) {
	if r.node != nil {
		f.queue.putFirst(r.node)
	} else if f.queue.addFile(r.site, r.file); f.sites.closed(r.site) {
		f.files.giveUp(r.site)
	}
}
