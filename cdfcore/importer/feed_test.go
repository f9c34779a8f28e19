package importer_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/importer"
)

var blog = []string{
	"Harbour & Tides | https://harbour.test/ | Notices for small boats.",
	`.Café closed, "sorry" | https://harbour.test/cafe.html?a=1&copy=2 | 2024-01-02 17:30:00 | Until March. Bring a flask.`,
	".Spring tides | https://harbour.test/tides.html | 2024-01-01 05:00:00 | Highest on Thursday.",
}

func TestTheThreeFeedFormatsGiveOneChannel(t *testing.T) {
	for name, minutes := range map[string]float64{"blog.rss": 120, "blog.atom": 120, "blog.json": 1440} {
		t.Run(name, func(t *testing.T) {
			channel := channelOf(t, sample(t, name))
			same(t, outline(&channel.Node), blog)
			same(t, channel.Logo(cdfcore.LogoImage), "https://harbour.test/logo.gif")
			same(t, channel.Schedule.Interval.Minutes(), minutes)
		})
	}
}

func TestAFeedAsPeopleSaveIt(t *testing.T) {
	for _, name := range []string{"blog.rss", "blog.atom"} {
		text := sample(t, name)
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(text, "UTF-8", "UTF-16", 1))
		latin, _ := charmap.Windows1252.NewEncoder().String(strings.Replace(text, "UTF-8", "ISO-8859-1", 1))
		for way, saved := range map[string]string{
			"byte order mark":    "\uFEFF" + text,
			"CRLF":               strings.ReplaceAll(text, "\n", "\r\n"),
			"UTF-16":             utf16,
			"Latin-1":            latin,
			"gzip":               zipped(text),
			"blank lines first":  "\n\n  " + text,
			"a server's warning": "<br />\n<b>Warning</b>: no cache<br />\n" + text,
			"a comment last":     text + "<!-- served in 3 ms -->\n",
			"XML 1.1":            strings.Replace(text, `version="1.0"`, `version="1.1"`, 1),
			"control characters": strings.Replace(text, "Spring", "Spr\x0Bi\x00ng", 1),
			"HTML entities":      strings.Replace(text, "é", "&eacute;", 1),
			"bare ampersands":    strings.Replace(text, "1&amp;copy", "1&copy", 1),
		} {
			t.Run(name+" "+way, func(t *testing.T) { same(t, outline(&channelOf(t, saved).Node), blog) })
		}
	}
}

