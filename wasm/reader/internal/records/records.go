// Package records keeps a visitor's subscriptions: what they chose, the listing of each channel that
// they have, what in it they have not read, and their page hits.
package records

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/crawler"
)

// Storage is a key-value store that other tabs may be using too.
type Storage interface {
	// Get answers nil for a key that is not there.
	Get(key string) ([]byte, error)
	// List gives the values whose keys have the prefix.
	List(prefix string) ([][]byte, error)
	// Change replaces a value in one transaction. A nil result deletes it; an error leaves it.
	Change(key string, change func(old []byte) ([]byte, error)) error
}

// Mode is one of the format's three ways to subscribe.
type Mode string

// The values of Mode.
const (
	List    Mode = "list"
	Notify  Mode = "notify"
	Offline Mode = "offline"
)

// Subscription is the small, often changed part of what is kept for a channel.
type Subscription struct {
	// URL is the channel's address, without credentials.
	URL   string    `json:"url"`
	Mode  Mode      `json:"mode"`
	Added time.Time `json:"added"`
	// Name is the subscriber's own for the channel, and Folder their folders that hold it, outermost first.
	Name   string   `json:"name,omitempty"`
	Folder []string `json:"folder,omitempty"`
	// Article shows its pages in article view.
	Article bool `json:"article,omitempty"`
	// Imported marks one that came from a list, and whose channel has not been read yet.
	Imported bool `json:"imported,omitempty"`
	// IntervalMinutes stands in for the channel's schedule when it is not 0.
	IntervalMinutes int `json:"intervalMinutes,omitempty"`
	// ID is the channel's id on the instance or in the browser's crawler. It is empty when there is no copy.
	ID string `json:"id,omitempty"`
	// Overrides are for a copy that the browser makes itself.
	Overrides api.Overrides `json:"overrides,omitzero"`
	// ToldOfCORS is set once the subscriber has heard why such a copy lacks files of other sites.
	ToldOfCORS bool `json:"toldOfCors,omitempty"`
	// OfFolder marks one that lasts only while the instance is showing that folder.
	OfFolder bool `json:"ofFolder,omitempty"`
	// Private marks a channel that must leave the device when the owner signs out.
	Private bool `json:"private,omitempty"`
	// Locked hides a private channel from the end of the owner's session until the next sign-in.
	Locked bool `json:"locked,omitempty"`
	// LogOrigin is the site that the visitor has agreed to send page hits to.
	LogOrigin string `json:"logOrigin,omitempty"`
	// CORSTarget is the LOGTARGET, once it has let the browser see its answer.
	CORSTarget string `json:"corsTarget,omitempty"`

	// Snapshot is that of the current listing.
	Snapshot string `json:"snapshot,omitempty"`
	// Checked is when the site itself was last asked, by this browser or by the instance.
	Checked time.Time `json:"checked,omitzero"`
	// Revision rises with each listing, so that a tab knows when to read it again.
	Revision int `json:"revision"`
	// Problem says why the last update failed.
	Problem string `json:"problem,omitempty"`
	Copy    Copy   `json:"copy,omitzero"`
	// Unread holds the URLs that gleam, and SoftwareKey for a version that has risen.
	Unread map[string]bool `json:"unread,omitempty"`
	// Changes holds, by URL, the listed pages that have changed since the subscription began.
	Changes map[string]Change `json:"changes,omitempty"`
}

// CrawledHere reports whether the browser makes the copy itself.
func (s Subscription) CrawledHere() bool { return strings.HasPrefix(s.ID, crawler.IDPrefix) }

// Change is the latest of a page.
type Change struct {
	// From is the snapshot that held the page before it began to gleam, if there is a copy.
	From string `json:"from,omitempty"`
	// Revision is that of the listing which brought the change.
	Revision int `json:"revision"`
}

