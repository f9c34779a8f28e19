package crawl

import (
	"slices"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/scope"
)

// defaultSitePages is where a site stops that nobody chose to copy whole: /wiki/Cat may be an encyclopedia.
const defaultSitePages = 5000

// plan is a channel as the walk's first visits, and which of them are due.
type plan struct {
	rules *linkRules
	// site is nil unless the channel is one.
	site *source.Site
	// pages, logos and departed are in file order.
	pages, logos, departed []visit
	skips                  []skip
	// byAuthor says that somebody chose the pages, in a channel file or a feed, and chose some.
	byAuthor  bool
	timetable timetable
	allDue    bool
}

func (p *plan) isDue(n *node) bool { return p.allDue || n.due }

func (p *plan) maxPages() int {
	if p.site != nil && !p.site.Chosen {
		return defaultSitePages
	}
	return 0
}

// listing is what the channel says about a page, which holds for where that page redirects too.
type listing struct {
	date    listedDate
	standIn *source.StandIn
}

func (l *listing) hasStandIn() bool { return l != nil && l.standIn != nil }

// planner makes a plan.
type planner struct {
	*env
	*plan
	table *table
	sites *sites
	read  *source.Reading
	via   urlID
	// knownSchedules are the last update's, in order.
	knownSchedules []string
	dueByKey       map[string]bool
	// listings counts the distinct pages so far, departed posts aside.
	listings int
}

func newPlan(e *env, t *table, all *sites, read *source.Reading, knownSchedules []string) (*plan, error) {
	folder := all.home.origin + "/"
	if read.Site != nil {
		folder = read.Site.Folder
	}
	address, _ := weburl.Parse(folder)
	inScope, err := scope.New(address, e.Subscription.Include, e.Subscription.Exclude)
	if err != nil {
		return nil, err
	}
	p := &planner{env: e, table: t, sites: all, read: read, via: t.intern(e.url.String()), knownSchedules: knownSchedules, dueByKey: map[string]bool{}}
	p.plan = &plan{
		rules: &linkRules{settings: e.settings, table: t, sites: all, scope: inScope, isSite: read.Site != nil},
		site:  read.Site, allDue: true,
		timetable: timetable{zone: e.Zone, seed: e.journalSeed, schedules: map[string]*schedule.Schedule{}},
	}
	root := &read.Channel.Node
	p.add(root, p.scheduleIsDue(root.Schedule))
	p.byAuthor = slices.ContainsFunc(p.pages, p.isChosen)
	if read.Site != nil {
		p.addSitemap(all.of(folder), p.scheduleIsDue(root.Schedule))
		p.site.Listed = nil
	}
	if !p.allDue {
		p.spreadDue()
	}
	return p.plan, nil
}

// isChosen reports whether a page is a channel file's item or a feed's post, and not merely its cover.
func (p *planner) isChosen(v visit) bool {
	if p.read.As == source.AsFeed {
		return p.table.node(v.url).listing.hasStandIn()
	}
	return p.read.As == "" && !p.read.Sitemap && v.url != p.via && p.table.text(v.url) != weburl.StripFragment(p.read.Channel.URL)
}

func (p *planner) add(n *cdfcore.Node, due bool) {
	p.addPage(n, due)
	p.addLogos(n.Logos, due)
	for _, software := range n.Packages {
		p.addLogos(software.Logos, due)
	}
	for _, child := range n.Children {
		if child.Schedule != nil {
			p.add(child, p.scheduleIsDue(child.Schedule))
		} else {
			p.add(child, due)
		}
	}
}

// scheduleIsDue also enters the schedule in the timetable. One that is new to the channel is due, so
// that a changed file takes effect in the update that reads it.
func (p *planner) scheduleIsDue(s *schedule.Schedule) bool {
	key := p.timetable.add(s)
	due, known := p.dueByKey[key]
	if known {
		return due
	}
	moment := p.nextMoment(p.past, p.timetable.moment(s, p.past))
	_, seenBefore := slices.BinarySearch(p.knownSchedules, key)
	due = p.run.All || !seenBefore || hasCome(moment, p.run.Started)
	p.dueByKey[key], p.allDue = due, p.allDue && due
	return due
}

