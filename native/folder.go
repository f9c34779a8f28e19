package native

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// ManifestName is the manifest's file in a folder.
const ManifestName = "manifest.json"

const (
	// stateName is the hidden folder with the bodies as they were received and the crawl's journal.
	// Everything else in a folder is made from it.
	stateName = ".channelbar"
	labelKey  = "folder.json"

	folderVersion = 1
)

// ErrNoCopy means that a folder holds no finished crawl.
var ErrNoCopy = errors.New("the folder holds no copy of a channel")

var errBusy = errors.New("another crawl is updating this folder")

// label says what a folder holds.
type label struct {
	Version int    `json:"version"`
	URL     string `json:"url"`
	// Snapshot is the one that the visible files were last made to match.
	Snapshot string `json:"snapshot,omitempty"`
	// Files has each name that may be on disk, with a stamp of what it was made from. The stamp is
	// empty while the file may be half written.
	Files map[string]string `json:"files,omitempty"`
}

func (l *label) id() string {
	hash := sha256.Sum256([]byte(l.URL))
	return hex.EncodeToString(hash[:8])
}

func stateStore(dir string) diskStore { return diskStore{dir: filepath.Join(dir, stateName)} }

func (s diskStore) within(name string) diskStore {
	s.dir = filepath.Join(s.dir, name)
	return s
}

func (s diskStore) snapshots() diskStore { return s.within("snapshots") }
func (s diskStore) journal() diskStore   { return s.within("journal") }

func readLabel(state diskStore) (*label, error) {
	data, err := state.Get(labelKey)
	if err != nil {
		return nil, err
	}
	found := new(label)
	return found, snapshot.DecodeVersioned(data, folderVersion, found)
}

func (l *label) write(state diskStore) error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return state.Put(labelKey, data)
}

// claim readies a folder for a crawl of the URL, and keeps other crawls out until the lock is closed.
func claim(dir, url string) (found *label, locked io.Closer, err error) {
	state := stateStore(dir)
	if _, err := os.Stat(state.dir); err != nil {
		for _, name := range []string{replay.FrontPageName, replay.NotStoredName, ManifestName, "http", "https"} {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return nil, nil, fmt.Errorf("%s already has its own %s, which a copy would overwrite; choose another folder", dir, name)
			}
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, nil, err
	}
	// The journal holds cookies while an update runs.
	if err := errors.Join(os.MkdirAll(state.snapshots().dir, 0o700), os.MkdirAll(state.journal().dir, 0o700)); err != nil {
		return nil, nil, err
	}
	held, err := lock(state.path("lock"))
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", dir, err)
	}
	if found, err = labelFor(state, url); err != nil {
		return nil, nil, errors.Join(fmt.Errorf("%s: %w", dir, err), held.Close())
	}
	return found, held, nil
}

func labelFor(state diskStore, url string) (*label, error) {
	found, err := readLabel(state)
	switch {
	case errors.Is(err, snapshot.ErrMissing):
	case err != nil || found.URL == url:
		return found, err
	case hasCopy(state, found):
		return nil, fmt.Errorf("it holds a copy of %s; choose another folder for %s", found.URL, url)
	}
	// What a crawl of a mistyped address left behind is of no use.
	for _, store := range []diskStore{state.snapshots(), state.journal()} {
		if err := errors.Join(os.RemoveAll(store.dir), os.Mkdir(store.dir, 0o700)); err != nil {
			return nil, err
		}
	}
	found = &label{Version: folderVersion, URL: url}
	return found, found.write(state)
}

func hasCopy(state diskStore, found *label) bool {
	_, err := state.snapshots().Get(snapshot.HeadKey(found.id()))
	return !errors.Is(err, snapshot.ErrMissing)
}

// Folder is a finished crawl on disk. It is the snapshot.Getter for its own Snapshot, which gives
// the channel, the manifest, and each file's headers and body as they were received.
type Folder struct {
	Snapshot *snapshot.Snapshot

	store  diskStore
	recent *lru.Cache[string, []byte]
}

// OpenFolder reads a folder that Crawl made. For any other it gives ErrNoCopy.
func OpenFolder(dir string) (*Folder, error) {
	state := stateStore(dir)
	var head *snapshot.Head
	found, err := readLabel(state)
	if err == nil {
		head, err = snapshot.ReadHead(state.snapshots(), found.id())
	}
	if errors.Is(err, snapshot.ErrMissing) {
		err = ErrNoCopy
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	const recentValues = 8
	recent, err := lru.New[string, []byte](recentValues)
	return &Folder{Snapshot: head.Current, store: state.snapshots(), recent: recent}, err
}

// Get keeps the last few values, so that reading files in the order of Snapshot.Files loads each
// pack about once.
func (f *Folder) Get(key string) ([]byte, error) {
	if value, ok := f.recent.Get(key); ok {
		return value, nil
	}
	value, err := f.store.Get(key)
	if err == nil {
		f.recent.Add(key, value)
	}
	return value, err
}
