// Package update does all that happens to a subscription: finding the channel, subscribing,
// bringing it up to date, logging its views and removing it. The browser's parts are passed in.
package update

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

// Reader is one browser's subscriptions, and the means to look after them.
type Reader struct {
	Records  records.Store
	Instance instance.Client
	Device   offline.Device
	// Site is the address of the site that the reader is part of, with its slash.
	Site string
	// Zone is the IANA name of the visitor's time zone.
	Zone string
	// Fetch reads a channel, feed or page straight from its site. The address is the one given,
	// unless that is a page which names its channel or feed.
	Fetch func(url string) (document *cdfcore.Document, address string, err error)
	// Send posts a page-hit log, and gives the answer's status.
	Send func(Upload) (status int, err error)
	Now  func() time.Time

	// syncing lets one copy at a time be synced.
	syncing sync.Mutex
}

const (
	// completedHeadlines is how many of a channel's newest items are taken from the instance's digest.
	completedHeadlines = 500
	syncAttempts       = 3
)

// Update brings one subscription up to date, and then delivers its page hits. The status is that
// of the channel on the instance, and zero if it is not there. The subscription keeps an error
// unless it is one that passes by itself.
func (r *Reader) Update(ctx context.Context, url string, report func(offline.Progress)) (status api.Status, err error) {
	for range syncAttempts {
		if status, err = r.attempt(ctx, url, report); !errors.Is(err, offline.ErrSuperseded) {
			break
		}
	}
	if errors.Is(err, instance.ErrUnreachable) || errors.Is(err, offline.ErrSuperseded) || errors.Is(err, context.Canceled) {
		return status, err
	}
	if err == nil {
		err = r.deliverHits(url)
	}
	saving := r.Records.Edit(url, func(subscription *records.Subscription) {
		if err != nil {
			subscription.Problem = err.Error()
		} else {
			subscription.Problem, subscription.Checked = "", r.Now()
		}
	})
	if errors.Is(saving, records.ErrNotSubscribed) {
		// Another tab unsubscribed or signed out meanwhile, and nothing that this update wrote may stay.
		return status, r.Unsubscribe(url)
	}
	return status, errors.Join(err, saving)
}

func (r *Reader) attempt(ctx context.Context, url string, report func(offline.Progress)) (api.Status, error) {
	subscription, err := r.Records.Subscription(url)
	if err != nil {
		return api.Status{}, err
	}
	if subscription.ID == "" {
		found := r.Find(url, Credentials{})
		if found.Channel == nil {
			return api.Status{}, found.Problem
		}
		return api.Status{}, r.Records.Publish(url, records.Listing{Channel: found.Channel})
	}
	status, err := r.Instance.Status(subscription.ID)
	if problem, ok := errors.AsType[*api.Problem](err); ok && problem.Status == 404 {
		err = errors.New("the instance no longer carries this channel")
	}
	if err == nil && status.Snapshot != "" {
		err = r.follow(ctx, subscription, status.Snapshot, report)
	}
	return status, err
}

// follow moves a subscription on to the instance's newest snapshot.
func (r *Reader) follow(ctx context.Context, subscription records.Subscription, snapshot string, report func(offline.Progress)) (err error) {
	var cache offline.Cache
	onDevice := ""
	if subscription.Mode == records.Offline {
		if cache, err = r.Device.Open(subscription.ID); err != nil {
			return err
		}
		if onDevice, err = offline.Current(cache); err != nil {
			return err
		}
	}
	if subscription.Snapshot == snapshot && (cache == nil || onDevice == snapshot && subscription.Copy.Snapshot == snapshot) {
		return nil
	}
	manifest, listing, err := r.readSnapshot(subscription, snapshot)
	if err != nil {
		return err
	}
	// The listing must describe the pages that open. Until there is a copy on the device those are
	// the instance's; after that, the listing changes only when the copy has.
	if onDevice == "" {
		err = errors.Join(r.Records.Publish(subscription.URL, listing), r.setCopy(subscription.URL, records.Copy{}))
	}
	if err != nil || cache == nil {
		return err
	}
	if err = r.sync(ctx, subscription.URL, cache, manifest, report); err != nil || onDevice == "" {
		return err
	}
	return r.Records.Publish(subscription.URL, listing)
}

func (r *Reader) sync(ctx context.Context, url string, cache offline.Cache, manifest *instance.Manifest, report func(offline.Progress)) error {
	r.syncing.Lock()
	defer r.syncing.Unlock()
	if err := offline.Sync(ctx, cache, manifest, report); err != nil {
		return err
	}
	return r.setCopy(url, records.Copy{Snapshot: manifest.Snapshot, Files: len(manifest.Entries), Bytes: manifest.Bytes(), Synced: r.Now()})
}

func (r *Reader) setCopy(url string, copied records.Copy) error {
	return r.Records.Edit(url, func(subscription *records.Subscription) {
		if subscription.Mode == records.Offline {
			subscription.Copy = copied
		}
	})
}

func (r *Reader) readSnapshot(subscription records.Subscription, snapshot string) (*instance.Manifest, records.Listing, error) {
	manifest, err := r.Instance.Manifest(subscription.ID)
	if err != nil {
		return nil, records.Listing{}, err
	}
	model, err := r.Instance.Model(subscription.ID)
	if err == nil && (model.Snapshot != snapshot || manifest.Snapshot != snapshot) {
		// These come from KV, which may be a minute behind the status.
		err = offline.ErrSuperseded
	}
	if err != nil {
		return nil, records.Listing{}, err
	}
	listing := records.Listing{Channel: model.Channel, Snapshot: snapshot, Stored: locate(model.Channel, manifest)}
	// The instance's digest only adds what the pages say of themselves, which is no reason to hold a copy back.
	if headlines, err := r.Instance.Digest(subscription.ID, completedHeadlines); err == nil {
		listing.Complete(subscription.URL, headlines)
	}
	return manifest, listing, nil
}

// locate finds the channel's pages and logos in a copy.
func locate(channel *cdfcore.Channel, manifest *instance.Manifest) map[string]records.Stored {
	stored := map[string]records.Stored{}
	add := func(url string) {
		if entry, ok := manifest.Find(url); ok {
			if at := strings.IndexByte(url, '#'); at >= 0 {
				entry.Copy += url[at:]
			}
			stored[url] = records.Stored{Path: entry.Copy, Sum: entry.SHA256[:min(len(entry.SHA256), 16)]}
		}
	}
	for node := range channel.All {
		add(node.URL)
		for _, logo := range node.Logos {
			add(logo.URL)
		}
	}
	return stored
}
