package native

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"

	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/native/internal/disk"
)

// lockedFolder is a folder that no other crawl can change until it is closed.
type lockedFolder struct {
	dir string
	state
	label     *label
	lock      io.Closer
	downloads downloads
}

// claim readies a folder for a crawl of the URL.
func claim(dir, url string) (*lockedFolder, error) {
	f := &lockedFolder{dir: dir, state: stateOf(dir)}
	if _, err := os.Stat(f.Dir); err != nil {
		if err := checkVacant(dir); err != nil {
			return nil, err
		}
	}
	// The journal holds cookies while an update runs.
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		err = errors.Join(os.MkdirAll(f.snapshots().Dir, 0o700), os.MkdirAll(f.journal().Dir, 0o700))
	}
	if err != nil {
		return nil, err
	}
	if f.lock, err = disk.Lock(f.Path("lock")); errors.Is(err, disk.ErrLocked) {
		return nil, fmt.Errorf("%s: another crawl is updating this folder", dir)
	} else if err != nil {
		return nil, err
	}
	if err := errors.Join(f.takeFor(url), empty(f.scratch())); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", dir, err), f.lock.Close())
	}
	return f, nil
}

func checkVacant(dir string) error {
	for _, name := range []string{replay.FrontPageName, replay.NotStoredName, ManifestName, "http", "https"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s already has its own %s, which a copy would overwrite; choose another folder", dir, name)
		}
	}
	return nil
}

func (f *lockedFolder) takeFor(url string) (err error) {
	switch f.label, err = f.readLabel(); {
	case errors.Is(err, ErrNoCopy):
	case err != nil:
		return err
	case f.label.URL == url:
		f.Durable = f.hasCopy(f.label)
		return f.migrate()
	case f.hasCopy(f.label):
		return fmt.Errorf("it holds a copy of %s; choose another folder for %s", f.label.URL, url)
	default:
		// What a crawl of a mistyped address left behind is of no use.
		if err := errors.Join(empty(f.snapshots()), empty(f.journal())); err != nil {
			return err
		}
	}
	f.label = &label{Version: folderVersion, URL: url}
	return f.writeLabel(f.label)
}

func empty(store disk.Store) error {
	return errors.Join(os.RemoveAll(store.Dir), os.Mkdir(store.Dir, 0o700))
}

func (f *lockedFolder) remember(o Options) error {
	kept := Options{Username: o.Username, SourceFile: absolute(o.SourceFile), Overrides: o.Overrides, Requests: o.Requests.toRemember(), PagesOnly: o.PagesOnly}
	if reflect.DeepEqual(kept, f.label.Options) {
		return nil
	}
	f.label.Options = kept
	return f.writeLabel(f.label)
}

func (f *lockedFolder) close() {
	_ = os.RemoveAll(f.scratch().Dir)
	_ = f.lock.Close()
}
