package article

import (
	_ "embed"
	"fmt"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// Style lays out the markup, and leaves type and colours to whatever shows it.
//
//go:embed article.css
var Style string

//go:embed screen.css
var screenStyle string

// Options say how a Document looks.
type Options struct {
	// Theme is "light" or "dark". Anything else follows the system.
	Theme string
	// Size is that of the text in percent, from 50 to 300. Zero is 100.
	Size int
}

// Document is a page's article as a whole HTML document with its own styles. Its URLs are absolute,
// and it shows only those pictures that come from the page's own origin, as a stored copy's all do.
func Document(doc links.Document, options Options) ([]byte, error) {
	a, err := Read(doc)
	if err != nil {
		return nil, err
	}
	scheme, size := "light dark", 100
	if options.Theme == "light" || options.Theme == "dark" {
		scheme = options.Theme
	}
	if options.Size != 0 {
		size = min(max(options.Size, 50), 300)
	}
	w := writer{out: []byte("<!doctype html>")}
	w.start("html", "", "lang", a.Language, "dir", a.Direction)
	w.raw(`<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>`)
	w.text(a.Title)
	w.raw(fmt.Sprintf("</title><style>:root{color-scheme:%s;font-size:%d%%}\n%s%s</style><body><main>", scheme, size, Style, screenStyle))
	w.out = a.AppendMarkup(w.out, References{
		Link: func(url weburl.URL) string {
			if url.Fragment() != "" && url.WithoutFragment().String() == a.self.String() {
				return "#" + url.Fragment()
			}
			return url.String()
		},
		Picture: func(src string) string {
			if url, err := weburl.Parse(src); err != nil || url.IsWeb() && url.Origin() != a.self.Origin() {
				return ""
			}
			return src
		},
	})
	w.raw("</main></body></html>")
	return w.out, nil
}
