// Package weburl resolves URLs as a browser does, into small comparable values.
package weburl

import (
	"errors"
	"net/url"
	"strings"
	"sync/atomic"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// ErrInvalid is returned for text that a browser would not take as a URL, and for a relative
// reference that has no base.
var ErrInvalid = errors.New("not a valid URL")

// URL is an absolute URL in its normal form. The zero value is no URL at all.
type URL struct {
	href string
	// Each part starts at its offset and runs to the next; query and fragment include their marks.
	host, path, query, fragment int32
}

// Parse reads an absolute URL.
func Parse(raw string) (URL, error) { return URL{}.Resolve(raw) }

// Resolve reads a reference with u as its base.
func (u URL) Resolve(ref string) (URL, error) {
	if resolved, ok := u.resolvePlain(ref); ok {
		return resolved, nil
	}
	return u.resolveAny(ref)
}

// The library lacks the standard's latest addition to the path set, the caret.
var parser = whatwg.NewParser(whatwg.WithPathPercentEncodeSet(whatwg.PathPercentEncodeSet.Set('^')))

func (u URL) resolveAny(ref string) (URL, error) {
	parsed, err := parser.BasicParser(ref, u.asBase(), nil, whatwg.NoState)
	if err != nil {
		return URL{}, ErrInvalid
	}
	return split(parsed.Href(false)), nil
}

type parsedBase struct {
	href string
	url  *whatwg.Url
}

// lastBase saves parsing the base again for each reference in a file.
var lastBase atomic.Pointer[parsedBase]

func (u URL) asBase() *whatwg.Url {
	if u.IsZero() {
		return nil
	}
	if last := lastBase.Load(); last != nil && last.href == u.href {
		return last.url
	}
	parsed, err := parser.Parse(u.href)
	if err == nil {
		parsed.SearchParams() // made on first use, which must not be left to two goroutines
		lastBase.Store(&parsedBase{u.href, parsed})
	}
	return parsed
}

// split finds the parts of a URL that is already in normal form.
func split(href string) URL {
	fragment := indexOrEnd(href, '#')
	query := indexOrEnd(href[:fragment], '?')
	host := strings.IndexByte(href, ':') + 1
	path := host
	if strings.HasPrefix(href[host:], "//") {
		host += len("//")
		path = host + indexOrEnd(href[host:query], '/')
		host += strings.IndexByte(href[host:path], '@') + 1
	}
	return URL{href, int32(host), int32(path), int32(query), int32(fragment)}
}

func indexOrEnd(s string, c byte) int {
	if i := strings.IndexByte(s, c); i >= 0 {
		return i
	}
	return len(s)
}

// IsWeb reports whether href, which must be in normal form, is an http or https URL.
func IsWeb(href string) bool {
	return strings.HasPrefix(href, "http://") || strings.HasPrefix(href, "https://")
}

// StripFragment is WithoutFragment for a URL that is held as text.
func StripFragment(href string) string { return href[:indexOrEnd(href, '#')] }

// IsWeb reports whether the scheme is http or https.
func (u URL) IsWeb() bool { return IsWeb(u.href) }

// IsZero reports whether u is no URL at all.
func (u URL) IsZero() bool { return u.href == "" }

func (u URL) String() string { return u.href }

// Scheme is in lower case, without its colon.
func (u URL) Scheme() string { return u.href[:indexOrEnd(u.href, ':')] }

// Host includes the port, unless it is the scheme's default.
func (u URL) Host() string { return u.href[u.host:u.path] }

// Hostname is the host without its port, and an IPv6 address without its brackets.
func (u URL) Hostname() string { return (&url.URL{Host: u.Host()}).Hostname() }

// Origin is scheme://host, without userinfo.
func (u URL) Origin() string {
	bare := u.WithoutUserinfo()
	return bare.href[:bare.path]
}

// Path keeps its percent-encoding.
func (u URL) Path() string { return u.href[u.path:u.query] }

// Query is the text after "?".
func (u URL) Query() string { return strings.TrimPrefix(u.href[u.query:u.fragment], "?") }

// RequestURI is the path and query, as sent to a server.
func (u URL) RequestURI() string { return u.href[u.path:u.fragment] }

// Fragment is the text after "#".
func (u URL) Fragment() string { return strings.TrimPrefix(u.href[u.fragment:], "#") }

// WithoutFragment is the URL that a browser would fetch for u.
func (u URL) WithoutFragment() URL {
	u.href = u.href[:u.fragment]
	return u
}

func (u URL) hasUserinfo() bool { return u.host > 0 && u.href[u.host-1] == '@' }

// Userinfo is the decoded name and password before the host; ok is false when there are none.
func (u URL) Userinfo() (name, password string, ok bool) {
	if !u.hasUserinfo() {
		return "", "", false
	}
	name, password, _ = strings.Cut(u.href[len(u.Scheme())+len("://"):u.host-1], ":")
	return unescape(name), unescape(password), true
}

func unescape(s string) string {
	if decoded, err := url.PathUnescape(s); err == nil {
		return decoded
	}
	return s
}

// WithoutUserinfo drops the name and password.
func (u URL) WithoutUserinfo() URL {
	if !u.hasUserinfo() {
		return u
	}
	return split(u.Scheme() + "://" + u.href[u.host:])
}
