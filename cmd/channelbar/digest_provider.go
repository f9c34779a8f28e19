package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/native"
)

// provider is one channel of a digest.
type provider struct {
	input
	// dir is where a URL is crawled to. The crawl keeps the last good copy when the site is down.
	dir string
	// period, unless zero, replaces the channel's own interval.
	period      time.Duration
	onlyWhenDue bool

	last     digest.Digest
	interval time.Duration
	due      time.Time
}

// headlines refreshes the provider if it is due, and gives its last good items.
func (p *provider) headlines(ctx context.Context) digest.Digest {
	if p.due.IsZero() && p.onlyWhenDue && p.dir != "" && p.readCopy(p.dir) == nil {
		// A run from cron comes a moment short of a whole period after the last one ended.
		p.due = p.last.Channels[0].UpdatedAt.Add(p.every() - p.every()/10)
	}
	if time.Now().Before(p.due) {
		return p.last
	}
	started := time.Now()
	if err := p.refresh(ctx); err != nil && ctx.Err() == nil {
		p.fail(err)
	}
	p.due = started.Add(p.every())
	return p.last
}

func (p *provider) every() time.Duration {
	return cmp.Or(p.period, max(p.interval, crawl.DefaultLimits().MinInterval))
}

func (p *provider) refresh(ctx context.Context) error {
	switch {
	case p.dir != "":
		options := native.Options{Read: readHeadlines, PagesOnly: true, Overrides: crawl.Overrides{Level: new(0)}}
		if _, err := native.Crawl(ctx, p.name, p.dir, options); err != nil {
			_ = p.readCopy(p.dir) // There is none if the provider has never been up.
			return err
		}
		return p.readCopy(p.dir)
	case isFolder(p.name):
		return p.readCopy(p.name)
	}
	result, err := readFlags{}.importAny(ctx, p.input, false)
	if err == nil {
		p.take(digest.Provider{URL: filepath.ToSlash(p.name), UpdatedAt: time.Now()}, result.Channel, nil)
	}
	return err
}

func (p *provider) readCopy(dir string) error {
	copied, err := openCopy(dir, "")
	if err != nil {
		return err
	}
	// An update that finds no change publishes nothing, but does write the manifest.
	checked := copied.Snapshot.CrawledAt
	if info, err := os.Stat(filepath.Join(dir, native.ManifestName)); err == nil {
		checked = info.ModTime()
	}
	p.take(digest.Provider{URL: copied.Snapshot.URL, UpdatedAt: checked}, copied.channel, copied.pages)
	for i := range p.last.Items {
		if item := &p.last.Items[i]; dir == p.dir {
			item.Copy = ""
		} else if item.Copy != "" {
			item.Copy = filepath.ToSlash(filepath.Clean(dir)) + "/" + item.Copy
		}
	}
	return copied.pages.Err()
}

func (p *provider) take(about digest.Provider, channel *cdfcore.Channel, pages digest.Pages) {
	about.UpdatedAt = about.UpdatedAt.UTC().Truncate(time.Second)
	p.last, p.interval = digest.Gather(about, channel, pages), channel.Schedule.Effective().Interval
}

func (p *provider) fail(err error) {
	if len(p.last.Channels) == 0 {
		p.last.Channels = []digest.Provider{{URL: p.String()}}
	}
	about := &p.last.Channels[0]
	about.Error = err.Error()
	if about.UpdatedAt.IsZero() {
		tell(fmt.Sprintf("%s has no items in the digest: %v", p.input, err))
	} else {
		tell(fmt.Sprintf("%s keeps its items of %s: %v", p.input, about.UpdatedAt.Format(time.RFC3339), err))
	}
}

// readHeadlines has the crawl fetch only the pages whose text the digest will use.
func readHeadlines(file *source.File, origin source.Origin) (*source.Reading, error) {
	reading, err := importer.ForCrawl(file, origin)
	if err != nil {
		return nil, err
	}
	wanted := digest.Wanted(reading.Channel)
	for node := range reading.Channel.All {
		if !wanted[digest.PublicURL(node.URL)] {
			node.Precache = cdfcore.PrecacheNo
			delete(reading.StandIns, node.URL)
		}
	}
	return reading, nil
}
