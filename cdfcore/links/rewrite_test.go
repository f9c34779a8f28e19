package links_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/links"
)

func toCopy(link links.Link) string {
	return "/c/" + strings.TrimPrefix(link.URL.String(), "http://a.test/")
}

func toItself(link links.Link) string { return link.Ref }

func TestRewrite(t *testing.T) {
	const policy = `<meta http-equiv="Content-Security-Policy" content="P"/>`
	for _, c := range []struct {
		name, contentType string
		mode              links.Mode
		body, want        string
	}{
		{"only URLs change", typeHTML, links.Served,
			"<p>\xe9&amp;<a href=a>1</a><form action=\"s\" method=GET>", "<p>\xe9&amp;<a href=/c/d/a>1</a><form action=\"/c/d/s\" method=GET>"},
		{"fragments", typeHTML, links.Served,
			`<img src="s.svg#a"><svg><use xlink:href="s.svg#b"/></svg><a href="#top">`, `<img src="/c/d/s.svg#a"><svg><use xlink:href="/c/d/s.svg#b"/></svg><a href="#top">`},
		{"escapes", typeHTML, links.Served,
			`<a href='it&#39;s?a&amp;b'><p style="a:url(&quot;(x)&quot;)">`, `<a href='/c/d/it&#39;s?a&amp;b'><p style="a:url(&quot;/c/d/\28 x\29 &quot;)">`},
		{"base, integrity and policy", typeHTML, links.Served,
			`<base href=/x/ target=t><meta http-equiv=Content-Security-Policy content=x><link rel=stylesheet href=m.css integrity="sha256-x" crossorigin>`,
			`<base  target=t><meta  content=x><link rel=stylesheet href=/c/x/m.css  crossorigin>`},
		{"verbatim", typeHTML, links.Verbatim, `<base href=/x/><img integrity=x data-src=a>`, `<base href=/x/><img integrity=x data-src=/c/x/a>`},
		{"lazy images", typeHTML, links.Served,
			`<img src=dot data-src=a data-srcset="b 1x, c 2x">`, `<img x-src=/c/d/dot src=/c/d/a srcset="/c/d/b 1x, /c/d/c 2x">`},
		{"hints", typeHTML, links.Served, `<link rel=preconnect href=/h><a ping="p q">`, `<link rel=preconnect href=/c/h><a ping="/c/d/p /c/d/q">`},
		{"srcdoc", typeHTML, links.Served, `<iframe srcdoc='é<img src="a">'>`, `<iframe srcdoc='&#233;&#60;img src="/c/d/a">'>`},
		{"UTF-16", typeHTML, links.Verbatim, utf16LE("é<a href=a>"), utf16LE("é<a href=/c/d/a>")},
		{"scripts", typeHTML, links.Served,
			`<<script src=a>f("</p>")</SCRIPT >p onclick=f()><a ONCLICK="f()" href="java&#10;script:f()"><a href onx="" =javascript:f()><svg/onload=f()><script/><g/></svg><b title="`,
			`<<template></template>p onclick=f()><a  href="#!"><a href x="" =javascript:f()><svg/x=""><template></template><g/></svg>`},
		{"pages in URLs", typeHTML, links.Served,
			`<embed src=data:image/svg+xml,x><img src=data:image/svg+xml,x><iframe src=javascript:f()></iframe><a href=data:text/html,x><a href=data:text/csv,x>`,
			`<embed src=about:invalid><img src=data:image/svg+xml,x><iframe src=about:invalid></iframe><a href=#!><a href=data:text/csv,x>`},
		{"text that could be tags", typeHTML, links.Served,
			`<xmp><b></xmp><svg><title/><style><![CDATA[a{}]]></style></svg><textarea><b></textarea><xmp><b>&</xmp><style><!-- @media (1px<width){a{content:"<b"}}</style>`,
			"<xmp><b></xmp><svg><x-title/><style><![CDATA[a{}]]></style></svg><textarea>&lt;b></textarea><pre>\n&lt;b>&amp;</pre></xmp>" + `<style>     @media (1px< width){a{content:"\3c b"}}</style>`},
		{"escaped CSS names", "text/css", links.Served, `@\69mport "a"; b{c:u\52 l(d)}`, `@\69mport "/c/d/a"; b{c:u\52 l(/c/d/d)}`},
		{"undeclared ISO-2022-JP", typeHTML, links.Served, "\x1b$B<j\x1b(B", "\uFEFF" + `<meta charset="utf-8">` + policy + "手"},
		{"plain entities", typeSVG, links.Served, `<!DOCTYPE svg [<!ENTITY a "b>">]><svg/>`, `<!DOCTYPE svg [<!ENTITY a "b>">]><svg/>`},
		{"entities with markup", typeSVG, links.Served, `<!DOCTYPE svg [<!-- ]> --><!ENTITY a "&#60;b/>">]><svg/>`, `<svg/>`},

		{"saved page", "text/html; charset=latin1", links.Saved,
			`<!doctype html><noscript><video crossorigin></noscript>`,
			`<!doctype html><meta charset="windows-1252">` + policy + `<!doctype html><x-noscript><video controls  ></x-noscript>`},
		{"saved UTF-16", typeHTML, links.Saved, utf16LE("é"), "\uFEFF" + `<meta charset="utf-8">` + policy + "é"},
		{"saved sheet", "text/css; charset=koi8-r", links.Saved, "/*\xc1*/", "@charset \"koi8-r\";/*\xc1*/"},
		{"saved SVG", typeSVG, links.Saved,
			`<?xml-stylesheet type="text/xsl" href="t"?>` + svgRoot + `<s:script>f()</s:script><a onclick="f()" x:href="javascript:f()"><set attributeName="href"/></a></svg>`,
			svgRoot + `<head xmlns="http://www.w3.org/1999/xhtml">` + policy + `</head><s:x-script>f()</s:x-script><a  x:href="#!"><set /></a></svg>`},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := links.Rewrite(document(c.contentType, c.body), links.Options{Map: toCopy, Mode: c.mode, Policy: "P"})
			if diff := cmp.Diff(c.want, string(got.Body)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRewriteReportsTheFirstRefresh(t *testing.T) {
	page := `<meta http-equiv=refresh content="never"><meta http-equiv=refresh content="2;URL=n?a&amp;b"><meta http-equiv=refresh content=9>`
	got := links.Rewrite(document(typeHTML, page), links.Options{Map: toCopy})
	if want := "2; url=/c/d/n?a&b"; got.Refresh != want {
		t.Errorf("Refresh = %q, want %q", got.Refresh, want)
	}
}

// checkRewriting holds for any input: rewriting each URL to itself changes nothing, and after
// rewriting each to an awkward address, that address is all that can be found.
func checkRewriting(t *testing.T, doc links.Document) {
	t.Helper()
	if same := links.Rewrite(doc, links.Options{Map: toItself}); !bytes.Equal(same.Body, doc.Body) {
		t.Fatalf("rewriting each URL to itself gave %q", same.Body)
	}
	const awkward = "http://copy.test/(a)?b&copy=c"
	for _, mode := range []links.Mode{links.Served, links.Saved} {
		rewritten := doc
		rewritten.Body = links.Rewrite(doc, links.Options{Map: func(links.Link) string { return awkward }, Mode: mode}).Body
		for _, link := range links.Find(rewritten) {
			if link.Ref != awkward {
				t.Fatalf("mode %d left %q in %q", mode, link.Ref, rewritten.Body)
			}
		}
	}
}

func FuzzRewrite(f *testing.F) {
	for _, c := range findCases {
		f.Add(c.contentType, c.body)
	}
	f.Fuzz(func(t *testing.T, contentType, body string) { checkRewriting(t, document(contentType, body)) })
}

func TestALongBaseCannotMultiplyAPage(t *testing.T) {
	page := `<base href="/` + strings.Repeat("x", 8000) + `/">` + strings.Repeat("<a href=a>", 20_000)
	if got := links.Rewrite(document(typeHTML, page), links.Options{Map: toCopy}); len(got.Body) > 4<<20 {
		t.Errorf("%d bytes became %d", len(page), len(got.Body))
	}
}
