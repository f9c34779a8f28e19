package snapshot

import (
	"cmp"
	"slices"

	"github.com/channelbar/channelbar/cdfcore"
)

// Remains gives what is left of a snapshot that is no longer kept: the pages that were removed
// after it, with the nearest versions of images and style sheets. The result is nil for an ID that
// cannot have been this channel's. It reads nothing, so there may turn out to be no such pages.
func (h *History) Remains(id string) *Snapshot {
	if serial := SerialOf(id); serial < 1 || serial >= h.current.Serial() || seriesOf(id) != seriesOf(h.current.ID) {
		return nil
	}
	return h.view(&Summary{ID: id, URL: h.current.URL, Title: h.current.Title, dropped: true})
}

// RemovedAfter is Remains with its count of entries and a date, or ErrNotKept if no page is left.
func (h *History) RemovedAfter(store Getter, id string) (*Snapshot, error) {
	s := h.Remains(id)
	if s == nil {
		return nil, ErrNotKept
	}
	for file, err := range s.All(store) {
		if err != nil {
			return nil, err
		}
		if s.Entries++; isPage(file.Role) && file.FetchedAt.After(s.CrawledAt) {
			s.CrawledAt, s.earlier.CrawledAt = file.FetchedAt, file.FetchedAt
		}
	}
	if s.CrawledAt.IsZero() {
		return nil, ErrNotKept
	}
	return s, nil
}

// remnant is the URL's version in a snapshot that is no longer kept.
func (r *record) remnant(serial int, givenUp Horizon) (nearest *version) {
	for i := range r.versions {
		switch v := &r.versions[i]; {
		case v.list != listEntries:
		case v.last == serial && serial > givenUp.LastVersions:
			return v
		case !isPage(v.role) && (nearest == nil || nearest.since > serial):
			nearest = v
		}
	}
	return nearest
}

// remainingChannel lists the pages that are left, in place of the model that has gone.
func (s *Snapshot) remainingChannel(store Getter) ([]byte, error) {
	channel := &cdfcore.Channel{Node: cdfcore.Node{Title: s.Title}}
	for file, err := range s.All(store) {
		if err != nil {
			return nil, err
		}
		if isPage(file.Role) {
			channel.Children = append(channel.Children, &cdfcore.Node{URL: file.URL, Title: file.URL})
		}
	}
	if len(channel.Children) == 0 {
		return nil, ErrNotKept
	}
	slices.SortFunc(channel.Children, func(a, b *cdfcore.Node) int { return cmp.Compare(a.URL, b.URL) })
	return EncodeChannel(channel)
}
