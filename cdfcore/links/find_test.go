package links_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const (
	typeHTML = "text/html"
	typeCSS  = "text/css"
	typeSVG  = "image/svg+xml"
	svgRoot  = `<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink">`
)

func document(contentType, body string) links.Document {
	url, _ := weburl.Parse("http://a.test/d/p.html")
	return links.Document{URL: url, ContentType: contentType, Body: []byte(body)}
}

func utf16LE(text string) string {
	out := []byte{0xFF, 0xFE}
	for _, r := range text {
		out = append(out, byte(r), byte(r>>8))
	}
	return string(out)
}

// findCases give each link as "kind URL", with the page's own folder left out.
var findCases = []struct{ name, contentType, body, want string }{
	{"quoting", typeHTML, `<A HREF=a><a href = 'b' ><a title=">"href="c"><a/href=d/>`, "hyperlink a, hyperlink b, hyperlink c, hyperlink d/"},
	{"repeats", typeHTML, `<a href=a href=b><a href=a><img src=a>`, "hyperlink a, asset a"},
	{"relative base", typeHTML, `<a href=n><base href="/x/"><base href="/y/"><img src="i.gif">`, "hyperlink http://a.test/x/n, asset http://a.test/x/i.gif"},
	{"fragment under a base", typeHTML, `<base href="/x/"><a href="#top">`, "hyperlink http://a.test/x/#top"},
	{"nothing to fetch", typeHTML, `<a href="#top"><a href=""><a href><img src="data:,x"><a href=" JavaScript:f()"><frame src=about:blank>`, ""},
	{"other schemes", typeHTML, `<a href="mailto:x@a.test">`, "hyperlink mailto:x@a.test"},
	{"one bad URL", typeHTML, `<a href="http://[">x</a><a href="ok.html">`, "hyperlink , hyperlink ok.html"},
	{"entities", typeHTML, `<a href="r?z=1&amp;u=a%2Fb%26c&copy=2&notit;&#x41;&lt">`, "hyperlink r?z=1&u=a%2Fb%26c&copy=2&notit;A%3C"},
	{"rel is a list", typeHTML, `<LINK REL="Alternate StyleSheet" HREF=n.css><link href=i.ico rel="shortcut icon"><link rel=next href=2>`, "style n.css, asset i.ico"},
	{"old attributes", typeHTML, `<body background=a><td background=b><img lowsrc=c dynsrc=d><bgsound src=e><area href=f><layer src=g><ilayer src=h>`,
		"asset a, asset b, asset c, asset d, asset e, hyperlink f, frame g, frame h"},
	{"media", typeHTML, `<video poster=a src=b><track src=c><object data=d><param name=Movie value=e><param name=loop value=f><embed src=g><input src=h>`,
		"asset a, asset b, asset c, asset d, asset e, asset g, asset h"},
	{"srcset", typeHTML, `<source srcset="a 1x,b,1.png 2x , c,, data:image/gif;base64,AA 3x, d (x, y) 4x">`, "asset a, asset b,1.png, asset c, asset d"},
	{"lazy images", typeHTML, `<img src=dot.gif data-src=real.jpg data-original=again.jpg data-srcset="big.jpg 2x"><img data-src="{w}.jpg"><div data-src=no>`, "asset dot.gif, asset real.jpg, asset big.jpg"},
	{"refresh", typeHTML, `<meta content="5; URL='n.html'" http-equiv=Refresh><meta name=x content="1;url=no"><meta http-equiv=refresh content=30>`, "refresh n.html"},
	{"comments", typeHTML, `<!-- <a href=no> --><!--><a href=a><!-- --!><a href=b><? <a href=no><![CDATA[ > <a href=c>`, "hyperlink a, hyperlink b, hyperlink c"},
	{"raw text", typeHTML, `<title><a href=no></title><TEXTAREA><a href=no></textarea ><iframe src=a><a href=no></iframe><plaintext><a href=no>`, "frame a"},
	{"script that writes a script", typeHTML, `<script src=a><!-- write("<script></script><a href=no>") //--></script><script><!-- </script><a href=b>`, "script a, hyperlink b"},
	{"noscript", typeHTML, `<noscript><img src=a></noscript>`, "asset a"},
	{"unclosed tag", typeHTML, `<a href=a><a href="no`, "hyperlink a"},
	{"styles in a page", typeHTML, `<style>@import url(a);p{background:url(b&amp;)}</style><p style="background:url(&quot;c&quot;)">`, "style a, asset b&amp;, asset c"},
	{"inline SVG", typeHTML, `<svg><title/><use xlink:href="s.svg#b"/><path fill="url(#g)" mask="url(m.svg#m)"/><style><![CDATA[*{fill:url(a)}]]></style></svg><title><a href=no></title>`,
		"asset s.svg#b, asset m.svg#m, asset a"},
	{"srcdoc", typeHTML, `<iframe srcdoc="<base href=/x/><img src=&quot;a&quot;>"></iframe><img src=b>`, "asset http://a.test/x/a, asset b"},
	{"no type", "", `<HTML><a href=a>`, "hyperlink a"},
	{"plain text", "text/plain", `<a href=a>`, ""},

	{"sheet", typeCSS, `@import "n.css"; p{background:url( 'i.gif' )} /* url(no.gif) */ q{content:"url(no)";src:URL( a\)b )}`, "style n.css, asset i.gif, asset a)b"},
	{"sheet escapes", typeCSS, `p{a:url(\61 b);b:url(bad url);c:my-url(no);d:url("c\` + "\n" + `d")}`, "asset ab, asset cd"},
	{"image-set", typeCSS, `p{a:-webkit-image-set("a" 1x type("image/png"),url(b) 2x);b:format("no")}`, "asset a, asset b"},
	{"at-rules", typeCSS, `@namespace url(no);@supports (a:url(no)){@font-face{src:url(a)}}`, "asset a"},

	{"SVG file", typeSVG, `<?xml-stylesheet href="s.css" type="text/css"?>` + svgRoot + `<image x:href="a"/><style>*{fill:url(b?c&amp;d)}</style></svg>`, "style s.css, asset a, asset b?c&d"},
	{"XML data", "application/xml", `<CHANNEL><A HREF="no"/></CHANNEL>`, ""},

	{"Latin-1", "text/html; charset=iso-8859-1", "<a href='\xe9?\xe9&#x4e00;#\xe9'>", "hyperlink %C3%A9?%E9%26%2319968%3B#%C3%A9"},
	{"late declaration", typeHTML, strings.Repeat(" ", 1100) + "<meta http-equiv=content-type content='text/html;charset=koi8-r'><a href=\xc1>", "hyperlink %D0%B0"},
	{"undeclared UTF-8", typeHTML, "<a href=é>", "hyperlink %C3%A9"},
	{"UTF-16", typeHTML, utf16LE("<a href=é?é>"), "hyperlink %C3%A9?%C3%A9"},
	{"ISO-2022-JP", typeHTML, "<meta charset=iso-2022-jp>\x1b$B<a\x1b(B href=no><a href=a>", "hyperlink a"},
	{"Shift_JIS backslash", "text/css;charset=shift_jis", "p{content:\"\x95\x5c\";a:url(a)}", "asset a"},
}

func TestFind(t *testing.T) {
	for _, c := range findCases {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, link := range links.Find(document(c.contentType, c.body)) {
				got = append(got, link.Kind.String()+" "+strings.TrimPrefix(link.URL.String(), "http://a.test/d/"))
			}
			if diff := cmp.Diff(c.want, strings.Join(got, ", ")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAStyleSheetIsReadAsOneWhenItsServerDoesNotKnowTheType(t *testing.T) {
	for _, c := range []struct {
		path, served, want string
		links              int
	}{
		{"a.css", "text/plain; charset=koi8-r", "text/css; charset=koi8-r", 1},
		{"a.css", "application/x-pointplus", "text/css", 1},
		{"a.css", "text/html", "text/html", 0},
		{"a.txt", "text/plain", "text/plain", 0},
	} {
		url, _ := weburl.Parse("http://a.test/" + c.path)
		doc := links.Document{URL: url, ContentType: c.served, Body: []byte("p { background: url(a.gif) }")}
		if found := links.Find(doc); doc.Type() != c.want || len(found) != c.links {
			t.Errorf("%s served as %s is %s, with the links %v", c.path, c.served, doc.Type(), found)
		}
	}
}

func TestNoFollowMarksOnlyHyperlinks(t *testing.T) {
	found := links.Find(document(typeHTML, `<a href=a><META NAME="ROBOTS" CONTENT="INDEX,NOFOLLOW"><img src=b>`))
	if len(found) != 2 || !found[0].NoFollow || found[1].NoFollow {
		t.Errorf("got %+v", found)
	}
}

func TestParseRefresh(t *testing.T) {
	for header, want := range map[string][2]string{
		"5":                 {"5", ""},
		` 0.5 , URL = "a" `: {"0", "a"},
		"1;urlish":          {"1", "urlish"},
		"soon; url=a":       {"", ""},
	} {
		if delay, ref := links.ParseRefresh(header); [2]string{delay, ref} != want {
			t.Errorf("ParseRefresh(%q) = %q, %q, want %q", header, delay, ref, want)
		}
	}
}

func TestALinkIsNoFollowOnlyIfItAlwaysIs(t *testing.T) {
	found := links.Find(document(typeHTML, `<a href=a rel="noopener NoFollow"><a href=b rel=nofollow><a href=b>`))
	if len(found) != 2 || !found[0].RelNoFollow || found[1].RelNoFollow {
		t.Errorf("got %+v", found)
	}
}
