package source

import (
	"fmt"
	"iter"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
)

// Meaning is what a page's address stands for.
type Meaning string

// The values of Meaning.
const (
	// AsSite is every page under the address's folder.
	AsSite Meaning = "site"
	// AsFeed is the posts of the feed that the page announces.
	AsFeed Meaning = "feed"
	// AsLinks is the page, and the pages that it links to.
	AsLinks Meaning = "links"
)

// ParseMeaning reads the "as" option. The empty text leaves the choice to the reader.
func ParseMeaning(text string) (Meaning, error) {
	switch as := Meaning(text); as {
	case "", AsSite, AsFeed, AsLinks:
		return as, nil
	}
	return "", fmt.Errorf(`"as" must be site, feed or links, not %.40q`, text)
}

// Asker is who gave the address, which decides what a page's address means when they do not say.
type Asker string

// The values of Asker. The zero value is a Visitor, who gets the least.
const (
	// Visitor gets a page's feed if it has posts, and otherwise its links.
	Visitor Asker = ""
	// Owner gets a page's feed if it has posts, and otherwise its site.
	Owner Asker = "owner"
	// CommandLine gets the site.
	CommandLine Asker = "command-line"
)

// Request is what the subscriber asked of the reader.
type Request struct {
	// As, unless empty, says what a page's address means. Otherwise the first update chooses, and later ones keep to that.
	As    Meaning
	Asker Asker
	// Cookies says that the crawl is signed in with the subscriber's cookies. A site is then copied only
	// if As says so, since one of its links may sign them out.
	Cookies bool
	// Enclosures lists the files that a feed's posts enclose, as hidden items.
	Enclosures bool
	// Include and Exclude are the globs that widen and narrow a site.
	Include, Exclude []string
	// MaxURLs, unless zero, is the most that the crawl will store, and so the most that is worth listing.
	MaxURLs int
}

// Accept is the Accept header for a channel, feed or sitemap, of which a server may also have an HTML form.
const Accept = "application/x-cdf, application/atom+xml, application/rss+xml, application/feed+json, " +
	"text/html;q=0.9, application/xml;q=0.8, text/xml;q=0.8, */*;q=0.7"

// Accept is the Accept header for the subscribed address. The files that a reader fetches take the constant.
func (r Request) Accept() string {
	if r.As == AsSite || r.As == AsLinks {
		return "text/html, application/xhtml+xml, */*;q=0.8"
	}
	return Accept
}

// Site asks the crawl to follow links from the cover page to any depth, within a folder.
type Site struct {
	// Folder is the URL, ending in a slash, of the folder that the address lies in after its redirects.
	Folder string
	// Chosen says that the subscriber asked for a site. Otherwise the crawl stops at its default number of pages.
	Chosen bool
	// Listed are the pages that the site's sitemaps name in scope, in their order.
	Listed []Listed
	// Contents makes the channel that is stored, of the pages that the crawl found in scope. Its result
	// depends only on the set of pages, not on their order.
	Contents func(pages iter.Seq[Page]) *cdfcore.Channel
}

// Feed is one that a page announces.
type Feed struct {
	URL   string `json:"url"`
	Title string `json:"title,omitempty"`
}

// Listed is a page in a sitemap. Its dates are as in Item.
type Listed struct {
	URL               string
	Modified, Settled time.Time
}

// Page is a stored HTML page that is no redirect.
type Page struct {
	URL string
	// Title is the text of its TITLE, and may be empty.
	Title string
}
