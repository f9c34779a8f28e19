package replay_test

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const served = replay.Copy("id")

func page(url string) *snapshot.File { return &snapshot.File{URL: url, ContentType: "text/html"} }

func TestPathsLeadBackToTheirURLs(t *testing.T) {
	for _, raw := range []string{"http://a.test/", "https://a.test:8443//a/%2F?u=a%2Fb&c", "http://[2001:db8::1]/a?"} {
		if url, ok := served.URL(served.EntryPath(raw, "")); !ok || url.String() != raw {
			t.Errorf("%s came back as %s", raw, url)
		}
	}
	for _, path := range []string{"/copy/id/", "/copy/id/http/", "/copy/id/file/etc/x", "/copy/other/http/a.test/"} {
		if url, ok := served.URL(path); ok {
			t.Errorf("%s was taken for %s", path, url)
		}
	}
}

func TestRewriteKeepsLinksInTheCopy(t *testing.T) {
	file := page("http://a.test/d/p.html")
	body := `<a href=//u:p@b.test/#x><a href=mailto:x@a.test><img src=file:///x><a href="http://["><meta http-equiv=refresh content="1;n">`
	want := `<a href=/copy/id/http/b.test/#x><a href=mailto:x@a.test><img src=about:invalid><a href="about:invalid">` +
		`<meta http-equiv=refresh content="1;/copy/id/http/a.test/d/n">`
	if got := served.Rewrite(file, []byte(body)); string(got.Body) != want || got.Refresh != "1; url=/copy/id/http/a.test/d/n" {
		t.Errorf("got %s with refresh %q", got.Body, got.Refresh)
	}
	file.Refresh = "7;url=https://b.test/"
	if got := served.Rewrite(file, []byte(body)).Refresh; got != "7; url=/copy/id/https/b.test/" {
		t.Errorf("the header's refresh became %q", got)
	}
}

func TestContentType(t *testing.T) {
	for stored, want := range map[string]string{
		`Text/HTML;Charset="Shift_JIS"`:     "text/html; charset=Shift_JIS",
		"image/gif":                         "image/gif",
		"application/x-javascript":          "text/plain",
		"text/ecmascript; charset=utf-8":    "text/plain; charset=utf-8",
		"text/plain, text/javascript":       "text/plain",
		"multipart/x-mixed-replace; b=c":    "application/octet-stream",
		"application/wasm":                  "application/octet-stream",
		"*/*":                               "application/octet-stream",
		"":                                  "application/octet-stream",
		"text/html; charset=a\r\nSet-X: yz": "text/html",
	} {
		if got := replay.ContentType(&snapshot.File{ContentType: stored}); got != want {
			t.Errorf("%q is served as %q, want %q", stored, got, want)
		}
	}
}

func download(disposition string) string {
	return links.WithFileName("application/octet-stream", disposition)
}

