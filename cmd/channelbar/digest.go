package main

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/channelbar/channelbar/cdfcore/digest"
)

type digestCommand struct {
	Sources []string `arg:"" name:"url" help:"Channels, feeds, sitemaps or pages; also local files, and folders that crawl made."`
	Format  string   `placeholder:"FORMAT" help:"csv or json. By default, json if --out is named so, and otherwise csv."`
	Out     string   `short:"o" placeholder:"FILE" help:"Replace this file whole instead of printing."`
	Limit   uint     `placeholder:"N" help:"Keep only the newest N items."`
	Due     bool     `help:"Refresh only the channels whose period has passed: their own interval, or the one from --every."`
	Every   []string `placeholder:"[URL=]PERIOD" sep:"none" help:"Set the period of all channels or of one, such as 15m or 1h. Implies --due."`
	Watch   bool     `help:"Keep running, and replace --out whenever a channel has been refreshed. Implies --due."`
	State   string   `placeholder:"DIR" env:"CHANNELBAR_DIGEST_STATE" help:"Where each channel's last good items are kept. By default, in your cache folder."`
}

// channelsAtOnce is how many providers are refreshed side by side.
const channelsAtOnce = 6

func (c *digestCommand) Run(ctx context.Context, out *bufio.Writer) error {
	write, err := c.writer()
	if err != nil {
		return err
	}
	providers, err := c.providers()
	if err != nil {
		return err
	}
	for {
		whole := c.gather(ctx, providers)
		if ctx.Err() != nil && c.Watch {
			return nil
		} else if ctx.Err() != nil {
			return errors.New("interrupted; the digest was left as it was")
		}
		missing := 0
		for _, provider := range whole.Channels {
			if provider.UpdatedAt.IsZero() {
				missing++
			}
		}
		if missing < len(providers) {
			err = writeResult(out, c.Out, func(w io.Writer) error { return write(whole, w) })
		}
		switch {
		case err != nil:
			return err
		case c.Watch:
		case missing == len(providers):
			return couldNotRun
		case missing > 0:
			return foundFaults
		default:
			return nil
		}
		next := slices.MinFunc(providers, func(a, b *provider) int { return a.due.Compare(b.due) })
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Until(next.due)):
		}
	}
}

func (c *digestCommand) writer() (func(digest.Digest, io.Writer) error, error) {
	if c.Watch && c.Out == "" {
		return nil, errors.New("--watch needs --out, the file to keep up to date")
	}
	switch format := strings.ToLower(c.Format); {
	case format == "json" || format == "" && strings.EqualFold(filepath.Ext(c.Out), ".json"):
		return digest.Digest.WriteJSON, nil
	case format == "csv" || format == "":
		return digest.Digest.WriteCSV, nil
	}
	return nil, fmt.Errorf("%q is not a digest format; use csv or json", c.Format)
}

func (c *digestCommand) providers() (providers []*provider, err error) {
	for _, name := range c.Sources {
		if err := refuseOverwrite(name, c.Out); err != nil {
			return nil, err
		}
		name = withScheme(name)
		next := &provider{input: input{name: name}, onlyWhenDue: c.Due || c.Watch || len(c.Every) > 0}
		if slices.ContainsFunc(providers, func(p *provider) bool { return p.String() == next.String() }) {
			continue
		}
		if isURL(name) {
			if next.dir, err = c.stateFor(name); err != nil {
				return nil, err
			}
		}
		providers = append(providers, next)
	}
	// A period for one channel outranks a period for all, in whichever order they come.
	for _, setting := range c.Every {
		cut := strings.LastIndexByte(setting, '=')
		period, err := time.ParseDuration(setting[cut+1:])
		if err != nil || period <= 0 {
			return nil, fmt.Errorf("--every needs a period such as 15m or 1h, not %q", setting[cut+1:])
		}
		named := input{name: setting[:max(cut, 0)]}.String()
		found := false
		for _, provider := range providers {
			if provider.String() == named || cut < 0 && provider.period == 0 {
				provider.period, found = period, true
			}
		}
		if cut >= 0 && !found {
			return nil, fmt.Errorf("--every names %s, which is not one of the channels", named)
		}
	}
	return providers, nil
}

// stateFor makes the folder that a URL is crawled into. It is private, as the channel may be.
func (c *digestCommand) stateFor(url string) (string, error) {
	if c.State == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("there is no cache folder to keep the items in (%w); name one with --state", err)
		}
		c.State = filepath.Join(cache, "channelbar", "digest")
	}
	sum := sha256.Sum256([]byte(url))
	dir := filepath.Join(c.State, hex.EncodeToString(sum[:12]))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("the items cannot be kept (%w); name another folder with --state", err)
	}
	return dir, nil
}

func (c *digestCommand) gather(ctx context.Context, providers []*provider) digest.Digest {
	var group errgroup.Group
	group.SetLimit(channelsAtOnce)
	parts := make([]digest.Digest, len(providers))
	for i, provider := range providers {
		group.Go(func() error {
			parts[i] = provider.headlines(ctx)
			return nil
		})
	}
	_ = group.Wait()
	whole := digest.Merge(parts...)
	if c.Limit > 0 {
		whole = whole.Newest(int(c.Limit))
	}
	return whole
}
