package crawl

import (
	"fmt"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// troubles sums up the URLs that an update failed to get.
type troubles struct {
	count int
	first string
	// retryAt is the origin of a listed page's site where a failure may pass, or "". Another site's
	// image is not worth an update of its own.
	retryAt string
	// changed says that the failures that may pass are not those of the update before.
	changed    bool
	needsLogin bool
}

func (t *troubles) note(n *node, url string, all *sites) {
	reason := n.record.reason
	if n.site.listed {
		t.changed = t.changed || reason.Temporary() != (n.old != nil && n.old.reason.Temporary())
		if reason.Temporary() && t.retryAt == "" {
			t.retryAt = n.site.origin
		}
	}
	stale, refused := n.record.stored() && reason != "", n.listing != nil && reason == snapshot.ReasonHTTPError
	// A feed's post has something to show whatever its page does.
	lasting := (stale || refused) && !isGone(reason) && !n.listing.hasStandIn()
	if !reason.Temporary() && reason != snapshot.ReasonUnauthorized && !lasting {
		return
	}
	t.needsLogin = t.needsLogin || reason == snapshot.ReasonUnauthorized && n.site.origin == all.url.Origin()
	if t.count++; t.count == 1 {
		t.first = all.explain(url, &file{reason: reason, status: n.record.status}).Error()
	}
}

func (t *troubles) sentence() string {
	if t.count > 1 {
		return fmt.Sprintf("%s; %d URLs failed in all", t.first, t.count)
	}
	return t.first
}
