package pagetext_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/pagetext"
)

func readAt(path, body string) pagetext.Page {
	url, _ := weburl.Parse("http://site.test" + path)
	return pagetext.Read(links.Document{URL: url, ContentType: "text/html", Body: []byte(body)})
}

func read(body string) pagetext.Page { return readAt("/", body) }

func TestMainText(t *testing.T) {
	for body, want := range map[string]string{
		`<nav>Home</nav><p>One  <b>t</b>wo &amp;<br>three<p>Four<footer>Legal</footer>`:              "One two & three\nFour",
		`<div>Banner</div><main><header>Title</header><nav>Next</nav><aside>Note</aside></main>x`:    "Title\nNote",
		`<body class=sidebar><div class="a sidebar">Menu</div><div class=has-sidebar>Text</div>`:     "Text",
		`<ul><li class=menu>Menu<li>Item</ul><p hidden>No<p style="DISPLAY: none">No<p>Yes`:          "Item\nYes",
		`<table><tr><td id=menu><font>Menu<td>A<td>B<tr><td>C</table>`:                               "A B\nC",
		`<script>"<p>no"</script><style>p{}</style><!-- no --><template><p>no</template>a < b`:       "a < b",
		`<h2>Title<a class=headerlink href=#t>¶</a></h2><span class=menu><span>x</span>y</span>Text`: "Title\nText",
		`<nav><a href=a>All</a> menu</nav>`:                                                          "All menu",
		`<section id=navigation><h2 id=menu>Navigation</h2></section>`:                               "Navigation",
		`<p>A<template shadowrootmode=open><p>Drawn</template>`:                                      "A\nDrawn",
		"<meta charset=shift_jis><p>\x93\xfa\x96\x7b":                                                "日本",
		"<P>cr\xe8me br\xfbl\xe9e":              "crème brûlée",
		"\xff\xfe<\x00p\x00>\x00h\x00i\x00":     "hi",
		strings.Repeat("<font>", 5000) + "deep": "deep",
	} {
		if got := read(body).Text(); got != want {
			t.Errorf("%.100s\n got %q\nwant %q", body, got, want)
		}
	}
}

func TestHeadingsImagesAndLinks(t *testing.T) {
	page := read(`<html lang=fr><title>A &amp;
		B</title><nav><a href=menu>m</a><img src=logo.png></nav><section id=one><span id=old></span><h1>One</h1>
		<p><a href="x?a=1&copy=2">link</a> | <a href=y>too</a><h2 id=two>Two</h2><a name=three></a><h2>Three</h2>
		<h3><span id=four>Four</span></h3><dl><dt id=f>f()<dd><img src=a.png><img src=p.gif width=1 height=1></dl><h4>Five</h4>`)
	want := []pagetext.Block{
		{Text: "One", Heading: 1, Anchor: "one"}, {Text: "link | too", Linked: true}, {Text: "Two", Heading: 2, Anchor: "two"},
		{Text: "Three", Heading: 2, Anchor: "three"}, {Text: "Four", Heading: 3, Anchor: "four"},
		{Text: "f()", Heading: pagetext.Term, Anchor: "f"}, {Text: "Five", Heading: 4},
	}
	if diff := cmp.Diff(want, page.Blocks); diff != "" {
		t.Error(diff)
	}
	if got := fmt.Sprint(page.Title, page.Language, page.Images, page.Links); got != "A & Bfr[a.png] [x?a=1&copy=2 y]" {
		t.Error(got)
	}
}

func TestFingerprintFollowsWhatIsSeen(t *testing.T) {
	const page = `<title>Wiki</title><!-- 0.12 s --><script>t=1</script><nav><a href="?do=login&sectok=aa11">Log in</a></nav>
		<p class=a>Text <img src="cat.png?v=3" alt=Cat><a href="get?id=1700000000">file</a><input type=hidden value=k1><div class=breadcrumbs><a href=quay>quay</a></div>
		<img src="run.php?id=start&amp;1700000001" width="2" height="1">`
	for change, seen := range map[[2]string]bool{
		{"0.12", "0.13"}: false, {"t=1", "t=2"}: false, {"aa11", "bb22"}: false, {"class=a", "class=b"}: false, {"k1", "k2"}: false, {"quay>quay", "pier>pier"}: false,
		{"1700000001", "1700000002"}: false, {"v=3", "v=4"}: false, {"Text ", "Text\n "}: false,
		{"Text", "Test"}: true, {"Log in", "Sign in"}: true, {"cat.png", "dog.png"}: true, {"Wiki", "Wika"}: true, {"1700000000", "1700000009"}: true,
	} {
		if got := read(page).Fingerprint != read(strings.Replace(page, change[0], change[1], 1)).Fingerprint; got != seen {
			t.Errorf("%q: seen is %v", change, got)
		}
	}
}