func TestPosts(t *testing.T) {
	const link = "<link>https://a.test/p</link>"
	const linked = `<link href="https://a.test/p"/>`
	for name, c := range map[string]struct{ feed, want string }{
		"an RSS title is text":      {rss("<item>" + link + "<title>Using &lt;div&gt;</title></item>"), "Using <div> | https://a.test/p"},
		"a title escaped twice":     {rss("<item>" + link + "<title>It&amp;#8217;s</title></item>"), "It’s | https://a.test/p"},
		"text around CDATA":         {rss("<item>" + link + "<title>a <![CDATA[b]]> c <![CDATA[<d>]]></title></item>"), "a b c <d> | https://a.test/p"},
		"entities after a bare &":   {rss("<item>" + link + "<title>T</title><description>a & &lt;b&gt;c&lt;/b&gt;</description></item>"), "T | https://a.test/p | a & c"},
		"HTML that is not escaped":  {rss("<item>" + link + "<title>T</title><description>a<br>b</description></item>"), "T | https://a.test/p | a b"},
		"a summary within a body":   {rss("<item>" + link + "<title>T</title><description><summary>a</summary></description></item>"), "T | https://a.test/p | a"},
		"a body in two sections":    {rss("<item>" + link + "<title>T</title><description><![CDATA[a ]]]]><![CDATA[> b]]></description></item>"), "T | https://a.test/p | a ]]> b"},
		"scripts are not text":      {rss("<item>" + link + "<title>T</title><description><![CDATA[<script>x()</script>a]]></description></item>"), "T | https://a.test/p | a"},
		"no title":                  {rss("<item>" + link + "<description>Gale warning</description></item>"), "Gale warning | https://a.test/p | Gale warning"},
		"a relative link":           {rss("<item><title>T</title><link> /p 1 </link></item>"), "T | https://harbour.test/p%201"},
		"a guid as the link":        {rss("<item><title>T</title><guid>https://a.test/p</guid></item>"), "T | https://a.test/p"},
		"a password in a link":      {rss("<item><title>T</title><link>https://me:pw@a.test/p</link></item>"), "T | https://a.test/p"},
		"a script as the link":      {rss("<item><title>T</title><guid>1</guid><link>javascript:x()</link></item>"), "T | " + feedURL + "?channelbar-post=6b86b273ff34fce1"},
		"a summer time zone":        {rss("<item>" + link + "<title>T</title><pubDate>Mon, 1 Jul 2024 10:00 EDT</pubDate></item>"), "T | https://a.test/p | 2024-07-01 14:00:00"},
		"a date that is no date":    {rss("<item>" + link + "<title>T</title><pubDate>soon</pubDate></item>"), "T | https://a.test/p"},
		"an Atom text title":        {atom("<entry>" + linked + "<title>&lt;b&gt;x&lt;/b&gt; &amp;amp;</title></entry>"), "<b>x</b> &amp; | https://a.test/p"},
		"a title of another schema": {atom(`<entry xmlns:m="urn:m">` + linked + "<m:title>No</m:title><title>Yes</title></entry>"), "Yes | https://a.test/p"},
		"nested xml:base":           {atom(`<entry xml:base="a/b.html"><title>T</title><link xml:base="c/" href="100%.html"/></entry>`), "T | https://harbour.test/a/c/100%.html"},
		"Atom 0.3": {`<feed version="0.3" xmlns="http://purl.org/atom/ns#"><title>T</title><entry><title>E</title>` + linked +
			`<issued>2004-01-02T03:04:05Z</issued><content type="text/html" mode="escaped">&lt;i&gt;a&lt;/i&gt;</content></entry></feed>`,
			"E | https://a.test/p | 2004-01-02 03:04:00 | a"},
		"RSS 1.0": {`<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/">` +
			`<channel><title>T</title></channel><item><title>E</title>` + link + `<dc:date>2004-01-02</dc:date></item></rdf:RDF>`,
			"E | https://a.test/p | 2004-01-02 00:00:00"},
	} {
		t.Run(name, func(t *testing.T) { same(t, outline(&channelOf(t, c.feed).Node)[1:], []string{"." + c.want}) })
	}
}

func TestALongAbstractIsCutAfterAWord(t *testing.T) {
	abstract := channelOf(t, rss("<item><description>"+strings.Repeat("flöod tide ", 200)+"</description></item>")).Children[0].Abstract
	same(t, abstract, strings.Repeat("flöod tide ", 44)+"flöod tide…")
}

