package offline

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/locate"
)

const (
	// formatVersion 2 compresses text. A copy of version 1 is served as it is until a sync replaces it.
	formatVersion = 2

	indexKey = "index"
	// lockedKey is where the index of a locked copy lies, out of the service worker's sight.
	lockedKey = "locked-index"
)

// Index lists what a cache serves. The service worker reads it too.
type Index struct {
	Version  int    `json:"version"`
	Snapshot string `json:"snapshot"`
	// Files leads from a path in the copy to the key of its answer, and Redirects to another path.
	Files     map[string]string `json:"files"`
	Redirects map[string]string `json:"redirects"`
	// Pages are the paths of the files that are no mere parts of others.
	Pages []string `json:"pages"`
	// Shrunk says that the copy before had a page which this one has not.
	Shrunk bool `json:"shrunk,omitempty"`
}

// format changes whenever the same snapshot would be stored differently.
var format = fmt.Sprintf("%d.%d", formatVersion, replay.Revision)

func label(snapshot string) string { return snapshot + " " + format }

// Current names the snapshot that the cache serves, or is "" when it serves none. A copy that is
// outdated was stored by an earlier Channelbar, and the next sync rewrites it.
func Current(cache Cache) (snapshot string, outdated bool, err error) {
	stored, err := cache.Label(indexKey)
	snapshot, _, _ = strings.Cut(stored, " ")
	return snapshot, stored != label(snapshot), err
}

// ReadIndex gives the zero Index for a cache that serves nothing.
func ReadIndex(cache Cache) (index Index, err error) {
	err = load(cache, indexKey, &index, &index.Version)
	if index.Version == 1 {
		index.Pages = slices.Sorted(maps.Keys(index.Files))
	}
	return index, err
}

// SetLocked stops a cache from serving its copy, or lets it again. No file is removed.
func SetLocked(cache Cache, locked bool) error {
	from, to := lockedKey, indexKey
	if locked {
		from, to = to, from
	}
	stored, err := cache.Label(from)
	if stored == "" {
		return err
	}
	data, err := cache.Read(from)
	if data == nil {
		return err
	}
	if err := cache.Write(to, stored, data); err != nil {
		return err
	}
	return cache.Delete(from)
}

// Finder gives the stored file that a URL leads to, by any spelling and after any redirects, with the
// fragment that a browser would arrive with. The entry is nil if there is none.
type Finder func(url string) (entry *manifest.Entry, fragment string)

// NewFinder indexes a manifest.
func NewFinder(copied *manifest.Manifest) Finder {
	entries := copied.Finder()
	lookup := func(url string) (string, bool) {
		if entry := entries[url]; entry != nil {
			return entry.Redirect, true
		}
		return "", false
	}
	return func(url string) (*manifest.Entry, string) {
		if entry := entries[url]; entry != nil && entry.Redirect == "" {
			return entry, ""
		}
		parsed, _ := weburl.Parse(url)
		if key, fragment, stored := locate.Follow(parsed, lookup); stored {
			return entries[key], fragment
		}
		return nil, ""
	}
}

func indexOf(copied *manifest.Manifest) Index {
	index := Index{Version: formatVersion, Snapshot: copied.Snapshot, Files: make(map[string]string, len(copied.Entries)), Redirects: map[string]string{}}
	find := NewFinder(copied)
	for _, entry := range copied.Entries {
		if entry.Redirect == "" {
			sum := sha256.Sum256([]byte(format + "\n" + entry.Copy + "\n" + entry.Type + "\n" + entry.SHA256))
			index.Files[entry.Copy] = base64.RawURLEncoding.EncodeToString(sum[:12])
		} else if target, fragment := find(entry.URL); target != nil {
			// The browser has to follow the redirect itself, or the page's relative links would have the wrong base.
			index.Redirects[entry.Copy] = WithFragment(target.Copy, fragment)
		}
	}
	for _, entry := range copied.Entries {
		if entry.Role == manifest.RolePage {
			index.addSpellings(entry.Copy)
		}
		if entry.Redirect == "" && (entry.Role == manifest.RolePage || entry.Role == manifest.RoleFrame) {
			index.Pages = append(index.Pages, entry.Copy)
		}
	}
	return index
}

// addSpellings leads the other ways of writing a page's address to it, as the instance does.
func (index Index) addSpellings(path string) {
	others := locate.Spellings(path)
	if folder, ok := strings.CutSuffix(strings.TrimSuffix(path, "index.html"), "/"); ok {
		others = append(others, folder)
	}
	for _, other := range others {
		if index.Files[other] == "" && index.Redirects[other] == "" && (index.Files[path] != "" || index.Redirects[path] != "") {
			index.Redirects[other] = path
		}
	}
}

// WithFragment adds a fragment to a path, unless it is empty.
func WithFragment(path, fragment string) string {
	if fragment == "" {
		return path
	}
	return path + "#" + fragment
}

func keysOf(index Index) map[string]bool {
	keys := make(map[string]bool, len(index.Files))
	for _, key := range index.Files {
		keys[key] = true
	}
	return keys
}
