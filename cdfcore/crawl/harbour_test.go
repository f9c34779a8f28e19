package crawl_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

const home = "http://a.test/"

var topics = []string{"tides", "ferries", "weather", "moorings"}

// kinds are the ways to subscribe to the harbour's site.
var kinds = map[string]crawl.Subscription{
	"cdf":     {URL: channelURL},
	"feed":    {URL: home + "feed.xml"},
	"sitemap": {URL: home + "map.xml"},
	"links":   {URL: home, Overrides: crawl.Overrides{As: "links"}},
	"site":    {URL: home, Overrides: crawl.Overrides{As: "site"}},
}

func inTemplate(title, content string) sim.Page {
	return sim.Text(`<!doctype html><title>` + title + `</title><link rel=stylesheet href=/s.css>` +
		`<div><a href=/>Harbour</a></div><div>` + content + `</div><div>Kept by the harbour master since the great storm.</div>`)
}

func article(topic string) sim.Page {
	return inTemplate(topic, fmt.Sprintf(`<h1>About %[1]s</h1><p>%[2]s<p><img src=/%[1]s.gif>`,
		topic, strings.Repeat("All that a sailor should know of "+topic+". ", 12)))
}

// publishHarbour puts a home page and a page for each topic under root, and lists them on a.test in every form.
func publishHarbour(web *sim.Web, root string, topics []string) {
	var menu, cdf, feed, sitemap strings.Builder
	for _, topic := range topics {
		url := root + topic
		web.Pages[url], web.Pages[root+topic+".gif"] = article(topic), sim.Text("picture of "+topic)
		fmt.Fprintf(&menu, `<p><a href=%[1]s>%[1]s</a>`, topic)
		fmt.Fprintf(&cdf, `<ITEM HREF="%s"/>`, url)
		fmt.Fprintf(&feed, `<item><title>%s</title><link>%s</link><description>In short: %[1]s</description></item>`, topic, url)
		fmt.Fprintf(&sitemap, `<url><loc>%s</loc></url>`, url)
	}
	web.Pages[root], web.Pages[root+"s.css"] = inTemplate("Harbour", "<h1>Welcome to the harbour</h1>"+menu.String()), sim.Text("p{color:navy}")
	web.Pages[channelURL] = sim.Text(`<CHANNEL HREF="` + root + `">` + cdf.String() + `</CHANNEL>`)
	web.Pages[home+"feed.xml"] = xmlPage(`<rss version="2.0"><channel><title>Harbour</title><link>` + root + `</link>` + feed.String() + `</channel></rss>`)
	web.Pages[home+"map.xml"] = xmlPage(`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>` + root + `</loc></url>` + sitemap.String() + `</urlset>`)
}

func xmlPage(text string) sim.Page {
	return sim.Page{Header: "content-type: application/xml\n", Body: []byte(text)}
}

func subscribe(world *sim.World, sub crawl.Subscription) *sim.Host {
	h := world.Subscribe(sub.URL)
	h.Config.Subscription, h.Config.Read = sub, importer.ForCrawl
	return h
}

// harbour has made its first copy, on a host that restarts all the time.
func harbour(t *testing.T, kind string, topics []string) *sim.Host {
	t.Helper()
	world := sim.NewWorld(t)
	publishHarbour(world.Web, home, topics)
	h := unsteady(subscribe(world, kinds[kind]), 1)
	h.Room.Fetches = max(2, len(topics)/2)
	if manifest := h.Finish(); manifest == nil || !manifest.Complete || len(pagesOf(manifest)) != len(topics)+1 {
		t.Fatalf("the first copy: %+v, %+v", manifest, h.Crawler().Status())
	}
	h.Web.TakeRequests()
	return h
}

// pagesOf gives the hash of each page that is no redirect.
func pagesOf(manifest *snapshot.Manifest) map[string]string {
	pages := map[string]string{}
	for _, entry := range manifest.Entries {
		if entry.Role == snapshot.RolePage && entry.Redirect == "" {
			pages[entry.URL] = entry.SHA256
		}
	}
	return pages
}

func pathsOf(manifest *snapshot.Manifest) string {
	return strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(pagesOf(manifest))), " "), home, "/")
}

func entryOf(t *testing.T, manifest *snapshot.Manifest, url string) snapshot.Entry {
	t.Helper()
	at := slices.IndexFunc(manifest.Entries, func(entry snapshot.Entry) bool { return entry.URL == url })
	if at < 0 {
		t.Fatalf("%s is not stored", url)
	}
	return manifest.Entries[at]
}

func isTopic(url string) bool { return slices.Contains(topics, strings.TrimPrefix(url, home)) }

func visitorsGet(h *sim.Host, url string) bool {
	h.Helper()
	file, err := h.Crawler().Head().Current.ForVisitors().Find(h.KV.Settled(), url)
	if err != nil {
		h.Fatal(err)
	}
	return file != nil && file.Skipped == ""
}

func expectNotice(h *sim.Host, text string) {
	h.Helper()
	if notices := h.Crawler().Status().Notices; !strings.Contains(strings.Join(notices, "\n"), text) {
		h.Errorf("no notice says %q: %q", text, notices)
	}
}

func expectReady(h *sim.Host) {
	h.Helper()
	if status := h.Crawler().Status(); status.State != api.Ready || status.Held != nil || status.Doubted > 0 || status.LastError != "" || !h.Served().Complete {
		h.Fatalf("complete: %v, %+v", h.Served().Complete, status)
	}
}

// pathsAsked is what has been requested since it was last called, but for the channel's sources.
func pathsAsked(h *sim.Host) string {
	var paths []string
	for _, request := range h.Web.TakeRequests() {
		if url := request.URL; !strings.HasSuffix(url, ".xml") && !strings.HasSuffix(url, ".txt") && url != channelURL {
			paths = append(paths, strings.Replace(url, home, "/", 1))
		}
	}
	slices.Sort(paths)
	return strings.Join(paths, " ")
}
