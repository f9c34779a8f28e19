// Package cookies keeps the cookies of one crawl (RFC 6265). The standard library's jar would link
// net/http and read the clock.
package cookies

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/internal/httpdate"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// These are the least that RFC 6265 asks of a client; the total is lower, as a crawl needs few.
const (
	maxSize      = 4096
	maxPerDomain = 50
	maxCookies   = 600
)

// Jar holds cookies. The zero value is empty.
type Jar struct{ cookies []cookie }

type cookie struct {
	name, value, domain, path string
	hostOnly, secure          bool
	expires                   time.Time
}

// Set takes a Set-Cookie header that the URL answered with, and reports whether the jar changed.
func (j *Jar) Set(now time.Time, from weburl.URL, header string) bool {
	c, ok := parse(now, from, header)
	if !ok {
		return false
	}
	at, siblings := -1, 0
	for i, other := range j.cookies {
		if other.domain == c.domain {
			siblings++
			if other.name == c.name && other.path == c.path {
				at = i
			}
		}
	}
	switch {
	case at >= 0 && c.expired(now):
		j.cookies = slices.Delete(j.cookies, at, at+1)
	case at >= 0 && j.cookies[at] != c:
		j.cookies[at] = c
	case at < 0 && !c.expired(now) && siblings < maxPerDomain && len(j.cookies) < maxCookies:
		j.cookies = append(j.cookies, c)
		slices.SortStableFunc(j.cookies, func(a, b cookie) int { return len(b.path) - len(a.path) })
	default:
		return false
	}
	return true
}

// Empty reports whether the jar has no cookie.
func (j *Jar) Empty() bool { return len(j.cookies) == 0 }

// Header is the Cookie header for a request, or "".
func (j *Jar) Header(now time.Time, to weburl.URL) string {
	var pairs []string
	host := to.Hostname()
	for _, c := range j.cookies {
		onHost := host == c.domain || !c.hostOnly && within(host, c.domain)
		if onHost && underPath(to.Path(), c.path) && (!c.secure || to.Scheme() == "https") && !c.expired(now) {
			pairs = append(pairs, c.name+"="+c.value)
		}
	}
	return strings.Join(pairs, "; ")
}

func (c cookie) expired(now time.Time) bool { return !c.expires.IsZero() && !c.expires.After(now) }

func parse(now time.Time, from weburl.URL, header string) (c cookie, ok bool) {
	pair, attributes, _ := strings.Cut(header, ";")
	c.name, c.value, ok = cutPair(pair)
	if !ok || c.name == "" || len(pair) > maxSize || strings.ContainsFunc(pair, func(r rune) bool { return r < ' ' || r == 0x7F }) {
		return c, false
	}
	c.domain, c.hostOnly = from.Hostname(), true
	c.path = from.Path()[:max(1, strings.LastIndexByte(from.Path(), '/'))]
	hasMaxAge := false
	for attribute := range strings.SplitSeq(attributes, ";") {
		switch name, value, _ := cutPair(attribute); strings.ToLower(name) {
		case "domain":
			if domain := strings.ToLower(strings.TrimPrefix(value, ".")); domain != "" {
				c.domain, c.hostOnly = domain, false
			}
		case "path":
			if strings.HasPrefix(value, "/") {
				c.path = value
			}
		case "secure":
			c.secure = true
		case "max-age":
			if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
				c.expires, hasMaxAge = now.Add(time.Duration(seconds)*time.Second), true
			}
		case "expires":
			if date, ok := httpdate.Parse(value); ok && !hasMaxAge {
				c.expires = date
			}
		}
	}
	return c, c.domain == from.Hostname() || within(from.Hostname(), c.domain)
}

func cutPair(text string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(text, "=")
	return strings.TrimSpace(name), strings.TrimSpace(value), ok
}

// within reports whether a host name lies below a domain that is more than a top-level one.
func within(host, domain string) bool {
	_, err := netip.ParseAddr(host)
	return err != nil && strings.Contains(domain, ".") && strings.HasSuffix(host, "."+domain)
}

func underPath(path, scope string) bool {
	rest, ok := strings.CutPrefix(path, scope)
	return ok && (rest == "" || rest[0] == '/' || strings.HasSuffix(scope, "/"))
}
