// Package scope decides which of a site's pages belong to a copy of it: those under a folder, more
// or fewer by globs, and none that only a trap leads to.
//
// Every URL here is an http or https URL in weburl's normal form, without userinfo or fragment.
package scope

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// WholeHost is the glob that widens a site from a folder to its host.
const WholeHost = "/**"

// Scope is a folder on a host, and the subscriber's globs. It is safe for concurrent use.
type Scope struct {
	host, folder     string
	include, exclude globs
}

// New is the scope of the page at an address, which should be the one after its redirects.
func New(address weburl.URL, include, exclude []string) (*Scope, error) {
	path := address.Path()
	s := &Scope{host: address.Host(), folder: path[:strings.LastIndexByte(path, '/')+1]}
	var err error
	if s.include, err = compile(include, s.host); err != nil {
		return nil, err
	}
	s.exclude, err = compile(exclude, s.host)
	return s, err
}

// Check says in a sentence why globs cannot be used.
func Check(include, exclude []string) error {
	_, err := New(weburl.URL{}, include, exclude)
	return err
}

// Folder is the path that the site lies under. It ends in a slash.
func (s *Scope) Folder() string { return s.folder }

// Contains reports whether a page is under the folder or included, and is not excluded. The scheme
// does not count, as many sites link to themselves under both.
func (s *Scope) Contains(url string) bool {
	host, path := split(url)
	inFolder := host == s.host && (strings.HasPrefix(path, s.folder) || path == strings.TrimSuffix(s.folder, "/"))
	return (inFolder || s.Included(url)) && !s.Excluded(url)
}

// Included reports whether an include glob matches. One that names no host holds on the site's own.
func (s *Scope) Included(url string) bool {
	host, path := split(url)
	return s.include.matchURL(url) || host == s.host && (s.include.wholeHost || s.include.matchPath(path))
}

// Excluded reports whether an exclude glob matches. It is for the parts of pages too, on any host.
func (s *Scope) Excluded(url string) bool {
	_, path := split(url)
	return s.exclude.wholeHost || s.exclude.matchURL(url) || s.exclude.matchPath(path)
}

// Named reports whether the subscriber asked for such URLs in particular.
func (s *Scope) Named(url string) bool {
	_, path := split(url)
	return s.include.matchURL(url) || s.include.matchPath(path)
}

// split gives a URL's host, and its path with the query.
func split(url string) (host, path string) {
	_, rest, _ := strings.Cut(url, "://")
	if slash := strings.IndexByte(rest, '/'); slash >= 0 {
		return rest[:slash], rest[slash:]
	}
	return rest, "/"
}
