package crawl

import (
	"cmp"
	"crypto/sha256"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// judge decides what a URL's record is to be: the site's answer, the stored copy, or a feed's text.
type judge struct {
	*env
	table    *table
	rules    *linkRules
	sites    *sites
	files    *files
	resolver *resolver
	recorder *recorder
	doubts   *doubts
	cookies  *cookieJar
}

// recordFor reports false while an answer or the store is awaited. It is nil for a frozen URL that was never had.
func (j *judge) recordFor(n *node, v visit) (r *record, ready bool) {
	if v.frozen {
		return j.frozen(n), true
	}
	if !j.resolver.await(n, v) || n.listing.hasStandIn() && j.recorder.isAhead() {
		return nil, false
	}
	if r, ready = j.afterRedirects(n, v); !ready {
		return nil, false
	}
	if r == n.answer {
		r = j.doubts.believed(n)
	}
	if j.closesCircle(n, r) {
		r = n.old.failing(snapshot.ReasonRedirectLimit, r.Status)
	}
	return j.withStandIn(n, r), true
}

// frozen is the record of a departed post or of one of its parts. As it is never asked for again,
// it is no longer stale, but what the site has taken down stays so.
func (j *judge) frozen(n *node) *record {
	switch verdict, known := j.files.knownVerdict(n.site, j.table.text(n.id)); {
	case n.old == nil, !n.old.stored() && n.old.reason.Incomplete():
		return nil
	case !n.old.stored() || n.old.standIn:
		return n.old
	case n.record != nil:
		return n.old.marked(n.record.reason, n.record.status)
	case verdict == snapshot.ReasonRobots:
		return n.old.marked(verdict, 0)
	case n.old.reason == snapshot.ReasonNotFound, n.old.reason == snapshot.ReasonRobots && !known:
		return n.old
	}
	return n.old.marked("", 0)
}

// afterRedirects looks at where a new redirect ends, before the walk accepts it.
//
// One that ends in a failure, as at a site under maintenance, does not replace the stored copy. One
// that comes back to its start may have been a trip to get a cookie, so the URL is asked for again.
func (j *judge) afterRedirects(n *node, v visit) (_ *record, ready bool) {
	first := j.resolver.answerOf(n)
	if first.Redirect == "" || n.old.stored() && n.old.Same(&first.Content) {
		return first, true
	}
	keepingOld := func(reason snapshot.Reason, status int) *record {
		if n.old.stored() {
			return n.old.failing(reason, status)
		}
		return first
	}
	r := first
	for r != nil && r.reason == "" && r.Redirect != "" {
		var refusal snapshot.Reason
		v, refusal = j.rules.redirect(v, r.links[0].url())
		switch url := j.table.text(v.url); {
		case v.url == n.id && !n.revisited && j.cookies.header(j.now, url) != "":
			j.resolver.askAgain(n)
			return nil, false
		case refusal == snapshot.ReasonRedirectLimit:
			return keepingOld(refusal, r.Status), true
		case refusal != "" || j.sites.of(url).refusal(v.isPage()) != "":
			return first, true
		}
		target := j.table.node(v.url)
		if !target.settled && !j.resolver.await(target, v) {
			return nil, false
		}
		if r = target.answer; target.settled && target.record == nil {
			r = nil
		}
	}
	if r != nil && r.reason != "" && r.reason != snapshot.ReasonSizeLimit && (!isGone(r.reason) || n.listing.hasStandIn()) {
		return keepingOld(r.reason, r.status), true
	}
	return first, true
}

// closesCircle reports whether a redirect leads back to its node, through URLs that are stored.
func (j *judge) closesCircle(start *node, r *record) bool {
	for hops := 0; r.Redirect != "" && hops <= j.Limits.MaxRedirects; hops++ {
		n := j.table.peek(r.links[0].url())
		if n == start || n == nil || !n.kept {
			return n == start
		}
		r = n.record
	}
	return false
}

// withStandIn makes up for a listed page that cannot be had, with the copy that was stored of it
// or else with what the reader offered.
func (j *judge) withStandIn(n *node, r *record) *record {
	if !n.listing.hasStandIn() || r.stored() && !r.standIn || r.reason == snapshot.ReasonSizeLimit {
		return r
	}
	html := n.listing.standIn.Page()
	switch kept := cmp.Or(storedOrNil(r), storedOrNil(n.old)); {
	case kept != nil && (html == nil || !kept.standIn || kept.SHA256 == sha256.Sum256(html)):
		return kept.marked(r.reason, r.status)
	case html == nil:
		return r
	}
	if j.recorder.makeStandIn(n, html); n.standIn.stored() {
		n.standIn = n.standIn.marked(r.reason, r.status)
	}
	return n.standIn
}

func storedOrNil(r *record) *record {
	if r.stored() {
		return r
	}
	return nil
}
