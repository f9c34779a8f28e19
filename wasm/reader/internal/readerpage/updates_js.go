package readerpage

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

const (
	// tick is how often due times are compared with the wall clock, where a long timer would lose
	// the time that the device sleeps. It also keeps ages such as "5 minutes ago" true.
	tick               = 30 * time.Second
	ticksASessionCheck = 120
	updatesAtOnce      = 4
	ownCrawlPoll       = 200 * time.Millisecond
	// slowUpdate is how long an update may take before it stops holding up the others.
	slowUpdate = 3 * time.Second
)

// keepUpToDate updates every channel on opening, and then each when it is due.
func (p *page) keepUpToDate() {
	p.checkSession()
	ui.On(window, "online", func(ui.Event) {
		p.forgetPictures()
		p.updateAll(false)
	})
	ui.On(window, "offline", func(ui.Event) { p.drawSoon() })
	for ticks := 1; ; ticks++ {
		p.startDueUpdates()
		p.draw()
		time.Sleep(tick)
		if p.unreachable || p.owner && ticks%ticksASessionCheck == 0 {
			p.checkSession()
		}
	}
}

// take plans anew for a subscription that is new to this tab, or has new settings.
func (c *channel) take(subscription records.Subscription) {
	old := c.Subscription
	c.Subscription = subscription
	sameSettings := old.Mode == c.Mode && (old.ID == c.ID || old.CrawledHere() && c.CrawledHere()) && old.IntervalMinutes == c.IntervalMinutes
	if sameSettings || old.Imported && c.stopUpdate != nil {
		return
	}
	if c.stopUpdate != nil {
		c.stopUpdate()
	}
	c.due = time.Time{}
	if update.DueOnOpening(subscription) {
		c.due = time.Now()
	}
}

func (p *page) startDueUpdates() {
	room := updatesAtOnce
	for _, c := range p.channels {
		// Neither a site that hangs nor a long sync may hold up the gleams of the rest.
		if c.stopUpdate != nil && time.Since(c.started) < slowUpdate {
			room--
		}
	}
	for _, c := range p.channels {
		if room > 0 && c.stopUpdate == nil && c.isDue() {
			room--
			ctx, stop := context.WithCancel(context.Background())
			c.stopUpdate, c.due, c.started = stop, time.Time{}, time.Now()
			time.AfterFunc(slowUpdate, p.startDueUpdates)
			go p.update(ctx, c)
		}
	}
}

func (p *page) update(ctx context.Context, c *channel) {
	p.drawSoon()
	asked, revision := c.asked, c.Revision
	c.asked = false
	err := p.checkSite(c, asked)
	if errors.Is(err, instance.ErrUnreachable) && c.CrawledHere() {
		c.stopUpdate()
		c.stopUpdate = nil
		p.plan(c, update.Retry)
		p.saved(nil)
		return
	} else if !errors.Is(err, instance.ErrUnreachable) {
		p.report(err)
	}
	var keeping sync.WaitGroup
	keeping.Go(func() { keepModulesFor(c.Subscription) })
	copied := c.Copy
	browser.Exclusively(c.URL, func() {
		c.status, err = p.reader.Update(ctx, c.URL, func(progress offline.Progress) {
			if c.sync = &progress; p.awaitsCopy {
				// The first copy can be read from the instance while it is being synced.
				p.reload()
			}
			p.drawSoon()
		})
	})
	keeping.Wait()
	p.load()
	if c.Copy.Snapshot != "" && !c.Copy.Synced.Equal(copied.Synced) {
		go indexCopy(c.ID)
	}
	c.stopUpdate()
	c.stopUpdate, c.sync = nil, nil
	if c.ID != "" && !c.CrawledHere() {
		p.unreachable = errors.Is(err, instance.ErrUnreachable)
	}
	if asked && err == nil && !p.owner && !c.CrawledHere() && c.Revision == revision && p.route.channel == c.URL {
		p.explainNoCheck(c.status)
	}
	p.planNext(c, err)
	p.saved(nil)
}

// keepModulesFor stores what it takes to search a copy, and to remove it, with no connection. The copy
// can be read without them, and the next update tries again.
func keepModulesFor(subscription records.Subscription) {
	if subscription.Mode != records.Offline || browser.CanKeepOffline() != nil {
		return
	}
	files := []any{"reader-text.wasm"}
	if subscription.CrawledHere() {
		files = append(files, "crawler.js", "crawler.wasm")
	}
	_ = browser.KeepForOffline(files...)
}

// checkSite starts a crawl, where that is this reader's to do.
func (p *page) checkSite(c *channel, asked bool) error {
	switch {
	case c.CrawledHere() && !browser.Online():
		return instance.ErrUnreachable
	case c.CrawledHere() && c.status.State != api.Crawling:
		return p.reader.CheckSite(c.Subscription, asked)
	case asked && p.owner && c.ID != "" && !c.CrawledHere():
		return p.reader.Instance.Refresh(c.ID, false)
	}
	return nil
}

// explainNoCheck tells a visitor that only the instance has been asked, and not the site.
func (p *page) explainNoCheck(status api.Status) {
	if status.LastChecked == nil || status.State != api.Ready {
		return
	}
	text := "the instance has nothing newer. It last checked the site " + parts.When(*status.LastChecked, time.Now())
	if status.NextUpdate != nil && status.NextUpdate.After(time.Now()) {
		text += ", and does so again " + parts.When(*status.NextUpdate, time.Now())
	}
	p.message = message{"note", text}
}

func (p *page) planNext(c *channel, err error) {
	switch wait, planned := update.Wait(c.Subscription, c.listing.Channel, c.status, time.Now(), rand.Float64()); {
	case !c.due.IsZero():
		// Another update was asked for meanwhile.
	case instance.RetryAfter(err) > 0:
		p.plan(c, instance.RetryAfter(err))
	case errors.Is(err, offline.ErrSuperseded):
		p.plan(c, update.CatchUp)
	case err != nil && update.DueOnOpening(c.Subscription):
		p.plan(c, update.Retry)
	case planned && wait == update.CrawlPoll && c.CrawledHere():
		p.plan(c, ownCrawlPoll)
	case planned && wait == update.CrawlPoll:
		// However many crawls are watched, their polls stay inside a visitor's rate limit.
		p.plan(c, wait*time.Duration(1+p.crawling()/3))
	case planned:
		p.plan(c, wait)
	}
}

func (p *page) crawling() (count int) {
	for _, c := range p.channels {
		if c.status.State == api.Crawling {
			count++
		}
	}
	return count
}

func (p *page) plan(c *channel, wait time.Duration) {
	c.due = time.Now().Add(wait).Round(0) // Without the monotonic reading, which stands still in sleep.
	if wait < 3*tick {
		time.AfterFunc(wait+5*time.Millisecond, p.startDueUpdates)
	}
}

// updateNow has the instance look at the site first, if it is the owner who has asked.
func (p *page) updateNow(c *channel, asked bool) {
	c.due, c.asked = time.Now(), asked
	p.startDueUpdates()
}

func (p *page) updateAll(asked bool) {
	go p.checkSession()
	for _, c := range p.channels {
		if update.DueOnOpening(c.Subscription) {
			p.updateNow(c, asked)
		}
	}
}

func (c *channel) isDue() bool { return !c.due.IsZero() && !c.due.After(time.Now()) }

// busy lasts from asking for an update until its result is shown, through any crawl.
func (c *channel) busy() bool {
	return c.stopUpdate != nil || c.isDue() || c.status.State == api.Crawling && c.status.Waiting == "" && c.Problem == ""
}
