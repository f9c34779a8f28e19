package online

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/lint"
)

func gifOf(t *testing.T, width, height, frames int) string {
	picture := &gif.GIF{Delay: make([]int, frames)}
	for range frames {
		picture.Image = append(picture.Image, image.NewPaletted(image.Rect(0, 0, width, height), color.Palette{color.White}))
	}
	var out bytes.Buffer
	if err := gif.EncodeAll(&out, picture); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestVisit(t *testing.T) {
	const text = `<CHANNEL HREF="index.html"><TITLE>Quay</TITLE>
<LOGO HREF="icon.ico" STYLE="ICON"/>
<LOGO HREF="small.gif" STYLE="IMAGE"/>
<LOGO HREF="moving.gif" STYLE="IMAGE-WIDE"/>
<ITEM HREF="moved.html#top" TITLE="Moved"/>
<ITEM HREF="listed.html" PRECACHE="NO" TITLE="Listed"/>
<ITEM HREF="heavy.bin" PRECACHE="NO" TITLE="Heavy"/>
<ITEM HREF="private/page.html" TITLE="Private"/>
</CHANNEL>`
	files := map[string]string{
		"/c.cdf": text, "/robots.txt": "User-agent: *\nDisallow: /private/", "/index.html": `<html><img src="lost.gif">`,
		"/icon.ico":  "\x00\x00\x01\x00\x02\x00" + "\x20\x20" + strings.Repeat("\x00", 14) + "\x10\x10" + strings.Repeat("\x00", 14),
		"/small.gif": gifOf(t, 32, 80, 1), "/moving.gif": gifOf(t, 194, 32, 2), "/heavy.bin": strings.Repeat("x", 2<<20),
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, ok := files[r.URL.Path]; ok {
			_, _ = io.WriteString(w, body)
		} else if r.URL.Path == "/moved.html" {
			http.Redirect(w, r, "/gone.html", http.StatusFound)
		} else {
			http.NotFound(w, r)
		}
	}))
	defer site.Close()

	doc, err := cdfcore.ReadText(text, cdfcore.Options{URL: site.URL + "/c.cdf"})
	if err != nil {
		t.Fatal(err)
	}
	live, err := Visit(t.Context(), doc, doc.URL.String())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, d := range lint.Check(doc, lint.Options{Live: live}) {
		if d.Rule != "legacy-attribute" {
			got = append(got, strings.ReplaceAll(d.Message, site.URL, ""))
		}
	}
	want := []string{
		"A full download is 5 files, 1 KB.",
		"The server's media type for this file is text/plain; it should be application/x-cdf.",
		"This page leads to /lost.gif, which is a dead link: the site answered 404.",
		"This logo should have a black background, to match the Channel Bar.",
		"This logo is 32x80, but the size for IMAGE is 80x32.",
		"This logo is animated, which the format does not allow.",
		"/moved.html is a dead link: the site answered 404.",
		"/listed.html is a dead link: the site answered 404.",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
