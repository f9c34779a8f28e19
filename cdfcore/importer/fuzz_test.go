package importer_test

import (
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/importer"
)

// fuzzImport holds whatever is imported to check, and a second update from the same text to change nothing.
func fuzzImport(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, url := range []string{feedURL, ""} {
			result, err := importer.Import(&importer.File{URL: url, Body: []byte(text)}, importer.Options{})
			if err != nil && strings.Contains(err.Error(), "a fault in Channelbar") {
				t.Fatal(err)
			}
			if err == nil && result.Format != importer.CDF {
				checked(t, result, nil)
			}
		}
		s := &subscription{url: feedURL}
		if first, err := s.update(text); err == nil {
			same(t, outline(&s.mustUpdate(t, text).Channel.Node), outline(&first.Channel.Node))
		}
	})
}

func FuzzFeed(f *testing.F) {
	fuzzImport(f, sample(f, "blog.rss"), sample(f, "blog.atom"), sample(f, "blog.json"),
		rss(`<image><url>i</url></image><item xml:base="b/"><guid isPermaLink="true">1</guid><pubDate>4 Dez 26 9:30pm MEZ</pubDate><enclosure url="e"></item>`))
}

func FuzzSitemap(f *testing.F) {
	fuzzImport(f, sample(f, "sitemap.xml"), index("https://a.test/1.xml"), "https://a.test/a\nhttps://b.test/b?c\n")
}

func FuzzPage(f *testing.F) {
	fuzzImport(f, `<html><title>T</title><link rel=icon href=i.ico><a href="a.html">A</a>`)
}
