// Package readerpage is the reader: the channel bar beside the start page, a channel's page, the
// desktop or the screen saver.
package readerpage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/internal/bar"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

var (
	window   = js.Global()
	document = window.Get("document")
)

// channel is a subscription with its listing, and what is happening to it in this tab.
type channel struct {
	records.Subscription
	listing   records.Listing
	headlines *digest.Digest

	status api.Status
	// sync is nil unless the copy is being synced.
	sync *offline.Progress
	// stopUpdate is nil unless an update is running.
	stopUpdate context.CancelFunc
	// due is zero when no update is planned.
	due     time.Time
	recrawl bool
}

type page struct {
	reader   *update.Reader
	view     *ui.View
	pictures *bar.Loader
	bar      bar.State

	loading   sync.Mutex
	channels  []*channel
	headlines *digest.Digest

	stage
	saver saver
	// query and shownHeadlines belong to the start page.
	query          string
	shownHeadlines int

	owner, unreachable, persistent bool
	// paneOpen shows the channel bar on a screen too narrow for both it and the page.
	paneOpen bool
	// installPrompt is the browser's offer to install the app, if it has made one.
	installPrompt js.Value
	message       message
	drawPending   bool
}

type message struct{ tone, text string }

// Start draws the reader from what the device holds, and only then turns to the network.
func Start(reader *update.Reader) {
	p := &page{reader: reader, view: ui.NewView("app"), shownHeadlines: headlinesAtOnce}
	p.forgetPictures()
	root := ui.ByID("app")
	ui.OnAction(root, p.act)
	bar.Bind(root, p.act)
	p.watchFrames(root)
	p.watchSaver()
	ui.On(window, "hashchange", func(ui.Event) { go p.follow(currentRoute()) })
	// This is the last that a page may hear before it is closed.
	ui.On(document, "visibilitychange", func(ui.Event) { p.end(p.endViews) })
	ui.On(window, "beforeinstallprompt", func(event ui.Event) {
		p.installPrompt = event.Value
		p.drawSoon()
	})

	p.load()
	p.startDueUpdates()
	p.follow(currentRoute())
	browser.OnOtherTab(p.reload)
	go p.keepUpToDate()
}

// load reads the subscriptions, and those listings that are new to this tab.
func (p *page) load() {
	p.loading.Lock()
	defer p.loading.Unlock()
	subscriptions, err := p.reader.Records.Subscriptions()
	if p.report(err) {
		return
	}
	// Everything is read before anything changes, since the page may be drawn during a read.
	listings := map[string]records.Listing{}
	for _, subscription := range subscriptions {
		if c := p.channel(subscription.URL); c == nil || c.Revision != subscription.Revision {
			listings[subscription.URL], err = p.reader.Records.Listing(subscription.URL)
			p.report(err)
		}
	}
	channels := make([]*channel, len(subscriptions))
	for i, subscription := range subscriptions {
		c := cmp.Or(p.channel(subscription.URL), &channel{})
		if listing, isNew := listings[subscription.URL]; isNew {
			c.listing, c.headlines = listing, nil
		}
		if c.Mode != subscription.Mode || c.ID != subscription.ID || c.IntervalMinutes != subscription.IntervalMinutes {
			c.replan(subscription)
		}
		c.Subscription, channels[i] = subscription, c
	}
	for _, old := range p.channels {
		if old.stopUpdate != nil && !slices.Contains(channels, old) {
			old.stopUpdate()
		}
	}
	if len(listings) > 0 || len(channels) != len(p.channels) {
		p.headlines = nil
	}
	p.channels = channels
}

// reload shows what has changed in storage.
func (p *page) reload() {
	p.load()
	if route := p.route; route.channel != "" && p.channel(route.channel) == nil || p.awaitsCopy && !p.channel(route.channel).awaitsCopy() {
		p.follow(route)
	}
	p.startDueUpdates()
	p.draw()
}

// saved follows a change that this tab has made to storage.
func (p *page) saved(err error) {
	p.report(err)
	browser.TellOtherTabs()
	p.reload()
}

// report shows the error, and says whether there is one.
func (p *page) report(err error) bool {
	if err != nil {
		p.message = message{"error", err.Error()}
	}
	return err != nil
}

func (p *page) channel(url string) *channel {
	if at := slices.IndexFunc(p.channels, func(c *channel) bool { return c.URL == url }); at >= 0 {
		return p.channels[at]
	}
	return nil
}

func (p *page) barChannels() []bar.Channel {
	channels := make([]bar.Channel, len(p.channels))
	for i, c := range p.channels {
		picture := func(url string) bar.Picture { return p.picture(c, url) }
		channels[i] = bar.Channel{ID: c.URL, Root: &c.listing.Channel.Node, Gleams: c.gleams, Picture: picture}
	}
	return channels
}

// forgetPictures gives logos that failed to load another try.
func (p *page) forgetPictures() { p.pictures = &bar.Loader{OnChange: p.drawSoon} }

func (p *page) picture(c *channel, url string) bar.Picture {
	if source := c.source(url); source != "" && !c.awaitsCopy() {
		return p.pictures.Picture(source)
	}
	return bar.Picture{}
}

func (c *channel) title() string {
	if title := c.listing.Channel.Label(); title != "" {
		return title
	}
	return c.URL
}

// gleams marks a folder for as long as anything in it is unread.
func (c *channel) gleams(node *cdfcore.Node) bool {
	if len(c.Unread) == 0 || node == &c.listing.Channel.Node {
		return len(c.Unread) > 0
	}
	return c.Unread[node.URL] || slices.ContainsFunc(node.Children, func(child *cdfcore.Node) bool { return child.Listed() && c.gleams(child) })
}

// source is where a page or logo is loaded from: the copy, else its own site. It is empty for other schemes.
func (c *channel) source(url string) string {
	if stored, ok := c.listing.Stored[url]; ok {
		return stored.Path
	}
	if weburl.IsWeb(url) {
		return url
	}
	return ""
}

// awaitsCopy reports whether the instance is, as far as is known, still making its first copy.
func (c *channel) awaitsCopy() bool {
	return c.ID != "" && c.Snapshot == "" && c.Problem == "" && c.status.State != api.Failed
}

func (p *page) draw() {
	unread := 0
	for _, c := range p.channels {
		unread += len(c.Unread)
	}
	title := "Reader – Channelbar"
	if unread > 0 {
		title = fmt.Sprintf("(%d) %s", unread, title)
	}
	if document.Get("title").String() != title {
		document.Set("title", title)
		browser.SetBadge(unread)
	}
	p.view.Draw(p.layout(unread)...)
}

// drawSoon gathers a burst of small changes, such as a sync's progress, into one drawing.
func (p *page) drawSoon() {
	if !p.drawPending {
		p.drawPending = true
		time.AfterFunc(80*time.Millisecond, func() {
			p.drawPending = false
			p.draw()
		})
	}
}
