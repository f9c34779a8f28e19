package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/native"
)

// crawlJob is the crawl of one folder, for crawl and update alike.
type crawlJob struct {
	url, dir string
	// options start as those that the folder remembers.
	options           native.Options
	flags             *crawlFlags
	dryRun, onlyIfDue bool
}

func (j *crawlJob) run(ctx context.Context, out *bufio.Writer) (err error) {
	if j.options, err = j.flags.over(j.options); err != nil {
		return err
	}
	j.options.Read, j.options.Asker, j.options.Brief, j.options.OnlyIfDue = importer.ForCrawl, source.CommandLine, true, j.onlyIfDue
	named := j.options.Username != ""
	if named {
		j.options.Password = os.Getenv(passwordVariable)
	}
	if named && j.options.Password == "" {
		if err := askForLogin(ctx, j.url, &j.options); err != nil {
			return err
		}
	}
	outcome, err := j.crawl(ctx)
	var hint error
	if needsLogin(outcome, err) && !named {
		if hint = askForLogin(ctx, j.url, &j.options); hint == nil {
			outcome, err = j.crawl(ctx)
		}
	}
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted; run the same command again to go on")
	} else if err != nil {
		return errors.Join(j.explain(err), hint)
	}
	if trouble := outcome.Status.LastError; trouble != "" && outcome.Manifest.Totals.Entries == 0 {
		return errors.Join(errors.New(trouble), hint)
	} else if trouble != "" {
		complain(errors.Join(errors.New(trouble), hint))
	}
	j.report(out, outcome)
	return nil
}

func (j *crawlJob) crawl(ctx context.Context) (*native.Outcome, error) {
	options := j.options
	if !j.flags.Quiet && term.IsTerminal(int(os.Stderr.Fd())) {
		bar := progressbar.NewOptions(1,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionShowCount(),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetWidth(30),
		)
		defer func() { _ = bar.Clear() }()
		options.Progress = drawProgress(bar)
	}
	if j.dryRun {
		return native.DryRun(ctx, j.url, options)
	}
	return native.Crawl(ctx, j.url, j.dir, options)
}

func drawProgress(bar *progressbar.ProgressBar) func(crawl.Status) {
	var drawn time.Time
	return func(status crawl.Status) {
		if time.Since(drawn) < 80*time.Millisecond && status.Waiting == "" {
			return
		}
		drawn = time.Now()
		// More URLs may yet be found, and a bar that has once been full is never drawn again.
		bar.ChangeMax(max(status.Progress.Total, status.Progress.Done+1))
		if status.Waiting != "" {
			bar.Describe("Waiting for the site")
		} else {
			bar.Describe(fmt.Sprintf("Copying %8s", words.Size(status.Progress.Bytes)))
		}
		_ = bar.Set(status.Progress.Done)
	}
}
