package manifest

import (
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/locate"
)

// Finder looks entries up by URL.
type Finder map[string]*Entry

// Finder indexes the entries.
func (m *Manifest) Finder() Finder {
	finder := make(Finder, len(m.Entries))
	for i := range m.Entries {
		finder[m.Entries[i].URL] = &m.Entries[i]
	}
	return finder
}

// Find gives the stored file that a URL leads to, under any spelling and after any redirects.
func (f Finder) Find(url string) (Entry, bool) {
	address, _ := weburl.Parse(url) // What does not parse is not stored.
	key, _, stored := locate.Follow(address, func(url string) (string, bool) {
		if entry := f[url]; entry != nil {
			return entry.Redirect, true
		}
		return "", false
	})
	if !stored {
		return Entry{}, false
	}
	return *f[key], true
}
