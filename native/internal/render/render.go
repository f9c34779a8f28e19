// Package render runs pages' scripts in an installed Chromium, and gives the crawl what they drew.
//
// A [Renderer] stands between the crawl and its HTTP client. The browser has no network: each GET
// that a page makes is held to the crawl's rules and made by that client, once for both.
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

// Renderer is a jobs.Fetcher for one run of one channel's crawl.
type Renderer struct {
	always    bool
	gate      *gate
	responses *responses
	earlier   *earlier
	browser   *chromium
}

// Wanted reports whether the subscription allows for drawing, which is then its crawl.Config.Draws.
func Wanted(sub crawl.Subscription) bool { return sub.Render != "never" }

// New draws what the subscription's Render asks for. The store is the one that holds the channel's
// snapshots. With force, nothing of the earlier copy is taken to be current.
func New(config crawl.Config, fetcher jobs.Fetcher, store snapshot.Getter, force bool) *Renderer {
	site, sub := config.Subscription.Address(), config.Subscription
	r := &Renderer{always: sub.Render == "always", earlier: newEarlier(store, config.ID), browser: newChromium()}
	r.responses = newResponses(fetcher, r.earlier)
	connections := 2
	if address.IsLoopback(site) {
		connections = config.Limits.InFlight
	}
	r.responses.force, r.responses.pace.connections = force, cmp.Or(config.Requests.Connections, connections)
	within, _ := scope.New(site, nil, sub.Exclude) // crawl.Check has passed the globs.
	r.gate = &gate{config: config, site: site, guard: config.Policy.For(site), scope: cmp.Or(within, new(scope.Scope)), responses: r.responses}
	return r
}

// Close ends the browser, if one was started. No Fetch may be running.
func (r *Renderer) Close() { r.browser.close() }

// Trouble says why the browser could not be started, if it was needed.
func (r *Renderer) Trouble() error { return r.browser.trouble() }

// Fetch implements jobs.Fetcher.
func (r *Renderer) Fetch(ctx context.Context, fetch crawl.Fetch) driver.Outcome {
	url, _ := weburl.Parse(fetch.URL)
	address, isRoute := addressOf(url)
	asked := fetch
	asked.URL = address.WithoutFragment().String()
	var outcome driver.Outcome
	if isRoute || fetch.Redraw {
		r.responses.makeRoom()
		r.responses.forgetFailure(asked.URL)
		outcome = r.responses.whole(ctx, asked).outcome()
	} else {
		outcome = r.responses.forCrawl(ctx, fetch)
	}
	result := &outcome.Result
	if !fetch.Page || outcome.Err != nil || outcome.Body != nil || result.Status != http.StatusOK || !r.wants(fetch, result, isRoute) {
		return outcome
	}
	r.responses.makeRoom()
	page := &visit{
		gate: r.gate, url: url, address: address, fetch: fetch,
		response:  &response{status: result.Status, header: result.Header, body: result.Body},
		maxLength: r.gate.config.Limits.MaxScan, maxBusy: r.gate.config.Limits.FetchTimeout * 2 / 3,
	}
	drawing := r.draw(ctx, page)
	if ctx.Err() != nil {
		return driver.Outcome{Err: driver.ErrCancelled}
	}
	result.Draw(fetch, drawing)
	return outcome
}

func (r *Renderer) wants(fetch crawl.Fetch, result *crawl.Result, isRoute bool) bool {
	doc := documentOf(fetch.URL, result.Header.Get("content-type"), result.Body)
	switch {
	case links.MediaType(doc.Type()) != "text/html":
		return false
	case r.always || isRoute:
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

func (r *Renderer) draw(ctx context.Context, page *visit) crawl.Drawing {
	own := page.address.WithoutFragment().String()
	before := r.earlier.drawn(page.url.String())
	if old := inputsOf(before); !r.responses.force && old[own] == page.response.version() && r.unchanged(ctx, page, old) {
		return crawl.Drawing{Body: before, Used: old.used(own)}
	}
	page.inputs = inputs{own: page.response.version()}
	markup, err := r.browser.draw(ctx, page)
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
func (r *Renderer) unchanged(ctx context.Context, page *visit, old inputs) bool {
	var changed atomic.Bool
	var asking errgroup.Group
	asking.SetLimit(r.responses.pace.connections)
	for url, version := range old {
		target, _ := weburl.Parse(url)
		asking.Go(func() error {
			if target != page.address.WithoutFragment() && !changed.Load() && r.gate.get(ctx, page, target, refererFor(page, target), false).version() != version {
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
