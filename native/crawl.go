package native

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// Options adjust a crawl. The zero value will do.
type Options struct {
	// Username and Password are for a channel behind Basic authentication. They are never stored.
	Username, Password string
	// Source is text to read in place of the file at the URL: a CDF that is not published yet.
	Source string
	// Overrides replace the channel's own depth, and cap its size.
	Overrides crawl.Overrides
	// Limits are DefaultLimits if zero.
	Limits crawl.Limits
	// PagesOnly leaves out images, style sheets and the other parts of pages.
	PagesOnly bool
	// Force downloads everything again, whatever LASTMOD and the validators say.
	Force bool
	// Read makes a channel of the file at the URL. If nil, that must be a CDF.
	Read source.Reader
	// Progress is called often, from the goroutine that called Crawl.
	Progress func(crawl.Status)
}

// DefaultLimits are the crawl's own, with room for 2 GiB.
func DefaultLimits() crawl.Limits {
	limits := crawl.DefaultLimits()
	limits.MaxBytes = 2<<30 - 1
	return limits
}

// Outcome is a finished update.
type Outcome struct {
	// Status.LastError, if any, tells of single files that could not be had.
	Status   crawl.Status
	Manifest *snapshot.Manifest
}

// UpdateError means that the channel could not be updated. An earlier copy is as it was.
type UpdateError struct{ Status crawl.Status }

func (e *UpdateError) Error() string { return cmp.Or(e.Status.Waiting, e.Status.LastError) }

// Crawl copies the channel at a URL into a folder, or updates the copy there. Afterwards the
// folder's index.html opens in a browser. A crawl that was cancelled goes on where it stopped.
func Crawl(ctx context.Context, url, dir string, options Options) (*Outcome, error) {
	config := options.config(url)
	if err := crawl.Check(config.Subscription, config.Limits, config.Policy); err != nil {
		return nil, err
	}
	address := config.Subscription.Address()
	held, locked, err := claim(dir, address.String())
	if err != nil {
		return nil, err
	}
	defer locked.Close()
	state := stateStore(dir)
	state.durable = hasCopy(state, held)
	config.ID, config.Journal = held.id(), state.journal()
	crawler, err := crawl.Open(config)
	if err != nil {
		return nil, err
	}

	client := NewClient(address)
	client.Timeout = config.Limits.FetchTimeout
	defer client.Close()
	host := host{crawler: crawler, client: client, store: state.snapshots(), progress: options.Progress}
	if err := crawler.Refresh(options.Force); err != nil {
		return nil, err
	}
	if err := host.run(ctx); err != nil {
		return nil, err
	}

	return conclude(crawler, &tree{dir: dir, state: state, label: held})
}

func conclude(crawler *crawl.Crawler, visible *tree) (*Outcome, error) {
	status, head, manifest := crawler.Status(), crawler.Head(), bytes.Join(crawler.Manifest(), nil)
	if len(manifest) > 0 {
		parsed, err := visible.update(head.Current, manifest)
		if err != nil {
			return nil, fmt.Errorf("%s could not be written: %w", visible.dir, err)
		}
		return &Outcome{Status: status, Manifest: parsed}, nil
	}
	var err error
	if head != nil && head.Current.ID != visible.label.Snapshot {
		// An earlier run was stopped after its crawl, and its files can be written without the site.
		if manifest, err = head.Current.ManifestJSON(visible.state.snapshots()); err == nil {
			_, err = visible.update(head.Current, manifest)
		}
	}
	return nil, errors.Join(&UpdateError{Status: status}, err)
}

func (o Options) config(url string) crawl.Config {
	limits := cmp.Or(o.Limits, DefaultLimits())
	// Nobody reads an older snapshot of a folder, and no schedule may start a second update.
	limits.Grace, limits.MinInterval = 0, 365*24*time.Hour
	return crawl.Config{
		Subscription: crawl.Subscription{URL: url, Username: o.Username, Password: o.Password, Source: o.Source, Overrides: o.Overrides},
		Limits:       limits,
		Policy:       policy,
		Read:         o.Read,
		PagesOnly:    o.PagesOnly,
		CopyPath:     replay.FileName,
		Seed:         rand.Uint64(),
		Zone:         time.Local,
	}
}
