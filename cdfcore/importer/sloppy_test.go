package importer_test

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

var madeUp = regexp.MustCompile(`post=\w+`)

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

		item(`<dc:title>A</dc:title><link>/a</link><dcterms:modified>2024-01-02</dcterms:modified><pubDate>1 Jan 2020</pubDate>`): "A | /a | 2024-01-02 00:00:00",
		item(named + `<x:published xmlns:x="http://www.w3.org/2005/Atom">2024-01-02</x:published>`):                               "A | /a | 2024-01-02 00:00:00",
		rss(`<item xml:base="/b/"><title>A</title><link>a</link></item>`):                                                         "A | /b/a",
		item(`<title>A</title><guid isPermaLink="false">https://a.test/1</guid>`):                                                 "A | /feed?channelbar-post=HASH",
		item(`<title>A</title><guid isPermaLink="true">/1</guid>`):                                                                "A | /1",
		item(`<source url="/s"><title>No</title></source>` + named):                                                               "A | /a",
		item(`<div><title>1 < 2</title></div><link>/a<description>b</description>`):                                               "1 < 2 | /a | b",
		item(`<enclosure url="/1.mp3"/><guid>x</guid>`):                                                                           "1.mp3 | /feed?channelbar-post=HASH",
		entry(`<title mode="base64" type="text/plain">Q2Fm w6k=</title>`):                                                         "Café | /a",
		entry(`<source><title>No</title><updated>2020-01-01</updated></source><title>A</title>`):                                  "A | /a",
		atom(`<entry><title>A</title><content src="/a" type="text/html"/></entry>`):                                               "A | /a",
		`{"version": 1.1, "title": "T", "items": [7, {"id": 1, "url": "/a", "title": 1984, "summary": null, "attachments": {}}]}`: "1984 | /a",
	} {
		got := outline(channelOf(t, text).Children[0])[0]
		got = madeUp.ReplaceAllString(got, "post=HASH")
		same(t, strings.Replace(got, "https://harbour.test", "", 1), want)
	}
}

func TestNoStrayMarkupCostsAPost(t *testing.T) {
	strays := []string{
		`<atom:link rel="self" href="f.xml">`, "<unknown>", "</unknown>", "<p><br>", "</b>", "<image>", "<author>", "<description>", "<title>",
		"<textInput>", "</channel>", "</rss>", "</feed>", "<", "& ", "<!--", "<![CDATA[", "<?php ", `<a href="x>`, "<a b=c d>", "\x01", "\xC3",
		strings.Repeat("<a>", 5000),
	}
	for _, parts := range [][]string{
		{"<rss>", "<channel>", "<title>T</title>", "<item>", "<title>A</title>", "<link>/a</link>", "</item>", "<item>", "<link>/b</link>", "</item>", "</channel></rss>"},
		{"<feed>", "<title>T</title>", "<entry>", "<title>A</title>", `<link href="/a"/>`, "</entry>", "<entry>", `<link href="/b"/>`, "</entry>", "</feed>"},
	} {
		check := func(text string) {
			result, err := web{feedURL: text}.get(feedURL)
			if err != nil || len(result.Channel.Children) != 2 || result.Channel.Children[1].URL != "https://harbour.test/b" {
				t.Errorf("%.300s: %v, %+v", text, err, result)
			}
		}
		for at := 1; at < len(parts); at++ {
			before, after := strings.Join(parts[:at], ""), strings.Join(parts[at:], "")
			for _, stray := range strays {
				// What follows the end of the feed, or lies in the text of a description, is no part of a post.
				inPost := strings.Count(before, "<item>")+strings.Count(before, "<entry>") > strings.Count(before, "</item>")+strings.Count(before, "</entry>")
				if !inPost || !regexp.MustCompile(`^</(channel|rss|feed)>|^<description>`).MatchString(stray) {
					check(before + stray + after)
				}
			}
			if end := strings.LastIndex(parts[at], "</"); end >= 0 && at < len(parts)-1 {
				check(before + parts[at][:end] + strings.Join(parts[at+1:], ""))
			}
		}
	}
}

