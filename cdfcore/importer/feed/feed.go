// Package feed reads RSS, Atom and JSON Feed, and makes a channel of their posts.
package feed

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/plain"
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
	// Notes are sentences about what the feed says and a channel cannot.
	Notes []string
}

// Post is one entry of a feed. Its JSON is what is remembered after it has left the feed.
type Post struct {
	// ID is the feed's identifier for the post, if it has one.
	ID       string    `json:"id,omitempty"`
	URL      string    `json:"url"`
	Title    string    `json:"title"`
	Abstract string    `json:"abstract,omitempty"`
	Date     time.Time `json:"date,omitzero"`
	// Pageless posts have no page of their own, and so a made-up URL.
	Pageless bool `json:"pageless,omitempty"`
	// HTML is the post as the feed carries it. Base, if set, is what its links are relative to.
	HTML string `json:"-"`
	Base string `json:"-"`
	// Attachments are the URLs of enclosed files, such as a podcast's sound.
	Attachments []string `json:"-"`
}

const (
	// maxTitle is far past any real title, which is kept whole.
	maxTitle = 2000
	// untitledLength is how much of its text names a post that has no title.
	untitledLength = 80
)

// add completes a post, and leaves it out if there is nothing to it.
func (f *Feed) add(post Post) {
	if post.Abstract == "" {
		post.Abstract = plain.FromHTML(post.HTML, plain.AbstractLength)
	}
	if post.URL == "" && weburl.IsWeb(post.ID) {
		post.URL = resolve(weburl.URL{}, post.ID)
	}
	if post.URL == "" && post.Title == "" && post.HTML == "" {
		return
	}
	if post.URL == "" {
		// Only the feed holds this post, so it lives at the feed's address.
		sum := sha256.Sum256([]byte(cmp.Or(post.ID, post.Title+"\n"+post.HTML)))
		address := weburl.StripFragment(cmp.Or(f.Self, f.Site))
		separator := "?"
		if strings.Contains(address, "?") {
			separator = "&"
		}
		post.URL, post.Pageless = address+separator+"channelbar-post="+hex.EncodeToString(sum[:8]), true
	}
	if post.Title == "" {
		post.Title = plain.Line(post.Abstract, untitledLength)
	}
	f.Posts = append(f.Posts, post)
}

// Channel lists the posts as items at LEVEL 0.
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
		// Many feeds never move their own date, and the cover page would then go stale.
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

// resolve gives the first of the references that leads to a web page.
func resolve(base weburl.URL, refs ...string) string {
	for _, ref := range refs {
		if ref = strings.TrimSpace(ref); ref == "" {
			continue
		}
		address, err := base.Resolve(ref)
		if err == nil && address.IsWeb() {
			return address.WithoutUserinfo().String()
		}
		if err != nil && base.IsZero() && !strings.Contains(ref, ":") {
			return ref
		}
	}
	return ""
}

// rebase applies the first reference that gives a web address, such as an xml:base.
func rebase(base weburl.URL, refs ...string) weburl.URL {
	if address, err := weburl.Parse(resolve(base, refs...)); err == nil {
		return address
	}
	return base
}

// ownAddress is where the feed was found or, for a file, the first address that it claims.
func ownAddress(found weburl.URL, claimed ...string) weburl.URL {
	if found.IsZero() {
		return rebase(found, claimed...)
	}
	return found.WithoutUserinfo()
}
