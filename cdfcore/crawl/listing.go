package crawl

import (
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// listing is what the channel says about a page, which holds for where that page redirects too.
type listing struct {
	lastMod time.Time
	standIn *source.StandIn
}

// lister turns a channel into the walk's first visits.
type lister struct {
	*update
	standIns map[string]source.StandIn
	via      urlID
	dueByKey map[string]bool
	// pages and logos are in file order; dueSeeds are those of both whose schedule has come round.
	pages, logos, dueSeeds []visit
}

// list queues the channel's pages, then its logos.
func (u *update) list(read *source.Reading) {
	l := &lister{update: u, standIns: read.StandIns, via: u.urls.intern(u.url.String()), dueByKey: map[string]bool{}}
	u.listed, u.allDue = true, true
	root := &read.Channel.Node
	l.add(root, l.isDue(root.Schedule))
	if !u.allDue {
		u.spreadDue(l.dueSeeds)
	}
	for _, v := range slices.Concat(l.pages, l.logos) {
		u.reach(v, "")
	}
}

func (l *lister) add(n *cdfcore.Node, due bool) {
	l.addPage(n, due)
	l.addLogos(n.Logos, due)
	for _, software := range n.Packages {
		l.addLogos(software.Logos, due)
	}
	for _, child := range n.Children {
		if child.Schedule != nil {
			l.add(child, l.isDue(child.Schedule))
		} else {
			l.add(child, due)
		}
	}
}

// isDue also enters the schedule in the timetable. One that is new to the channel is due, so that
// a changed file takes effect in the update that reads it.
func (l *lister) isDue(s *schedule.Schedule) bool {
	key := l.timetable.add(s)
	due, known := l.dueByKey[key]
	if known {
		return due
	}
	past := &l.journal.state.History
	moment := past.Refreshed.Add(l.interval())
	if l.interval() == 0 {
		moment = l.timetable.moment(s, past)
	}
	_, seenBefore := slices.BinarySearch(l.archive.schedules, key)
	due = l.run.All || !seenBefore || !moment.IsZero() && !moment.After(l.run.Started)
	l.dueByKey[key], l.allDue = due, l.allDue && due
	return due
}

func (l *lister) addPage(n *cdfcore.Node, due bool) {
	v, ok := l.seed(n.URL, rolePage)
	if !ok {
		return
	}
	page := l.node(v.url)
	if n.Precache == cdfcore.PrecacheNo {
		page.declined = page.listing == nil
		l.skip(v, snapshot.ReasonPrecache, 0)
		return
	}
	switch lastMod := n.LastMod.Truncate(time.Second); {
	case page.listing == nil:
		page.listing, page.declined = &listing{lastMod: lastMod}, false
	case lastMod.IsZero() || page.listing.lastMod.IsZero():
		// One item's date says nothing of the rest of a page that is also listed without one.
		page.listing.lastMod = time.Time{}
	default:
		page.listing.lastMod = later(page.listing.lastMod, lastMod)
	}
	if standIn, ok := l.standIns[n.URL]; ok && page.listing.standIn == nil {
		page.listing.standIn = new(standIn)
	}
	v.levels, v.listed, v.scope = int8(l.level(n.Level)), true, l.siteOf(l.urls.text(v.url))
	l.pages = append(l.pages, v)
	if due {
		l.dueSeeds = append(l.dueSeeds, v)
	}
}

func (l *lister) addLogos(logos []cdfcore.Logo, due bool) {
	if l.PagesOnly {
		return
	}
	for _, logo := range logos {
		if v, ok := l.seed(logo.URL, roleLogo); ok {
			l.logos = append(l.logos, v)
			if due {
				l.dueSeeds = append(l.dueSeeds, v)
			}
		}
	}
}

func (l *lister) seed(url string, role role) (visit, bool) {
	if url == "" {
		return visit{}, false
	}
	parsed, _ := weburl.Parse(url)
	text, usable := linkText(parsed, url)
	v := visit{url: l.urls.intern(text), via: l.via, role: role, levels: noLevels, free: true}
	if !usable {
		l.skip(v, unusableReason(text), 0)
	}
	return v, usable
}

// spreadDue marks all that the due pages led to last time. A file that several parts of the channel
// share is so refreshed with any of them, whichever the walk reaches it from first; only a page that
// is listed keeps strictly to its own schedule.
func (u *update) spreadDue(queue []visit) {
	for _, v := range queue {
		u.node(v.url).due = true
	}
	reached := map[urlID]int8{}
	for ; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		n := u.peek(v.url)
		if levels, seen := reached[v.url]; n == nil || n.listing != nil && !n.due || seen && levels >= v.levels {
			continue
		}
		if n.due, reached[v.url] = true, v.levels; n.old != nil {
			u.follow(v, n.old, func(next visit, refusal snapshot.Reason) {
				if refusal == "" {
					queue = append(queue, next)
				}
			})
		}
	}
}

func (u *update) isDue(n *node) bool { return u.allDue || n.due }
