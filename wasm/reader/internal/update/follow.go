package update

import (
	"context"
	"errors"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

// completedHeadlines is how many of a channel's newest items are taken from the instance's digest.
const completedHeadlines = 500

// follow moves a subscription on to the instance's newest snapshot.
func (r *Reader) follow(ctx context.Context, subscription records.Subscription, snapshot string, report func(offline.Progress)) (err error) {
	var cache offline.Cache
	onDevice, outdated := "", false
	if subscription.Mode == records.Offline {
		if cache, err = r.Device.Open(subscription.ID); err != nil {
			return err
		}
		if onDevice, outdated, err = offline.Current(cache); err != nil {
			return err
		}
	}
	if subscription.Snapshot == snapshot && (cache == nil || onDevice == snapshot && !outdated && subscription.Copy.Snapshot == snapshot) {
		return nil
	}
	copied, listing, err := r.readSnapshot(subscription, snapshot)
	if err != nil {
		return err
	}
	// The listing must describe the pages that open. Until there is a copy on the device those are
	// the instance's; after that, the listing changes only when the copy has.
	servedMeanwhile := onDevice == "" && !subscription.CrawledHere()
	if servedMeanwhile {
		err = errors.Join(r.Records.Publish(subscription.URL, listing), r.setCopy(subscription.URL, records.Copy{}))
		report(offline.Progress{})
	}
	if err != nil || cache == nil {
		return err
	}
	if err = r.sync(ctx, subscription.URL, cache, copied, report); err != nil || servedMeanwhile {
		return err
	}
	return r.Records.Publish(subscription.URL, listing)
}

func (r *Reader) sync(ctx context.Context, url string, cache offline.Cache, copied *manifest.Manifest, report func(offline.Progress)) error {
	r.syncing.Lock()
	defer r.syncing.Unlock()
	if err := offline.Sync(ctx, cache, copied, report); err != nil {
		return err
	}
	return r.setCopy(url, records.Copy{
		Snapshot: copied.Snapshot, Files: len(copied.Entries), Bytes: copied.Totals.Bytes, Synced: r.Now(), Partial: !copied.Complete,
		Unreadable: copied.SkippedCounts[manifest.ReasonCrossOrigin], AtLimit: copied.SkippedCounts[manifest.ReasonSizeLimit] > 0,
	})
}

func (r *Reader) setCopy(url string, copied records.Copy) error {
	return r.Records.Edit(url, func(subscription *records.Subscription) {
		if subscription.Mode == records.Offline {
			subscription.Copy = copied
		}
	})
}

func (r *Reader) readSnapshot(subscription records.Subscription, snapshot string) (*manifest.Manifest, records.Listing, error) {
	host := r.Host(subscription.ID)
	copied, err := host.Manifest(subscription.ID)
	if err != nil {
		return nil, records.Listing{}, err
	}
	model, err := host.Model(subscription.ID)
	if err == nil && (model.Snapshot != snapshot || copied.Snapshot != snapshot) {
		// These come from KV, which may be a minute behind the status.
		err = offline.ErrSuperseded
	}
	if err != nil {
		return nil, records.Listing{}, err
	}
	listing := records.Listing{Channel: model.Channel, Snapshot: snapshot, Stored: locate(model.Channel, copied)}
	if subscription.OfFolder {
		return copied, listing, nil // `channelbar open` makes no digest.
	}
	// The instance's digest only adds what the pages say of themselves, which is no reason to hold a copy back.
	if headlines, err := host.Digest(subscription.ID, completedHeadlines); err == nil {
		listing.Complete(subscription.URL, headlines)
	}
	return copied, listing, nil
}

// locate finds the channel's pages and logos in a copy.
func locate(channel *cdfcore.Channel, copied *manifest.Manifest) map[string]records.Stored {
	stored, find := map[string]records.Stored{}, offline.NewFinder(copied)
	add := func(url string) {
		if entry, fragment := find(url); entry != nil {
			stored[url] = records.Stored{
				Path: offline.WithFragment(entry.Copy, fragment), Sum: entry.SHA256[:min(len(entry.SHA256), 16)],
				Changed: entry.ChangedAt.Unix(), JustChanged: entry.State == manifest.StateChanged && !entry.Minor,
			}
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
