package crawl_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// siteAt subscribes as the owner would, with no option.
func siteAt(t *testing.T, path string, pages map[string]string) *sim.Host {
	h := subscribe(sim.NewWorld(t), crawl.Subscription{URL: home + path})
	h.Config.Asker = source.Owner
	for path, body := range pages {
		h.Web.Pages[home+path] = sim.Text("<!doctype html><title>" + path + "</title><p>On " + strings.ReplaceAll(path, "/", " ") + body)
	}
	return h
}

func TestASiteIsItsFolder(t *testing.T) {
	pages := map[string]string{
		"":               `<a href=docs/>docs</a>`,
		"blog":           "",
		"docs/":          `<a href=a>a</a><a href=/blog>b</a><a href=away>c</a><a rel=nofollow href="a?do=edit">e</a><a rel=nofollow href=plain>p</a><img src=/i.gif>`,
		"docs/a":         `<a href=b>b</a>`,
		"docs/b":         `<a href=c>c</a>`,
		"docs/c":         `<a href=d>d</a>`,
		"docs/d":         `<a href=old/e>e</a>`,
		"docs/old/e":     "",
		"docs/plain":     "",
		"docs/unlinked":  "",
		"docs/a?do=edit": "",
	}
	for _, test := range []struct {
		overrides    crawl.Overrides
		want, notice string
	}{
		{crawl.Overrides{}, "/docs/ /docs/a /docs/b /docs/c /docs/d /docs/old/e /docs/plain /docs/unlinked", `outside /docs/ (http://a.test/blog). To copy the whole host, use "include": ["/**"].`},
		{crawl.Overrides{Level: new(1), As: "site"}, "/docs/ /docs/a /docs/plain", `raise "level"`},
		{crawl.Overrides{Exclude: []string{"/docs/c", "/docs/u*"}}, "/docs/ /docs/a /docs/b /docs/plain", ""},
		{crawl.Overrides{Include: []string{"/**", "/docs/a?do=*"}, Exclude: []string{"/docs/b"}}, "/ /blog /docs/ /docs/a /docs/a?do=edit /docs/plain /docs/unlinked", ""},
	} {
		h := unsteady(siteAt(t, "docs", pages), 1)
		h.Config.Subscription.Overrides = test.overrides
		h.Web.Pages[home+"docs"], h.Web.Pages[home+"docs/away"], h.Web.Pages[home+"i.gif"] = redirectTo("/docs/", ""), redirectTo("/blog", ""), sim.Text("i")
		h.Web.Pages[home+"robots.txt"] = sim.Text("Sitemap: " + home + "all.xml")
		h.Web.Pages[home+"all.xml"] = xmlPage(`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>` + home + `</loc></url><url><loc>` + home + `docs/unlinked</loc></url></urlset>`)
		manifest := h.Finish()
		if entryOf(t, manifest, home+"i.gif"); pathsOf(manifest) != test.want || !manifest.Complete {
			t.Errorf("%+v: got %s", test.overrides, pathsOf(manifest))
		}
		expectNotice(h, test.notice)
		channel, _ := h.Crawler().Head().Current.Channel(h.KV.Settled())
		titles := map[string]string{}
		for node := range channel.All {
			titles[node.URL] = node.Title
		}
		if puts := h.Puts; titles[home+"docs/plain"] != "docs/plain" || h.Refresh(false) == nil || h.Puts != puts {
			t.Errorf("the contents are %v, and an unchanged update made %d puts", titles, h.Puts-puts)
		}
	}
}

// endless answers every path with a page that leads to two more.
func endless(h *sim.Host, pages int) {
	h.Web.Intercept = func(fetch crawl.Fetch) (sim.Page, bool) {
		var i int
		if _, err := fmt.Sscanf(fetch.URL, home+"p%d.html", &i); err != nil || i >= pages {
			return sim.Text("part"), strings.HasSuffix(fetch.URL, ".gif") || strings.HasSuffix(fetch.URL, ".css")
		}
		return sim.Text(fmt.Sprintf(`<title>Page %[1]d</title><link rel=stylesheet href=s.css><p>Page %[1]d<img src=%[1]d.gif><a href=p%[2]d.html>on</a><a href=p%[3]d.html>on</a>`,
			i, min(2*i+1, pages-1), min(2*i+2, pages-1))), true
	}
}

func TestASiteStopsAtFiveThousandPagesUnlessChosen(t *testing.T) {
	skipIfShort(t)
	h := siteAt(t, "p0.html", nil)
	endless(h, 5500)
	manifest := h.Finish()
	if len(manifest.Entries) != 2*5000+1 || manifest.Complete || len(h.Web.Requests) > 10_100 {
		t.Errorf("%d entries after %d requests", len(manifest.Entries), len(h.Web.Requests))
	}
	expectNotice(h, `after the first 5,000 pages`)
	expectNotice(h, `"as": "site"`)
	h.Config.Subscription.As = "site"
	h.Evict()
	if manifest = h.Finish(); len(pagesOf(manifest)) != 5500 || !manifest.Complete {
		t.Errorf("%d pages", len(pagesOf(manifest)))
	}
}

func TestAtALimitPagesKeepTheirParts(t *testing.T) {
	h := harbour(t, "sitemap", manyTopics(20))
	h.Config.Limits.MaxURLs = 21
	h.Evict()
	manifest := h.Refresh(false)
	for url := range pagesOf(manifest) {
		if url != home {
			entryOf(t, manifest, url+".gif")
		}
	}
	if entryOf(t, manifest, home+"s.css"); len(manifest.Entries) != 20 || manifest.Complete {
		t.Errorf("%d entries", len(manifest.Entries))
	}
	expectNotice(h, "at the limit of 21 URLs")
}

