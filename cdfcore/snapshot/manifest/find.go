package manifest

import (
	"cmp"
	"strings"
)

// maxRedirects is as many as a browser follows.
const maxRedirects = 20

// Follow goes along stored redirects. For a URL without its fragment, find gives what is stored and
// where that redirects to, or "". Follow returns the last thing found and its URL, with the fragment
// that a browser would end up with. It reports false, with the zero T, for a circle of redirects.
func Follow[T any](url string, find func(url string) (found T, redirect string)) (found T, last string, ok bool) {
	var fragment string
	for range 1 + maxRedirects {
		bare, own, _ := strings.Cut(url, "#")
		fragment, last = cmp.Or(own, fragment), bare
		if fragment != "" {
			last += "#" + fragment
		}
		var at T
		if at, url = find(bare); url == "" {
			return at, last, true
		}
	}
	return found, last, false
}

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

// Find gives the stored file that a URL leads to, after any redirects.
func (f Finder) Find(url string) (Entry, bool) {
	entry, _, _ := Follow(url, func(url string) (*Entry, string) {
		if entry := f[url]; entry != nil {
			return entry, entry.Redirect
		}
		return nil, ""
	})
	if entry == nil {
		return Entry{}, false
	}
	return *entry, true
}
