// Package opml writes a channel as an outline, and moves lists of subscriptions in and out.
package opml

import (
	"cmp"
	"io"
	"strconv"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/export/internal/xmlwrite"
)

// MediaType is what an outline is served as.
const MediaType = "text/x-opml; charset=utf-8"

// namespace holds the attributes that only Channelbar reads.
const namespace = "urn:x-channelbar:opml"

func start(out io.Writer, title string) *xmlwrite.Writer {
	w := xmlwrite.To(out)
	w.Open("opml", "version", "2.0", "xmlns:channelbar", namespace)
	w.Open("head")
	w.Text("title", title)
	w.Close()
	w.Open("body")
	return w
}

func attrsOf(s api.Subscription) []string {
	address := digest.PublicURL(s.URL)
	title := cmp.Or(s.Title, address, "Untitled channel")
	kind, interval := "", ""
	if address != "" {
		// Feed readers take only this type, whatever the feed's format.
		kind = "rss"
	}
	if s.IntervalMinutes > 0 {
		interval = strconv.Itoa(s.IntervalMinutes)
	}
	return []string{"type", kind, "text", title, "title", title, "xmlUrl", address, "htmlUrl", digest.PublicURL(s.SiteURL),
		"channelbar:mode", s.Mode, "channelbar:intervalMinutes", interval}
}

// WriteList writes a list of subscriptions. Names and passwords in URLs are left out.
func WriteList(title string, subscriptions []api.Subscription) []byte {
	return xmlwrite.Bytes(func(out io.Writer) error {
		w := start(out, title)
		writeFolder(w, subscriptions, 0)
		return w.End()
	})
}

// writeFolder puts each folder where its first subscription stands.
func writeFolder(w *xmlwrite.Writer, subscriptions []api.Subscription, depth int) {
	folders := map[string][]api.Subscription{}
	for _, s := range subscriptions {
		if len(s.Folder) > depth {
			folders[s.Folder[depth]] = append(folders[s.Folder[depth]], s)
		}
	}
	for _, s := range subscriptions {
		if len(s.Folder) == depth {
			w.Empty("outline", attrsOf(s)...)
		} else if name := s.Folder[depth]; folders[name] != nil {
			w.Open("outline", "text", name, "title", name)
			writeFolder(w, folders[name], depth+1)
			w.Close()
			delete(folders, name)
		}
	}
}

// Write gives a channel as one subscription to feedURL, with the channel's listed tree inside it.
func Write(channel *cdfcore.Channel, feedURL string) []byte {
	return xmlwrite.Bytes(func(out io.Writer) error { return Stream(out, channel, feedURL) })
}

// Stream is Write for an outline that need not be whole in memory.
func Stream(out io.Writer, channel *cdfcore.Channel, feedURL string) error {
	w := start(out, channel.Title)
	subscription := api.Subscription{Title: channel.Title, URL: feedURL, SiteURL: channel.URL}
	w.Open("outline", append(attrsOf(subscription), "description", channel.Abstract)...)
	writeChildren(w, &channel.Node)
	return w.End()
}

func writeChildren(w *xmlwrite.Writer, parent *cdfcore.Node) {
	for _, node := range parent.Children {
		if !node.Listed() {
			continue
		}
		address, kind, created := digest.PublicURL(node.URL), "", ""
		if address != "" {
			kind = "link"
		}
		if !node.LastMod.IsZero() {
			created = node.LastMod.UTC().Format(time.RFC1123Z)
		}
		attrs := []string{"text", cmp.Or(node.Title, address, "Untitled"), "type", kind, "url", address, "description", node.Abstract, "created", created}
		if len(node.Children) == 0 {
			w.Empty("outline", attrs...)
			continue
		}
		w.Open("outline", attrs...)
		writeChildren(w, node)
		w.Close()
	}
}
