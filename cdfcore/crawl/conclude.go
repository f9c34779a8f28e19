package crawl

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// conclude turns the finished walk into a draft of the snapshot.
func (u *update) conclude() *snapshot.Draft {
	d := &snapshot.Draft{
		URL: u.url.String(), Title: u.title, Public: u.Subscription.Public, CrawledAt: u.run.Started.UTC().Truncate(time.Second),
		Requests: u.run.Progress.Requests, Channel: u.channel, CopyPath: u.CopyPath, Complete: true,
		Items: make([]snapshot.Item, len(u.entries)), SkippedCounts: map[snapshot.Reason]int{},
	}
	u.draft = d
	for i, v := range u.entries {
		n := u.nodes[v.url]
		r := n.record
		d.Items[i] = snapshot.Item{
			URL: u.urls.text(v.url), Via: u.urls.text(v.via), Role: roleNames[v.role], State: stateOf(n),
			Reason: r.reason, StandIn: r.standIn, Content: &r.Content,
		}
		d.Complete = d.Complete && d.Items[i].State != snapshot.StateStale
		if r.unscanned {
			u.skip(v, snapshot.ReasonScanLimit, 0)
		}
		u.countUntracked(n)
	}
	for _, id := range u.archive.order {
		if n := u.nodes[id]; n.old.stored() && n.entry == 0 {
			d.Removed = append(d.Removed, u.urls.text(id))
		}
	}
	for _, n := range u.settledNodes {
		if n.record != nil {
			u.noteTrouble(n)
		}
	}
	u.listSkips()
	// The index and the manifest are built next, and need the memory that only the crawl used.
	u.urls.ids, u.bodies, u.fetching, u.queue, u.skips, u.skipOf = nil, nil, fetching{}, nil, nil, nil
	return d
}

func stateOf(n *node) snapshot.State {
	switch r := n.record; {
	case !n.old.stored():
		return snapshot.StateNew
	case r.reason != "" && !r.standIn:
		return snapshot.StateStale
	case r.Same(&n.old.Content):
		return snapshot.StateUnchanged
	}
	return snapshot.StateChanged
}

func (u *update) countUntracked(n *node) {
	missing, deeper := n.record.untracked, snapshot.ReasonLevel
	if n.guess.levels > 0 {
		deeper = snapshot.ReasonURLLimit
	}
	u.countSkips(snapshot.ReasonOffSite, missing.offSite)
	u.countSkips(deeper, missing.deeper)
	u.countSkips(snapshot.ReasonURLLimit, missing.overflow)
}

func (u *update) countSkips(reason snapshot.Reason, count int) {
	if count > 0 {
		u.draft.SkippedCounts[reason] += count
		u.draft.Complete = u.draft.Complete && !reason.Incomplete()
	}
}

// listSkips lists as many skips as the limit allows. Links that merely lead out of the channel are
// the first to be only counted.
func (u *update) listSkips() {
	stands := func(s skip) bool {
		n := u.peek(s.url)
		return n == nil || n.entry == 0 || s.reason == snapshot.ReasonScanLimit
	}
	roomByRoute := u.Limits.MaxSkips
	for _, s := range u.skips {
		if stands(s) && !isByRoute(s.reason) {
			roomByRoute--
		}
	}
	for _, s := range u.skips {
		if !stands(s) {
			continue
		}
		u.countSkips(s.reason, 1)
		if isByRoute(s.reason) {
			if roomByRoute--; roomByRoute < 0 {
				continue
			}
		}
		if len(u.draft.Skipped) < u.Limits.MaxSkips {
			u.draft.Skipped = append(u.draft.Skipped, snapshot.Skip{
				URL: u.urls.text(s.url), Via: u.urls.text(s.via), Reason: s.reason, Status: int(s.status),
			})
		}
	}
}
