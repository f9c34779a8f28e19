package readerpage

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/hitlog"
	"github.com/channelbar/channelbar/wasm/internal/bar"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

// shown is what is beside the channel bar.
type shown struct {
	route route
	// opening counts routes followed, so that choosing a page again loads it again.
	opening int
	// source is what the frame was opened on. It stays when the frame moves by itself, or the channel
	// is updated, so that the frame is not reloaded.
	source string
	// article is set when article view is on for this page.
	article bool
	// frameMoved is set once the frame has left its source.
	frameMoved bool
	// preparing is set while the source is being worked out.
	preparing, awaitsCopy bool
	heading               string
	// item is the listed page that is being viewed, or "".
	item string
	// remark is said above the frame.
	remark string
	// changes are those of a page that gleamed, and versions what the history view lists.
	changes     *api.PageDiff
	changesOpen bool
	versions    versions
	endViews    []func() error
}

func (p *page) follow(to route) {
	c := p.channel(to.channel)
	switch {
	case c == nil && to.view != viewDesktop:
		to = route{query: to.query}
	case to.view == "" && to.page == "" && c.listing.Channel.URL == "" && c.listing.DesktopItem() != nil:
		// A desktop item has no cover page.
		to = route{view: viewDesktop}
	case to.view == "" && to.page == "":
		to.page = c.listing.Channel.URL
	}
	p.menuOpen = false
	if p.moveWithinPage(to) {
		p.arrive(c)
	} else {
		p.end(p.endViews)
		p.shown = shown{route: to, opening: p.opening + 1}
		p.shownHeadlines = cmp.Or(p.history.places[p.history.entry].shownHeadlines, headlinesAtOnce)
		p.open(c)
	}
	p.draw()
	p.returnToPlace()
	scrollToSelection()
}

func scrollToSelection() {
	if row := ui.Find(ui.Body(), ".bar-pane [aria-selected]"); row != nil {
		bar.ScrollTo(row)
	}
}

func (p *page) open(c *channel) {
	switch {
	case p.route.view == viewDesktop:
		p.openDesktop()
	case c == nil:
		p.bar.Close()
		if p.route.query != "" {
			p.searchPages(max(p.pageSearch.wanted.limit, resultsAtOnce))
		}
	case p.route.view == viewHistory:
		go p.loadVersions(c)
	case p.route.snapshot != "":
		p.openVersion(c)
	case p.route.view == viewDetails:
		p.reveal(c, "")
		p.markRead(c, records.SoftwareKey)
	default:
		p.openPage(c)
	}
}

func (p *page) openPage(c *channel) {
	if c.Revision == 0 && c.awaitsCopy() {
		// Without a listing, not even the cover page is known.
		p.preparing, p.awaitsCopy = true, true
		return
	}
	address := p.route.page
	node, _ := find(&c.listing.Channel.Node, address)
	if node == &c.listing.Channel.Node {
		p.markRead(c, records.SoftwareKey)
	}
	source := c.frameSource(address)
	if node == nil {
		// Only the channel's own pages are framed, whatever a link to the reader may name.
		source = c.pathOf(address)
	}
	if address == "" || node == nil && source == "" {
		p.route = route{view: viewDetails, channel: c.URL}
		p.reveal(c, "")
		return
	}
	if p.awaitsCopy = c.awaitsCopy(); p.awaitsCopy {
		p.reveal(c, address)
		p.heading = node.Label()
		return
	}
	p.source = source
	go p.askIfHistoryIsOpen(c)
	p.arrive(c)
	if p.article = c.Article && canShowArticle(source); p.article {
		p.prepare(func() (string, string) { return p.articleOf(c, source) })
	} else if renewed := c.renewedAddress(address); renewed != "" && source == address {
		p.prepare(func() (string, string) {
			if browser.Opens(renewed) {
				return renewed, ""
			}
			return source, ""
		})
	}
}

// prepare leaves the frame out until the function has given its source, and any remark.
func (p *page) prepare(work func() (source, remark string)) {
	p.preparing = true
	opening := p.opening
	go func() {
		if source, remark := work(); p.opening == opening {
			p.source, p.remark, p.preparing = source, cmp.Or(p.remark, remark), false
			p.draw()
		}
	}()
}

// renewedAddress gives a live page that has changed a query, since no script can make a frame pass
// the browser's cache. It is empty for other pages, and for one that has a query of its own.
func (c *channel) renewedAddress(address string) string {
	change, changed := c.Changes[address]
	bare := weburl.StripFragment(address)
	if !changed || strings.Contains(bare, "?") {
		return ""
	}
	return fmt.Sprintf("%s?channelbar=%d.%d%s", bare, c.Added.Unix(), change.Revision, address[len(bare):])
}

// arrive keeps the bar, the gleams and the log in step with the route's page.
func (p *page) arrive(c *channel) {
	node, _ := find(&c.listing.Channel.Node, p.route.page)
	if node == nil {
		// A place within a page is still that page, but not another item's place in it.
		node = c.nodeStoredAt(c.pathOf(weburl.StripFragment(p.route.page)))
	}
	if node != nil && node.URL == p.item {
		return
	}
	p.end(p.endViews)
	p.endViews, p.item, p.heading = nil, "", ""
	p.changes = nil
	if node == nil {
		if p.bar.Open != c.URL {
			p.reveal(c, "")
		}
		return
	}
	p.item, p.heading = node.URL, node.Label()
	p.reveal(c, node.URL)
	switch {
	case p.source != "":
		if c.Unread[node.URL] {
			go p.loadChanges(c, node.URL)
		}
		p.viewed(c, node.URL, hitlog.Window, &p.endViews)
	case !weburl.IsWeb(node.URL):
		// Nothing will ever show this page, so choosing it is all the reading that can be seen.
		p.markRead(c, node.URL)
	}
}

// reveal selects the row of the page, or the channel's own for "".
func (p *page) reveal(c *channel, url string) {
	if selected := p.bar.Selected(p.barChannels()); selected != nil && p.bar.Open == c.URL && selected.URL == url {
		return
	}
	var path []int
	if url != "" {
		_, path = find(&c.listing.Channel.Node, url)
	}
	p.bar.Reveal(p.barChannel(c), path)
}

func find(node *cdfcore.Node, url string) (found *cdfcore.Node, path []int) {
	if node.URL == url {
		return node, nil
	}
	for index, child := range node.Children {
		if found, path = find(child, url); found != nil {
			return found, append([]int{index}, path...)
		}
	}
	return nil, nil
}

// viewed logs a view, adding the means to end it to the list, and clears the page's gleam if it opens.
func (p *page) viewed(c *channel, url string, where hitlog.Context, endViews *[]func() error) {
	if c.Unread[url] {
		go func() {
			if browser.Opens(c.source(url)) {
				p.markRead(c, url)
			} else if p.item == url {
				p.remark = "this page did not open, so it keeps its gleam"
				p.draw()
			}
		}()
	}
	start := sync.OnceValue(func() func() error {
		end, err := p.reader.StartView(c.Subscription, c.listing, url, where)
		p.report(err)
		return end
	})
	go start()
	*endViews = append(*endViews, func() error { return start()() })
}

// end records how long the views have lasted. It may be repeated.
func (p *page) end(views []func() error) {
	for _, end := range views {
		go func() { p.report(end()) }()
	}
}

func (p *page) markRead(c *channel, key string) {
	if c.Unread[key] {
		go func() { p.saved(p.reader.Records.MarkRead(c.URL, key)) }()
	}
}
