package importer

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer/feed"
	"github.com/channelbar/channelbar/cdfcore/importer/sitemap"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const roomyURLs = 1_000_000

// update is one run of ForCrawl.
type update struct {
	Options
	origin     source.Origin
	request    source.Request
	last, next memory
	reading    source.Reading
	preview    bool
}

// ForCrawl is the source.Reader that lets a subscription's URL be a channel file, a feed, a sitemap
// or a page. A feed's posts stay after they have left it, and its content stands in for their pages.
func ForCrawl(file *File, origin source.Origin) (*source.Reading, error) {
	u := &update{Options: Options{Fetch: origin.Fetch, postsOnly: true}, origin: origin, request: origin.Request()}
	// A host that lets a copy be huge has the memory for its source too.
	u.LargeFeeds = u.request.MaxURLs >= roomyURLs
	u.Shared = !u.LargeFeeds
	if _, err := source.ParseMeaning(string(u.request.As)); err != nil {
		return nil, err
	}
	if err := u.last.decode(origin.Memory()); err != nil {
		return nil, err
	}
	result, err := u.readFile(file)
	page, viaPage := errors.AsType[*pageError](err)
	// A site that is down often answers every URL with a notice, which must not take the place of a channel or feed.
	if viaPage && (u.last.Format == "" || u.last.ViaPage || u.request.As != "" && !u.last.Chosen) {
		result, err = u.interpret(page)
	}
	if err == nil && result.Format == CDF {
		err = u.refuseShortened(result)
	}
	if err != nil {
		return nil, err
	}
	u.reading.Channel, u.reading.Notes = result.Channel, append(result.Notes, u.reading.Notes...)
	switch {
	case result.feed != nil:
		u.listPosts(result.feed)
	case result.entries != nil:
		u.reading.Sitemap = true
		u.listDates(result.entries)
	}
	if viaPage {
		u.includePage(page.page.address)
	} else if as := u.request.As; as != "" && as != u.reading.As {
		u.reading.Notes = append(u.reading.Notes, fmt.Sprintf("The address is no page, so %q does not apply to it.", "as "+as))
	}
	u.next.Version, u.next.Format, u.next.ViaPage, u.next.Announced = memoryVersion, result.Format, viaPage, result.announcedAs
	u.next.Chosen, u.next.HadItems = u.request.As != "", u.next.HadItems || len(u.reading.Channel.Children) > 0
	reading := u.reading
	reading.Memory, err = u.next.encode()
	return &reading, err
}

// refuseShortened catches an upload that broke off between two items. Many whole files lack their last
// end tag, so that tells only of one that had it, and has lost items with it.
func (u *update) refuseShortened(file *Result) error {
	nodes := 0
	for range file.Channel.All {
		nodes++
	}
	if !file.unended {
		u.next.EndedNodes = nodes
	} else if nodes < u.last.EndedNodes {
		return errors.New("the channel file is cut short: it has lost its last items, and the </CHANNEL> after them")
	}
	return nil
}

// includePage lists the page that was asked for, hidden, if the channel that it led to does not.
func (u *update) includePage(address weburl.URL) {
	url := address.WithoutFragment().String()
	for node := range u.reading.Channel.All {
		if weburl.StripFragment(node.URL) == url && node.Precache != cdfcore.PrecacheNo {
			return
		}
	}
	u.addHidden(url, source.Item{})
}

func (u *update) addHidden(url string, item source.Item) {
	node := &cdfcore.Node{Kind: cdfcore.KindItem, URL: url, Usages: []cdfcore.Usage{cdfcore.UsageNone}}
	u.reading.Channel.Children = append(u.reading.Channel.Children, node)
	if u.reading.Items != nil {
		u.reading.Items[node] = item
	}
}

// listPosts makes the channel of a feed's posts, and of those that have left it.
func (u *update) listPosts(posts *feed.Feed) {
	inFeed, noted := len(posts.Posts), len(posts.Notes)
	u.next.Posts, u.last.Posts = posts.Keep(u.last.Posts), nil
	r := &u.reading
	r.Channel, r.As, r.Notes = posts.Channel(), source.AsFeed, append(r.Notes, posts.Notes[noted:]...)
	r.StandIns = make(map[string]source.StandIn, len(posts.Posts))
	// A feed's own date is about the feed, and says nothing of its site's home page.
	r.Items = map[*cdfcore.Node]source.Item{&r.Channel.Node: {}}
	current := map[string]bool{weburl.StripFragment(r.Channel.URL): true}
	for i, post := range posts.Posts {
		page := weburl.StripFragment(post.URL)
		current[page] = current[page] || i < inFeed
		item := source.Item{Published: post.Date, Digest: source.Digest(post.Title, post.Abstract, post.HTML), Departed: !current[page]}
		if !post.Settled.IsZero() {
			item.Modified, item.Settled, item.Published = post.Date, post.Settled, time.Time{}
		}
		// The posts stay in memory for their stand-ins, which have no abstract.
		r.Items[r.Channel.Children[i]], posts.Posts[i].Abstract = item, ""
		if _, taken := r.StandIns[post.URL]; !taken {
			standIn := source.StandIn{Always: post.Pageless}
			if i < inFeed {
				standIn.Build = func() []byte { return posts.StandIn(posts.Posts[i]) }
			}
			r.StandIns[post.URL] = standIn
		}
	}
	u.listEnclosures(posts.Posts, inFeed)
}

func (u *update) listEnclosures(posts []feed.Post, inFeed int) {
	listed := map[string]bool{}
	for i, post := range posts {
		if !u.request.Enclosures {
			u.next.Posts[i].Attachments = nil
			continue
		}
		for _, url := range post.Attachments {
			if !listed[url] {
				listed[url] = true
				u.addHidden(url, source.Item{Published: post.Date, Departed: i >= inFeed})
			}
		}
	}
}

// listDates says how much of each date a sitemap wrote, where the model would be misread.
func (u *update) listDates(entries []sitemap.Entry) {
	entries = slices.DeleteFunc(entries, func(entry sitemap.Entry) bool {
		return !entry.Settled.After(u.reading.Item(&cdfcore.Node{LastMod: entry.LastMod}).Settled)
	})
	settled := make(map[string]time.Time, len(entries))
	for _, entry := range slices.Backward(entries) {
		settled[entry.URL.String()] = entry.Settled
	}
	items := make(map[*cdfcore.Node]source.Item, len(settled))
	for node := range u.reading.Channel.All {
		node.Base = "" // It shortens a file, and lengthens a stored model.
		if end, found := settled[node.URL]; found {
			item := u.reading.Item(node)
			item.Settled = end
			items[node] = item
		}
	}
	u.reading.Items = items
}
