package links_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/channelbar/channelbar/cdfcore/links"
)

const (
	plainSoup = `<a href=,<a href="x">,<img src='y'>,<p title=,",',>,/>,<,</,/,=, ,-,<!--,-->,--!>,<!,<?,<![CDATA[,]]>,` +
		`<script>,</script>,<style>,</style>,<title>,</title>,<textarea>,</textarea>,<xmp>,<iframe>,</iframe>,` +
		`<noscript>,</noscript>,<b>,<div>,</div>,</p>,<table>`
	foreignSoup = `,<svg>,<svg>,</svg>,<math>,<math>,</math>,<foreignObject>,</foreignObject>,<desc>,<mi>,<select>,<mglyph>,<title/>,<style/>,<template>,<col>,</template>,<frameset>,<noframes>,<plaintext>,onx=1,href `
)

// forSoups checks pages of random tags, where a scanner and a real parser are likeliest to differ.
func forSoups(ingredients, ending string, check func(links.Document)) {
	pieces := strings.Split(ingredients, ",")
	random := rand.New(rand.NewPCG(1, 2))
	pages := 10_000
	if testing.Short() {
		pages /= 10
	}
	for range pages {
		var page strings.Builder
		for range 2 + random.IntN(7) {
			page.WriteString(pieces[random.IntN(len(pieces))])
		}
		check(document(typeHTML, page.String()+ending))
	}
}

func TestTagSoupHidesNoLink(t *testing.T) {
	forSoups(plainSoup, "<link href=end>", func(doc links.Document) {
		found := scannedRefs(doc)
		for ref := range oracle(t, doc.Body) {
			if !found[ref] {
				t.Fatalf("%q is missed in %s", ref, doc.Body)
			}
		}
	})
}

func TestNoNestingHidesWhatRunsOrReachesOut(t *testing.T) {
	const ending = `<a title="</style></title></textarea></xmp></iframe>]]>--><img onerror=f()>"><frame onload=f() src=javascript:f()>` +
		`<script>f()</script><a href=javascript:f()><link rel=preconnect href=outside><meta http-equiv=refresh content="0;url=outside">`
	forSoups(plainSoup+foreignSoup, ending, func(doc links.Document) {
		served := links.Rewrite(doc, links.Options{Map: func(links.Link) string { return "inside" }, Mode: links.Served}).Body
		if found := active(served); found != "" {
			t.Fatalf("%s is served with %s: %s", doc.Body, found, served)
		}
	})
}

// active names what a real parser finds in the page that could run or reach out.
func active(page []byte) string {
	root, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return ""
	}
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && node.Data == "script" {
			return "a script"
		}
		for _, a := range node.Attr {
			loads := a.Key == "href" && (node.Data == "a" || node.Data == "link") || a.Key == "src" && node.Data == "frame" ||
				a.Key == "content" && node.Data == "meta" && strings.HasPrefix(a.Val, "0;")
			if strings.HasPrefix(a.Key, "on") || loads && (strings.HasPrefix(a.Val, "javascript:") || a.Val == "outside" || a.Val == "0;url=outside") {
				return a.Key
			}
		}
	}
	return ""
}

func FuzzServedPagesRunNothing(f *testing.F) {
	f.Add(strings.ReplaceAll(plainSoup+foreignSoup, ",", "") + "<img onerror=f()>")
	f.Add(`<svg><style><a title="</style><img onerror=f()>"><math><title><![CDATA[><a href=javascript:f()>]]><script>`)
	f.Fuzz(func(t *testing.T, body string) {
		served := links.Rewrite(document("text/html; charset=utf-8", body), links.Options{Map: toCopy, Mode: links.Served}).Body
		if found := active(served); found != "" && found != "content" {
			t.Fatalf("served with %s: %q", found, served)
		}
	})
}