func (p *planner) addPage(n *cdfcore.Node, due bool) {
	// The page that was asked for is in the copy whatever the globs say.
	v, ok := p.seedFor(n.URL, rolePage, n == &p.read.Channel.Node || p.site != nil)
	if !ok {
		return
	}
	if p.listings >= p.Limits.MaxURLs && p.table.peek(v.url) == nil && n.Precache != cdfcore.PrecacheNo {
		// The walk is sure to have no room for it.
		p.skips = append(p.skips, skip{v.url, v.via, snapshot.ReasonURLLimit, 0})
		return
	}
	page := p.table.node(v.url)
	if n.Precache == cdfcore.PrecacheNo {
		page.declined = page.listing == nil
		p.skips = append(p.skips, skip{v.url, v.via, snapshot.ReasonPrecache, 0})
		return
	}
	item := p.read.Item(n)
	if page.listing == nil {
		page.listing, page.declined = &listing{date: dateOf(item)}, false
		if !item.Departed {
			p.listings++
		}
	} else if !item.Departed {
		page.listing.date.merge(dateOf(item))
	}
	if standIn, ok := p.read.StandIns[n.URL]; ok && page.listing.standIn == nil {
		page.listing.standIn = new(standIn)
	}
	v.levels, v.listed, v.base = int8(p.level(n.Level)), true, p.sites.of(p.table.text(v.url))
	if p.site != nil {
		v.levels, v.base = p.siteLevels(), p.sites.of(p.site.Folder)
	}
	if v.frozen = item.Departed; v.frozen {
		p.departed = append(p.departed, v)
		return
	}
	p.list(&p.pages, v, due)
}

func (p *planner) siteLevels() int8 {
	if p.Subscription.Level == nil {
		return anyLevels
	}
	return int8(p.level(0))
}

// addSitemap lists the pages in scope that a site's sitemaps name. With a level, only links count.
func (p *planner) addSitemap(base *site, due bool) {
	if p.siteLevels() != anyLevels {
		return
	}
	for _, listed := range p.site.Listed {
		parsed, _ := weburl.Parse(listed.URL)
		text, usable := linkText(parsed, listed.URL)
		if !usable || p.rules.scopeRefusal(base, text) != "" {
			continue
		}
		page := p.table.node(p.table.intern(text))
		if page.listing == nil {
			page.listing = &listing{date: dateOf(source.Item{Modified: listed.Modified, Settled: listed.Settled})}
			p.list(&p.pages, visit{url: page.id, via: p.via, referrer: noURL, base: base, levels: anyLevels, listed: true}, due)
		}
	}
}

func (p *planner) addLogos(logos []cdfcore.Logo, due bool) {
	if p.PagesOnly {
		return
	}
	for _, logo := range logos {
		if v, ok := p.seedFor(logo.URL, roleLogo, false); ok {
			v.attached = true
			p.list(&p.logos, v, due)
		}
	}
}

func (p *planner) list(seeds *[]visit, v visit, due bool) {
	if *seeds = append(*seeds, v); due {
		p.table.node(v.url).due = true
	}
}

func (p *planner) seedFor(url string, role role, always bool) (visit, bool) {
	if url == "" {
		return visit{}, false
	}
	parsed, _ := weburl.Parse(url)
	text, usable := linkText(parsed, url)
	v := visit{url: p.table.intern(text), via: p.via, referrer: noURL, role: role, levels: noLevels, free: true}
	switch {
	case !usable:
		p.skips = append(p.skips, skip{v.url, v.via, unusableReason(text), 0})
	case !always && v.url != p.via && p.rules.scope.Excluded(text):
		p.skips = append(p.skips, skip{v.url, v.via, snapshot.ReasonExcluded, 0})
	default:
		return v, true
	}
	return v, false
}

// spreadDue marks all that the due pages led to last time. A file that several parts of the channel
// share is so refreshed with any of them, whichever the walk reaches it from first; only a page that
// is listed keeps strictly to its own schedule.
func (p *planner) spreadDue() {
	due := slices.DeleteFunc(slices.Concat(p.pages, p.logos), func(v visit) bool { return !p.table.node(v.url).due })
	p.rules.reachOld(due, func(n *node) bool {
		n.due = n.due || n.listing == nil
		return n.due
	})
}
