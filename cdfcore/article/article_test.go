package article_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/channelbar/channelbar/cdfcore/article"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

func page(body string) links.Document {
	url, _ := weburl.Parse("http://site.test/a/page.html")
	return links.Document{URL: url, ContentType: "text/html", Body: []byte(body)}
}

func mainOf(t *testing.T, body string) string {
	t.Helper()
	document, err := article.Document(page(body), article.Options{})
	if err != nil {
		t.Fatal(err)
	}
	_, main, _ := strings.Cut(string(document), "<main>")
	return strings.TrimSuffix(main, "</main></body></html>")
}

func TestMarkup(t *testing.T) {
	for body, want := range map[string]string{
		`<nav>Menu</nav><main><section id=s><h2>Title<a href=#s>¶</a></h2><p hidden>No<pre><span class=comment># a < b</span></pre></section></main>`: `<div><h1 id="s">Title</h1><pre># a &lt; b</pre></div>`,
		"<title>Caf\xe9</title><p onclick=x style=color:red><a href=javascript:x>a</a> <a href=../b#c>b</a> <a href=#d>d</a><script>x</script>":       `<h1>Café</h1><p>a <a href="http://site.test/b#c">b</a> <a href="#d">d</a></p>`,
		`<img data-src=p.png src=blank.gif alt=P onerror=x><img src=http://other.test/q.png alt=Q><img src=c.gif width=1>`:                            `<img src="http://site.test/a/p.png" alt="P"/>Q`,
		`<table><tr><th>A<td colspan=2>B</table><table><tr><td>Layout</table>`:                                                                        `<div class="table"><table><tbody><tr><th>A</th><td colspan="2">B</td></tr></tbody></table></div><div><div><div>Layout</div></div></div>`,
		`<ul>x<li id=a>y</li><ul><li id=a>z</ul></ul><dl><dd>w</dl><b><p>v</b>`:                                                                       `<ul><li>x</li><li id="a">y<ul><li>z</li></ul></li></ul><div><div>w</div></div><b></b><p><b>v</b></p>`,
		strings.Repeat("<font>", 600) + "<h2 id=d>Deep</h2>down":                                                                                      `<h1 id="d">Deep</h1><p>down</p>`,
	} {
		if got := mainOf(t, body); got != want {
			t.Errorf("%.80s\n got %s\nwant %s", body, got, want)
		}
	}
}

func TestAPostIsPickedOutOfItsPage(t *testing.T) {
	prose := strings.Repeat("<p>The ferry left at six, and the harbour was quiet again until the evening tide.", 12)
	got := mainOf(t, `<title>The last ferry of May | Harbour news</title><div class=links><a href=x>Other stories</a></div>
		<div class=post><h2>The last ferry of May</h2>`+prose+`<pre><span class=comment>// kept</span></pre></div><div class=comments><p>First!</div>`)
	if !strings.HasPrefix(got, "<h1>The last ferry of May</h1>") || strings.Count(got, "last ferry") != 1 || !strings.Contains(got, "// kept") ||
		strings.Contains(got, "First!") || strings.Contains(got, "Other stories") {
		t.Error(got)
	}
}

func TestThemeAndSize(t *testing.T) {
	for options, want := range map[article.Options]string{{Theme: "dark", Size: 125}: "color-scheme:dark;font-size:125%", {Theme: "}</style>", Size: 9000}: "color-scheme:light dark;font-size:300%"} {
		if document, _ := article.Document(page("Text"), options); !bytes.Contains(document, []byte(want)) {
			t.Errorf("%v lacks %s", options, want)
		}
	}
}

func TestAFramesetHasNoArticle(t *testing.T) {
	if _, err := article.Read(page("<frameset><frame src=a.html></frameset>")); !errors.Is(err, article.ErrNoText) {
		t.Error(err)
	}
}

var (
	safeAttribute = regexp.MustCompile(`^(id|class|href|src|alt|width|height|colspan|rowspan|start|controls|preload|display|mathvariant|stretchy)$`)
	safeURL       = regexp.MustCompile(`^(#|https?://|mailto:|data:image/)`)
	unsafeElement = regexp.MustCompile(`^(script|style|iframe|object|embed|form|input|link|meta|base|svg)$`)
)

// checkMarkup parses the article as XML, and as a browser would.
func checkMarkup(t *testing.T, body string) {
	if _, err := article.Read(page(body)); err != nil {
		return
	}
	markup := "<div>" + mainOf(t, body) + "</div>"
	for decoder, err := xml.NewDecoder(strings.NewReader(markup)), error(nil); !errors.Is(err, io.EOF); {
		if _, err = decoder.Token(); err != nil && !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
	}
	tree, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		return
	}
	for n := range tree.Descendants() {
		if n.Type == html.ElementNode && unsafeElement.MatchString(n.Data) {
			t.Errorf("element %s", n.Data)
		}
		for _, a := range n.Attr {
			if !safeAttribute.MatchString(a.Key) || (a.Key == "href" || a.Key == "src") && !safeURL.MatchString(a.Val) {
				t.Errorf("%s=%s", a.Key, a.Val)
			}
		}
	}
}

func FuzzMarkup(f *testing.F) {
	f.Add(`<h1 id='"><script>'>a</h1><svg width=99 onload=x><script>x</script></svg><math><mtext><table><mglyph><style><img src=x onerror=x>`)
	f.Add(`<base href=javascript:x//><a href=" java	script:x">a</a><video src=a onplay=x></video><noscript><p title="</noscript><img onerror=x>">`)
	f.Fuzz(checkMarkup)
}

func TestSavedPages(t *testing.T) {
	corpus := os.Getenv("CHANNELBAR_CORPUS")
	if corpus == "" {
		t.Skip("CHANNELBAR_CORPUS is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(corpus, "pages", "*.html"))
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(path), func(t *testing.T) { checkMarkup(t, string(body)) })
	}
}