func TestFileName(t *testing.T) {
	hash := regexp.MustCompile(`~[0-9a-f]+`)
	for _, c := range [][3]string{
		{"https://a.test/d/p.html", "text/html", "https/a.test/d/p.html"},
		{"http://a.test:8080/i.jpg", "image/jpeg", "http/a.test+8080/i.jpg"},
		{"http://a.test/", "text/html", "http/a.test/index~.html"},
		{"http://a.test/d", "", "http/a.test/d~.html"},
		{"http://a.test/V1.0/Cover%20Art.GIF", "image/gif", "http/a.test/v1_0/cover_art~.gif"},
		{"http://a.test/show.asp?n=1", "image/png", "http/a.test/show~.png"},
		{"http://a.test/%2E%2E%2Fx/..%5Cy.css", "text/css", "http/a.test/___x/___y~.css"},
		{"http://con.test/aux/nul.txt", "text/plain", "http/_con.test/_aux/_nul~.txt"},
		{"http://a.test/app.js", "text/javascript", "http/a.test/app~.txt"},
		{"http://a.test/page.html", "application/octet-stream", "http/a.test/page~.bin"},
		{"http://a.test/walk.gpx", "application/octet-stream", "http/a.test/walk.gpx"},
		{"http://a.test/walk.gpx", "application/gpx+xml", "http/a.test/walk.gpx"},
		{"http://a.test/src.tar.gz", "application/gzip", "http/a.test/src.tar.gz"},
		{"http://a.test/get.php?id=2", "audio/mpeg", "http/a.test/get~.mp3"},
		{"http://a.test/get.php?id=3", download(`attachment; filename="rules.pdf"`), "http/a.test/rules~.pdf"},
		{"http://a.test/get.php?id=4", download(`attachment; filename=Tide Table.ODS`), "http/a.test/tide_table~.ods"},
		{"http://a.test/get.php?id=5", download(`attachment; filename*=UTF-8''..%2Fcharset%C3%A9.bat`), "http/a.test/charset_~.bin"},
		{"http://a.test/run.exe", "application/x-msdownload", "http/a.test/run~.bin"},
	} {
		if got := hash.ReplaceAllString(replay.FileName(c[0], c[1]), "~"); got != c[2] {
			t.Errorf("%s is saved as %s, want %s", c[0], got, c[2])
		}
	}
}

func TestFileNamesAreSafeAndDistinct(t *testing.T) {
	safe := regexp.MustCompile(`^https?/[a-z0-9_+-]([a-z0-9_.+-]*[a-z0-9_+-])?/([a-z0-9_-]+/)*[a-z0-9_~-]+\.[a-z0-9]+$`)
	hosts := rapid.SampledFrom([]string{"a.test", "a.test.", "a.test:81", "a.test+81", "...", "[2001:db8::1]", strings.Repeat("h", 99)})
	pieces := rapid.SampledFrom([]string{"/", "a", "A", "_", ".", "%2e", "%2F", "é", "~", "?", "index", ".html", "con", strings.Repeat("x", 60)})
	types := rapid.SampledFrom([]string{"", "text/html", "image/gif", "text/plain"})
	_ = flag.Set("rapid.seed", "1997")
	rapid.Check(t, func(t *rapid.T) {
		owners := map[string]weburl.URL{}
		for range 50 {
			url, err := weburl.Parse("http://" + hosts.Draw(t, "host") + "/" + strings.Join(rapid.SliceOfN(pieces, 0, 12).Draw(t, "path"), ""))
			if err != nil {
				continue
			}
			name := replay.FileName(url.String(), types.Draw(t, "type"))
			if owner, taken := owners[name]; taken && owner != url || !safe.MatchString(name) || len(name) > 180 {
				t.Fatalf("%s is saved as %s; other owner: %s", url, name, owner)
			}
			owners[name] = url
		}
	})
}

func TestLayoutLinksFilesToEachOther(t *testing.T) {
	from := page("http://a.test/d/p.html")
	moved := &snapshot.File{URL: "http://a.test/old.html", Redirect: "https://b.test/new.html"}
	circle := &snapshot.File{URL: "http://a.test/circle", Redirect: "http://a.test/circle"}
	layout := replay.NewLayout([]*snapshot.File{from, moved, circle, page("http://a.test/d/n.html"), page(moved.Redirect)})
	for markup, want := range map[string]string{
		`<a href="/d/n.html#x">`: `<a href="n.html#x">`,
		`<a href="/old.html#x">`: `<a href="../../../https/b.test/new.html#x">`,
		`<a href="far.html">`:    `<a href="../../../not-stored.html#http://a.test/d/far.html">`,
		`<a href="/circle">`:     `<a href="../../../not-stored.html#http://a.test/circle">`,
		`<img src="gone.gif">`:   `<img src="about:invalid">`,
	} {
		if got := string(layout.Render(nil, from, []byte(markup))); !strings.HasSuffix(got, want) || !strings.Contains(got, "script-src 'none'") {
			t.Errorf("%s became %s", markup, got)
		}
	}
	if got := string(layout.Render(nil, moved, nil)); !strings.Contains(got, `content="0; url=../../https/b.test/new.html"`) {
		t.Errorf("the redirect was saved as %s", got)
	}
}

