package native

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/native/internal/jobs"
)

// Folder is a finished crawl on disk. It is the snapshot.Getter for its own Snapshot, which gives
// the channel, the manifest, and each file's headers and body as they were received. It is safe for
// concurrent use.
type Folder struct {
	Dir string
	// ID names the channel in its manifest and its keys.
	ID       string
	Head     *snapshot.Head
	Snapshot *snapshot.Snapshot
}

// OpenFolder reads a folder that Crawl made. For any other it gives ErrNoCopy.
func OpenFolder(dir string) (*Folder, error) {
	var head *snapshot.Head
	found, err := stateOf(dir).readLabel()
	if err == nil {
		head, err = snapshot.ReadHead(stateOf(dir).snapshots(), found.id())
	}
	if errors.Is(err, snapshot.ErrMissing) {
		err = ErrNoCopy
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return &Folder{Dir: dir, ID: found.id(), Head: head, Snapshot: head.Current}, nil
}

// Get implements snapshot.Getter.
func (f *Folder) Get(key string) ([]byte, error) { return stateOf(f.Dir).snapshots().Get(key) }

// GetRange implements snapshot.RangeGetter.
func (f *Folder) GetRange(key string, offset, length int) ([]byte, error) {
	return stateOf(f.Dir).snapshots().GetRange(key, offset, length)
}

// CacheDir is a place, which may not exist yet, for what can be made again from the snapshots.
func (f *Folder) CacheDir() string { return stateOf(f.Dir).Within("cache").Dir }

// Restore writes one of the folder's snapshots into a new folder, whose index.html opens in a
// browser. That folder has no history, and is not updated.
func (f *Folder) Restore(ctx context.Context, earlier *snapshot.Snapshot, dir string) error {
	if err := checkVacant(dir); err != nil {
		return err
	}
	manifestJSON, err := earlier.ManifestJSON(f)
	if err != nil {
		return err
	}
	outcome, err := readManifest(bytes.NewReader(manifestJSON), true)
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return err
	}
	visible, err := openTree(dir, stateOf(f.Dir).snapshots(), earlier)
	if err != nil {
		return err
	}
	defer visible.close()
	if err := visible.writeFiles(ctx, visible.files, (*writer).create); err != nil {
		return err
	}
	return visible.writeOwnFiles(outcome.Manifest.Skipped, bytes.NewBuffer(manifestJSON))
}

// Manage lets change act on a folder's crawler, to edit its history, and brings the folder into line
// with the result. It makes no request.
func Manage(ctx context.Context, dir string, change func(*crawl.Crawler) error) error {
	opened, err := OpenFolder(dir)
	if err != nil {
		return err
	}
	url, options, err := Remembered(dir)
	if err != nil {
		return err
	}
	config, err := options.config(url)
	if err != nil {
		return err
	}
	folder, err := claim(dir, url)
	if err != nil {
		return err
	}
	defer folder.close()
	config.ID, config.Journal = opened.ID, folder.journal()
	crawler, err := crawl.Open(config)
	if err == nil {
		err = change(crawler)
	}
	if err != nil {
		return err
	}
	running := jobs.New(ctx, nil, folder.snapshots())
	defer running.Close()
	run := newRun(crawler, running)
	run.Room.Fetches = 0
	if err := errors.Join(run.Do(ctx), os.RemoveAll(opened.CacheDir())); err != nil {
		return err
	}
	return folder.catchUp(ctx, crawler.Head())
}
