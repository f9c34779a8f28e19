// Package sitemap reads sitemaps and their indexes, and folds their URLs into a channel.
package sitemap

import (
	"cmp"
	"errors"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/importer/internal/fold"
	"github.com/channelbar/channelbar/cdfcore/importer/internal/pace"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// MaxURLs is the most that the protocol allows in one sitemap, and the most that one channel is made of.
const MaxURLs = 50_000

// ErrTooMany is returned past MaxURLs.
var ErrTooMany = errors.New("the sitemap lists more than 50,000 URLs, which is the limit; import one part of it at a time")

// Entry is a page or, in an index, another sitemap.
type Entry struct {
	URL weburl.URL
	// Title is given only by news sitemaps.
	Title string
	// LastMod starts the period that the sitemap names, and Settled ends it in every zone that may be meant.
	LastMod, Settled time.Time
	// Every is how often the page is said to change, or 0.
	Every time.Duration
}

// Sitemap is one file.
type Sitemap struct {
	Index   bool
	Entries []Entry
	// Unusable counts the entries that have no http or https URL.
	Unusable int
	// Undated counts those whose lastmod cannot be read for certain, and FirstUndated names one.
	Undated      int
	FirstUndated string
}

// Channel folds pages into subchannels by path, and by host if there are several. It is updated as
// often as its most changeable page.
func Channel(pages []Entry) (*cdfcore.Channel, error) {
	if len(pages) == 0 {
		return nil, errors.New("the sitemap lists no http or https URL")
	}
	if len(pages) > MaxURLs {
		return nil, ErrTooMany
	}
	home := pages[0].URL
	oneHost := true
	for _, page := range pages {
		oneHost = oneHost && page.URL.Host() == home.Host()
	}
	var tree fold.Tree
	var every time.Duration
	seen := make(map[string]bool, len(pages))
	// One block for all would not fit in the gaps that earlier work has left in wasm memory.
	const blockSize = 248
	var nodes []cdfcore.Node
	for at, page := range pages {
		i := at % blockSize
		if i == 0 {
			nodes = make([]cdfcore.Node, min(blockSize, len(pages)-at))
		}
		if seen[page.URL.String()] {
			continue
		}
		seen[page.URL.String()] = true
		nodes[i] = cdfcore.Node{URL: page.URL.String(), Title: page.Title, LastMod: page.LastMod}
		if oneHost {
			tree.Add(page.URL.RequestURI(), &nodes[i])
		} else {
			tree.Add(page.URL.Host()+page.URL.RequestURI(), &nodes[i])
		}
		if page.Every > 0 && (every == 0 || page.Every < every) {
			every = page.Every
		}
	}
	channel := tree.Channel()
	channel.Title = home.Host()
	channel.Abstract = "The pages of " + home.Host() + ", from its sitemap."
	channel.Schedule = pace.Every(cmp.Or(every, schedule.Day))
	// With BASE, the file can give each URL by its path alone.
	base := home.Origin() + "/"
	for node := range channel.All {
		node.Base = base
	}
	return channel, nil
}
