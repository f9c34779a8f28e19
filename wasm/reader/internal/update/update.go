// Package update does all that happens to a subscription: finding the channel, subscribing,
// bringing it up to date, logging its views and removing it. The browser's parts are passed in.
package update

import (
	"cmp"
	"context"
	"errors"
	"slices"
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
	// Crawler answers as an instance does, for the copies that the browser makes itself.
	Crawler instance.Client
	Device  offline.Device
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
	imports imports
}

const syncAttempts = 3

// Update brings one subscription up to date, and then delivers its page hits. The status is that
// of the channel on the instance, and zero if it is not there. The subscription keeps an error
// unless it is one that passes by itself.
func (r *Reader) Update(ctx context.Context, url string, report func(offline.Progress)) (status api.Status, err error) {
	for range syncAttempts {
		if status, err = r.attempt(ctx, url, report); !errors.Is(err, offline.ErrSuperseded) {
			break
		}
	}
	if passes(err) {
		return status, err
	}
	checked := r.Now()
	if status.ID != "" {
		checked = *cmp.Or(status.LastChecked, &time.Time{})
	}
	if err == nil {
		err = r.deliverHits(url)
	}
	saving := r.Records.Edit(url, func(subscription *records.Subscription) {
		if err != nil {
			subscription.Problem = err.Error()
		} else {
			subscription.Problem, subscription.Checked = "", checked
		}
	})
	if errors.Is(saving, records.ErrNotSubscribed) {
		// Another tab unsubscribed or signed out meanwhile, and nothing that this update wrote may stay.
		return status, r.Unsubscribe(url)
	}
	return status, errors.Join(err, saving)
}

func passes(err error) bool {
	return instance.RetryAfter(err) > 0 || slices.ContainsFunc(
		[]error{instance.ErrUnreachable, offline.ErrSuperseded, context.Canceled, errLocked},
		func(passing error) bool { return errors.Is(err, passing) })
}

func (r *Reader) attempt(ctx context.Context, url string, report func(offline.Progress)) (api.Status, error) {
	subscription, err := r.Records.Subscription(url)
	if err == nil && subscription.Imported {
		if subscription, err = r.finishImport(subscription); err == nil && subscription.ID == "" {
			return api.Status{}, nil
		}
	}
	switch {
	case err != nil:
		return api.Status{}, err
	case subscription.Locked:
		return api.Status{}, errLocked
	case subscription.ID == notCrawledYet:
		return r.startCrawl(subscription)
	case subscription.ID == "":
		found := r.Find(url, Credentials{})
		if found.Channel == nil {
			return api.Status{}, found.Problem
		}
		return api.Status{}, r.Records.Publish(url, records.Listing{Channel: found.Channel})
	}
	status, err := r.Host(subscription.ID).Status(subscription.ID)
	if missing := instance.HasStatus(err, 404); missing && subscription.CrawledHere() {
		return r.startCrawl(subscription)
	} else if missing {
		return status, r.whyMissing(subscription)
	}
	if err == nil && status.Snapshot != "" {
		err = r.follow(ctx, subscription, status.Snapshot, report)
	}
	return status, err
}

// whyMissing tells a channel that has gone from a private one whose owner's session has ended.
func (r *Reader) whyMissing(subscription records.Subscription) error {
	if subscription.Private {
		if about, err := r.CheckSession(); err != nil || !about.Owner {
			return cmp.Or(err, errLocked)
		}
	}
	return errors.New("the instance no longer carries this channel")
}
