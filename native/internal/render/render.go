// Package render runs pages' scripts in an installed Chromium, and gives the crawl what they drew.
//
// A [Renderer] stands between the crawl and its HTTP client. The browser has no network: each GET
// that a page makes is held to the crawl's rules and made by that client, once for both.
package render

import (
	"context"
	"sync"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/driver"
	"github.com/channelbar/channelbar/native/internal/jobs"
)

// Renderer is a jobs.Fetcher for one channel whose crawl.Config has Draws.
type Renderer struct {
	config  crawl.Config
	fetcher jobs.Fetcher
	store   snapshot.Getter

	mutex   sync.Mutex
	current *update
}

// Open draws what the subscription's Render asks for. The store holds the channel's snapshots.
func Open(config crawl.Config, fetcher jobs.Fetcher, store snapshot.Getter) *Renderer {
	return &Renderer{config: config, fetcher: fetcher, store: store}
}

// Fetch implements jobs.Fetcher.
func (r *Renderer) Fetch(ctx context.Context, fetch crawl.Fetch) driver.Outcome {
	r.mutex.Lock()
	if r.current == nil || r.current.id != fetch.Update {
		r.Close()
		r.current = newUpdate(r.config, r.fetcher, r.store, fetch)
	}
	current := r.current
	r.mutex.Unlock()
	return current.fetch(ctx, fetch)
}

// Close ends the browser, if one was started. No Fetch may be starting.
func (r *Renderer) Close() {
	if r.current != nil {
		r.current.browser.close()
	}
}

// Trouble says why the browser could not be started, if it was needed. No Fetch may be starting.
func (r *Renderer) Trouble() error {
	if r.current == nil {
		return nil
	}
	return r.current.browser.trouble()
}
