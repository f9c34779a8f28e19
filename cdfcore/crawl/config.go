package crawl

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// Config is all that a Crawler is given.
type Config struct {
	// ID names the channel in the manifest and starts each of its keys.
	ID           string
	Subscription Subscription
	// Limits should start from DefaultLimits.
	Limits Limits
	Policy address.Policy
	// Journal is the crawler's own durable memory, which nothing else reads or writes. It is called
	// synchronously, must show each write at once, and is given values of at most 1.5 MiB. It holds
	// no password, but does hold cookies while an update runs.
	Journal snapshot.Store
	// Read turns the subscribed file into a channel. If nil, it is source.ReadCDF.
	Read source.Reader
	// Asker decides what a page's address means when the Subscription does not say.
	Asker source.Asker
	// Requests adjusts how the site is asked.
	Requests Requests
	// OnRequest keeps Next from starting an update that nobody has asked for. Due still tells when one is.
	OnRequest bool
	// Draws says that the host can run a page's scripts; see Result.Draw.
	Draws bool
	// PagesOnly copies the listed pages and nothing that they or the channel refer to, for a host
	// that wants only their text.
	PagesOnly bool
	// CopyPath gives a manifest entry's "copy" from its URL and Content-Type, which is "" for a
	// redirect and application/octet-stream for an answer that had none.
	CopyPath func(url, contentType string) string
	// Seed is a random number. The first one that a journal sees is kept: it picks the moments inside
	// update windows, and sets this subscription's keys apart from an earlier one's.
	Seed uint64
	// Zone is the subscriber's time zone, for schedules without TIMEZONE. If nil, it is UTC.
	Zone *time.Location
}

// Subscription is what a subscriber asked for. The host keeps it.
type Subscription struct {
	// URL may have userinfo, which is then used as the credentials and never shown.
	URL      string `json:"url"`
	Public   bool   `json:"public,omitempty"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
	// Source is text to read in place of the file at URL.
	Source string `json:"source,omitempty"`
	Overrides
}

// Requests adjusts a crawl's requests. The zero value will do.
type Requests struct {
	// Wait is left between requests to a site, as a Crawl-delay is.
	Wait time.Duration
	// Connections, unless zero, is how many requests a site gets at once.
	Connections int
	// Cookies says that the host adds the subscriber's own cookies, with which a link may sign them out.
	Cookies bool
	// IgnoreRobots passes over the robots.txt and the robots META tags of the subscribed URL's host.
	IgnoreRobots bool
}

// Overrides replace what the channel file says, within the Limits.
type Overrides = api.Overrides

// Limits bound a crawl. Whatever passes one is refused or skipped by name.
type Limits struct {
	// MaxSource bounds a channel file, feed or sitemap; MaxSources all that one update reads.
	MaxSource, MaxSources int
	// MaxBody bounds one body after decoding; past MaxScan it is not searched for links.
	MaxBody, MaxScan int
	// MaxURLs and MaxBytes bound a snapshot.
	MaxURLs, MaxBytes int
	// MaxSkips is how many skips the manifest lists; the rest are only counted.
	MaxSkips int
	// MaxNesting bounds frames within frames and imports within imports.
	MaxLevel, MaxNesting, MaxRedirects int
	InFlight                           int
	// FetchTimeout is for the host to apply.
	FetchTimeout time.Duration
	// MinInterval is the least time between updates that nobody asked for.
	MinInterval time.Duration
	// Grace is how long superseded values stay for readers who still see the older head.
	Grace time.Duration
}

// DefaultLimits are the limits on Cloudflare's free plan.
func DefaultLimits() Limits {
	const mebibyte = 1 << 20
	return Limits{
		MaxSource: 8 * mebibyte, MaxSources: 24 * mebibyte,
		MaxBody: 20 * mebibyte, MaxScan: 5 * mebibyte,
		MaxURLs: 20_000, MaxBytes: 250 * mebibyte, MaxSkips: 20_000,
		MaxLevel: cdfcore.MaxLevel, MaxNesting: 8, MaxRedirects: 10,
		InFlight: 6, FetchTimeout: 30 * time.Second,
		MinInterval: 15 * time.Minute, Grace: 15 * time.Minute,
	}
}
