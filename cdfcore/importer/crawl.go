package importer

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer/feed"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

const memoryVersion = 1

// memory is what one update of a subscription leaves for the next.
type memory struct {
	Version int    `json:"version"`
	Format  Format `json:"format"`
	// ViaPage says that the subscription's URL was a page.
	ViaPage bool `json:"viaPage,omitempty"`
	// HadItems says that the channel listed something.
	HadItems bool        `json:"hadItems,omitempty"`
	Posts    []feed.Post `json:"posts,omitempty"`
}

// ForCrawl is the source.Reader that lets a subscription's URL be a channel file, a feed, a sitemap
// or a page. A feed's newest posts stay after they have left it, and its content stands in for their pages.
func ForCrawl(file *File, origin source.Origin) (*source.Reading, error) {
	var last memory
	if stored := origin.Memory(); len(stored) > 0 {
		if err := snapshot.DecodeVersioned(stored, memoryVersion, &last); err != nil {
			return nil, err
		}
	}
	options := Options{Fetch: origin.Fetch}
	result, err := options.readFile(file)
	page, viaPage := errors.AsType[*pageError](err)
	if viaPage {
		result, err = last.readPage(options, page)
	}
	if err != nil {
		return nil, err
	}
	next := memory{Version: memoryVersion, Format: result.Format, ViaPage: viaPage, HadItems: len(result.Channel.Children) > 0}
	reading := &source.Reading{Channel: result.Channel}
	if posts := result.feed; posts != nil {
		inFeed := len(posts.Posts)
		next.Posts = posts.Keep(last.Posts)
		reading.Channel, reading.StandIns = posts.Channel(), standIns(posts, inFeed)
	}
	reading.Memory, err = json.Marshal(next)
	return reading, err
}

// readPage refuses a page that has taken the place of something else. A site that is down often
// answers every URL with a notice, and importing that would throw the copy away.
func (last memory) readPage(options Options, page *pageError) (*Result, error) {
	if last.Format != "" && !last.ViaPage {
		return nil, page
	}
	result, err := options.readPage(page)
	switch {
	case err != nil || result.Format != Page || last.Format == "":
		return result, err
	case last.Format != Page && len(result.Notes) > 0:
		return nil, errors.New(result.Notes[0])
	case last.Format != Page:
		return nil, fmt.Errorf("the page, now titled %q, no longer announces the channel or feed that it did", result.Channel.Title)
	case last.HadItems && len(result.Channel.Children) == 0:
		return nil, fmt.Errorf("the page, now titled %q, no longer links to anything on its site", result.Channel.Title)
	}
	return result, nil
}

// standIns covers every post. Those from inFeed on have left the feed, and have only their stored copy.
func standIns(posts *feed.Feed, inFeed int) map[string]source.StandIn {
	all := make(map[string]source.StandIn, len(posts.Posts))
	for i, post := range posts.Posts {
		if _, taken := all[post.URL]; taken {
			continue
		}
		standIn := source.StandIn{Always: post.Pageless}
		if i < inFeed {
			standIn.HTML = posts.StandIn(post)
		}
		all[post.URL] = standIn
	}
	return all
}
