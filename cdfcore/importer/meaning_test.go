package importer_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
)

const (
	withFeed    = homePage + `<link rel=alternate type="application/rss+xml" href="/feed">`
	withChannel = withFeed + `<link rel=alternate href="/news.cdf">`
)

func harbour(request source.Request) *subscription {
	return &subscription{url: pageURL, request: request, web: web{
		feedURL: posts(2, 1, true), "https://harbour.test/news.cdf": `<CHANNEL><ITEM HREF="a.html"/></CHANNEL>`,
	}}
}

func TestWhatAPagesAddressMeans(t *testing.T) {
	visitor, owner, command := source.Request{}, source.Request{Asker: source.Owner}, source.Request{Asker: source.CommandLine}
	for _, c := range []struct {
		request   source.Request
		page      string
		emptyFeed bool
		want      source.Meaning
	}{
		{command, homePage, false, source.AsSite},
		{command, withFeed, false, source.AsSite},
		{command, withChannel, false, ""},
		{command, homePage + `<a href="https://other.test/news.cdf">`, false, source.AsSite},
		{source.Request{Asker: source.CommandLine, Cookies: true}, withFeed, false, source.AsLinks},
		{source.Request{Asker: source.CommandLine, Cookies: true, As: source.AsSite}, withFeed, false, source.AsSite},
		{owner, homePage, false, source.AsSite},
		{owner, withFeed, false, source.AsFeed},
		{owner, withFeed, true, source.AsSite},
		{visitor, homePage, false, source.AsLinks},
		{visitor, withFeed, false, source.AsFeed},
		{visitor, withFeed, true, source.AsLinks},
		{source.Request{As: source.AsFeed}, withChannel, false, source.AsFeed},
		{source.Request{As: source.AsFeed}, withFeed, true, source.AsFeed},
		{source.Request{As: source.AsLinks}, withChannel, false, source.AsLinks},
		{source.Request{As: source.AsSite}, withChannel, false, source.AsSite},
	} {
		s := harbour(c.request)
		s.web["https://other.test/news.cdf"] = s.web["https://harbour.test/news.cdf"]
		if c.emptyFeed {
			s.web[feedURL] = rss("")
		}
		for range 2 {
			reading := s.mustUpdate(t, c.page)
			if reading.As != c.want || (reading.Site != nil) != (c.want == source.AsSite) || !slices.Contains(urlsOf(reading.Channel), pageURL) {
				t.Errorf("%+v, empty feed %v: taken as %q with %v, want %q", c.request, c.emptyFeed, reading.As, urlsOf(reading.Channel), c.want)
			}
		}
	}
	_, err := harbour(source.Request{As: source.AsFeed}).update(homePage)
	failsWith(t, err, "announces no feed")
	_, err = harbour(source.Request{As: "everything"}).update(homePage)
	failsWith(t, err, "site, feed or links")
}

func TestAnAddressKeepsItsMeaning(t *testing.T) {
	s := harbour(source.Request{Asker: source.Owner})
	s.mustUpdate(t, homePage)
	same(t, s.mustUpdate(t, withChannel).As, source.AsSite)
	s.request.As = source.AsFeed
	same(t, s.mustUpdate(t, withFeed).As, source.AsFeed)

	s = harbour(source.Request{Asker: source.Owner})
	s.mustUpdate(t, withFeed)
	s.web[feedURL] = rss("")
	same(t, urlsOf(s.mustUpdate(t, withFeed).Channel), []string{"https://a.test/2", "https://a.test/1", pageURL})

	// These are what version 1 remembered of a page, and of a page with a feed.
	for memory, want := range map[string]source.Meaning{
		`{"version":1,"format":"page","viaPage":true,"hadItems":true}`:                                                 source.AsLinks,
		`{"version":1,"format":"rss","viaPage":true,"hadItems":true,"posts":[{"url":"https://a.test/0","title":"0"}]}`: source.AsFeed,
	} {
		s := harbour(source.Request{Asker: source.CommandLine})
		s.memory = []byte(memory)
		for range 2 {
			reading := s.mustUpdate(t, withFeed)
			same(t, reading.As, want)
			same(t, slices.Contains(urlsOf(reading.Channel), "https://a.test/0"), want == source.AsFeed)
		}
	}
}

