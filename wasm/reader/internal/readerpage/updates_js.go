package readerpage

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

const (
	// tick is how often due times are compared with the wall clock, where a long timer would lose
	// the time that the device sleeps. It also keeps ages such as "5 minutes ago" true.
	tick          = 30 * time.Second
	updatesAtOnce = 4
)

// keepUpToDate updates every channel on opening, and then each when it is due.
func (p *page) keepUpToDate() {
	p.checkSession()
	ui.On(window, "online", func(ui.Event) {
		p.forgetPictures()
		p.updateAll(false)
	})
	ui.On(window, "offline", func(ui.Event) { p.drawSoon() })
	if slices.ContainsFunc(p.channels, func(c *channel) bool { return c.Mode == records.Offline }) {
		go func() { p.persistent = browser.Persist() }()
	}
	for {
		p.startDueUpdates()
		p.draw()
		time.Sleep(tick)
	}
}

// checkSession also removes the private copies of an owner whose session has ended some other way than signing out.
func (p *page) checkSession() {
	about, err := p.reader.Instance.About("")
	p.owner, p.unreachable = about.Owner, errors.Is(err, instance.ErrUnreachable)
	if err == nil && !about.Owner {
		p.saved(p.reader.ForgetPrivate())
		return
	}
	p.report(p.reader.DropUnusedCopies())
	p.draw()
}

// replan is for a subscription that is new to this tab, or has new settings.
func (c *channel) replan(subscription records.Subscription) {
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
		// A sync may be waiting for another, and must not hold up the gleams of the rest.
		if c.stopUpdate != nil && c.Mode != records.Offline {
			room--
		}
	}
	for _, c := range p.channels {
		if room > 0 && c.stopUpdate == nil && c.isDue() {
			room--
			ctx, stop := context.WithCancel(context.Background())
			c.stopUpdate, c.due = stop, time.Time{}
			go p.update(ctx, c)
		}
	}
}

func (p *page) update(ctx context.Context, c *channel) {
	p.drawSoon()
	if c.recrawl {
		c.recrawl = false
		if err := p.reader.Instance.Refresh(c.ID, false); !errors.Is(err, instance.ErrUnreachable) {
			p.report(err)
		}
	}
	var err error
	browser.Exclusively(c.URL, func() {
		c.status, err = p.reader.Update(ctx, c.URL, func(progress offline.Progress) {
			c.sync = &progress
			p.drawSoon()
		})
	})
	p.load()
	c.stopUpdate()
	c.stopUpdate, c.sync = nil, nil
	if c.ID != "" {
		p.unreachable = errors.Is(err, instance.ErrUnreachable)
	}
	switch wait, planned := update.Wait(c.Subscription, c.listing.Channel, c.status, time.Now(), rand.Float64()); {
	case !c.due.IsZero():
		// Another update was asked for meanwhile.
	case errors.Is(err, offline.ErrSuperseded):
		p.plan(c, update.CatchUp)
	case err != nil && update.DueOnOpening(c.Subscription):
		p.plan(c, update.Retry)
	case planned:
		p.plan(c, wait)
	}
	p.saved(nil)
}

func (p *page) plan(c *channel, wait time.Duration) {
	c.due = time.Now().Add(wait).Round(0) // Without the monotonic reading, which stands still in sleep.
	if wait < tick {
		time.AfterFunc(wait+5*time.Millisecond, p.startDueUpdates)
	}
}

// updateNow can have the instance look at the site first, which only the owner may ask.
func (p *page) updateNow(c *channel, recrawl bool) {
	c.due, c.recrawl = time.Now(), recrawl && p.owner && c.ID != ""
	p.startDueUpdates()
}

func (p *page) updateAll(recrawl bool) {
	go p.checkSession()
	for _, c := range p.channels {
		if update.DueOnOpening(c.Subscription) {
			p.updateNow(c, recrawl)
		}
	}
}

func (c *channel) isDue() bool { return !c.due.IsZero() && !c.due.After(time.Now()) }

// busy lasts from asking for an update until its result is shown, through any crawl.
func (c *channel) busy() bool {
	return c.stopUpdate != nil || c.isDue() || c.status.State == api.Crawling && c.status.Waiting == "" && c.Problem == ""
}
