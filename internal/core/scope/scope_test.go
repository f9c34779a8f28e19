package scope_test

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/scope"
)

const site = "https://a.test"

func open(t *testing.T, path string, include, exclude []string) *scope.Scope {
	t.Helper()
	address, _ := weburl.Parse(site + path)
	s, err := scope.New(address, include, exclude)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestContains(t *testing.T) {
	for _, c := range []struct{ include, exclude, in, out string }{
		{"", "", "/docs/ /docs /docs/a/b?c http://a.test/docs/a", "/ /docs2/ https://b.test/docs/ https://a.test:81/docs/"},
		{scope.WholeHost, "", "/ /blog/a", "https://b.test/"},
		{"/blog", "", "/blog /blog/a/b /blog?p=2 /docs/a", "/blogs /a/blog"},
		{"a.test/blog/* *.pdf", "", "/blog/a/b /x/y.pdf /y.pdf?v=1", "https://b.test/y.pdf /y.pdfx"},
		{"https://b.test/files/", "", "https://b.test/files/a", "https://b.test/a /files/a"},
		{"", "old *.{zip,iso}", "/docs/older /docs/zip", "/docs/old /docs/a/old/b /docs/a.zip /docs/b/c.iso"},
		{"", "?do=edit *sort=", "/docs/undo=edit /docs/a?do=editor", "/docs/a?do=edit /docs/a?do=edit&b /docs/?a&sort=up"},
		{"", "/docs/**/x.html /docs/café/", "/docs/ax.html", "/docs/x.html /docs/a/b/x.html /docs/caf%C3%A9/a"},
		{"/blog/", "/blog/tags/", "/blog/a", "/blog/tags/b"},
	} {
		s := open(t, "/docs/start.html", strings.Fields(c.include), strings.Fields(c.exclude))
		for want, urls := range map[bool]string{true: c.in, false: c.out} {
			for url := range strings.FieldsSeq(urls) {
				if url[0] == '/' {
					url = site + url
				}
				if s.Contains(url) != want {
					t.Errorf("including %q and excluding %q, Contains(%s) is not %v", c.include, c.exclude, url, want)
				}
			}
		}
	}
}

func TestBadGlobsAreNamed(t *testing.T) {
	for glob, want := range map[string]string{"a[": `"a[" is not valid`, "{a,b": "not valid", " ": "from 1 to", "{a}{b}{c}": "several globs"} {
		if err := scope.Check(nil, []string{glob}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", glob, err)
		}
	}
}

func TestManyStarsOverALongURL(t *testing.T) {
	s := open(t, "/", nil, []string{strings.Repeat("*a", 100) + "*b*a", "*a*{a,aa}*a*b*a"})
	if s.Excluded(site + "/b" + strings.Repeat("a", 8000)) {
		t.Error("it matched")
	}
}

// walk visits a site whose pages have those links, and gives the pages let in and the traps met.
func walk(s *scope.Scope, start string, links func(*url.URL) []string) (pages int, met string) {
	const endless = 20_000
	traps, queue, seen := s.Traps(), []string{site + start}, map[string]bool{site + start: true}
	for ; pages < len(queue) && pages < endless; pages++ {
		page, _ := url.Parse(queue[pages])
		for _, link := range links(page) {
			target, _ := page.Parse(link)
			if next := target.String(); !seen[next] {
				if trap := traps.Link(next, queue[pages]); trap != "" {
					met = string(trap)
					continue
				}
				seen[next], queue = true, append(queue, next)
			}
		}
	}
	return pages, met
}

func number(page *url.URL, name string) int {
	n, _ := strconv.Atoi(page.Query().Get(name))
	return n
}

func upTo(last, n int, format string) []string {
	if n >= last {
		return nil
	}
	return []string{fmt.Sprintf(format, n+1)}
}

func months(layout string) func(*url.URL) []string {
	return func(page *url.URL) []string {
		month, _ := time.Parse(layout, page.RequestURI())
		return []string{month.AddDate(0, 1, 0).Format(layout), month.AddDate(0, -1, 0).Format(layout)}
	}
}

func TestTrapsEnd(t *testing.T) {
	sessions := 0
	for _, c := range []struct {
		start string
		trap  scope.Trap
		most  int
		links func(*url.URL) []string
	}{
		{"/cal/2026/03/", scope.Calendar, 130, months("/cal/2006/01/")},
		{"/cal?month=3&year=2026", scope.Calendar, 130, months("/cal?month=1&year=2006")},
		{"/?d=2026-03-01", scope.Calendar, 130, months("/?d=2006-01-02")},
		{"/", scope.GrowingPath, 4, func(*url.URL) []string { return []string{"www.b.test/x/"} }},
		{"/", scope.GrowingPath, 1200, func(*url.URL) []string { return strings.Fields("a/ b/ c/ d/ e/ f/ g/ h/ i/ j/") }},
		{"/list", scope.QueryVariants, 1100, func(p *url.URL) []string { return upTo(1e9, number(p, "page"), "?page=%d") }},
		{"/shop", scope.QueryVariants, 1100, func(p *url.URL) []string {
			return []string{"?" + p.RawQuery + "&size=s", "?" + p.RawQuery + "&size=m", "?" + p.RawQuery + "&colour=red"}
		}},
		{"/a", scope.QueryVariants, 2100, func(*url.URL) []string {
			sessions++
			return []string{fmt.Sprintf("/a?sid=%dx", sessions), fmt.Sprintf("/b?sid=%dx", sessions)}
		}},
	} {
		if pages, met := walk(open(t, "/", []string{scope.WholeHost}, nil), c.start, c.links); pages > c.most || met != string(c.trap) {
			t.Errorf("from %s: %d pages and the trap %q, want at most %d and %q", c.start, pages, met, c.most, c.trap)
		}
	}
}

func TestLargeSitesAreNoTraps(t *testing.T) {
	for _, c := range []struct {
		name, start, include string
		pages                int
		links                func(*url.URL) []string
	}{
		{"a forum", "/forum.php?page=0", "", 6003, func(p *url.URL) []string {
			if p.Path == "/topic.php" {
				return []string{fmt.Sprintf("?t=%d&start=20", number(p, "t"))}
			}
			return append(upTo(2000, number(p, "page"), "?page=%d"), fmt.Sprintf("topic.php?t=%d", number(p, "page")))
		}},
		{"a wiki", "/w?title=a", "", 1500, func(p *url.URL) []string {
			return []string{"?title=" + strings.Repeat("a", min(1500, len(p.Query().Get("title"))+1))}
		}},
		{"thirty years of posts", "/2026/01/", "", 720, func(p *url.URL) []string {
			month, err := time.Parse("/2006/01/", p.Path)
			if err != nil || month.Year() == 1996 && month.Month() == time.February {
				return []string{p.Path[:9] + "post/"}
			}
			return []string{month.AddDate(0, -1, 0).Format("/2006/01/"), "post/"}
		}},
		{"a chain that is asked for", "/c?n=0", "/c?n=*", 1501, func(p *url.URL) []string { return upTo(1500, number(p, "n"), "?n=%d") }},
	} {
		if pages, met := walk(open(t, "/", strings.Fields(c.include), nil), c.start, c.links); pages != c.pages || met != "" {
			t.Errorf("%s: %d of %d pages, and the trap %q", c.name, pages, c.pages, met)
		}
	}
}
