// Package source is the hook by which a subscription's URL becomes a Channel. The crawl fetches; a
// [Reader] that the host passes in makes sense of the bytes, so the crawl need not know about feeds.
package source

import (
	"errors"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
)

// ErrPending means that a file has been asked for and has not arrived yet.
var ErrPending = errors.New("the file has not been fetched yet")

// Reader makes a channel from the file at a subscription's URL. Its error is shown to the
// subscriber, so it should be a sentence that names the cause.
//
// It runs at every update, and may run several times in one, so it must have no side effects and
// give the same channel for the same files. Once Fetch has answered ErrPending, whatever the reader
// returns is dropped, and it runs again when all the files that it asked for have arrived. Ask for
// several before returning to have them fetched together.
type Reader func(file *File, origin Origin) (*Reading, error)

// Origin is what a Reader can ask the crawl for.
type Origin interface {
	// Fetch returns the file at an absolute URL, after redirects. Its error is ErrPending, or a
	// sentence that says why the file cannot be had; see also Temporary.
	Fetch(url string) (*File, error)
	// Previous is the channel of the last successful update, or nil.
	Previous() *cdfcore.Channel
	// Memory is the Reading.Memory of the last successful update.
	Memory() []byte
	// Request is what the subscriber asked for.
	Request() Request
	// Sitemaps are those that the robots.txt of a URL's site names. Its only error is ErrPending.
	Sitemaps(url string) ([]string, error)
	// Now is when this update began.
	Now() time.Time
}

// File is a successful answer.
type File struct {
	// Requested is the URL that was asked for, and URL where the file was found, after redirects.
	Requested, URL string
	ContentType    string
	// Body must not be changed.
	Body []byte
}

// Reading is what a Reader made of its files.
type Reading struct {
	Channel *cdfcore.Channel
	// As is what a page's address was taken for. It is empty for a channel file or a sitemap.
	As Meaning
	// Sitemap says that the channel was made from a sitemap.
	Sitemap bool
	// Feeds are all that the page announces, the likeliest to hold its posts first.
	Feeds []Feed
	// Site is set when As is AsSite. Channel then has only the cover page and its logos.
	Site *Site
	// Items hold what the source says of nodes beyond the model. Read them through Item.
	Items map[*cdfcore.Node]Item
	// Notes are sentences for the subscriber on what was followed or passed over.
	Notes []string
	// StandIns are keyed by a node's URL.
	StandIns map[string]StandIn
	// Memory is whatever else the reader wants to know at the next update.
	Memory []byte
}

// StandIn is what to store for a node whose page cannot be had. A copy that is already stored is
// preferred to it, and is kept even when the page has gone.
type StandIn struct {
	// HTML is a page in UTF-8. If it is nil there is only the stored copy to keep.
	HTML []byte
	// Build, if set, makes the HTML when it is needed, which for most posts is never.
	Build func() []byte
	// Always says that the node has no page, so none is asked for.
	Always bool
}

// Page is the stand-in's HTML, or nil.
func (s StandIn) Page() []byte {
	if s.Build != nil {
		return s.Build()
	}
	return s.HTML
}

// Temporary reports whether an error from Fetch may pass, as a timeout or a 503 does. A Reader
// should then fail the update, which keeps the last copy, rather than make do without the file.
func Temporary(err error) bool {
	var failure interface{ Temporary() bool }
	return errors.As(err, &failure) && failure.Temporary()
}
