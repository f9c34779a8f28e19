package records

import (
	"slices"

	"github.com/channelbar/channelbar/cdfcore"
)

// SoftwareKey stands in Subscription.Unread for a software version that has risen.
const SoftwareKey = "software"

// MarkRead clears the gleam on the given URLs.
func (s Store) MarkRead(url string, keys ...string) error {
	return s.Edit(url, func(subscription *Subscription) {
		for _, key := range keys {
			delete(subscription.Unread, key)
		}
	})
}

// PageCount is the number of pages that a reader can open from the channel bar.
func (e Listing) PageCount() int { return len(e.pages()) }

// pages holds, by URL, the nodes that a reader can open. Only these gleam, for nothing would clear
// the gleam of another.
func (e Listing) pages() map[string]*cdfcore.Node {
	pages := map[string]*cdfcore.Node{}
	var add func(node *cdfcore.Node)
	add = func(node *cdfcore.Node) {
		if node.URL != "" && pages[node.URL] == nil {
			pages[node.URL] = node
		}
		for _, child := range node.Children {
			if child.Listed() {
				add(child)
			}
		}
	}
	add(&e.Channel.Node)
	if tile := e.DesktopItem(); tile != nil {
		add(tile)
	}
	return pages
}

// changesSince finds none in a channel's first listing.
func (e Listing) changesSince(previous Listing, pages map[string]*cdfcore.Node) map[string]bool {
	changed := map[string]bool{}
	if previous.Channel == nil {
		return changed
	}
	before := previous.pages()
	for url, node := range pages {
		if pageChanged(before[url], node, previous.Stored[url].Sum, e.Stored[url].Sum) {
			changed[url] = true
		}
	}
	if softwareRose(previous.Software(), e.Software()) {
		changed[SoftwareKey] = true
	}
	return changed
}

func pageChanged(old, current *cdfcore.Node, oldSum, currentSum string) bool {
	switch {
	case old == nil || current.LastMod.After(old.LastMod):
		return true
	case oldSum != "" && currentSum != "":
		return oldSum != currentSum
	}
	// With neither a date nor the content to go by, the item's own words are all that can tell.
	return current.LastMod.IsZero() && (old.Title != current.Title || old.Abstract != current.Abstract)
}

func softwareRose(old, current []*cdfcore.Package) bool {
	versions := map[string]cdfcore.Version{}
	for _, known := range old {
		versions[known.Name], _ = cdfcore.ParseVersion(known.Version)
	}
	return slices.ContainsFunc(current, func(offered *cdfcore.Package) bool {
		known, ok := versions[offered.Name]
		version, _ := cdfcore.ParseVersion(offered.Version)
		return !ok || version.Compare(known) > 0
	})
}
