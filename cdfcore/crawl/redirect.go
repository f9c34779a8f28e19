package crawl

import (
	"slices"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// judgeRedirect looks at where a new redirect ends, before the walk accepts it. It reports false
// while an answer is awaited.
//
// One that ends in a failure, as at a site under maintenance, does not replace the stored copy. One
// that comes back to its start may have been a trip to get a cookie, so the URL is asked for again.
func (u *update) judgeRedirect(n *node, v visit) (ready bool) {
	r := n.record
	if r.Redirect == "" || n.old.stored() && n.old.Same(&r.Content) {
		return true
	}
	for r != nil && r.reason == "" && r.Redirect != "" {
		var refusal snapshot.Reason
		v, refusal = u.redirect(v, visit{url: r.links[0].url(), via: v.url, scope: v.scope, levels: v.levels}, v.listed)
		switch url := u.urls.text(v.url); {
		case v.url == n.id && !n.revisited && u.cookiesFor(url) != "":
			u.revisit(n)
			return false
		case refusal == snapshot.ReasonRedirectLimit:
			n.keepOldCopy(refusal, r.Status)
			return true
		case refusal != "" || u.siteOf(url).refusal(v.isPage()) != "":
			return true
		}
		target := u.node(v.url)
		if !target.settled && !u.await(target, v) {
			return false
		}
		r = target.record
	}
	if r != nil && r.reason != "" && r.reason != snapshot.ReasonSizeLimit && (!isGone(r.reason) || n.listing.hasStandIn()) {
		n.keepOldCopy(r.reason, r.status)
	}
	return true
}

func (n *node) keepOldCopy(reason snapshot.Reason, status int) {
	if n.old.stored() {
		n.record = n.old.failing(reason, status)
	}
}

// await reports whether a node has its record, and else makes it the next to be fetched.
func (u *update) await(n *node, v visit) bool {
	if u.want(n, v); u.resolve(n) {
		return true
	}
	if u.awaited != n && !n.flying && !n.site.isFirst(n) {
		u.putFirst(n)
	}
	u.awaited = n
	return false
}

func (u *update) revisit(n *node) {
	n.record, n.revisited, u.awaited = nil, true, n
	u.putFirst(n)
}

func (u *update) putFirst(n *node) {
	n.site.waiting = slices.Insert(n.site.waiting, 0, n)
	u.activate(n.site)
}

func (s *site) isFirst(n *node) bool { return len(s.waiting) > 0 && s.waiting[0] == n }
