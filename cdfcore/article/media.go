package article

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func (w *writer) picture(n *html.Node) {
	if number(n, "width", 0, 2) != "" || number(n, "height", 0, 2) != "" {
		return
	}
	candidate, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(attribute(n, "data-srcset"), attribute(n, "srcset"))), " ")
	for _, ref := range []string{attribute(n, "data-src"), attribute(n, "data-lazy-src"), attribute(n, "data-original"), attribute(n, "src"), strings.TrimSuffix(candidate, ",")} {
		if w.image(n, ref, attribute(n, "alt")) {
			return
		}
	}
	w.anchor(attribute(n, "id"))
	w.text(attribute(n, "alt"))
}

func (w *writer) image(n *html.Node, ref, description string) (written bool) {
	if ref = strings.TrimSpace(ref); !strings.HasPrefix(ref, "data:image/") {
		url, err := w.base.Resolve(ref)
		if ref == "" || err != nil || !url.IsWeb() {
			return false
		}
		ref = url.WithoutFragment().String()
	}
	src := w.Picture(ref)
	if src == "" {
		return false
	}
	w.open("img", attribute(n, "id"), "src", src, "width", number(n, "width", 1, 10_000), "height", number(n, "height", 1, 10_000))
	w.attribute("alt", description)
	w.raw("/>")
	return true
}

// drawing shows an inline SVG as a picture, in which nothing runs. Icons are left out.
func (w *writer) drawing(n *html.Node) {
	if number(n, "width", 64, 10_000) == "" && find(n, func(n *html.Node) bool { return n.Data == "text" || n.Data == "foreignObject" }) == nil {
		return
	}
	root := *n
	root.Attr = []html.Attribute{{Key: "xmlns", Val: "http://www.w3.org/2000/svg"}, {Key: "xmlns:xlink", Val: "http://www.w3.org/1999/xlink"}}
	for _, a := range n.Attr {
		if a.Key != "xmlns" && a.Namespace != "xmlns" {
			root.Attr = append(root.Attr, a)
		}
	}
	var markup bytes.Buffer
	if html.Render(&markup, &root) == nil {
		w.image(n, "data:image/svg+xml;base64,"+base64.StdEncoding.EncodeToString(markup.Bytes()), attribute(n, "aria-label"))
	}
}

var formulaTags = tagSet("math mi mn mo ms mtext mspace mrow mfrac msqrt mroot mstyle mpadded mphantom msub msup msubsup munder mover munderover " +
	"mmultiscripts mprescripts none mtable mtr mtd semantics")

func (w *writer) formula(n *html.Node) {
	switch {
	case n.Type == html.TextNode:
		w.text(n.Data)
	case n.Type != html.ElementNode || formulaTags[n.Data] == "":
	case w.Book && attribute(n, "alttext") != "":
		w.text(attribute(n, "alttext"))
	default:
		if !w.Book {
			w.start(n.Data, "", "display", attribute(n, "display"), "mathvariant", attribute(n, "mathvariant"), "stretchy", attribute(n, "stretchy"))
			defer w.end(n.Data)
		}
		for child := range n.ChildNodes() {
			w.formula(child)
		}
	}
}

func (w *writer) player(n *html.Node, c context) {
	ref := attribute(n, "src")
	if source := find(n, func(n *html.Node) bool { return n.DataAtom == atom.Source }); ref == "" && source != nil {
		ref = attribute(source, "src")
	}
	switch src := w.href(ref); {
	case ref == "" || src == "" || c.link:
	case w.Book:
		w.start("a", "", "href", src)
		w.text("[" + n.Data + "]")
		w.end("a")
	default:
		w.start(n.Data, "", "src", src, "controls", "controls", "preload", "none")
		w.end(n.Data)
	}
}
