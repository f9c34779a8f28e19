package importer_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/importer"
)

func TestSitemapIsFoldedByPath(t *testing.T) {
	channel := channelOf(t, sample(t, "sitemap.xml"))
	same(t, outline(&channel.Node), []string{
		"harbour.test | https://harbour.test/ | The pages of harbour.test, from its sitemap.",
		".Boats | https://harbour.test/boats/",
		"..Sea kayaks | https://harbour.test/boats/sea-kayaks.html | 2024-01-02 00:00:00",
		".Log / 2024 / 01 | ",
		"..Café | https://harbour.test/log/2024/01/caf%C3%A9/ | 2024-01-02 08:30:00",
		".Find?a=1&copy=2 | https://harbour.test/find?a=1&copy=2",
	})
	same(t, channel.Schedule.Interval, time.Hour)
}

func urlset(urls ...string) string {
	return "<urlset><url><loc>" + strings.Join(urls, "</loc></url><url><loc>") + "</loc></url></urlset>"
}

func index(urls ...string) string {
	return "<sitemapindex><sitemap><loc>" + strings.Join(urls, "</loc></sitemap><sitemap><loc>") + "</loc></sitemap></sitemapindex>"
}

func urlsOf(channel *cdfcore.Channel) (urls []string) {
	for node := range channel.All {
		if node.URL != "" {
			urls = append(urls, node.URL)
		}
	}
	return urls
}

func TestSitemapKeepsEveryURLOnce(t *testing.T) {
	urls := []string{
		"https://a.test/", "https://a.test/index.html", "https://a.test/d", "https://a.test/d//e", "https://a.test/d/",
		"http://a.test/d/index.php", "https://a.test/" + strings.Repeat("deep/", 100), "https://a.test/?p=/1", "https://b.test/",
	}
	got := urlsOf(channelOf(t, urlset(append(urls, urls...)...)))
	for _, url := range urls {
		same(t, strings.Count(" "+strings.Join(got, "  ")+" ", " "+url+" "), 1)
	}
	same(t, len(got), len(urls))
}

func TestSitemapIndex(t *testing.T) {
	site := web{
		feedURL:                   index("https://a.test/1.xml.gz", "https://a.test/more.xml", feedURL),
		"https://a.test/1.xml.gz": zipped(urlset("https://a.test/a")),
		"https://a.test/more.xml": index("https://a.test/2.txt", "https://a.test/1.xml.gz"),
		"https://a.test/2.txt":    "https://a.test/b\r\nhttps://a.test/c\r\n",
	}
	same(t, urlsOf(site.channel(t, feedURL)), []string{"https://a.test/a", "https://a.test/b", "https://a.test/c"})

	site["https://a.test/2.txt"] = "<html>Down for repairs</html>"
	_, err := site.get(feedURL)
	failsWith(t, err, "https://a.test/2.txt, but it is not a sitemap")
	delete(site, "https://a.test/2.txt")
	_, err = site.get(feedURL)
	failsWith(t, err, "https://a.test/2.txt, but the site answered 404")
	_, err = importer.Import(&importer.File{Body: []byte(index("https://a.test/1.xml"))}, importer.Options{})
	failsWith(t, err, "give its URL")
}

func manyURLs(count int, name string) []string {
	urls := make([]string, count)
	for i := range urls {
		urls[i] = fmt.Sprintf("https://a.test/section-%d/%s-%d.html", i%100, name, i)
	}
	return urls
}

func TestSitemapLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("reads several sitemaps of 50,000 URLs")
	}
	same(t, len(urlsOf(channelOf(t, urlset(manyURLs(50_000, "page")...)))), 50_000)

	_, err := web{feedURL: urlset(manyURLs(50_001, "page")...)}.get(feedURL)
	failsWith(t, err, "more than 50,000 URLs")
	_, err = web{feedURL: index(manyURLs(501, "map")...)}.get(feedURL)
	failsWith(t, err, "more than 500 sitemaps")

	result, err := web{feedURL: urlset(manyURLs(50_000, strings.Repeat("long-", 15))...)}.get(feedURL)
	if err == nil {
		_, err = result.Text()
	}
	failsWith(t, err, "the limit is 8 MiB")
}

const pageURL = "https://harbour.test/news/"

const homePage = `<!DOCTYPE html><title>Harbour news</title><meta name=Description content="What is new.">
<link rel="shortcut icon" href="/favicon.ico">
<a href="#top">Top</a> <a href="gale.html"><img src="gale.gif" alt="Gale"></a> <a href="gale.html#more">Gale on <b>Friday</b></a>
<a href="../boat-hire.html"></a> <a href="charts.zip">Charts</a> <a href="/login" rel="nofollow">Sign in</a>
<a href="https://other.test/">Elsewhere</a> <a href="mailto:a@harbour.test">Write</a> <a href="http://[">Broken</a>`

