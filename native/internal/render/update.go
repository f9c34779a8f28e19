package render

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/pagetext"
	"github.com/channelbar/channelbar/internal/core/scope"
	"github.com/channelbar/channelbar/internal/driver"
	"github.com/channelbar/channelbar/native/internal/jobs"
)

// update is all that one update of the channel has fetched, and its browser.
type update struct {
	id        int64
	always    bool
	gate      *gate
	responses *responses
	earlier   *earlier
	browser   *chromium
}

func newUpdate(config crawl.Config, fetcher jobs.Fetcher, store snapshot.Getter, first crawl.Fetch) *update {
	site, sub := config.Subscription.Address(), config.Subscription
	u := &update{id: first.Update, always: sub.Render == "always", earlier: newEarlier(store, config.ID), browser: newChromium()}
	u.responses = newResponses(fetcher, u.earlier)
	connections := 2
	if address.IsLoopback(site) {
		connections = config.Limits.InFlight
	}
	u.responses.force, u.responses.pace.connections = first.Force, cmp.Or(config.Requests.Connections, connections)
	within, _ := scope.New(site, nil, sub.Exclude) // crawl.Check has passed the globs.
	u.gate = &gate{config: config, site: site, guard: config.Policy.For(site), scope: cmp.Or(within, new(scope.Scope)), responses: u.responses}
	return u
}

func (u *update) fetch(ctx context.Context, fetch crawl.Fetch) driver.Outcome {
	url, _ := weburl.Parse(fetch.URL)
	address, isRoute := addressOf(url)
	asked := fetch
	asked.URL = address.WithoutFragment().String()
	var outcome driver.Outcome
	if isRoute || fetch.Redraw {
		u.responses.makeRoom()
		u.responses.forgetFailure(asked.URL)
		outcome = u.responses.whole(ctx, asked).outcome()
	} else {
		outcome = u.responses.forCrawl(ctx, fetch)
	}
	result := &outcome.Result
	if !fetch.Page || outcome.Err != nil || outcome.Body != nil || result.Status != http.StatusOK {
		return outcome
	}
	if result.Header.Get("set-cookie") == "" {
		jobs.Received(ctx)
	}
	if !u.wants(fetch, result, isRoute) {
		return outcome
	}
	u.responses.makeRoom()
	page := &visit{
		gate: u.gate, url: url, address: address, fetch: fetch,
		response:  &response{status: result.Status, header: result.Header, body: result.Body},
		maxLength: u.gate.config.Limits.MaxScan, maxBusy: u.gate.config.Limits.FetchTimeout * 2 / 3,
	}
	drawing := u.draw(ctx, page)
	if ctx.Err() != nil {
		return driver.Outcome{Err: driver.ErrCancelled}
	}
	result.Draw(fetch, drawing)
	return outcome
}

func (u *update) wants(fetch crawl.Fetch, result *crawl.Result, isRoute bool) bool {
	doc := documentOf(fetch.URL, result.Header.Get("content-type"), result.Body)
	switch {
	case links.MediaType(doc.Type()) != "text/html":
		return false
	case u.always || isRoute:
		return true
	case fetch.Redraw:
		// Prepare would pass over a body that the crawl knows.
		return pagetext.Read(doc).NeedsScripts
	}
	result.Prepare(fetch)
	return result.NeedsScripts()
}

func documentOf(url, contentType string, body []byte) links.Document {
	parsed, _ := weburl.Parse(url)
	return links.Document{URL: parsed, ContentType: contentType, Body: body}
}

func (u *update) draw(ctx context.Context, page *visit) crawl.Drawing {
	own := page.address.WithoutFragment().String()
	before := u.earlier.drawn(page.url.String())
	if old := inputsOf(before); !u.responses.force && old[own] == page.response.version() && u.unchanged(ctx, page, old) {
		return crawl.Drawing{Body: before, Used: old.used(own)}
	}
	page.inputs = inputs{own: page.response.version()}
	markup, err := u.browser.draw(ctx, page)
	page.mutex.Lock()
	used, lacksOwn, lacksCode := maps.Clone(page.inputs), page.lacksOwn, page.lacksCode
	page.mutex.Unlock()
	switch {
	case errors.Is(err, errNoBrowser):
		return crawl.Drawing{Trouble: manifest.ReasonNeedsScripts}
	case err != nil, lacksOwn, lacksCode && drewNothing(page, markup):
		return crawl.Drawing{Trouble: manifest.ReasonRenderFailed}
	}
	return crawl.Drawing{Body: []byte(markup + used.comment()), Used: used.used(own)}
}

// unchanged asks again for all that a page fetched when it was drawn.
func (u *update) unchanged(ctx context.Context, page *visit, old inputs) bool {
	var changed atomic.Bool
	var asking errgroup.Group
	asking.SetLimit(u.responses.pace.connections)
	for url, version := range old {
		target, _ := weburl.Parse(url)
		asking.Go(func() error {
			if target != page.address.WithoutFragment() && !changed.Load() && u.gate.get(ctx, page, target, refererFor(page, target), false).version() != version {
				changed.Store(true)
			}
			return nil
		})
	}
	_ = asking.Wait()
	return !changed.Load()
}

func refererFor(page *visit, target weburl.URL) snapshot.Header {
	header := snapshot.Header("accept: */*\n")
	if target.Origin() == page.address.Origin() {
		return header.With("referer", page.address.WithoutFragment().String())
	}
	return header.With("origin", page.address.Origin())
}

// drewNothing reports whether a page that needs its scripts says no more than it did without them.
func drewNothing(page *visit, markup string) bool {
	plain := pagetext.Read(documentOf(page.fetch.URL, page.response.header.Get("content-type"), page.response.body))
	drawn := pagetext.Read(documentOf(page.fetch.URL, "text/html; charset=utf-8", []byte(markup)))
	return plain.NeedsScripts && len(drawn.Text()) <= len(plain.Text()) && len(drawn.Images) <= len(plain.Images)
}
