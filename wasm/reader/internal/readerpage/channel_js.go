package readerpage

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

// channel is a subscription with its listing, and what is happening to it in this tab.
type channel struct {
	records.Subscription
	listing records.Listing
	// headlines, order and byPath are made from the listing when they are first needed.
	headlines *digest.Digest
	order     []string
	byPath    map[string]*cdfcore.Node

	status api.Status
	// sync is nil unless the copy is being synced.
	sync *offline.Progress
	// stopUpdate is nil unless an update is running.
	stopUpdate context.CancelFunc
	started    time.Time
	// due is zero when no update is planned.
	due time.Time
	// historyOpen is nil until it is known whether this visitor may read the history.
	historyOpen *bool
	// asked marks an update that the visitor has asked for.
	asked bool
}

func (c *channel) title() string { return cmp.Or(c.Name, c.listing.Channel.Label(), c.URL) }

// gleams marks a folder for as long as anything in it is unread.
func (c *channel) gleams(node *cdfcore.Node) bool {
	if len(c.Unread) == 0 || node == &c.listing.Channel.Node {
		return len(c.Unread) > 0
	}
	return c.Unread[node.URL] || slices.ContainsFunc(node.Children, func(child *cdfcore.Node) bool { return child.Listed() && c.gleams(child) })
}

// notStored reports whether a listed page is missing from the copy on this device.
func (c *channel) notStored(url string) bool {
	_, stored := c.listing.Stored[url]
	return c.Copy.Snapshot != "" && url != "" && !stored
}

// source is where a listed page or a logo is loaded from: the copy, else its own site. It is empty for other schemes.
func (c *channel) source(url string) string {
	if stored, ok := c.listing.Stored[url]; ok {
		return stored.Path
	}
	if weburl.IsWeb(url) {
		return url
	}
	return ""
}

// frameSource is empty for a page that is not in the copy and that this browser cannot show either.
func (c *channel) frameSource(url string) string {
	source := c.source(url)
	mixedContent := strings.HasPrefix(source, "http:") && window.Get("location").Get("protocol").String() == "https:"
	if source == url && (mixedContent || !browser.Online()) {
		return ""
	}
	return source
}

func (c *channel) copy() replay.Copy { return replay.Copy(c.ID).Under(browser.Folder()) }

// isCopied tells a source in a copy from a live one.
func isCopied(source string) bool { return strings.HasPrefix(source, "/") }

// pathOf is where the copy would have any web address, or "".
func (c *channel) pathOf(address string) string {
	parsed, err := weburl.Parse(address)
	if err != nil || !parsed.IsWeb() || c.Snapshot == "" {
		return ""
	}
	return c.copy().Path(parsed)
}

// addressOf is the reverse of pathOf. It prefers the address by which the channel lists the page.
func (c *channel) addressOf(path string) string {
	if node := c.nodeStoredAt(path); node != nil {
		return node.URL
	}
	path, fragment, _ := strings.Cut(path, "#")
	if address, ok := c.copy().URL(path); ok {
		return offline.WithFragment(address.String(), fragment)
	}
	return ""
}

// nodeStoredAt is the item for just that path and fragment, or nil.
func (c *channel) nodeStoredAt(path string) *cdfcore.Node {
	if c.byPath == nil {
		c.byPath = map[string]*cdfcore.Node{}
		for node := range c.listing.Pages {
			if stored, ok := c.listing.Stored[node.URL]; ok {
				key := unescaped(stored.Path)
				c.byPath[key] = cmp.Or(c.byPath[key], node)
			}
		}
	}
	return c.byPath[unescaped(path)]
}

// unescaped lets paths be compared, since a browser escapes more of their characters than the instance does.
func unescaped(path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		return plain
	}
	return path
}

// awaitsCopy reports whether the instance is, as far as is known, still making its first copy.
func (c *channel) awaitsCopy() bool {
	return c.ID != "" && c.Snapshot == "" && c.Problem == "" && c.status.State != api.Failed
}

// standing says in a line how the channel is kept, and how fresh it is.
func (c *channel) standing() string {
	switch {
	case c.OfFolder && !c.status.CrawledAt.IsZero():
		return "From the folder, copied " + parts.When(c.status.CrawledAt, time.Now())
	case c.Imported:
		return "Not read yet"
	case c.Copy.Snapshot != "":
		unbroken := strings.ReplaceAll("synced "+parts.When(c.Copy.Synced, time.Now()), " ", "\u00a0")
		return "On this device · " + words.Size(c.Copy.Bytes) + ", " + unbroken
	case c.Mode == records.Offline:
		return "Not stored yet"
	case c.Mode == records.List:
		return "Just listed"
	case c.Checked.IsZero():
		return "Not checked yet"
	}
	return "Checked " + parts.When(c.Checked, time.Now())
}

// activity shows what is being done to the channel and what has gone wrong.
func (c *channel) activity() *ui.Node {
	activity := ui.El("div stack slot activity")
	if sync := c.sync; sync != nil && sync.Total > 0 {
		caption := fmt.Sprintf("Storing %s of %s, %s", words.Size(sync.DoneBytes), words.Size(sync.TotalBytes), words.Count(sync.Total, "file"))
		activity.Add(parts.Progress(caption, sync.Done, sync.Total))
	} else {
		activity.Add(parts.CrawlProgress(c.status))
	}
	return activity.Add(parts.Notice("warning", c.problem()))
}

func (c *channel) problem() string {
	problem := c.Problem
	switch {
	case problem != "":
	case c.status.Held != nil:
		return "an update is held back, so this is the copy from before it. " + api.Sentence(c.status.Held.Reason)
	case c.status.LastError != "":
		problem = "the site could not be copied: " + c.status.LastError
	case c.Copy.AtLimit && c.CrawledHere():
		return "the copy stopped at its size limit, which you can raise under Details"
	}
	if problem != "" && c.Copy.Snapshot != "" {
		return api.Sentence(problem) + " The copy on this device is kept."
	}
	return problem
}

func (c *channel) updateButton() *ui.Node {
	return ui.Button("", "Update", "update", c.URL).Class("busy", c.busy())
}
