package native

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// policy lets whoever runs the program name a local host. What that host links to gains nothing.
var policy = address.Policy{AllowLocal: true}

// Options adjust a crawl. The zero value will do. The folder remembers those with a name in JSON,
// less their secrets, for Remembered.
type Options struct {
	// Username and Password are for a channel behind Basic authentication.
	Username string `json:"username,omitempty"`
	Password string `json:"-"`
	// Source is text to read in place of the file at the URL: a CDF that is not published yet.
	// SourceFile names a file that holds it.
	Source     string `json:"-"`
	SourceFile string `json:"sourceFile,omitempty"`
	// Overrides say what the address means, replace the channel's own depth, and cap its size.
	Overrides crawl.Overrides `json:"overrides,omitzero"`
	Requests  Requests        `json:"requests,omitzero"`
	// PagesOnly leaves out images, style sheets and the other parts of pages.
	PagesOnly bool `json:"pagesOnly,omitzero"`
	// Limits are DefaultLimits if zero.
	Limits crawl.Limits `json:"-"`
	// Read makes a channel of the file at the URL. If nil, that must be a CDF.
	Read source.Reader `json:"-"`
	// Asker decides what a page's address means when the Overrides do not say.
	Asker source.Asker `json:"-"`

	// Force downloads everything again, whatever LASTMOD and the validators say.
	Force bool `json:"-"`
	// Accept publishes the update even if it would be held.
	Accept bool `json:"-"`
	// OnlyIfDue gives ErrNotDue unless the channel's schedule calls for an update.
	OnlyIfDue bool `json:"-"`
	// Brief leaves the entries out of the Outcome's manifest, of which there may be a million.
	Brief bool `json:"-"`
	// Progress is called often, from the goroutine that called Crawl.
	Progress func(crawl.Status) `json:"-"`
}

// DefaultLimits are the crawl's own, raised to what a machine can hold.
func DefaultLimits() crawl.Limits {
	const mebibyte = 1 << 20
	limits := crawl.DefaultLimits()
	limits.MaxURLs, limits.MaxBytes = 1_000_000, min(1<<40, math.MaxInt)
	limits.MaxBody, limits.MaxScan = 200*mebibyte, 20*mebibyte
	limits.MaxSource, limits.MaxSources = 50*mebibyte, 200*mebibyte
	return limits
}

// config lacks the ID and the Journal, which are the folder's.
func (o Options) config(url string) (crawl.Config, error) {
	limits := cmp.Or(o.Limits, DefaultLimits())
	// No reader of a folder lags behind its head.
	limits.Grace = 0
	limits.InFlight = max(limits.InFlight, o.Requests.Connections)
	config := crawl.Config{
		Subscription: crawl.Subscription{URL: url, Username: o.Username, Password: o.Password, Source: o.Source, Overrides: o.Overrides},
		Limits:       limits,
		Policy:       policy,
		Read:         o.Read,
		Asker:        o.Asker,
		Requests:     crawl.Requests{Wait: o.Requests.Wait, Connections: o.Requests.Connections, IgnoreRobots: o.Requests.IgnoreRobots},
		PagesOnly:    o.PagesOnly,
		OnRequest:    true,
		CopyPath:     replay.FileName,
		Seed:         rand.Uint64(),
		Zone:         time.Local,
	}
	config.Draws = !o.PagesOnly && o.Overrides.Render != "never"
	if o.SourceFile != "" {
		data, err := readFile(o.SourceFile, cdfcore.MaxSize)
		if err != nil {
			return config, err
		}
		file, err := cdfcore.Read(data, cdfcore.Options{URL: config.Subscription.Address().String()})
		if err != nil {
			return config, fmt.Errorf("%s: %w", o.SourceFile, err)
		} else if file.Channel == nil {
			return config, fmt.Errorf("%s holds no channel", o.SourceFile)
		}
		config.Subscription.Source = string(cdfcore.Write(file.Channel))
	}
	return config, crawl.Check(config.Subscription, config.Limits, config.Policy)
}

// StandInAddress puts an unpublished file on the site of its first page. It is "" if no page
// has a whole URL.
func StandInAddress(channel *cdfcore.Channel) string {
	for node := range channel.All {
		if page, err := weburl.Parse(node.URL); err == nil && page.IsWeb() {
			return page.Origin() + "/unpublished.cdf"
		}
	}
	return ""
}

func readFile(name string, limit int) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
	}
	return data, err
}
