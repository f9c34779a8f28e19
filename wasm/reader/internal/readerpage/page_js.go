// Package readerpage is the reader: the channel bar beside the start page, a channel's page, the
// desktop or the screen saver.
package readerpage

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/wasm/internal/bar"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

var (
	window   = js.Global()
	document = window.Get("document")
)

type page struct {
	reader   *update.Reader
	view     *ui.View
	pictures *bar.Loader
	bar      bar.State

	loading sync.Mutex
	// channels are in the bar's order. Those that are locked are only counted.
	channels    []*channel
	locked      int
	preferences records.Preferences
	headlines   *digest.Digest

	shown
	history history
	frames  frameListeners
	saver   saver
	// shownHeadlines belongs to the start page.
	shownHeadlines int
	pageSearch     pageSearch
	lastImport     listImport

	// folder is set when the instance is `channelbar open`.
	owner, folder, unreachable bool
	// askedToPersist is set once the browser has been asked to keep the storage, and persistent is its answer.
	askedToPersist, persistent bool
	// paneOpen shows the channel bar, and menuOpen the toolbar's buttons, on a screen too narrow for them.
	paneOpen, menuOpen bool
	// installPrompt is the browser's offer to install the app, if it has made one.
	installPrompt js.Value
	message       message
	drawPending   bool
}

type message struct{ tone, text string }

// Start draws the reader from what the device holds, and only then turns to the network.
func Start(reader *update.Reader) {
	p := &page{reader: reader, view: ui.NewView("app")}
	p.forgetPictures()
	root := ui.ByID("app")
	ui.OnAction(root, p.act)
	bar.Bind(root, p.act)
	p.watchFrames(root)
	p.watchSaver()
	p.watchTheme()
	document.Call("addEventListener", "keydown", p.frames.key)
	ui.On(window, "popstate", func(ui.Event) { go p.followAddress() })
	// This is the last that a page may hear before it is closed.
	ui.On(document, "visibilitychange", func(ui.Event) {
		p.end(p.endViews)
		if p.locked > 0 {
			go p.checkSession()
		}
	})
	ui.On(window, "beforeinstallprompt", func(event ui.Event) {
		p.installPrompt = event.Value
		p.drawSoon()
	})

	p.load()
	p.startDueUpdates()
	p.followAddress()
	browser.OnOtherTab(p.reload)
	browser.ServeEarlierVersions()
	browser.OnSession(p.checkSession)
	go p.keepUpToDate()
}

// load reads the subscriptions, and those listings that are new to this tab.
func (p *page) load() {
	p.loading.Lock()
	defer p.loading.Unlock()
	all, err := p.reader.Records.Subscriptions()
	if p.report(err) {
		return
	}
	preferences, err := p.reader.Records.Preferences()
	p.report(err)
	subscriptions := records.ByFolder(slices.DeleteFunc(slices.Clone(all), func(s records.Subscription) bool { return s.Locked }))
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
			if c.listing.Channel != nil {
				p.bar.Follow(c.URL, &c.listing.Channel.Node, &listing.Channel.Node)
			}
			c.listing, c.headlines, c.order, c.byPath = listing, nil, nil, nil
		}
		c.take(subscription)
		channels[i] = c
	}
	for _, old := range p.channels {
		if old.stopUpdate != nil && !slices.Contains(channels, old) {
			old.stopUpdate()
		}
	}
	if len(listings) > 0 || len(channels) != len(p.channels) {
		p.headlines = nil
	}
	p.channels, p.locked = channels, len(all)-len(channels)
	p.preferences, p.bar.UnreadOnly = preferences, preferences.UnreadOnly
	if !p.askedToPersist && slices.ContainsFunc(all, func(s records.Subscription) bool { return !s.OfFolder }) {
		p.askedToPersist = true
		go func() {
			p.persistent = browser.Persist()
			p.drawSoon()
		}()
	}
}

// reload shows what has changed in storage.
func (p *page) reload() {
	p.load()
	if c := p.channel(p.route.channel); p.route.channel != "" && c == nil || p.awaitsCopy && !c.awaitsCopy() {
		p.follow(p.route)
	}
	if p.route.query != "" {
		p.searchPages(p.pageSearch.wanted.limit)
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

func (p *page) barChannel(c *channel) bar.Channel {
	return bar.Channel{
		ID: c.URL, Root: &c.listing.Channel.Node, Name: c.Name, Folder: c.Folder, Gleams: c.gleams,
		NotStored: func(node *cdfcore.Node) bool { return c.notStored(node.URL) },
		Picture:   func(url string) bar.Picture { return p.picture(c, url) },
	}
}

func (p *page) barChannels() []bar.Channel {
	channels := make([]bar.Channel, len(p.channels))
	for i, c := range p.channels {
		channels[i] = p.barChannel(c)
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

func (p *page) unread() (count int) {
	for _, c := range p.channels {
		count += len(c.Unread)
	}
	return count
}

func (p *page) draw() {
	title, unread := "Reader – Channelbar", p.unread()
	if unread > 0 {
		title = fmt.Sprintf("(%d) %s", unread, title)
	}
	if document.Get("title").String() != title {
		document.Set("title", title)
		browser.SetBadge(unread)
	}
	p.view.Draw(p.layout()...)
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
