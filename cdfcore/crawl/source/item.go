package source

import (
	"hash/fnv"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
)

// Item is what a source says of one listed page, for deciding when to ask for it again.
type Item struct {
	// Modified is when the source says that the page last changed, and zero if it does not say.
	Modified time.Time
	// Settled is the end of the period that Modified names: a day without a time has not passed until it
	// has in every zone that may be meant. Only a body fetched after Settled has every change that the date covers.
	Settled time.Time
	// Published is a date that promises nothing about later changes, such as RSS's pubDate.
	// It is zero if there is a Modified.
	Published time.Time
	// Digest changes with the item's other text: its title, its abstract and any content that a feed carries.
	Digest uint64
	// Departed marks a post that has left its feed, and whose page no current post shares.
	// It is kept as it is, with its parts, and not asked for again.
	Departed bool
}

// Item describes a node of the channel. Without an entry in Items, its LASTMOD is a modification date.
func (r *Reading) Item(n *cdfcore.Node) Item {
	if item, ok := r.Items[n]; ok {
		return item
	}
	item := Item{Modified: n.LastMod, Digest: Digest(n.Title, n.Abstract)}
	// The model does not say how much of a date was written, so each zero part counts as left out.
	switch hour, minute, second := n.LastMod.Clock(); {
	case n.LastMod.IsZero():
	case second != 0:
		item.Settled = n.LastMod.Add(time.Second)
	case hour != 0 || minute != 0:
		item.Settled = n.LastMod.Add(time.Minute)
	case r.Sitemap:
		// A CDF's dates are in GMT, and a sitemap's in any zone.
		item.Settled = n.LastMod.Add(36 * time.Hour)
	default:
		item.Settled = n.LastMod.AddDate(0, 0, 1)
	}
	return item
}

// Digest makes an Item's Digest of its texts. Digests are stored, so it must not change.
func Digest(texts ...string) uint64 {
	sum := fnv.New64a()
	var piece [512]byte
	for _, text := range texts {
		for text != "" {
			n := copy(piece[:], text)
			_, _ = sum.Write(piece[:n])
			text = text[n:]
		}
		_, _ = sum.Write([]byte{0})
	}
	return sum.Sum64()
}
