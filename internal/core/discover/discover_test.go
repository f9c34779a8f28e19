package discover_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/discover"
)

func TestCandidates(t *testing.T) {
	const feed = `<link rel="Alternate" type="application/rss+xml" href="/feed" title=" All  posts">`
	url, _ := weburl.Parse("http://a.test/d/p.html")
	for name, c := range map[string]struct{ page, want string }{
		"nothing":                {`<a href=x.html>x</a><link rel=EditURI type=application/atom+xml href=e><layer src=menu.html>`, ""},
		"channel before feed":    {feed + `<link rel=alternate type=application/x-cdf href=c>`, "cdf http://a.test/d/c, feed http://a.test/feed All posts"},
		"anchor, once":           {`<base href=/x/><A HREF="C.CDF#a">Add</A><a href=C.CDF>again</a>`, "cdf http://a.test/x/C.CDF Add"},
		"another site's is last": {`<a href=http://b.test/b.cdf></a>` + feed, "feed http://a.test/feed All posts, cdf http://b.test/b.cdf"},
		"scripted button":        {`<a href="#" onClick="window.external.AddChannel('/c.asp')">`, "cdf http://a.test/c.asp"},
		"Netcaster":              {`<LAYER SRC="cdf_file.htm" VISIBILITY=HIDDEN></LAYER>`, "layer http://a.test/d/cdf_file.htm"},
		"other schemes":          {`<a href="file:///c.cdf"></a><a href="http://[/c.cdf"></a>`, ""},
		"legacy encoding":        {"<meta charset=latin1><a href=c.cdf>Caf\xe9</a>", "cdf http://a.test/d/c.cdf Café"},
		"unclosed fonts":         {strings.Repeat("<font size=2>x", 600) + `<a href=c.cdf></a>`, "cdf http://a.test/d/c.cdf"},
	} {
		t.Run(name, func(t *testing.T) {
			page, err := discover.Parse("text/html", []byte(c.page))
			if err != nil {
				t.Fatal(err)
			}
			var found []string
			for _, candidate := range discover.Candidates(page, url) {
				found = append(found, strings.TrimSpace(string(candidate.Kind)+" "+candidate.URL.String()+" "+candidate.Title))
			}
			if got := strings.Join(found, ", "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// A parser reopens every unclosed formatting element in each later paragraph, with all of its attributes.
func TestATreeGrowsNoFasterThanItsPage(t *testing.T) {
	numbered := func(format string, count int) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, format, i)
		}
		return text.String()
	}
	paragraphs := strings.Repeat("<p>x", 1000)
	for name, text := range map[string]string{
		"unclosed fonts":  "<p>" + numbered("<font color=%d>", 400) + paragraphs,
		"behind SVG":      "<svg><style><p>" + numbered("<font color=%d>", 400) + paragraphs + "</style>",
		"a crowded link":  "<p><a " + numbered("a%d ", 1000) + ">" + paragraphs,
		"one endless tag": "<br " + numbered("a%d ", 200_000) + ">" + paragraphs,
	} {
		page, err := discover.Parse("text/html", []byte(text+"<a href=last.html>"))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		size := 0
		for node := range page.Get(0).Descendants() {
			size += 1 + len(node.Attr)
		}
		if size > 20_000 || page.Find(`a[href="last.html"]`).Length() != 1 {
			t.Errorf("%s: the tree has %d nodes and attributes, or has lost its last link", name, size)
		}
	}
}
