package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/native"
)

type crawlCommands struct {
	Crawl crawlCommand `cmd:"" help:"Copy a channel, feed or site into a folder, or update the copy."`
}

type crawlCommand struct {
	URL     string `arg:"" help:"The address of a CDF, a feed, a sitemap or a page."`
	Out     string `required:"" placeholder:"DIR" help:"The folder to make or update."`
	Level   *int   `placeholder:"N" help:"Follow links this deep from each listed page, whatever LEVEL says."`
	MaxSize string `placeholder:"SIZE" help:"Store no more than this, such as 200MB."`
	Force   bool   `help:"Download everything again, ignoring LASTMOD and validators."`
	User    string `placeholder:"NAME" help:"Log in with this name. The password is asked for, or taken from CHANNELBAR_PASSWORD."`
	Quiet   bool   `short:"q" help:"Print only problems."`
}

func (c *crawlCommand) Run(ctx context.Context, out *bufio.Writer) error {
	if !strings.Contains(c.URL, "://") {
		return fmt.Errorf("crawl needs an address that starts with http:// or https://, not %q", c.URL)
	}
	// A crawl keeps little and discards much, so by default the collector would hardly rest.
	debug.SetGCPercent(250)
	options, err := c.options()
	if err != nil {
		return err
	}
	if c.User != "" && options.Password == "" {
		if err := askForLogin(ctx, c.URL, &options); err != nil {
			return err
		}
	}
	outcome, err := c.crawl(ctx, options)
	var hint error
	if needsLogin(outcome, err) && c.User == "" {
		if hint = askForLogin(ctx, c.URL, &options); hint == nil {
			outcome, err = c.crawl(ctx, options)
		}
	}
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted; run the same command again to go on")
	} else if err != nil {
		return errors.Join(err, hint)
	}
	if trouble := outcome.Status.LastError; trouble != "" && len(outcome.Manifest.Entries) == 0 {
		return errors.Join(errors.New(trouble), hint)
	} else if trouble != "" {
		complain(errors.Join(errors.New(trouble), hint))
	}
	if !c.Quiet {
		c.summarize(out, outcome)
	}
	return nil
}

func (c *crawlCommand) options() (native.Options, error) {
	options := native.Options{Username: c.User, Force: c.Force, Read: importer.ForCrawl, Overrides: crawl.Overrides{Level: c.Level}}
	if c.User != "" {
		options.Password = os.Getenv(passwordVariable)
	}
	if c.MaxSize != "" {
		size, err := humanize.ParseBytes(c.MaxSize)
		if err != nil || size == 0 {
			return options, fmt.Errorf("--max-size needs a size such as 200MB, not %q", c.MaxSize)
		}
		options.Overrides.MaxBytes = int(min(size, math.MaxInt))
	}
	return options, nil
}

func (c *crawlCommand) crawl(ctx context.Context, options native.Options) (*native.Outcome, error) {
	if !c.Quiet && term.IsTerminal(int(os.Stderr.Fd())) {
		bar := progressbar.NewOptions(1,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionShowCount(),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetWidth(30),
		)
		defer func() { _ = bar.Clear() }()
		var drawn time.Time
		options.Progress = func(status crawl.Status) {
			if time.Since(drawn) < 80*time.Millisecond && status.Waiting == "" {
				return
			}
			drawn = time.Now()
			// More URLs may yet be found, and a bar that has once been full is never drawn again.
			bar.ChangeMax(max(status.Progress.Total, status.Progress.Done+1))
			if status.Waiting != "" {
				bar.Describe("Waiting for the site")
			} else {
				bar.Describe(fmt.Sprintf("Copying %8s", humanize.IBytes(uint64(status.Progress.Bytes))))
			}
			_ = bar.Set(status.Progress.Done)
		}
	}
	return native.Crawl(ctx, c.URL, c.Out, options)
}

func (c *crawlCommand) summarize(out *bufio.Writer, outcome *native.Outcome) {
	manifest := outcome.Manifest
	states := map[snapshot.State]int{"removed": len(manifest.Removed)}
	for _, entry := range manifest.Entries {
		states[entry.State]++
	}
	fmt.Fprintf(out, "%s: %s, %s%s\n", lint.Printable(cmp.Or(manifest.Title, manifest.URL)),
		english.Plural(manifest.Totals.Entries, "file", ""), humanize.IBytes(uint64(manifest.Totals.Bytes)), listCounts(" (%s)", states))
	fmt.Fprint(out, listCounts("Left out: %s; see "+native.ManifestName+"\n", manifest.SkippedCounts))
	if outcome.Status.MovedTo != "" {
		fmt.Fprintf(out, "The channel says that it has moved to %s\n", lint.Printable(outcome.Status.MovedTo))
	}
	fmt.Fprintf(out, "Open %s\n", filepath.Join(c.Out, replay.FrontPageName))
}

// listCounts puts counts such as "3 changed, 1 new" in the format, and is empty if all are zero.
func listCounts[Name ~string](format string, counts map[Name]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if counts[name] > 0 {
			parts = append(parts, humanize.Comma(int64(counts[name]))+" "+string(name))
		}
	}
	if parts == nil {
		return ""
	}
	return fmt.Sprintf(format, strings.Join(parts, ", "))
}
