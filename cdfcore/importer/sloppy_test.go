package importer_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/importer/feed"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

func TestPostsAsFeedsReallyWriteThem(t *testing.T) {
	item := func(inner string) string {
		return rss(`<item xmlns:a10="http://www.w3.org/2005/Atom">` + inner + "</item>")
	}
	entry := func(inner string) string { return atom(`<entry><link href="/a"/>` + inner + "</entry>") }
	const named = "<title>A</title><link>/a</link>"
	for text, want := range map[string]string{
		item("<title>R&D; a&copy=2</title><link>/a?b=1&copy=2&amp;c=3</link>"):                            "R&D; a&copy=2 | /a?b=1&copy=2&c=3",
		item(named + "<pubDate>Tue 2 Jan 2024 09:30:00 PST</pubDate>"):                                    "A | /a | 2024-01-02 17:30:00",
		item(named + "<pubDate>Tuesday, January 2, 2024 09:30 EST</pubDate>"):                             "A | /a | 2024-01-02 14:30:00",
		item(`<title>A</title><a10:link href="/a"/><a10:updated>2024-01-02T03:04:00+01:00</a10:updated>`): "A | /a | 2024-01-02 02:04:00",
		entry("<title>A</title><updated>Tue, 02 Jan 2024 09:30:00 +0100</updated>"):                       "A | /a | 2024-01-02 08:30:00",
		entry(`<title>A <b>bold</b> one</title><content type="html"><p>Not escaped</p></content>`):        "A bold one | /a | Not escaped",
		entry(`<title type="HTML"><!-- x -->&lt;b>A&lt;/b></title><summary>1 &lt;b> 2</summary>`):         "A | /a | 1 <b> 2",
		entry(`<title>A</title><content type="xhtml"><div>x <iframe src="v"/><p>y</p></div></content>`):   "A | /a | x y",
	} {
		got := outline(channelOf(t, text).Children[0])[0]
		same(t, strings.Replace(got, "https://harbour.test", "", 1), want)
	}
}

// The bodies that are set aside must be what encoding/json would have read.
func FuzzJSONBody(f *testing.F) {
	for _, body := range []string{`"a \"b\" \\"`, `"\u003cp\u003e\/\n"`, `"\ud83d\ude00\b"`, `"\u12"`, `"a\"`, `null`, `"\\\""`} {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, quoted string) {
		source, err := feed.ReadJSON(jsonFeed(`{"title": "A", "content_html": `+quoted+`}`), weburl.URL{})
		var want string
		if json.Unmarshal([]byte(quoted), &want) != nil || strings.ContainsAny(want, "\uFDD0\uFFFD") {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		same(t, source.Posts[0].HTML, want)
	})
}
