package records

import (
	"cmp"
	"slices"
	"time"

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

// MarkAllRead clears every gleam of a channel.
func (s Store) MarkAllRead(url string) error {
	return s.Edit(url, func(subscription *Subscription) { subscription.Unread = nil })
}

// PageCount is the number of pages that a reader can open from the channel bar.
func (e Listing) PageCount() int { return len(e.pages()) }

// Pages yields the nodes that a reader can open, in the bar's order. Only these gleam, for nothing
// would clear the gleam of another. A URL may come more than once.
func (e Listing) Pages(yield func(*cdfcore.Node) bool) {
	var walk func(node *cdfcore.Node) bool
	walk = func(node *cdfcore.Node) bool {
		if node.URL != "" && !yield(node) {
			return false
		}
		return !slices.ContainsFunc(node.Children, func(child *cdfcore.Node) bool { return child.Listed() && !walk(child) })
	}
	walk(&e.Channel.Node)
}

// pages holds them by URL, with the desktop item.
func (e Listing) pages() map[string]*cdfcore.Node {
	pages := map[string]*cdfcore.Node{}
	for node := range e.Pages {
		pages[node.URL] = cmp.Or(pages[node.URL], node)
	}
	if tile := e.DesktopItem(); tile != nil {
		pages[tile.URL] = cmp.Or(pages[tile.URL], tile)
	}
	return pages
}

// changesSince finds none in a channel's first listing, nor in that of its first copy, which may
// hold many pages that a preview could not know of.
func (e Listing) changesSince(previous Listing, pages map[string]*cdfcore.Node) (added, changed []string) {
	if previous.Channel == nil || previous.Snapshot == "" && e.Snapshot != "" {
		return nil, nil
	}
	before := previous.pages()
	for url, node := range pages {
		if old := before[url]; old == nil {
			added = append(added, url)
		} else if pageChanged(old, node, previous.Stored[url], e.Stored[url]) {
			changed = append(changed, url)
		}
	}
	if softwareRose(previous.Software(), e.Software()) {
		added = append(added, SoftwareKey)
	}
	return added, changed
}

func pageChanged(old, current *cdfcore.Node, was, is Stored) bool {
	copied := was.Sum != "" && is.Sum != ""
	switch {
	case copied && was.Sum != is.Sum:
		return is.JustChanged || is.Changed != was.Changed
	case current.LastMod.Truncate(time.Minute).After(old.LastMod):
		// A listing that came as CDF has its dates only to the minute.
		return true
	}
	// With neither a date nor the content to go by, the item's own words are all that can tell.
	return !copied && current.LastMod.IsZero() && (old.Title != current.Title || old.Abstract != current.Abstract)
}

func (s *Subscription) noteChanges(urls []string, from string) {
	if s.Changes == nil {
		s.Changes = map[string]Change{}
	}
	for _, url := range urls {
		change := Change{From: from, Revision: s.Revision + 1}
		if earlier, ok := s.Changes[url]; ok && s.Unread[url] {
			change.From = earlier.From
		}
		s.Changes[url] = change
	}
}

// gleam passes over the cover page when others are new too, since a home page changes to list them.
func (s *Subscription) gleam(keys []string, cover string) {
	if s.Mode == List {
		s.Unread = nil
		return
	}
	if s.Unread == nil {
		s.Unread = map[string]bool{}
	}
	for _, key := range keys {
		if key != cover || len(keys) == 1 {
			s.Unread[key] = true
		}
	}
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