func TestTrapsEndByThemselves(t *testing.T) {
	for name, next := range map[string]func(path string) string{
		"a calendar": func(path string) string {
			month, _ := time.Parse("trap/2006/01/", path)
			if month.IsZero() {
				month = sim.Epoch
			}
			return month.AddDate(0, 1, 0).Format("/trap/2006/01/")
		},
		"a growing path": func(string) string { return "more/" },
		"query variants": func(path string) string {
			var page int
			_, _ = fmt.Sscanf(path, "trap/?page=%d", &page)
			return fmt.Sprint("?page=", page+1)
		},
	} {
		h := siteAt(t, "", map[string]string{"": `<a href=trap/>in</a><a href=real>real</a>`, "real": ""})
		h.Web.Intercept = func(fetch crawl.Fetch) (sim.Page, bool) {
			path := strings.TrimPrefix(fetch.URL, home)
			return sim.Text(fmt.Sprintf(`<p>Day %d<a href="%s">next</a>`, len(h.Web.Requests), next(path))), strings.HasPrefix(path, "trap/")
		}
		if manifest := h.Finish(); manifest.SkippedCounts[snapshot.ReasonTrap] != 1 || len(manifest.Entries) > 1100 {
			t.Errorf("%s: %d entries, and skips %v", name, len(manifest.Entries), manifest.SkippedCounts)
		}
		expectNotice(h, "endless series")
	}
}

func TestRequestsCarryABrowsersHeaders(t *testing.T) {
	h := sim.NewWorld(t).Subscribe("https://a.test/c.cdf?token=secret")
	h.Web.Pages = map[string]sim.Page{
		"https://a.test/c.cdf?token=secret": sim.Text(`<CHANNEL><LOGO HREF="logo.gif" STYLE="ICON"/><ITEM HREF="p?q" LEVEL="1"/></CHANNEL>`),
		"https://a.test/p?q":                sim.Text(`<link rel=stylesheet href=s.css><img src=moved.gif><img src=https://b.test/i.gif><img src=http://c.test/i.gif><a href=next>n</a>`),
		"https://a.test/moved.gif":          redirectTo("/i.gif", ""),
		"https://a.test/s.css":              sim.Text(`@font-face{src:url(f.woff)}`),
	}
	h.Finish()
	got := map[string]string{}
	for _, request := range h.Web.Requests {
		if accept, _, _ := strings.Cut(request.Header.Get("accept"), ","); !strings.HasSuffix(request.URL, "robots.txt") {
			got[request.URL] = strings.TrimSpace(accept + " " + request.Header.Get("referer"))
		}
	}
	want := map[string]string{
		"https://a.test/c.cdf?token=secret": "application/x-cdf",
		"https://a.test/logo.gif":           "image/*",
		"https://a.test/p?q":                "text/html",
		"https://a.test/next":               "text/html https://a.test/p?q",
		"https://a.test/s.css":              "text/css https://a.test/p?q",
		"https://a.test/f.woff":             "*/* https://a.test/s.css",
		"https://a.test/moved.gif":          "image/* https://a.test/p?q",
		"https://a.test/i.gif":              "image/* https://a.test/p?q",
		"https://b.test/i.gif":              "image/* https://a.test/",
		"http://c.test/i.gif":               "image/*",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestASessionInLinksLeavesUpdatesQuiet(t *testing.T) {
	for kind := range kinds {
		world := sim.NewWorld(t)
		publishHarbour(world.Web, home, topics)
		h := subscribe(world, kinds[kind])
		h.Config.Subscription.Level = new(1)
		h.Web.Intercept = func(fetch crawl.Fetch) (sim.Page, bool) {
			url, _, _ := strings.Cut(fetch.URL, "?")
			page, link := sim.Text(string(h.Web.Pages[url].Body)), "/tides?t=1"
			if fetch.Header.Get("cookie") == "" {
				id := fmt.Sprint("X", 1000+len(h.Web.Requests))
				page.Header, link = page.Header.With("set-cookie", "sid="+id+"; Path=/"), link+"&sid="+id
			}
			page.Body = fmt.Appendf(page.Body, `<a href="%s">Topic</a>`, link)
			return page, url == home || isTopic(url)
		}
		first := h.Finish()
		if puts := h.Puts; strings.Contains(pathsOf(first), "sid") || h.Refresh(false) == nil || h.Puts != puts {
			t.Errorf("%s: the copy had %s, and then %s", kind, pathsOf(first), pathsOf(h.Served()))
		}
	}
}

func TestTheOwnerMayIgnoreRobotsOnTheirOwnHost(t *testing.T) {
	h := siteAt(t, "", map[string]string{"": `<meta name=robots content=nofollow><a href=a>a</a><img src=http://b.test/i.gif>`, "a": ""})
	h.Web.Pages[home+"robots.txt"], h.Web.Pages["http://b.test/robots.txt"] = sim.Text("User-agent: *\nDisallow: /\nCrawl-delay: 60"), sim.Text("User-agent: *\nDisallow: /")
	h.Config.Requests.IgnoreRobots = true
	if manifest := h.Finish(); pathsOf(manifest) != "/ /a" || manifest.SkippedCounts[snapshot.ReasonRobots] != 1 || h.Now.Sub(sim.Epoch) > time.Second {
		t.Errorf("%+v", manifest)
	}
}
