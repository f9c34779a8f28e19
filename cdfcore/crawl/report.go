package crawl

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// report is what a finished crawl comes to.
type report struct {
	*env
	table *table
	// nodes are those that the walk reached, in order.
	nodes []*node
	loss  *loss
	draft *snapshot.Draft

	skipped, stale tallies
	troubles       troubles
	// alike is how many pages are the answer common, if most are.
	common answerID
	alike  int
	// throttled says that a site cut the update short, after it had got somewhere.
	throttled         bool
	doubted, scripted int
	notices           []string
	// failure is why the draft is not to be published.
	failure error
}

func newReport(u *update, l *loss) *report {
	r := &report{env: u.env, table: u.table, nodes: u.walk.nodes, loss: l, skipped: tallies{}, stale: tallies{}}
	r.draft = &snapshot.Draft{
		URL: u.url.String(), Public: u.Subscription.Public, CrawledAt: u.run.Started.UTC().Truncate(time.Second),
		Requests: u.run.Progress.Requests, TakenDown: takenDown(u.table, u.previous, u.sites, u.files),
	}
	if r.common, r.alike = commonAnswer(r.table, r.nodes); r.common == r.past.Common || u.run.Accept {
		r.alike = 0
	}
	r.listEntries(u.dates, &u.walk.skips)
	r.draft.Removed = listRemoved(r.table, u.previous, r.nodes, r.draft.Items)
	r.draft.Skipped = u.walk.skips.list(r.table, r.Limits.MaxSkips, r.skipped)
	r.sumUp(u.sites)
	if site := u.plan.site; site != nil {
		r.failure = u.reader.adopt(site.Contents(r.sitePages(u.plan.rules)))
	}
	r.draft.Title, r.draft.Channel = u.reader.title, u.reader.channel()
	if r.failure == nil {
		r.failure = r.verdict(len(u.doubts.remembered(true)) > 0)
	}
	r.notices = r.listNotices(u.reader, u.plan, u.dates)
	return r
}

func (r *report) listEntries(d *dates, skips *skipList) {
	r.draft.Items = make([]snapshot.Item, 0, len(r.nodes))
	for _, n := range r.nodes {
		if !n.kept {
			continue
		}
		// An answer that most pages share may be a notice, so no date is taken to vouch for it.
		if r.alike == 0 || r.table.answerOf(n.record) != r.common {
			n.record = d.checked(n)
		}
		record, url, via := n.record, r.table.text(n.id), n.visits[0].via
		item := snapshot.Item{
			URL: url, Via: r.table.text(via), Role: roleNames[n.role], State: stateOf(n),
			Reason: record.reason, StandIn: record.standIn, Content: &record.Content,
		}
		item.Minor = item.State == snapshot.StateChanged && looksSame(n.old, record)
		if r.draft.Items = append(r.draft.Items, item); item.State == snapshot.StateStale {
			r.stale.add(record.reason, 1, url)
		}
		if record.unscanned {
			skips.add(skip{n.id, via, snapshot.ReasonScanLimit, 0}, true)
		} else if n.role == rolePage && record.trouble() != "" && !record.standIn && r.Subscription.Render != "never" {
			skips.add(skip{n.id, via, record.trouble(), 0}, true)
		}
		if n.role == rolePage && record.text != nil && record.text.scripted && !record.isDrawn() {
			r.scripted++
		}
		deeper := snapshot.ReasonLevel
		if n.guess.levels > 0 {
			deeper = snapshot.ReasonURLLimit
		}
		r.skipped.add(snapshot.ReasonOffSite, record.untracked.offSite, "")
		r.skipped.add(deeper, record.untracked.deeper, "")
		r.skipped.add(snapshot.ReasonURLLimit, record.untracked.overflow, "")
	}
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

func (r *report) sumUp(all *sites) {
	d := r.draft
	d.Complete, d.SkippedCounts = r.alike == 0, map[snapshot.Reason]int{}
	for reason, t := range r.skipped {
		d.Complete, d.SkippedCounts[reason] = d.Complete && !reason.Incomplete(), t.count
	}
	for reason := range r.stale {
		d.Complete = d.Complete && isGone(reason)
	}
	limited, gotFurther := false, !r.past.Throttled
	for _, n := range r.nodes {
		if n.record == nil || n.visits[0].frozen {
			continue
		}
		r.troubles.note(n, r.table.text(n.id), all)
		if n.record.reason == snapshot.ReasonDoubtful {
			r.doubted++
		}
		limited = limited || n.record.reason == snapshot.ReasonRateLimited && n.site.listed
		gotFurther = gotFurther || !n.record.reason.Temporary() && (n.old == nil || n.old.reason.Temporary())
	}
	r.throttled = limited && gotFurther
}

func (r *report) sitePages(rules *linkRules) func(func(source.Page) bool) {
	return func(yield func(source.Page) bool) {
		for _, n := range r.nodes {
			if !n.hasContent() || !n.record.isHTML() || n.role != rolePage {
				continue
			}
			page := source.Page{URL: r.table.text(n.id)}
			if n.record.text != nil {
				page.Title = n.record.text.title
			}
			if _, isStub := n.record.refreshTarget(); !isStub && rules.scope.Contains(page.URL) && !yield(page) {
				return
			}
		}
	}
}

// verdict is why the update is not published, or nil.
func (r *report) verdict(doubtsMany bool) error {
	if r.loss.tooGreat() {
		held := r.loss.hold(r.env, doubtsMany || r.loss.causes[snapshot.ReasonDoubtful].count > 0)
		if !r.run.Accept && !hasCome(held.AcceptAt, r.run.Started) {
			return held
		}
		r.draft.PinPrevious = true
		return nil
	}
	r.draft.PinPrevious = r.run.Accept && (r.past.Held != nil || r.past.Doubted > 0)
	// A channel may be meant only as a list of links.
	onlyListed := r.skipped[snapshot.ReasonPrecache].count > 0 && !slices.ContainsFunc(r.nodes, (*node).isPage)
	if onlyListed || slices.ContainsFunc(r.nodes, (*node).hasContent) {
		return nil
	}
	if r.troubles.first != "" {
		return errors.New("no page could be copied: " + r.troubles.sentence())
	}
	for _, s := range r.draft.Skipped {
		if n := r.table.peek(r.table.ids[s.URL]); n == nil || len(n.visits) == 0 || n.isPage() {
			return fmt.Errorf("no page could be copied: %s is left out, as %s", s.URL, clause(s.Reason))
		}
	}
	return errors.New("there is nothing to copy, as the channel lists no page")
}