func TestAFeedThatIsCutAnywhereIsRefused(t *testing.T) {
	for name, end := range map[string]string{"blog.rss": "</channel>", "blog.atom": "</feed>", "blog.json": "}", "sitemap.xml": "</urlset>"} {
		text := sample(t, name)
		for length := range strings.LastIndex(text, end) + len(end) {
			if _, err := (web{feedURL: text[:length]}).get(feedURL); err == nil {
				t.Errorf("%s is taken when cut to %d bytes", name, length)
			}
		}
	}
}

func TestOneBadByte(t *testing.T) {
	result, err := web{feedURL: rss("<item><link>/a</link></item>\n<item><title>B</title><link>/b</link><description>Caf\xC3</description></item>")}.get(feedURL)
	same(t, outline(&checked(t, result, err).Node)[1:], []string{". | https://harbour.test/a", ".B | https://harbour.test/b | Caf\uFFFD"})
	same(t, result.Notes, []string{"On line 3, bytes that are not utf-8 were read as U+FFFD."})
}

func TestDatesAsPeopleWriteThem(t *testing.T) {
	for written, want := range map[string]string{
		"Tue, 09 Jun 2026 12:00:00 MEST":          "2026-06-09 10:00:00",
		"Tue, 09 Jun 2026 12:00:00 AWST":          "2026-06-09 04:00:00",
		"Tue, 09 Jun 2026 12:00:00 ACDT":          "2026-06-09 01:30:00",
		"Tue, 09 Jun 2026 12:00:00 SGT":           "2026-06-09 04:00:00",
		"ven, 09 ott 2026 12:00:00 GMT":           "2026-10-09 12:00:00",
		"mar, 09 giu 2026 12:00:00 +0200":         "2026-06-09 10:00:00",
		"Di, 08 Dez 2026 12:00:00 +0100":          "2026-12-08 11:00:00",
		"1er juillet 2026 à 09:30":                "2026-07-01 09:30:00",
		"Fri, 4 Dec 2026 10:00:00 +05:30":         "2026-12-04 04:30:00",
		"Fri Dec 04 2026 10:00:00 GMT+0100 (CET)": "2026-12-04 09:00:00",
		"Fri Dec  4 10:00:00 PST 2026":            "2026-12-04 18:00:00",
		"December 4th, 2026 at 12:05am EST":       "2026-12-04 05:05:00",
		"Friday, 04-Dec-26 10:00:00 GMT":          "2026-12-04 10:00:00",
		"2026-12-04 10:00:00 CET":                 "2026-12-04 09:00:00",
		"2026-12-04T10:00:00EST":                  "2026-12-04 15:00:00",
		"04.12.2026 10:00":                        "2026-12-04 10:00:00",
		"12/24/2026 9:30 PM":                      "2026-12-24 21:30:00",
		"2026年12月4日":                              "2026-12-04 00:00:00",
		"2005-01":                                 "2005-01-01 00:00:00",
		"Tue, 09 Jun 2026 12:00:00 IST":           "2026-06-09 12:00:00, was read as GMT, since IST names no one time zone.",
		"04/12/2026":                              "0001-01-01 00:00:00, may have its day or its month first, and was left out.",
		"31 Feb 2026":                             "0001-01-01 00:00:00, cannot be read, and was left out.",
		"soon":                                    "0001-01-01 00:00:00, cannot be read, and was left out.",
	} {
		result, err := web{feedURL: rss("<item><title>Gale</title><pubDate>" + written + "</pubDate></item>")}.get(feedURL)
		got := checked(t, result, err).Children[0].LastMod.Format(time.DateTime)
		for _, note := range result.Notes {
			got += "," + strings.TrimPrefix(note, `The date "`+written+`" of the post "Gale"`)
		}
		same(t, written+": "+got, written+": "+want)
	}
}

func TestASitemapWithStrayMarkup(t *testing.T) {
	channel := channelOf(t, `<s:urlset><s:url><image:loc>https://a.test/i</image:loc><s:loc>https://a.test/a</lo><b>`+
		`<s:url></p><s:loc><![CDATA[https://a.test/b]]></s:loc><s:lastmod>2005-01</s:lastmod></s:urlset>`)
	same(t, outline(&channel.Node)[1:], []string{".A | https://a.test/a", ".B | https://a.test/b | 2005-01-01 00:00:00"})
}
