package crawl

import (
	"slices"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// maxMisfits is how many bodies may be too large for what is left of the size limit before the
// rest are not tried: one big file should not shut out all the small ones behind it.
const maxMisfits = 8

// The URLs of a channel may together be maxURLText long, or more if Limits.MaxURLs is raised. The
// index and the manifest, which repeat them, are built in memory.
const (
	maxURLText = 4 << 20
	usualURL   = 200
)

// walk is the breadth-first visit of a channel, which decides what the snapshot holds.
type walk struct {
	queue []visit
	head  int
	// awaited is the node whose record the walk stands still for.
	awaited *node
	// admitted counts the distinct URLs in the queue, and admittedText their length.
	admitted, admittedText int
	settledNodes           []*node
	// entries are the first visits of the URLs that are stored.
	entries      []visit
	bytes        int
	misfits      int
	lastModMoved bool

	// skips may name a URL that was admitted later. skipOf is a URL's place in it, from 1.
	skips  []skip
	skipOf []int32
}

type skip struct {
	url, via urlID
	reason   snapshot.Reason
	status   int16
}

func (u *update) full() bool {
	return u.admitted >= u.Limits.MaxURLs || u.admittedText >= max(maxURLText, u.Limits.MaxURLs*usualURL)
}

func (u *update) exhausted() bool { return u.misfits >= maxMisfits }

func (u *update) isAdmitted(id urlID) bool {
	n := u.peek(id)
	return n != nil && len(n.visits) > 0
}

func (u *update) accountedFor(id urlID) bool {
	return int(id) < len(u.skipOf) && u.skipOf[id] != 0 || u.isAdmitted(id)
}

// reach queues a visit, unless it is refused or adds nothing to an earlier one.
func (u *update) reach(v visit, refusal snapshot.Reason) {
	n := u.peek(v.url)
	admitted := n != nil && len(n.visits) > 0
	if admitted && (refusal != "" || slices.ContainsFunc(n.visits, func(earlier visit) bool { return earlier.covers(v) })) {
		return
	}
	if refusal == "" {
		refusal = u.admissionRefusal(v, admitted)
	}
	if refusal != "" {
		if !admitted {
			u.skip(v, refusal, 0)
		}
		return
	}
	n = u.node(v.url)
	if v.listed && n.listing == nil {
		n.listing = u.node(v.via).listing
	}
	if !admitted {
		u.admitted, u.admittedText = u.admitted+1, u.admittedText+len(u.urls.text(v.url))
	}
	n.visits, u.queue = append(n.visits, v), append(u.queue, v)
	u.want(n, v)
	n.site.listed = n.site.listed || v.listed
}

func (u *update) admissionRefusal(v visit, admitted bool) snapshot.Reason {
	refusal := u.siteOf(u.urls.text(v.url)).refusal(v.isPage())
	if n := u.peek(v.url); refusal == snapshot.ReasonHostNotAllowed && v.listed && n != nil && n.listing.hasStandIn() {
		refusal = ""
	}
	switch {
	case refusal != "" || admitted:
		return refusal
	case u.exhausted():
		return snapshot.ReasonSizeLimit
	case u.full():
		return snapshot.ReasonURLLimit
	}
	return ""
}

// skip notes why a URL is left out. A later reason replaces an earlier one if that was only the
// route's: the URL was too far from one page, say, and is missing when another leads to it.
func (u *update) skip(v visit, reason snapshot.Reason, status int) {
	u.skipOf = grownTo(u.skipOf, v.url)
	s := skip{v.url, v.via, reason, int16(status)}
	switch at := u.skipOf[v.url]; {
	case at == 0:
		u.skips = append(u.skips, s)
		u.skipOf[v.url] = int32(len(u.skips))
	case u.isAdmitted(v.url) || isByRoute(u.skips[at-1].reason) && !isByRoute(reason):
		u.skips[at-1] = s
	}
}

func isByRoute(reason snapshot.Reason) bool {
	return reason == snapshot.ReasonLevel || reason == snapshot.ReasonOffSite || reason == snapshot.ReasonNofollow
}

// step makes the next visit. It reports false when there is none, or its record has not arrived.
func (u *update) step() bool {
	if u.head == len(u.queue) {
		return false
	}
	v := u.queue[u.head]
	n := u.nodes[v.url]
	if !n.settled {
		if !u.exhausted() && (!u.await(n, v) || !u.judgeRedirect(n, v)) {
			return false
		}
		u.settle(n, v)
	}
	u.head++
	if n.entry == 0 {
		return true
	}
	if first := &u.entries[n.entry-1]; !first.isPage() && v.isPage() && n.record.isHTML() {
		first.role, first.levels = v.role, v.levels
	}
	u.follow(v, n.record, u.reach)
	return true
}

// settle makes a URL an entry or a skip. One that a limit shuts out keeps no record.
func (u *update) settle(n *node, v visit) {
	n.settled, u.settledNodes = true, append(u.settledNodes, n)
	u.aheadBytes, n.ahead = u.aheadBytes-int(n.ahead), 0
	if u.exhausted() {
		u.shutOut(n, v, snapshot.ReasonSizeLimit)
		return
	}
	if u.closesCircle(n) {
		n.record = n.old.failing(snapshot.ReasonRedirectLimit, n.record.Status)
	}
	u.applyStandIn(n)
	switch r := n.record; {
	case r.reason == snapshot.ReasonSizeLimit || u.bytes+int(r.Body.Length) > u.Limits.MaxBytes:
		u.misfits++
		u.shutOut(n, v, snapshot.ReasonSizeLimit)
	case !r.stored():
		u.skip(v, r.reason, r.status)
	case n.site.pageRefusal != "" && r.isHTML() && !r.standIn:
		// Calling a page an image does not get it past the address policy.
		u.shutOut(n, v, n.site.pageRefusal)
	default:
		u.entries = append(u.entries, v)
		n.entry, u.bytes = int32(len(u.entries)), u.bytes+int(r.Body.Length)
		u.noteLastMod(n)
	}
}

func (u *update) shutOut(n *node, v visit, reason snapshot.Reason) {
	n.record = nil
	u.skip(v, reason, 0)
}

// closesCircle reports whether the node's redirect leads back to it, through URLs that are stored.
func (u *update) closesCircle(start *node) bool {
	for n, hops := start, 0; n.record.Redirect != "" && hops <= u.Limits.MaxRedirects; hops++ {
		if n = u.peek(n.record.links[0].url()); n == start {
			return true
		} else if n == nil || n.entry == 0 {
			break
		}
	}
	return false
}

func (u *update) noteLastMod(n *node) {
	r := n.record
	confirmed := r.good() && (u.isDue(n) || r != n.old)
	if confirmed && n.listing != nil && !r.lastMod.Equal(n.listing.lastMod) {
		r.lastMod, u.lastModMoved = n.listing.lastMod, true
	}
}