func TestOwnPagesKeepTextAsText(t *testing.T) {
	const markup = `"><script>`
	channel := &cdfcore.Channel{Node: cdfcore.Node{Title: markup, Abstract: markup, Children: []*cdfcore.Node{
		{Kind: cdfcore.KindItem, URL: "javascript:f()", Title: markup},
	}}}
	for _, body := range [][]byte{
		replay.NewLayout(nil).FrontPage(channel, &snapshot.Snapshot{URL: markup}),
		replay.NotStoredPage([]snapshot.Skip{{URL: "http://a.test/" + markup}, {URL: "javascript:f()"}}),
	} {
		if text := string(body); strings.Contains(text, "<script") || strings.Contains(text, "javascript:") || !strings.Contains(text, "&lt;script") {
			t.Errorf("got %s", text)
		}
	}
}

func TestLinksStayInOneTimeAndPlace(t *testing.T) {
	earlier := served.At("s1").Under("/site/")
	const path = "/site/copy/id@s1/http/a.test/n"
	if got := earlier.Rewrite(page("http://a.test/"), []byte("<a href=n>")).Body; string(got) != "<a href="+path+">" {
		t.Errorf("got %s", got)
	}
	if url, ok := earlier.URL(path); !ok || url.String() != "http://a.test/n" {
		t.Errorf("%s was taken for %s", path, url)
	}
}

func TestHeaders(t *testing.T) {
	headers := func(contentType string) string {
		return fmt.Sprint(served.Headers("http://i.test", &snapshot.File{ContentType: contentType}))
	}
	if got := headers("text/html"); strings.Contains(got, "sandbox") || !strings.Contains(got, "script-src 'none'") {
		t.Errorf("a page has %s", got)
	}
	got := headers(download(`attachment; filename="a b;c.gpx"`))
	if !strings.Contains(got, "sandbox") || !strings.Contains(got, "filename*=UTF-8''a%20b%3Bc.gpx") {
		t.Errorf("a download has %s", got)
	}
}

func TestADownloadChangesOnlyIfItCouldPassForAPage(t *testing.T) {
	file := &snapshot.File{URL: "http://a.test/walk.gpx", ContentType: "application/octet-stream"}
	layout := replay.NewLayout([]*snapshot.File{file})
	const track = `<?xml version="1.0"?><gpx xmlns="http://www.topografix.com/GPX/1/1"><link href="http://b.test/"/>é</gpx>`
	if got := layout.Render(nil, file, []byte(track)); string(got) != track {
		t.Errorf("the track became %s", got)
	}
	for _, body := range []string{"<html><script>f()</script>", `<?xml version="1.0"?><a xmlns="http://www.w3.org/1999/xhtml"><script>f()</script></a>`} {
		if got := string(layout.Render(nil, file, []byte(body))); strings.Contains(got, "<script") {
			t.Errorf("%s became %s", body, got)
		}
	}
}

func TestLongContentsAreFolded(t *testing.T) {
	channel := &cdfcore.Channel{}
	for n := range 50_000 {
		url := fmt.Sprintf("http://a.test/articles/from-the-archive/%d", n)
		channel.Children = append(channel.Children, &cdfcore.Node{Kind: cdfcore.KindItem, URL: url, Title: "Page", Abstract: "Long"})
	}
	channel.Title = strings.Repeat("long ", 200_000)
	if got := string(served.FrontPage(channel, &snapshot.Snapshot{})); len(got) > 3<<20+4096 || !strings.Contains(got, "too many to list") {
		t.Errorf("the served page has %d bytes", len(got))
	}
	got := string(replay.NewLayout(nil).FrontPage(channel, &snapshot.Snapshot{}))
	if links, runs := strings.Count(got, "<a "), strings.Count(got, "<details>"); links != 50_000 || runs != 252 || strings.Contains(got, "Long") {
		t.Errorf("%d links in %d runs", links, runs)
	}
}