func TestTheFeedOfPostsIsPreferred(t *testing.T) {
	const comments = "https://harbour.test/comments/feed/"
	s := harbour(source.Request{})
	s.web[comments] = posts(9, 9, true)
	page := `<html><link rel=alternate type="application/rss+xml" title="Comments Feed" href="/comments/feed/">` + withFeed
	reading := s.mustUpdate(t, page)
	same(t, reading.Channel.Children[0].Title, "2")
	same(t, reading.Feeds, []source.Feed{{URL: feedURL}, {URL: comments, Title: "Comments Feed"}})
	same(t, reading.Notes[1], "Its other feeds can be given by their own addresses: "+comments+" (Comments Feed).")

	delete(s.web, feedURL)
	_, err := s.update(page)
	failsWith(t, err, "404")
}

func listed(reading *source.Reading) (urls []string) {
	for _, page := range reading.Site.Listed {
		urls = append(urls, strings.TrimPrefix(page.URL, "https://harbour.test"))
	}
	return urls
}

func TestASitesSitemaps(t *testing.T) {
	const named, part = "https://harbour.test/maps.xml", "https://harbour.test/1.xml.gz"
	s := harbour(source.Request{As: source.AsSite, Exclude: []string{"*.pdf"}})
	s.sitemaps = []string{named}
	s.web[named], s.web[pageURL+"sitemap.xml"] = index(part), "<html>Not here</html>"
	s.web[part] = zipped(urlset(pageURL+"alone.html", pageURL+"a.pdf", "https://harbour.test/shop/", "https://other.test/news/"))
	reading := s.mustUpdate(t, homePage)
	same(t, []any{reading.Site.Folder, listed(reading), len(reading.Notes)}, []any{pageURL, []string{"/news/alone.html"}, 0})

	s.previous = reading.Site.Contents(slices.Values([]source.Page{{URL: pageURL + "alone.html"}}))
	s.web[part] = temporary{errors.New("the site answered 503")}
	for range 2 {
		reading = s.mustUpdate(t, homePage)
		same(t, listed(reading), []string{"/news/", "/news/alone.html"})
		same(t, reading.Notes, []string{"Pages that only a sitemap names may be missing, as one was not read (" + part + ": the site answered 503)."})
	}
}

func TestASiteOnOnesOwnMachineAsksNothingOfItsPublicHost(t *testing.T) {
	s := &subscription{url: "http://127.0.0.1:8000/", request: source.Request{As: source.AsSite}, sitemaps: []string{"https://harbour.test/sitemap.xml"}}
	s.web = web{s.url + "favicon.ico": "icon"}
	reading := s.mustUpdate(t, "<html><title>Harbour</title>")
	same(t, s.asked, []string{s.url + "favicon.ico", s.url + "sitemap.xml"})
	same(t, []any{reading.Channel.Logo(cdfcore.LogoIcon), len(reading.Notes)}, []any{s.url + "favicon.ico", 0})
}

func TestASitesContents(t *testing.T) {
	var pages []source.Page
	for path, title := range map[string]string{
		"": "Harbour", "index.html": "Harbour", "guide/": "Guide", "guide/index.html": "Guide", "guide/b.html": "2. Knots", "guide/a.html": "10. Sails",
		"2023/12/01/ice/": "Ice", "2024/02/03/thaw/": "Thaw", "page/2/": "Harbour", "page/3/": "Harbour", "no-title.html": "",
	} {
		if title != "" {
			title += " — Harbour 3.1"
		}
		pages = append(pages, source.Page{URL: pageURL + path, Title: title})
	}
	channel := harbour(source.Request{As: source.AsSite}).mustUpdate(t, homePage).Site.Contents(slices.Values(pages))
	same(t, strings.ReplaceAll(strings.Join(outline(&channel.Node), "\n"), pageURL, "/"), `Harbour news | / | What is new.
.Thaw | /2024/02/03/thaw/
.Ice | /2023/12/01/ice/
.Guide | /guide/
..2. Knots | /guide/b.html
..10. Sails | /guide/a.html
.No title | /no-title.html
.Page | 
..Harbour (2) | /page/2/
..Harbour (3) | /page/3/`)
	same(t, channel.Logo(cdfcore.LogoIcon), "https://harbour.test/favicon.ico")
}
