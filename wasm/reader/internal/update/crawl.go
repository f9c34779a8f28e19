package update

import (
	"errors"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/crawler"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

const (
	// notCrawledYet is the id of a subscription from choosing to have the browser crawl it until that begins.
	notCrawledYet = crawler.IDPrefix

	// Opening the reader checks the site of a small copy always, and that of a larger one only after a rest.
	smallCopyFiles = 100
	restMinutes    = shortestIntervalMinutes - 1
)

// Host is whoever makes the copy with that id: the instance, or this browser's crawler.
func (r *Reader) Host(id string) instance.Client {
	if strings.HasPrefix(id, crawler.IDPrefix) {
		return r.Crawler
	}
	return r.Instance
}

// crawledHere is what a subscription follows when the browser is to make the copy.
func (r *Reader) crawledHere(found Found) api.Status {
	if existing, err := r.Records.Subscription(found.URL); err == nil && existing.CrawledHere() {
		return api.Status{ID: existing.ID, Public: true}
	}
	return api.Status{ID: notCrawledYet, Public: true}
}

// startCrawl also serves when the browser has cleared the crawler's storage.
func (r *Reader) startCrawl(subscription records.Subscription) (api.Status, error) {
	status, err := r.Crawler.Subscribe(api.Subscribe{URL: subscription.URL, TimeZone: r.Zone, Overrides: subscription.Overrides})
	if err != nil {
		return status, err
	}
	err = r.Records.Edit(subscription.URL, func(stored *records.Subscription) {
		if stored.CrawledHere() {
			stored.ID = status.ID
		}
	})
	// The cache is how DropUnusedCopies learns of the crawl, also of one that has not ended.
	_, opening := r.Device.Open(status.ID)
	return status, errors.Join(err, opening)
}

// CheckSite has the browser's crawler look at a subscription's site, as the instance does by itself.
func (r *Reader) CheckSite(subscription records.Subscription, asked bool) error {
	rested := r.Now().Sub(subscription.Checked) >= restMinutes*time.Minute
	if subscription.ID == notCrawledYet || !asked && !rested && subscription.Copy.Files > smallCopyFiles {
		return nil
	}
	if sameOrigin(subscription.URL, r.Site) {
		// The site is this reader's own host. With that off, a crawl would only fail slowly.
		if _, err := r.Instance.About(""); errors.Is(err, instance.ErrUnreachable) {
			return err
		}
	}
	if err := r.Crawler.Refresh(subscription.ID, false); !instance.HasStatus(err, 404) {
		return err
	}
	return nil
}

// SetSizeLimit changes where the browser's crawl of a channel stops.
func (r *Reader) SetSizeLimit(subscription records.Subscription, maxBytes int) error {
	if err := r.Crawler.Adjust(subscription.ID, map[string]any{"maxBytes": maxBytes}); err != nil {
		return err
	}
	return r.Records.Edit(subscription.URL, func(stored *records.Subscription) { stored.Overrides.MaxBytes = maxBytes })
}

// dropCopy removes what the crawler holds first, so that an interrupted removal is made again.
func (r *Reader) dropCopy(id string) error {
	if strings.HasPrefix(id, crawler.IDPrefix) {
		if err := r.Crawler.Remove(id); err != nil && !instance.HasStatus(err, 404) {
			return err
		}
	}
	return r.Device.Drop(id)
}
