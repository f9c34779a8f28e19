package links_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/links"
)

const (
	plainSoup = `<a href=,<a href="x">,<img src='y'>,<p title=,",',>,/>,<,</,/,=, ,-,<!--,-->,--!>,<!,<?,<![CDATA[,]]>,` +
		`<script>,</script>,<style>,</style>,<title>,</title>,<textarea>,</textarea>,<xmp>,<iframe>,</iframe>,` +
		`<noscript>,</noscript>,<b>,<div>,</div>,</p>,<table>`
	foreignSoup = `,<svg>,<svg>,</svg>,<math>,<math>,</math>,<foreignObject>,</foreignObject>,<desc>,<mi>,<select>`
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

func TestMisnestedSVGHidesNothingThatReachesOut(t *testing.T) {
	const ending = `<link rel=preconnect href=outside><meta http-equiv=refresh content="0;url=outside">`
	forSoups(plainSoup+foreignSoup, ending, func(doc links.Document) {
		served := links.Rewrite(doc, links.Options{Map: func(links.Link) string { return "inside" }, Mode: links.Served}).Body
		if tree(t, served).Find(`link[href=outside], meta[content$=outside]`).Length() > 0 {
			t.Fatalf("%s is served as %s", doc.Body, served)
		}
	})
}