func TestErrorPagesAreOneAnswer(t *testing.T) {
	const failure = `<h1>Sorry</h1><p>%s is away at %s. Ray %s<p><a href="/login?next=%s">Log in</a>`
	a := readAt("/a/b.html", fmt.Sprintf(failure, "/a/b.html", "12:00:01", "8f3a2b1c9d7e", "%2Fa%2Fb.html")).Signature()
	b := readAt("/c", fmt.Sprintf(failure, "http://site.test/c", "2026-03-01T12:00:02Z", "77aa2b1c9d00", "%2Fc")).Signature()
	if a.Answer != b.Answer || a.Content == b.Content || a.Kept(b) != 1 {
		t.Errorf("%v and %v", a, b)
	}
	for _, path := range []string{"/", "http://site.test/"} {
		if home := readAt("/", fmt.Sprintf(failure, path, "12:00:03", "8f3a2b1c9d7f", "%2F")).Signature(); home.Answer != a.Answer {
			t.Errorf("a home page that names %s is another answer", path)
		}
	}
	if readAt("/p1", "See /p10").Signature().Answer == readAt("/p1", "See /p11").Signature().Answer {
		t.Error("a longer path was taken for the page's own")
	}
	for _, page := range []string{"<h1>Chapter %d</h1>", "<img src=2024030%d.jpg>", "<img src=/photos/2024030%d.jpg>"} {
		if read(fmt.Sprintf(page, 1)).Signature().Answer == read(fmt.Sprintf(page, 2)).Signature().Answer {
			t.Errorf("%s is one answer", page)
		}
	}
	if got := pagetext.ParseSignature(a.Append(nil)); got != a {
		t.Errorf("stored as %v", got)
	}
}

func TestTemplateIsDiscounted(t *testing.T) {
	const template = "<div>The harbour's own site, since 1997</div><p>%s<div>Write to the harbour master</div>"
	var site pagetext.Template
	sign := func(text string) pagetext.Signature { return read(fmt.Sprintf(template, text)).Signature() }
	for _, text := range []string{"Tides", "Moorings", "Weather"} {
		site.Add(sign(text))
	}
	own := site.Own(sign("Tides"))
	if lost, redesigned := own.Kept(sign("Back soon")), own.Kept(read("<h1>New look</h1><p>Tides").Signature()); lost != 0 || redesigned != 1 {
		t.Errorf("kept %v when lost, and %v when redesigned", lost, redesigned)
	}
}

func TestNeedsScripts(t *testing.T) {
	for body, want := range map[string]bool{
		`<div id=app>Loading…</div><script src=d.js></script>`:                                                                                       true,
		`<noscript>You need to enable JavaScript to run this app, which is a very good one.</noscript><div id=root></div><script src=a.js></script>`: true,
		`<nav>Home</nav><app-root></app-root><script src=a.js></script>`:                                                                             true,
		`<div id=app><img src=spinner.gif></div><script src=a.js></script>`:                                                                          true,
		`<div id=photo><img src=cat.jpg></div><script src=count.js></script>`:                                                                        false,
		`<div id=app>Loading…</div>`:                                                                                                                 false,
		`<h1>Short page</h1><script src=count.js></script>`:                                                                                          false,
		`<script>x()</script><frameset><frame src=a.html></frameset>`:                                                                                false,
		`<meta http-equiv=refresh content="0;URL=b.html"><script>location="b"</script>`:                                                              false,
		`<div id=ad></div><script></script><p>` + strings.Repeat("A page with words. ", 5):                                                           false,
	} {
		if got := read(body).NeedsScripts; got != want {
			t.Errorf("%s: %v", body, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`<title>a</title><main><h1 id=a>b<span class=x>c</span></h1><table><td><a href="?a=1">d</table><svg><title/></svg>`)
	f.Fuzz(func(t *testing.T, body string) {
		page := readAt("/a", body)
		page.Signature()
		for _, block := range page.Blocks {
			if block.Text == "" || !utf8.ValidString(block.Text) || strings.Join(strings.Fields(block.Text), " ") != block.Text {
				t.Errorf("block %q", block.Text)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	paths, _ := filepath.Glob("/usr/share/doc/python3.11/html/library/s*.html")
	var docs []links.Document
	var size int64
	for _, path := range paths {
		body, _ := os.ReadFile(path)
		docs, size = append(docs, links.Document{ContentType: "text/html", Body: body}), size+int64(len(body))
	}
	if size == 0 {
		b.Skip("python3.11-doc is not installed")
	}
	b.SetBytes(size)
	for b.Loop() {
		for _, doc := range docs {
			pagetext.Read(doc)
		}
	}
}

func TestAPageOfCountlessBlocksKeepsAllItsText(t *testing.T) {
	body := strings.Repeat("<p>a<h2><a href=x>b</a></h2>", 100_000) + "<p>end"
	page := read(body)
	if words := strings.Fields(page.Text()); len(words) != 200_001 || words[len(words)-1] != "end" || len(page.Blocks)+len(page.Links) > 81_000 {
		t.Errorf("%d words in %d blocks, with %d links", len(words), len(page.Blocks), len(page.Links))
	}
	long := strings.Repeat(" ", 6<<20)
	if read(body+"<a href=y></a>").Fingerprint == page.Fingerprint || read(long+"a").Fingerprint == read(long+"b").Fingerprint {
		t.Error("a change at the end went unseen")
	}
}
