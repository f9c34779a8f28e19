// Package atom writes a channel as an Atom feed, so that today's feed readers can follow it.
package atom

import (
	"cmp"
	"io"
	"net/url"
	"strconv"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/export/internal/xmlwrite"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// MediaType is what the feed is served as.
const MediaType = "application/atom+xml; charset=utf-8"

// Options are what a feed needs and a channel does not say.
type Options struct {
	// URL is the channel file's address, and Self the feed's own. Either may be empty.
	URL, Self string
	// Updated dates a channel that has no LASTMOD anywhere, since Atom requires a date.
	Updated time.Time
	// Pages, if set, supply missing titles, abstracts and dates, and the links to stored copies.
	Pages digest.Pages
}

// Write has an entry for each of the channel's headlines, in file order. Subchannels become categories.
func Write(channel *cdfcore.Channel, options Options) []byte {
	return xmlwrite.Bytes(func(out io.Writer) error { return Stream(out, channel, options) })
}

// Stream is Write for a feed that need not be whole in memory.
func Stream(out io.Writer, channel *cdfcore.Channel, options Options) error {
	address := digest.PublicURL(options.URL)
	home := digest.PublicURL(channel.URL)
	title := cmp.Or(channel.Title, address, home, "Untitled channel")
	items, _ := digest.Items(address, channel, options.Pages)
	if len(items) == 0 {
		items, _ = digest.Items(address, coverAsItem(channel), options.Pages)
	}
	updated := channel.LastMod
	for _, item := range items {
		if item.Date.After(updated) {
			updated = item.Date
		}
	}
	updated = cmp.Or(updated, options.Updated)

	w := xmlwrite.To(out)
	w.Open("feed", "xmlns", "http://www.w3.org/2005/Atom", "xmlns:sy", "http://purl.org/rss/1.0/modules/syndication/",
		"xmlns:channelbar", "urn:x-channelbar:atom")
	w.Text("id", feedID(title, address, digest.PublicURL(channel.Self), home))
	w.Text("title", title)
	w.Text("subtitle", channel.Abstract)
	w.Text("updated", date(updated))
	link(w, "alternate", home, "")
	link(w, "self", options.Self, "")
	link(w, "via", address, "")
	w.Text("icon", digest.PublicURL(channel.Logo(cdfcore.LogoIcon)))
	w.Text("logo", digest.PublicURL(cmp.Or(channel.Logo(cdfcore.LogoImage), channel.Logo(cdfcore.LogoWide))))
	credits := cmp.Or(channel.Metadata, &cdfcore.Metadata{})
	w.Text("rights", credits.Copyright)
	w.Open("author")
	w.Text("name", cmp.Or(credits.Author, credits.Publisher, title))
	w.Close()
	writePace(w, channel.Schedule.Effective().Interval)
	writeUnlisted(w, &channel.Node, true)
	for _, item := range items {
		w.Open("entry")
		w.Text("id", "urn:x-channelbar:"+item.ID)
		w.Text("title", item.Title)
		link(w, "alternate", item.URL, "")
		link(w, "related", item.Copy, "Stored copy")
		w.Text("updated", date(cmp.Or(item.Date, channel.LastMod, updated)))
		w.Text("summary", item.Summary)
		if item.Section != "" {
			w.Empty("category", "term", item.Section)
		}
		w.Close()
	}
	return w.End()
}

// coverAsItem gives a feed reader something to follow in a channel that lists nothing.
func coverAsItem(channel *cdfcore.Channel) *cdfcore.Channel {
	cover := &cdfcore.Node{Kind: cdfcore.KindItem, URL: channel.URL, Title: channel.Title, Abstract: channel.Abstract, LastMod: channel.LastMod}
	return &cdfcore.Channel{Node: cdfcore.Node{Children: []*cdfcore.Node{cover}}}
}

// writeUnlisted carries the items that are only cached, in an element that feed readers ignore and the importer reads.
func writeUnlisted(w *xmlwrite.Writer, parent *cdfcore.Node, listed bool) {
	for _, node := range parent.Children {
		shown := listed && node.Listed()
		if address := digest.PublicURL(node.URL); !shown && address != "" {
			updated := ""
			if !node.LastMod.IsZero() {
				updated = date(node.LastMod)
			}
			w.Empty("channelbar:unlisted", "href", address, "title", node.Title, "updated", updated)
		}
		writeUnlisted(w, node, shown)
	}
}

// feedID is the first absolute URL, or else an identifier made from the title.
func feedID(title string, urls ...string) string {
	for _, address := range urls {
		if weburl.IsWeb(address) {
			return address
		}
	}
	return "urn:x-channelbar:channel:" + url.PathEscape(plain.Line(title, plain.TitleLength))
}

func link(w *xmlwrite.Writer, rel, href, title string) {
	if href != "" {
		w.Empty("link", "rel", rel, "href", href, "title", title)
	}
}

func date(t time.Time) string { return t.UTC().Format(time.RFC3339) }

var periods = []struct {
	name   string
	length time.Duration
}{{"hourly", time.Hour}, {"daily", schedule.Day}, {"weekly", 7 * schedule.Day}, {"monthly", 30 * schedule.Day}, {"yearly", 365 * schedule.Day}}

// writePace says the interval as so many times a period, in the first period that it divides, or else as nearly as can be.
func writePace(w *xmlwrite.Writer, interval time.Duration) {
	period := periods[len(periods)-1]
	for _, candidate := range periods {
		if candidate.length%interval == 0 {
			period = candidate
			break
		}
	}
	w.Text("sy:updatePeriod", period.name)
	w.Text("sy:updateFrequency", strconv.Itoa(max(1, int((period.length+interval/2)/interval))))
}
