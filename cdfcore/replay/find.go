package replay

import (
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/locate"
)

// Find looks a URL up in a snapshot, under any of its spellings. The result may be a redirect or a
// skip, and is nil when the crawl never met the URL.
func Find(s *snapshot.Snapshot, store snapshot.Getter, url weburl.URL) (*snapshot.File, error) {
	search := search{snapshot: s, store: store, met: map[string]*snapshot.File{}}
	key, _, _ := locate.Find(url, search.lookup)
	return search.met[key], search.err
}

// Follow is Find through stored redirects. The result is nil unless they end in a stored body.
func Follow(s *snapshot.Snapshot, store snapshot.Getter, url weburl.URL) (*snapshot.File, error) {
	search := search{snapshot: s, store: store, met: map[string]*snapshot.File{}}
	if key, _, stored := locate.Follow(url, search.lookup); stored {
		return search.met[key], nil
	}
	return nil, search.err
}

type search struct {
	snapshot *snapshot.Snapshot
	store    snapshot.Getter
	met      map[string]*snapshot.File
	err      error
}

func (s *search) lookup(url string) (redirect string, stored bool) {
	if s.err != nil {
		return "", false
	}
	var file *snapshot.File
	if file, s.err = s.snapshot.Find(s.store, url); file == nil {
		return "", false
	}
	s.met[url] = file
	return file.Redirect, file.Skipped == ""
}
