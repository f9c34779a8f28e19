// Package feed reads RSS, Atom and JSON Feed, and makes a channel of their posts.
package feed

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/schedule"
)

// Feed is what the three formats have in common. Its URLs are absolute http or https ones, unless
// the feed has relative ones and no address of its own.
type Feed struct {
	Title, Abstract string
	// Site is the home page, and Self the feed's own address.
	Site, Self string
	Icon, Logo string
	Updated    time.Time
	Schedule   *schedule.Schedule
	Posts      []Post
	// Unlisted are the hidden items of a channel that was exported as Atom.
	Unlisted []Post
	// Notes are sentences about what was passed over, or could not be read for certain.
	Notes []string
}

// Post is one entry of a feed. Its JSON is what is remembered after it has left the feed.
type Post struct {
	// ID is the feed's identifier for the post, if it has one.
	ID       string `json:"id,omitempty"`
	URL      string `json:"url"`
	Title    string `json:"title"`
	Abstract string `json:"abstract,omitempty"`
	// Date is when the post was last modified or, if the feed does not say, Published.
	Date      time.Time `json:"date,omitzero"`
	Published time.Time `json:"published,omitzero"`
	// Settled is the end of the period that a modification date names, and zero without one.
	Settled time.Time `json:"-"`
	// Pageless posts have no page of their own, and so a made-up URL.
	Pageless bool `json:"pageless,omitempty"`
	// HTML is the post as the feed carries it. Base, if set, is what its links are relative to.
	HTML string `json:"-"`
	Base string `json:"-"`
	// Attachments are the URLs of enclosed files, such as a podcast's sound.
	Attachments []string `json:"attachments,omitempty"`
}

// Channel lists the posts, in their order, as items at LEVEL 0.
func (f *Feed) Channel() *cdfcore.Channel {
	channel := &cdfcore.Channel{Node: cdfcore.Node{
		Kind: cdfcore.KindChannel, URL: f.Site, Title: f.Title, Abstract: f.Abstract, Schedule: f.Schedule,
		Children: make([]*cdfcore.Node, len(f.Posts)),
	}}
	for _, logo := range []cdfcore.Logo{{URL: f.Icon, Style: cdfcore.LogoIcon}, {URL: f.Logo, Style: cdfcore.LogoImage}} {
		if logo.URL != "" {
			channel.Logos = append(channel.Logos, logo)
		}
	}
	channel.LastMod = f.Updated
	for i, post := range f.Posts {
		channel.Children[i] = post.item()
		// Many feeds never move their own date.
		if !f.Updated.IsZero() && post.Date.After(channel.LastMod) {
			channel.LastMod = post.Date
		}
	}
	for _, post := range f.Unlisted {
		item := post.item()
		item.Usages = []cdfcore.Usage{cdfcore.UsageNone}
		channel.Children = append(channel.Children, item)
	}
	return channel
}

func (p Post) item() *cdfcore.Node {
	return &cdfcore.Node{Kind: cdfcore.KindItem, URL: p.URL, Title: p.Title, Abstract: p.Abstract, LastMod: p.Date}
}