func TestScheduleFromHints(t *testing.T) {
	hours := func(skipped string) string {
		return "<skipHours><hour>" + strings.Join(strings.Fields(skipped), "</hour><hour>") + "</hour></skipHours>"
	}
	const weekend = "<day>Saturday</day><day>Sunday</day>"
	for hint, want := range map[string]string{
		"":                       `{"intervalMinutes":1440,"earliestMinutes":0,"latestMinutes":360}`,
		"<ttl>-5</ttl>":          `{"intervalMinutes":1440,"earliestMinutes":0,"latestMinutes":360}`,
		"<ttl>60</ttl>":          `{"intervalMinutes":60,"earliestMinutes":0,"latestMinutes":30}`,
		"<ttl>99999999999</ttl>": `{"intervalMinutes":525600,"earliestMinutes":0,"latestMinutes":360}`,
		"<sy:updatePeriod>\n hourly </sy:updatePeriod><sy:updateFrequency>2</sy:updateFrequency>":                     `{"intervalMinutes":30,"earliestMinutes":0,"latestMinutes":15}`,
		hours("0 1 2 3 5 6 10 11 12 13 14 15 16 17 18 19 20 21 22 23"):                                                `{"intervalMinutes":1440,"earliestMinutes":420,"latestMinutes":599,"timeZone":"+0000"}`,
		"<skipDays>" + weekend + "<day>Monday</day><day>Tuesday</day><day>Thursday</day><day>Friday</day></skipDays>": `{"intervalMinutes":10080,"earliestMinutes":0,"latestMinutes":360,"startDate":"2000-01-05","timeZone":"+0000"}`,
	} {
		got, _ := channelOf(t, rss(hint)).Schedule.MarshalJSON()
		same(t, string(got), want)
	}
	result, err := web{feedURL: rss("<ttl>60</ttl>" + hours("3") + "<skipDays>" + weekend + "</skipDays>")}.get(feedURL)
	if err != nil || len(result.Notes) != 2 {
		t.Errorf("hints that cannot be followed should each get a note: %+v, %v", result, err)
	}
}

func TestBrokenInputNamesTheCause(t *testing.T) {
	whole := sample(t, "blog.rss")
	for cause, text := range map[string]string{
		"the RSS feed is cut short: it ends on line 10":           whole[:strings.Index(whole, "closed")],
		"the Atom feed is cut short":                              strings.TrimSuffix(atom(""), "</feed>"),
		"the JSON feed is cut short":                              sample(t, "blog.json")[:200],
		"the JSON feed is not valid JSON: the fault is on line 1": "{\"version\": 1,\n}",
		"more than 20,000 posts":                                  rss(strings.Repeat("<item/>", 20_001)),
		"the JSON feed has more than 20,000 posts":                jsonFeed(strings.Repeat("{},", 20_000) + "{}"),
		`the fault is on line 3, at "\\x`:                         jsonFeed(`{"content_html": "a"},` + "\n" + `{"content_html": "\x"}`),
		"a feed may have at most 8 MiB":                           rss(strings.Repeat(" ", cdfcore.MaxSize)),
		"grows by more than 2 MiB as HTML":                        jsonFeed(`{"content_text": "` + strings.Repeat("&", 600_000) + `"}`),
		"titles and abstracts may take at most 8 MiB":             rss(strings.Repeat("<item><title>"+strings.Repeat(`"`, 2000)+"</title></item>", 2500)),
		"at most 60,000 tags":                                     "<html>" + strings.Repeat("<br>", 60_000),
		"more than 6 MiB of URLs":                                 `<feed xml:base="` + strings.Repeat("a/", 3500) + `">` + strings.Repeat(`<entry><link href="a"/></entry>`, 1000) + "</feed>",
		"the page's links come to more than 6 MiB":                `<html><base href="` + strings.Repeat("a/", 3500) + `">` + strings.Repeat(`<a href=a>`, 1000),
		"not a JSON Feed":                                         `{"error": "no"}`,
		"neither a title nor any posts":                           "<rss/>",
		"it is empty":                                             "",
		"netCDF":                                                  "CDF\x01\x00\x00",
		"an OPML list":                                            "<opml></opml>",
		`an HTML page titled "502 Bad Gateway"`:                   "<html><title>502 Bad Gateway</title></html>",
		"the gzip file is damaged or cut short":                   zipped(whole)[:100],
		"may have at most 20 MiB, after decompression":            zipped(strings.Repeat(" ", importer.MaxSize+1)),
		"the channel file is cut short":                           "<CHANNEL><ITEM HREF='a.html'><TITLE>a",
		"the sitemap is cut short":                                "<urlset><url><loc>https://a.test/</loc></url>",
		"the sitemap lists no http or https URL":                  "<urlset><url><loc>mailto:a@a.test</loc></url></urlset>",
	} {
		_, err := web{feedURL: text}.get(feedURL)
		failsWith(t, err, cause)
	}
}
