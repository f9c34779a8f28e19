package native

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/native/internal/disk"
)

const (
	// stateName is the hidden folder with the bodies as they were received and the crawl's journal.
	// Everything else in a folder is made from it.
	stateName = ".channelbar"
	labelKey  = "folder.json"

	folderVersion = 2
)

// ErrNoCopy means that a folder holds no finished crawl.
var ErrNoCopy = errors.New("the folder holds no copy of a channel")

// state is a folder's hidden part.
type state struct{ disk.Store }

func stateOf(dir string) state { return state{disk.Store{Dir: filepath.Join(dir, stateName)}} }

func (s state) snapshots() disk.Store { return s.Within("snapshots") }
func (s state) journal() disk.Store   { return s.Within("journal") }

// scratch is emptied whenever the folder is locked.
func (s state) scratch() disk.Store { return s.Within("scratch") }

// label says what a folder holds.
type label struct {
	Version int     `json:"version"`
	URL     string  `json:"url"`
	Options Options `json:"options,omitzero"`
	// Snapshot is the one that the visible files were last made to match.
	Snapshot string `json:"snapshot,omitempty"`
	// Files is where version 1 listed the visible files.
	Files map[string]string `json:"files,omitempty"`
}

func (l *label) id() string {
	hash := sha256.Sum256([]byte(l.URL))
	return hex.EncodeToString(hash[:8])
}

func (s state) readLabel() (*label, error) {
	data, err := s.Get(labelKey)
	if errors.Is(err, snapshot.ErrMissing) {
		return nil, ErrNoCopy
	} else if err != nil {
		return nil, err
	}
	found := new(label)
	if err = snapshot.DecodeVersioned(data, folderVersion, found); err == nil && found.Version == 1 {
		found.Options = s.optionsOfVersion1(found.URL)
	}
	return found, err
}

func (s state) writeLabel(l *label) error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return s.Put(labelKey, data)
}

func (s state) hasCopy(l *label) bool {
	_, err := s.snapshots().Get(snapshot.HeadKey(l.id()))
	return !errors.Is(err, snapshot.ErrMissing)
}

// Remembered gives the address and the options of a folder's last crawl, to pass to Crawl again.
// They hold no password. For a folder that was never crawled it gives ErrNoCopy.
func Remembered(dir string) (url string, options Options, err error) {
	found, err := stateOf(dir).readLabel()
	if err != nil {
		return "", options, fmt.Errorf("%s: %w", dir, err)
	}
	return found.URL, found.Options, nil
}
