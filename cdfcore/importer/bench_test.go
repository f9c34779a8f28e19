package importer_test

import (
	"fmt"
	"html"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/importer"
)

func BenchmarkImport(b *testing.B) {
	body := strings.Repeat(`<p>The <a href="/tide">tide</a> turns at six, and the ferry waits for it.</p>`+"\n", 30)
	var items, entries strings.Builder
	for i := range 500 {
		fmt.Fprintf(&items, `<item><title>Notice %d</title><link>https://a.test/%[1]d</link><guid>%[1]d</guid>
			<pubDate>Mon, 01 Jan 2024 06:00:00 +0000</pubDate><description><![CDATA[%s]]></description></item>`, i, body)
		fmt.Fprintf(&entries, `<entry><title>Notice %d</title><link href="https://a.test/%[1]d"/><id>%[1]d</id>
			<updated>2024-01-01T06:00:00Z</updated><content type="html">%s</content></entry>`, i, html.EscapeString(body))
	}
	post := fmt.Sprintf(`{"id": "1", "url": "https://a.test/1", "title": "Notice", "date_published": "2024-01-01T06:00:00Z", "content_html": %q}`, body)
	for name, text := range map[string]string{"json": jsonFeed(post + strings.Repeat(","+post, 499)), "rss": rss(items.String()), "atom": atom(entries.String()), "sitemap": urlset(manyURLs(20_000, "page")...)} {
		b.Run(name, func(b *testing.B) {
			file := &importer.File{URL: feedURL, Body: []byte(text)}
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				result, err := importer.Import(file, importer.Options{})
				if err == nil {
					_, err = result.Text()
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
