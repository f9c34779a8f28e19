package records

import (
	"bytes"
	"maps"
	"slices"

	"github.com/channelbar/channelbar/cdfcore"
)

// Listing is a channel as it stood at one update.
type Listing struct {
	Channel *cdfcore.Channel `json:"channel"`
	// Snapshot names the instance's copy that the listing was made from, if any.
	Snapshot string `json:"snapshot,omitempty"`
	// Stored holds, by URL, those of the channel's pages and logos that are in that copy.
	Stored map[string]Stored `json:"stored,omitempty"`
	// Headlines holds, by their ids in the digest, the items that their stored pages add something to.
	Headlines map[string]Headline `json:"headlines,omitempty"`
}

// Stored is a page or logo in the instance's copy.
type Stored struct {
	// Path is where the copy is served.
	Path string `json:"path"`
	// Sum changes when the content does.
	Sum string `json:"sum"`
	// Changed is when it last did so in a way that a reader would see, in Unix seconds.
	Changed int64 `json:"changed,omitempty"`
	// JustChanged says that the snapshot's own update did that, which tells two in one second apart.
	JustChanged bool `json:"-"`
}

// Listing is the one last saved. For a channel that has never been read, it has only the address.
func (s Store) Listing(url string) (Listing, error) {
	listing, err := read[Listing](s.Storage, listingPrefix+url)
	if listing.Channel == nil {
		listing.Channel = &cdfcore.Channel{Node: cdfcore.Node{Kind: cdfcore.KindChannel, Title: url}}
	}
	return listing, err
}

// Publish makes a listing the current one, and sets the gleam on what has changed since the last.
func (s Store) Publish(url string, listing Listing) error {
	data, err := encode(listing)
	if err != nil {
		return err
	}
	stored, err := s.Storage.Get(listingPrefix + url)
	if err != nil {
		return err
	}
	if bytes.Equal(stored, data) {
		return s.Edit(url, func(subscription *Subscription) { subscription.Snapshot = listing.Snapshot })
	}
	previous, err := decode[Listing](stored)
	if err != nil {
		return err
	}
	pages := listing.pages()
	added, changed := listing.changesSince(previous, pages)
	// Gleams are saved first: if the listing is then lost, the next update finds the same changes.
	err = s.Edit(url, func(subscription *Subscription) {
		subscription.noteChanges(changed, previous.Snapshot)
		subscription.gleam(slices.Concat(added, changed), listing.Channel.URL)
		maps.DeleteFunc(subscription.Changes, func(key string, _ Change) bool { return pages[key] == nil })
		maps.DeleteFunc(subscription.Unread, func(key string, _ bool) bool {
			return pages[key] == nil && (key != SoftwareKey || len(listing.Software()) == 0)
		})
	})
	if err != nil {
		return err
	}
	if err := s.Storage.Change(listingPrefix+url, func([]byte) ([]byte, error) { return data, nil }); err != nil {
		return err
	}
	return s.Edit(url, func(subscription *Subscription) {
		subscription.Snapshot = listing.Snapshot
		subscription.Revision++
	})
}

// Software lists the packages that the channel advertises.
func (e Listing) Software() []*cdfcore.Package {
	var packages []*cdfcore.Package
	for node := range e.Channel.All {
		packages = append(packages, node.Packages...)
	}
	return packages
}

// DesktopItem is the item that the channel puts on the desktop, or nil.
func (e Listing) DesktopItem() *cdfcore.Node { return e.firstWith(cdfcore.UsageDesktopComponent) }

// ScreenSaver is the channel's screen saver page, or nil.
func (e Listing) ScreenSaver() *cdfcore.Node { return e.firstWith(cdfcore.UsageScreenSaver) }

// firstWith looks only directly under the root, and at one item, as the format says of both usages.
func (e Listing) firstWith(usage cdfcore.Usage) *cdfcore.Node {
	for _, node := range e.Channel.Children {
		if node.Kind == cdfcore.KindItem && node.Has(usage) && node.URL != "" {
			return node
		}
	}
	return nil
}
