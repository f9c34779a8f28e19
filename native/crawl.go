// Package native runs Channelbar's crawl on an ordinary machine: over HTTP, into a folder.
//
// [Crawl] makes or updates a copy that opens in a browser with no server, [OpenFolder] reads one
// back, and [Fetch] gets a single file under the same rules about addresses.
package native

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/driver"
	"github.com/channelbar/channelbar/native/internal/jobs"
	"github.com/channelbar/channelbar/native/internal/render"
	"github.com/channelbar/channelbar/native/internal/web"
)

// longestWait is how long a site may ask the crawl to stand still. Past it, the crawl stops and says
// so, and a later run goes on.
const longestWait = 2 * time.Minute

// ErrNotDue is Crawl's answer to Options.OnlyIfDue when the schedule calls for no update.
var ErrNotDue = errors.New("no update is due")

// Outcome is a finished update.
type Outcome struct {
	// Status.LastError, if any, tells of single files that could not be had.
	Status   crawl.Status
	Manifest *snapshot.Manifest
	// Counts has the number of entries in each state. One that changed where no reader sees it
	// counts as unchanged.
	Counts map[snapshot.State]int
}

// UpdateError means that the channel could not be updated, or that its update is held. An earlier
// copy is as it was.
type UpdateError struct{ Status crawl.Status }

func (e *UpdateError) Error() string { return cmp.Or(e.Status.Waiting, e.Status.LastError) }

// Crawl copies the channel at a URL into a folder, or updates the copy there. Afterwards the
// folder's index.html opens in a browser. A crawl that was cancelled goes on where it stopped.
func Crawl(ctx context.Context, url, dir string, options Options) (*Outcome, error) {
	u, err := newUpdate(url, dir, options)
	if err != nil {
		return nil, err
	}
	defer u.folder.close()
	crawler, err := u.run(ctx)
	if err != nil {
		return nil, err
	}
	status, head := u.status(crawler), crawler.Head()
	manifest, updated := manifestOf(crawler)
	if !updated {
		// An earlier run may have been stopped after its crawl, and its files need no site.
		return nil, errors.Join(&UpdateError{Status: status}, u.folder.catchUp(ctx, head))
	}
	outcome, err := u.folder.show(ctx, head.Current, manifest, options.Brief)
	if err != nil {
		return nil, fmt.Errorf("%s could not be written: %w", dir, err)
	}
	outcome.Status = status
	return outcome, nil
}

// DryRun reads a site's pages and style sheets to find what Crawl would copy, and keeps nothing.
// Other files are asked for but not downloaded, so their sizes are zero.
func DryRun(ctx context.Context, url string, options Options) (*Outcome, error) {
	dir, err := os.MkdirTemp("", "channelbar-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	u, err := newUpdate(url, dir, options)
	if err != nil {
		return nil, err
	}
	defer u.folder.close()
	u.client.TextOnly = true
	crawler, err := u.run(ctx)
	if err != nil {
		return nil, err
	}
	status := u.status(crawler)
	manifest, updated := manifestOf(crawler)
	if !updated {
		return nil, &UpdateError{Status: status}
	}
	outcome, err := u.folder.stageManifest(manifest, false)
	if err == nil {
		outcome.Status = status
	}
	return outcome, err
}

// update is one run of a folder's crawl.
type update struct {
	options Options
	config  crawl.Config
	client  web.Options
	folder  *lockedFolder
	// noBrowser is why pages that needed drawing could not be drawn.
	noBrowser error
}

// newUpdate touches the folder only once the options have proved usable.
func newUpdate(url, dir string, options Options) (u *update, err error) {
	u = &update{options: options}
	if u.config, err = options.config(url); err != nil {
		return nil, err
	}
	address := u.config.Subscription.Address()
	if u.client, err = options.Requests.clientOptions(address); err != nil {
		return nil, err
	}
	u.config.Requests.Cookies = len(u.client.Secrets.Cookies) > 0 || u.client.Secrets.Header.Get("Cookie") != ""
	if u.folder, err = claim(dir, address.String()); err != nil {
		return nil, err
	}
	u.config.ID, u.config.Journal = u.folder.label.id(), u.folder.journal()
	u.client.Stall, u.client.SpoolFrom, u.client.SpoolDir = u.config.Limits.FetchTimeout, u.config.Limits.MaxScan, u.folder.scratch().Dir
	return u, nil
}

// ask opens the crawler, and asks it for an update.
func (u *update) ask(ctx context.Context) (*crawl.Crawler, error) {
	if err := u.folder.remember(u.options); err != nil {
		return nil, err
	}
	crawler, err := crawl.Open(u.config)
	if err != nil {
		return nil, err
	}
	if u.options.OnlyIfDue && !crawler.Due(time.Now()) {
		return nil, cmp.Or(u.folder.catchUp(ctx, crawler.Head()), ErrNotDue)
	}
	if err = crawler.Refresh(u.options.Force); err == nil && u.options.Accept {
		err = crawler.Accept()
	}
	return crawler, err
}

func (u *update) run(ctx context.Context) (*crawl.Crawler, error) {
	crawler, err := u.ask(ctx)
	if err != nil {
		return nil, err
	}
	client := web.NewClient(u.client)
	defer client.Close()
	var fetcher jobs.Fetcher = client
	if u.config.Draws {
		renderer := render.Open(u.config, client, u.folder.snapshots())
		defer func() {
			u.noBrowser = renderer.Trouble()
			renderer.Close()
		}()
		fetcher = renderer
	}
	running := jobs.New(ctx, fetcher, u.folder.snapshots())
	defer running.Close()
	u.folder.downloads = downloads{Jobs: running, bodies: map[[sha256.Size]byte][]byte{}}
	run := newRun(crawler, &u.folder.downloads)
	run.MaxScan = u.config.Limits.MaxScan
	if u.options.Progress != nil {
		run.Progress = func() { u.options.Progress(crawler.Status()) }
	}
	return crawler, run.Do(ctx)
}

func (u *update) status(crawler *crawl.Crawler) crawl.Status {
	status := crawler.Status()
	if u.noBrowser != nil {
		status.Notices = append(slices.Clip(status.Notices), u.noBrowser.Error()+".")
	}
	return status
}

func newRun(crawler *crawl.Crawler, running driver.Jobs) *driver.Run {
	return &driver.Run{
		Crawler:         func() *crawl.Crawler { return crawler },
		Jobs:            running,
		Now:             time.Now,
		Room:            crawl.Unlimited,
		LongestWait:     longestWait,
		CheckpointEvery: 5 * time.Second,
		// Unlike a network's faults, a full or read-only disk will not mend in a moment.
		Stored: func(_ snapshot.Op, err error) error { return err },
	}
}
