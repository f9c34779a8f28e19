package render

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/robots"
	"github.com/channelbar/channelbar/internal/core/scope"
)

var errRefused = errors.New("the crawl's rules forbid it")

// gate holds what a page asks for to the crawl's rules.
type gate struct {
	config    crawl.Config
	site      weburl.URL
	guard     address.Guard
	scope     *scope.Scope
	responses *responses
	// origins has an *origin for each, and served the version of each URL that a page has been given.
	origins, served sync.Map
}

// origin is what one site allows.
type origin struct {
	reading sync.Once
	rules   robots.Rules
	// unreadable is an answer for robots.txt that allows nothing for now.
	unreadable *response
}

// get has an error in its response if the URL is refused or cannot be had.
func (g *gate) get(ctx context.Context, v *visit, target weburl.URL, asked snapshot.Header, isFrame bool) *response {
	if g.guard.Check(target, isFrame) != "" || g.scope.Excluded(target.String()) {
		return &response{err: errRefused}
	}
	site := g.originOf(ctx, target)
	if site.unreadable != nil {
		return site.unreadable
	} else if !site.rules.Allows(target.RequestURI()) {
		return &response{err: errRefused}
	}
	got := g.responses.whole(ctx, crawl.Fetch{URL: target.String(), Header: g.header(v, target, asked), MaxBytes: g.config.Limits.MaxScan})
	g.served.Store(target.String(), got.version())
	return got
}

func (g *gate) originOf(ctx context.Context, target weburl.URL) *origin {
	found, _ := g.origins.LoadOrStore(target.Origin(), new(origin))
	site := found.(*origin)
	site.reading.Do(func() {
		if !g.config.Requests.IgnoreRobots || target.Host() != g.site.Host() {
			site.rules, site.unreadable = g.readRobots(ctx, target)
		}
		g.responses.pace.set(target.Origin(), max(site.rules.Delay, g.config.Requests.Wait))
	})
	return site
}

// readRobots allows everything for a file that is absent, refused or lost in redirects (RFC 9309, 2.3.1).
func (g *gate) readRobots(ctx context.Context, page weburl.URL) (rules robots.Rules, unreadable *response) {
	next, err := page.Resolve("/robots.txt")
	for hops := 0; err == nil && hops <= g.config.Limits.MaxRedirects && g.guard.Check(next, false) == ""; hops++ {
		got := g.responses.whole(ctx, crawl.Fetch{URL: next.WithoutFragment().String(), Header: baseHeader, MaxBytes: g.config.Limits.MaxScan})
		switch {
		case got.err != nil || got.temporary():
			return rules, &response{err: cmp.Or(got.err, errors.New("its robots.txt could not be read"))}
		case got.status == http.StatusOK:
			return robots.Parse(string(got.body), crawl.Agent), nil
		case got.header.Get("location") == "":
			return rules, nil
		}
		next, err = next.Resolve(got.header.Get("location"))
	}
	return rules, nil
}

const baseHeader = snapshot.Header("user-agent: " + crawl.UserAgent + "\n")

// header passes on little of what the browser would send. The login and cookies that the page itself
// was fetched with go to its own origin.
func (g *gate) header(v *visit, target weburl.URL, asked snapshot.Header) snapshot.Header {
	header, isOwn := baseHeader, target.Origin() == v.url.Origin()
	for name, value := range asked.All() {
		if name == "accept" || name == "referer" || name == "origin" || isOwn && strings.HasPrefix(name, "x-") {
			header = header.With(name, value)
		}
	}
	if !isOwn {
		return header
	}
	if login := v.fetch.Header.Get("authorization"); login != "" {
		header = header.With("authorization", login)
	}
	if cookies := cookiesAfter(v.fetch.Header, v.response.header); cookies != "" {
		header = header.With("cookie", cookies)
	}
	return header
}

func cookiesAfter(request, answer snapshot.Header) string {
	cookies, _ := http.ParseCookie(request.Get("cookie"))
	for name, value := range answer.All() {
		if name != "set-cookie" {
			continue
		}
		if set, err := http.ParseSetCookie(value); err == nil {
			cookies = append(slices.DeleteFunc(cookies, func(old *http.Cookie) bool { return old.Name == set.Name }), set)
		}
	}
	pairs := make([]string, len(cookies))
	for i, cookie := range cookies {
		pairs[i] = cookie.Name + "=" + cookie.Value
	}
	return strings.Join(pairs, "; ")
}
