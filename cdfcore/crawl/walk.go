package crawl

import (
	"slices"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/core/scope"
)

// walk visits a channel breadth first, and decides what the snapshot holds. It finishes each page
// with all that is attached to it before it turns to the next.
type walk struct {
	*env
	table    *table
	budget   *budget
	sites    *sites
	queue    *queue
	rules    *linkRules
	resolver *resolver
	judge    *judge
	// traps is nil where few levels end the walk anyway.
	traps *scope.Traps

	attached, pages []visit
	// departed wait until all else is done, so that whatever they share with the rest is kept fresh.
	departed []visit
	probes   []*node

	// nodes are in the order in which they were first reached.
	nodes []*node
	skips skipList
}

func (w *walk) start(p *plan) {
	for n := range w.table.all() {
		n.walked = walked{probed: n.probed}
	}
	if p.site != nil || w.level(0) > w.Limits.MaxLevel {
		w.traps = w.rules.scope.Traps()
	}
	for _, s := range p.skips {
		w.skips.add(s, false)
	}
	for _, seeds := range [...][]visit{p.pages, p.logos} {
		for _, v := range seeds {
			w.reach(v, "")
		}
	}
	w.departed = p.departed
}

// proceed reports whether the walk is over. If not, it is waiting for an answer.
func (w *walk) proceed() bool {
	for {
		line := &w.attached
		if len(*line) == 0 {
			line = &w.pages
		}
		switch {
		case len(*line) > 0:
			v := (*line)[0]
			n := w.table.nodes[v.url]
			if !n.settled && !w.settle(n, v) {
				return false
			}
			*line = (*line)[1:]
			w.leave(n, v)
		case len(w.departed) > 0:
			w.reach(w.departed[0], "")
			w.departed = w.departed[1:]
		case len(w.probes) == 0:
			return true
		case !w.resolver.await(w.probes[0], w.probes[0].guess):
			return false
		default:
			w.budget.forget(w.probes[0])
			w.probes = w.probes[1:]
		}
	}
}

// probe asks for pages that the walk did not reach, only to learn what has become of them.
func (w *walk) probe(nodes []*node) {
	w.queue.reset()
	for _, n := range nodes {
		n.probed, n.due = true, true
		if w.sites.of(w.table.text(n.id)).pageRefusal == "" {
			w.queue.want(n, visit{url: n.id, referrer: noURL})
			w.probes = append(w.probes, n)
		}
	}
}

// isOldNews reports whether a visit adds nothing to the earlier ones.
func (w *walk) isOldNews(v visit) bool {
	n := w.table.peek(v.url)
	if n == nil || len(n.visits) == 0 {
		return !v.isPage() && !v.attached && w.skips.has(v.url)
	}
	return slices.ContainsFunc(n.visits, func(earlier visit) bool { return earlier.covers(v) })
}

// reach queues a visit, unless it is refused or adds nothing to an earlier one.
func (w *walk) reach(v visit, refusal snapshot.Reason) {
	n := w.table.peek(v.url)
	admitted := n != nil && len(n.visits) > 0
	switch {
	case !admitted:
	case refusal != "":
		return
	case v.frozen && n.settled && !n.kept && n.record != nil && isGone(n.record.reason) && n.old.stored():
		// The site has dropped a file that a departed post still needs.
		n.settled, w.budget.done, w.budget.urls = false, w.budget.done-1, w.budget.urls-1
	case w.isOldNews(v):
		return
	}
	if refusal == "" {
		refusal = w.admissionRefusal(v, admitted)
	}
	if refusal != "" {
		if !admitted {
			w.skips.add(skip{v.url, v.via, refusal, 0}, false)
		}
		return
	}
	n = w.table.node(v.url)
	if v.listed && n.listing == nil {
		n.listing = w.table.node(v.via).listing
	}
	if !admitted {
		n.role, n.site, w.nodes = v.role, w.sites.of(w.table.text(v.url)), append(w.nodes, n)
		w.budget.admitted, w.budget.text = w.budget.admitted+1, w.budget.text+len(w.table.text(v.url))
	}
	if n.visits = append(n.visits, v); v.attached {
		w.attached = append(w.attached, v)
	} else {
		w.pages = append(w.pages, v)
	}
	if !v.frozen {
		w.queue.want(n, v)
		n.site.listed = n.site.listed || v.listed
	}
}

func (w *walk) admissionRefusal(v visit, admitted bool) snapshot.Reason {
	url := w.table.text(v.url)
	refusal := w.sites.of(url).refusal(v.isPage())
	if n := w.table.peek(v.url); refusal == snapshot.ReasonHostNotAllowed && v.listed && n != nil && n.listing.hasStandIn() {
		refusal = ""
	}
	if refusal != "" || admitted {
		return refusal
	}
	switch refusal = w.budget.admissionRefusal(v.attached); {
	case refusal != "" || w.traps == nil || v.listed:
		return refusal
	case !v.isPage():
		w.traps.Part(url, w.table.text(v.via))
	case !v.attached && w.traps.Link(url, w.table.text(v.via)) != "":
		return snapshot.ReasonTrap
	}
	return ""
}

// settle makes a URL an entry or a skip. It reports false while an answer is awaited.
func (w *walk) settle(n *node, v visit) bool {
	var r *record
	refusal := w.budget.refusal(v.attached)
	if refusal == "" {
		var ready bool
		if r, ready = w.judge.recordFor(n, v); !ready {
			return false
		} else if r != nil {
			refusal = w.shutOut(n, v, r)
		}
	}
	w.budget.forget(n)
	n.settled, n.record = true, nil
	w.budget.done++
	if refusal != "" {
		w.skips.add(skip{n.id, v.via, refusal, 0}, true)
	}
	if refusal != "" || r == nil {
		return true
	}
	w.budget.urls++
	if n.record, n.kept = r, r.stored(); !n.kept {
		w.skips.add(skip{n.id, v.via, r.reason, int16(r.status)}, true)
		return true
	}
	if w.budget.bytes += r.size(); n.role == rolePage && r.isHTML() {
		w.budget.pages++
	}
	return true
}

// shutOut is the limit or rule for which a record cannot be kept, or "".
func (w *walk) shutOut(n *node, v visit, r *record) snapshot.Reason {
	switch {
	case r.reason == snapshot.ReasonSizeLimit || !w.budget.fits(r.size()):
		w.budget.misfits++
		return snapshot.ReasonSizeLimit
	case n.site.pageRefusal != "" && r.isHTML() && !r.standIn:
		// Calling a page an image does not get it past the address policy.
		return n.site.pageRefusal
	case !v.attached && w.budget.pages > 0 && !w.hasRoomForParts(r):
		w.budget.closed = snapshot.ReasonURLLimit
		return w.budget.closed
	}
	return ""
}

func (w *walk) hasRoomForParts(r *record) bool {
	room := w.Limits.MaxURLs - w.budget.urls - 1
	if room >= len(r.links) || w.PagesOnly {
		return true
	}
	for _, l := range r.links {
		if n := w.table.peek(l.url()); !l.kind().isHyperlink() && l.kind() != linkUnusable && (n == nil || !n.settled) {
			room--
		}
	}
	return room >= 0
}

// leave follows the links of a URL that is stored.
func (w *walk) leave(n *node, v visit) {
	if !n.kept {
		return
	}
	if !n.isPage() && v.isPage() && n.record.isHTML() {
		n.role = v.role
	}
	w.rules.follow(v, n.record, w.isOldNews, w.reach)
}