// Copy describes the copy on this device. Its Snapshot is empty when there is none.
type Copy struct {
	Snapshot string    `json:"snapshot"`
	Files    int       `json:"files"`
	Bytes    int       `json:"bytes"`
	Synced   time.Time `json:"synced"`
	// Partial says that a failure or a limit kept something out of the snapshot, or left it stale.
	Partial bool `json:"partial,omitempty"`
	// Unreadable counts the files that the browser was not allowed to read, and AtLimit says that the size limit stopped it.
	Unreadable int  `json:"unreadable,omitempty"`
	AtLimit    bool `json:"atLimit,omitempty"`
}

// The errors of a Store, besides those of its Storage.
var (
	ErrNewerFormat   = errors.New("this browser holds subscriptions saved by a newer Channelbar; reload the page to get that version")
	ErrNotSubscribed = errors.New("you are no longer subscribed to this channel")
)

const (
	formatVersion = 1

	subscriptionPrefix = "subscription "
	listingPrefix      = "edition "
	hitsPrefix         = "hits "
)

// Store is the subscriptions in one Storage.
type Store struct{ Storage Storage }

// Subscriptions lists them newest first, as the channel bar does.
func (s Store) Subscriptions() ([]Subscription, error) {
	values, err := s.Storage.List(subscriptionPrefix)
	if err != nil {
		return nil, err
	}
	list := make([]Subscription, len(values))
	for i, value := range values {
		if list[i], err = decode[Subscription](value); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(list, func(a, b Subscription) int { return cmp.Or(b.Added.Compare(a.Added), cmp.Compare(a.URL, b.URL)) })
	return list, nil
}

// Subscription finds one, or answers ErrNotSubscribed.
func (s Store) Subscription(url string) (Subscription, error) {
	subscription, err := read[Subscription](s.Storage, subscriptionPrefix+url)
	if err == nil && subscription.URL == "" {
		err = ErrNotSubscribed
	}
	return subscription, err
}

// Save creates or changes a subscription.
func (s Store) Save(url string, edit func(*Subscription)) error {
	return change(s.Storage, subscriptionPrefix+url, func(subscription *Subscription) error {
		subscription.URL = url
		edit(subscription)
		return nil
	})
}

// Edit changes a subscription, but does not bring back one that another tab has removed.
func (s Store) Edit(url string, edit func(*Subscription)) error {
	return change(s.Storage, subscriptionPrefix+url, func(subscription *Subscription) error {
		if subscription.URL == "" {
			return ErrNotSubscribed
		}
		edit(subscription)
		return nil
	})
}

// Remove forgets a channel. The subscription goes last, so that an interrupted removal can be repeated.
func (s Store) Remove(url string) error {
	for _, prefix := range []string{hitsPrefix, listingPrefix, subscriptionPrefix} {
		if err := s.Storage.Change(prefix+url, func([]byte) ([]byte, error) { return nil, nil }); err != nil {
			return err
		}
	}
	return nil
}

type record[T any] struct {
	Version int `json:"version"`
	Value   T   `json:"value"`
}

func encode[T any](value T) ([]byte, error) { return json.Marshal(record[T]{formatVersion, value}) }

// decode gives the zero value for a missing record.
func decode[T any](data []byte) (T, error) {
	var stored record[T]
	if data == nil {
		return stored.Value, nil
	}
	err := json.Unmarshal(data, &stored)
	if stored.Version > formatVersion {
		return stored.Value, ErrNewerFormat
	}
	if err != nil {
		err = fmt.Errorf("a record in this browser's storage is damaged: %w", err)
	}
	return stored.Value, err
}

func read[T any](storage Storage, key string) (T, error) {
	data, err := storage.Get(key)
	if err != nil {
		var zero T
		return zero, err
	}
	return decode[T](data)
}

func change[T any](storage Storage, key string, edit func(*T) error) error {
	return storage.Change(key, func(old []byte) ([]byte, error) {
		value, err := decode[T](old)
		if err == nil {
			err = edit(&value)
		}
		if err != nil {
			return nil, err
		}
		return encode(value)
	})
}
