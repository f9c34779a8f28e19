package crawl

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// resolve gives a node its record if that takes no request of its own, and reports whether it has
// one. If not, the node is either cleared to be fetched or waiting for robots.txt.
func (u *update) resolve(n *node) bool {
	switch {
	case n.record != nil || n.flying:
	case !n.cleared:
		n.record = u.withoutRequest(n)
	}
	if n.record == nil && n.cleared && !n.flying {
		if reason := u.heldOff(n); reason != "" {
			n.record = n.old.failing(reason, 0)
		}
	}
	return n.record != nil
}

func (u *update) withoutRequest(n *node) *record {
	switch {
	case n.listing.hasStandIn() && n.listing.standIn.Always:
		return n.old.failing(snapshot.ReasonNotFound, 0)
	case n.listing != nil && n.site.pageRefusal != "":
		return &record{reason: n.site.pageRefusal}
	case !u.isDue(n) && u.canReuse(n) && !n.old.reason.Temporary():
		return n.old
	}
	url := u.urls.text(n.id)
	verdict, ready := u.robotsVerdict(n.site, url)
	switch {
	case !ready:
		return nil
	case n.site.unreadable != nil && n.site == u.home:
		// Without it nothing of the channel's own site may be asked for, so there is no update to make.
		u.failure, u.failedAt = fmt.Errorf("the crawl is put off, as %w", n.site.unreadable), n.site.origin
		return nil
	case verdict != snapshot.ReasonRobots && u.lastModStands(n):
		return n.old
	case verdict != "":
		return n.old.failing(verdict, 0)
	}
	// A page may be the channel's own source, or link to it.
	if f := u.files.known[fileKey{url: url}]; f != nil && f.reason == "" {
		result := &Result{Status: f.status, Header: f.header, Body: f.body}
		u.receivePage(u.pageRequest(n), result)
		return n.record
	}
	n.cleared = true
	return nil
}

// canReuse reports whether the old record can stand for the URL, if its content has not changed.
func (u *update) canReuse(n *node) bool {
	if n.old == nil || u.run.Force {
		return false
	}
	missing := n.old.untracked
	return u.full() || missing.overflow == 0 && (missing.deeper == 0 || n.guess.levels <= 0)
}

func (u *update) lastModStands(n *node) bool {
	return n.listing != nil && !n.listing.lastMod.IsZero() && u.canReuse(n) && n.old.good() && n.old.lastMod.Equal(n.listing.lastMod)
}

func (l *listing) hasStandIn() bool { return l != nil && l.standIn != nil }

// applyStandIn makes up for a listed page that cannot be had, with the copy that was stored of it
// or else with what the reader offered.
func (u *update) applyStandIn(n *node) {
	r := n.record
	if !n.listing.hasStandIn() || r.stored() && !r.standIn || r.reason == snapshot.ReasonSizeLimit {
		return
	}
	html := n.listing.standIn.HTML
	kept := cmp.Or(storedOrNil(r), storedOrNil(n.old))
	if kept != nil && !kept.standIn && r.reason == snapshot.ReasonRobots {
		kept = nil
	}
	switch {
	case kept != nil && (html == nil || !kept.standIn || kept.SHA256 == sha256.Sum256(html)):
		n.record = kept.marked(r.reason, r.status)
	case html != nil:
		request := u.pageRequest(n)
		standIn := u.contentOf(request, &Result{Status: statusOK, Header: "content-type: text/html; charset=utf-8\n", Body: html})
		n.record = new(*standIn)
		n.record.standIn, n.record.etag, n.record.lastModified = true, "", ""
		if standIn.stored() {
			n.record.reason, n.record.status = r.reason, r.status
		}
		u.logRecord(n)
	}
}

func storedOrNil(r *record) *record {
	if r.stored() {
		return r
	}
	return nil
}
