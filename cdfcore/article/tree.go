package article

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/channelbar/channelbar/internal/core/pagetext"
)

// prune removes what is hidden, and the menus. In an article, a HEADER or an ASIDE belongs to the text.
func prune(parent *html.Node, inArticle bool) {
	for n, next := parent.FirstChild, (*html.Node)(nil); n != nil; n = next {
		switch next = n.NextSibling; {
		case n.Type != html.ElementNode || n.Namespace != "":
		case isBeside(n, inArticle) && find(n, isMain) == nil:
			parent.RemoveChild(n)
		default:
			if isHeading(n) && attribute(n, "id") == "" && n == find(parent, isHeading) {
				// Readability keeps headings, and often not the sections around them.
				moveID(parent, n)
			}
			prune(n, inArticle || isMain(n) || n.DataAtom == atom.Article || n.DataAtom == atom.Section)
			protect(n)
		}
	}
}

// protect keeps readability from dropping the comments in highlighted code, and the breaks that end an inline element.
func protect(n *html.Node) {
	if n.DataAtom == atom.Pre {
		for inner := range n.Descendants() {
			inner.Attr = slices.DeleteFunc(inner.Attr, func(a html.Attribute) bool { return a.Key == "class" })
		}
	}
	if inlineTags[n.Data] == "" && n.DataAtom != atom.Font {
		return
	}
	for last := n.LastChild; last != nil && (last.DataAtom == atom.Br || isBlank(last)); last = n.LastChild {
		n.Parent.InsertBefore(detach(last), n.NextSibling)
	}
}

func isBlank(n *html.Node) bool { return n.Type == html.TextNode && strings.TrimSpace(n.Data) == "" }

func moveID(from, to *html.Node) {
	if at := slices.IndexFunc(from.Attr, func(a html.Attribute) bool { return a.Key == "id" }); at >= 0 && from.DataAtom == atom.Section {
		to.Attr, from.Attr = append(to.Attr, from.Attr[at]), slices.Delete(slices.Clone(from.Attr), at, at+1)
	}
}

func isBeside(n *html.Node, inArticle bool) bool {
	switch n.DataAtom {
	case atom.Nav, atom.Footer, atom.Button, atom.Select, atom.Style, atom.Textarea:
		return true
	case atom.A:
		// The sign with which a heading gives its own address.
		if isHeading(n.Parent) && strings.Contains(attribute(n, "href"), "#") && n.FirstChild != nil && slices.Contains([]string{"#", "¶", "§"}, textOf(n)) {
			return true
		}
	case atom.Template:
		return !hasAttribute(n, "shadowrootmode")
	case atom.Header, atom.Aside:
		if !inArticle {
			return true
		}
	}
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return pagetext.Beside(n.DataAtom, a.Key, a.Val) })
}

func isMain(n *html.Node) bool { return n.DataAtom == atom.Main || attribute(n, "role") == "main" }

func isHeading(n *html.Node) bool {
	return n.Type == html.ElementNode && len(n.Data) == 2 && n.Data[0] == 'h' && n.Data[1] >= '1' && n.Data[1] <= '6'
}

// find gives the first element inside root that is wanted, or nil.
func find(root *html.Node, wanted func(*html.Node) bool) *html.Node {
	if root == nil {
		return nil
	}
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && wanted(n) {
			return n
		}
	}
	return nil
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func hasAttribute(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func isShownText(n *html.Node) bool {
	return n.Type == html.TextNode && n.Parent.DataAtom != atom.Script && n.Parent.DataAtom != atom.Style
}

func textLength(root *html.Node) (length int) {
	for n := range root.Descendants() {
		if isShownText(n) {
			length += len(strings.TrimSpace(n.Data))
		}
	}
	return length
}

func textOf(root *html.Node) string {
	var text strings.Builder
	for n := range root.Descendants() {
		if isShownText(n) {
			text.WriteString(n.Data)
		} else if n.DataAtom == atom.Br {
			text.WriteByte(' ')
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func element(tag atom.Atom, children ...*html.Node) *html.Node {
	n := &html.Node{Type: html.ElementNode, DataAtom: tag, Data: tag.String()}
	for _, child := range children {
		n.AppendChild(child)
	}
	return n
}

func textNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

func detach(n *html.Node) *html.Node {
	if n.Parent != nil {
		n.Parent.RemoveChild(n)
	}
	return n
}