func TestPageListsItsLinks(t *testing.T) {
	channel := web{pageURL: homePage}.channel(t, pageURL)
	same(t, outline(&channel.Node), []string{
		"Harbour news | https://harbour.test/news/ | What is new.",
		".Gale on Friday | https://harbour.test/news/gale.html",
		".Boat hire | https://harbour.test/boat-hire.html",
		".Charts | https://harbour.test/news/charts.zip",
	})
	same(t, channel.Logo(cdfcore.LogoIcon), "https://harbour.test/favicon.ico")
	same(t, channel.Children[2].Precache, cdfcore.PrecacheNo)

	result, err := importer.Import(&importer.File{Body: []byte(homePage)}, importer.Options{})
	unpublished := checked(t, result, err)
	same(t, urlsOf(unpublished), []string{"gale.html", "../boat-hire.html", "charts.zip"})
	same(t, unpublished.Logo(cdfcore.LogoIcon), "/favicon.ico")
}

type temporary struct{ error }

func (temporary) Temporary() bool { return true }

func TestPageLeadsToItsFeed(t *testing.T) {
	site := web{pageURL: homePage + `<link rel=alternate type="application/rss+xml" href="/feed">`, feedURL: sample(t, "blog.rss")}
	same(t, outline(&site.channel(t, pageURL).Node), blog)

	file, _ := site.fetch(pageURL)
	result, err := importer.Import(file, importer.Options{Fetch: site.fetch, PageItself: true})
	same(t, checked(t, result, err).Title, "Harbour news")

	site[feedURL] = "<rss><channel>"
	_, err = site.get(pageURL)
	failsWith(t, err, "the page announces "+feedURL+", but the RSS feed is cut short")

	site[feedURL] = temporary{errors.New("the site answered 503")}
	_, err = site.get(pageURL)
	failsWith(t, err, "503")

	delete(site, feedURL)
	result, err = site.get(pageURL)
	same(t, checked(t, result, err).Title, "Harbour news")
	same(t, result.Notes, []string{"The page announces " + feedURL + ", but the site answered 404."})
}

func TestAPageWhereAChannelFileShouldBeIsRefused(t *testing.T) {
	_, err := web{"https://a.test/news.cdf": homePage}.get("https://a.test/news.cdf")
	failsWith(t, err, `it is an HTML page titled "Harbour news"`)
}

func TestFolder(t *testing.T) {
	saved := time.Date(2024, 1, 2, 3, 4, 0, 0, time.UTC)
	folder := fstest.MapFS{
		"index.html":           {Data: []byte(homePage), ModTime: saved},
		"boats/INDEX.HTM":      {Data: []byte("<h1>Boats</h1><p>For hire.")},
		"boats/50% off #1.htm": {Data: []byte("<meta charset=windows-1252><title>Caf\xE9</title><nav>Menu</nav>Today only.")},
		"draft.html":           {Data: []byte(`<meta name="robots" content="NOINDEX">`)},
		".git/a.html":          {},
		"logo.gif":             {},
	}
	result, err := importer.ImportFolder(folder, "site", "https://harbour.test/news")
	same(t, outline(&checked(t, result, err).Node), []string{
		"Harbour news | https://harbour.test/news/index.html | 2024-01-02 03:04:00 | What is new.",
		".Boats | https://harbour.test/news/boats/INDEX.HTM | For hire.",
		"..Café | https://harbour.test/news/boats/50%25%20off%20%231.htm | Today only.",
	})
	same(t, result.Notes, []string{"draft.html was left out: its robots META tag says noindex."})

	result, err = importer.ImportFolder(folder, "site", "")
	same(t, urlsOf(checked(t, result, err)), []string{"index.html", "boats/INDEX.HTM", "boats/50%25%20off%20%231.htm"})

	_, err = importer.ImportFolder(fstest.MapFS{"logo.gif": {}}, "site", "")
	failsWith(t, err, "no .html or .htm files")
}

func TestRealPagesPassCheck(t *testing.T) {
	corpus := os.Getenv("CHANNELBAR_CORPUS")
	if corpus == "" || testing.Short() {
		t.Skip("CHANNELBAR_CORPUS is not set")
	}
	names, _ := filepath.Glob(filepath.Join(corpus, "pages", "*.html"))
	for _, name := range names {
		body, _ := os.ReadFile(name)
		for _, url := range []string{"", pageURL} {
			result, err := importer.Import(&importer.File{URL: url, ContentType: "text/html", Body: body}, importer.Options{})
			checked(t, result, err)
		}
	}
	result, err := importer.ImportFolder(os.DirFS(filepath.Join(corpus, "pages")), "pages", "")
	same(t, len(checked(t, result, err).Children)+len(result.Notes), len(names))
}
