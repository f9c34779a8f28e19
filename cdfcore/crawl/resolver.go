package crawl

import (
	"fmt"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// resolver decides which URLs need a request, and answers for the rest.
type resolver struct {
	*env
	table    *table
	budget   *budget
	sites    *sites
	queue    *queue
	files    *files
	recorder *recorder
	dates    *dates
	plan     *plan

	// missingOnly is set for the first walk after an update that a site cut short. That walk asks only
	// for what was left undone, so that a site which allows few requests is still copied whole in the end.
	missingOnly bool
	// failure ends the update.
	failure error
}

// await reports whether a node has its answer, and else makes it the next to be fetched.
func (r *resolver) await(n *node, v visit) bool {
	if r.queue.want(n, v); r.resolve(n) {
		return true
	}
	if r.queue.awaited != n && !n.flying {
		r.queue.putFirst(n)
	}
	r.queue.awaited = n
	return false
}

// askAgain drops a node's answer, and makes it the next to be fetched.
func (r *resolver) askAgain(n *node) {
	r.budget.forget(n)
	n.answer, n.revisited, n.cleared, r.queue.awaited = nil, true, true, n
	r.queue.putFirst(n)
}

// resolve gives a node its answer if that takes no request of its own, and reports whether it has
// one. If not, the node is either cleared to be fetched or waiting for robots.txt.
func (r *resolver) resolve(n *node) bool {
	if n.answer == nil && !n.flying && !n.cleared {
		n.answer = r.withoutRequest(n)
	}
	if n.answer == nil && !n.flying && n.cleared {
		n.answer = r.sites.passOver(n)
	}
	return n.answer != nil
}

func (r *resolver) withoutRequest(n *node) *record {
	switch {
	case n.listing.hasStandIn() && n.listing.standIn.Always:
		return n.old.failing(snapshot.ReasonNotFound, 0)
	case n.listing != nil && n.site.pageRefusal != "":
		return &record{reason: n.site.pageRefusal}
	case (r.missingOnly && n.old != nil || !r.plan.isDue(n) && r.canReuse(n)) && !n.old.reason.Temporary():
		return n.old
	}
	url := r.table.text(n.id)
	verdict, ready := r.files.robotsVerdict(n.site, url)
	switch {
	case !ready:
		return nil
	case verdict != "" && n.site.unreadable != nil && n.site == r.sites.home:
		// Without it nothing of the channel's own site may be asked for, so there is no update to make.
		r.failure = fmt.Errorf("the crawl is put off, as %w", n.site.unreadable)
		return nil
	case verdict == snapshot.ReasonRobots:
		return n.old.failing(verdict, 0)
	}
	// A page may be the channel's own source, or link to it.
	if f := r.files.known[fileKey{url: url}]; f != nil && f.reason == "" && !r.mustDraw(n, f) {
		r.recorder.receive(&request{node: n, fetch: r.fetchFor(n)}, &Result{Status: f.status, Header: f.header, Body: f.body})
		return n.answer
	}
	switch {
	case r.canReuse(n) && n.old.good() && !r.awaitsDrawing(n.old) && (r.dates.spare(n) || r.isFresh(n)):
		return n.old
	case verdict != "":
		return n.old.failing(verdict, 0)
	}
	n.cleared = true
	return nil
}

// mustDraw reports whether a source file is a page that the host has to be given to draw.
func (r *resolver) mustDraw(n *node, f *file) bool {
	if !r.draws() {
		return false
	}
	fetch, result := r.recorder.fetchFor(n), Result{Status: f.status, Header: f.header, Body: f.body}
	result.Prepare(fetch)
	return n.old.isDrawn() || result.NeedsScripts() || r.Subscription.Render == "always" && result.scan != nil && result.scan.text != nil
}

// awaitsDrawing reports whether a page was stored as it came, though it is to be drawn.
func (r *resolver) awaitsDrawing(old *record) bool {
	return r.draws() && old.stored() && !old.isDrawn() && (old.trouble() != "" || old.isHTML() && r.Subscription.Render == "always")
}

// isFresh reports whether a page's part is still within its Cache-Control.
func (r *resolver) isFresh(n *node) bool {
	return !n.guess.isPage() && n.listing == nil && r.run.Started.Unix() < n.old.freshUntil
}

// canReuse reports whether the old record can stand for the URL, if its content has not changed.
func (r *resolver) canReuse(n *node) bool {
	if n.old == nil || r.run.Force || n.old.isDrawn() && r.Subscription.Render == "never" {
		return false
	}
	// A site's contents need the titles that records of the first format lack.
	if r.plan.site != nil && n.old.text == nil && n.old.isHTML() && n.old.size() <= r.Limits.MaxScan {
		return false
	}
	missing := n.old.untracked
	return missing.overflow == 0 && (missing.deeper == 0 || n.guess.levels <= 0) || r.budget.full()
}

func (r *resolver) fetchFor(n *node) Fetch {
	fetch := r.recorder.fetchFor(n)
	fetch.Page = n.guess.isPage()
	fetch.Redraw = fetch.Page && (n.old.isDrawn() || r.awaitsDrawing(n.old))
	if r.canReuse(n) {
		fetch.known = n.old.SHA256
	}
	return fetch
}

// answerOf is what the walk is to go by. After an update that was cut short, whatever that one
// confirmed does not become stale only because the site has stopped answering again.
func (r *resolver) answerOf(n *node) *record {
	if r.past.Throttled && n.answer.reason == snapshot.ReasonRateLimited && n.old != nil && !n.old.reason.Temporary() {
		return n.old
	}
	return n.answer
}

// widen ends missingOnly, and reports whether it was set.
func (r *resolver) widen() bool {
	was := r.missingOnly
	r.missingOnly = false
	return was
}

// reset drops the answers that were only assumed, or that depended on the walk which is over.
func (r *resolver) reset() {
	for n := range r.table.all() {
		n.ahead = false
		if !n.asked || n.answer != nil && n.answer.reason == snapshot.ReasonSizeLimit {
			n.answer, n.asked, n.cleared = nil, false, n.flying
		}
	}
}
