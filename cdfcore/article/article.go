// Package article makes a page's main text, with its headings, code, tables and pictures, into plain markup that runs nothing.
package article

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/pagetext"
)

// ErrNoText reports a file that is no page, or a page with nothing to read, such as a frameset.
var ErrNoText = errors.New("this page has no text of its own")

// MaxTreeBytes is the size past which a page gives only its paragraphs and headings: its tree would take ten times the memory.
const MaxTreeBytes = 3 << 20

// Article is a page's main text.
type Article struct {
	Title, Byline string
	// Language is the page's language tag, and Direction "rtl" or empty.
	Language, Direction string

	base weburl.URL
	// self is the page's own address.
	self weburl.URL
	root *html.Node
}

// Read finds the article in a page of any encoding.
func Read(doc links.Document) (*Article, error) {
	text := pagetext.Read(doc)
	if len(text.Blocks)+len(text.Images) == 0 {
		return nil, ErrNoText
	}
	a := &Article{Title: text.Title, base: doc.URL, self: doc.URL.WithoutFragment()}
	if isLanguageTag(text.Language) {
		a.Language = text.Language
	}
	if !pagetext.IsHTML(doc.Type()) {
		a.root = element(atom.Div, element(atom.Pre, textNode(string(doc.UTF8()))))
	} else if len(doc.Body) > MaxTreeBytes || !a.readTree(doc.UTF8(), text) {
		a.root = outline(text)
	}
	a.entitle()
	return a, nil
}

func (a *Article) readTree(source []byte, text pagetext.Page) bool {
	tree, err := html.ParseWithOptions(bytes.NewReader(source), html.ParseOptionEnableScripting(false))
	body := find(tree, func(n *html.Node) bool { return n.DataAtom == atom.Body })
	if err != nil || body == nil {
		return false
	}
	if base := find(tree, func(n *html.Node) bool { return n.DataAtom == atom.Base && attribute(n, "href") != "" }); base != nil {
		if url, err := a.base.Resolve(attribute(base, "href")); err == nil {
			a.base = url
		}
	}
	if strings.EqualFold(cmp.Or(attribute(body, "dir"), attribute(body.Parent, "dir")), "rtl") {
		a.Direction = "rtl"
	}
	main := find(body, func(n *html.Node) bool { return isMain(n) && !hasAttribute(n, "hidden") && textLength(n) > 0 })
	main = cmp.Or(find(main, isMain), main)
	prune(body, false)
	if a.root = cmp.Or(main, body); !isReference(text, main != nil) {
		a.chooseBody(tree, text)
	}
	return textLength(a.root) > 0 || len(text.Blocks) == 0
}

// isReference reports whether a page is a manual's or a table of contents, all of which is its text.
// Readability looks for prose, and would drop its lists, its short sections and its comments in code.
func isReference(text pagetext.Page, hasMain bool) bool {
	headings, anchored, linked, all, opensWithHeading := 0, 0, 0, 0, false
	for _, block := range text.Blocks {
		if block.Heading > 0 {
			headings, opensWithHeading = headings+1, opensWithHeading || all < 200
		}
		if all += len(block.Text); block.Linked {
			linked += len(block.Text)
		}
		if block.Anchor != "" {
			anchored++
		}
	}
	return all-linked < 500 || hasMain && (all < 1500 || 2*linked > all || opensWithHeading && 3*anchored >= 2*headings)
}

// headline is the heading that a page's title is made from, without the site's name, or else the title.
func headline(title string, text pagetext.Page) string {
	best := ""
	for _, block := range text.Blocks {
		if block.Heading > 0 && len(block.Text) > len(best) && strings.HasPrefix(title, block.Text) {
			best = block.Text
		}
	}
	if len(best) < len(title)/3 {
		return title
	}
	return best
}

// chooseBody lets readability pick the article out of the page.
func (a *Article) chooseBody(tree *html.Node, text pagetext.Page) {
	parser := readability.NewParser()
	found, err := parser.ParseDocument(tree, nil)
	if err != nil || found.Node == nil || textLength(found.Node) < 250 {
		return
	}
	a.root, a.Title, a.Byline = found.Node, headline(cmp.Or(found.Title(), a.Title), text), strings.Join(strings.Fields(found.Byline()), " ")
	if first := firstHeading(a.root); first == nil || textOf(first) != a.Title {
		a.root = element(atom.Div, element(atom.H1, textNode(a.Title)), detach(a.root))
	}
}

// entitle makes the article open with an H1, and takes its title from that.
func (a *Article) entitle() {
	first := firstHeading(a.root)
	if first == nil && a.Title != "" {
		first = element(atom.H1, textNode(a.Title))
		a.root.InsertBefore(first, a.root.FirstChild)
	}
	if first == nil {
		a.Title = a.self.String()
		return
	}
	first.DataAtom, first.Data = atom.H1, "h1"
	if a.Title = cmp.Or(textOf(first), a.Title, a.self.String()); a.Byline != "" {
		first.Parent.InsertBefore(element(atom.Address, textNode(a.Byline)), first.NextSibling)
	}
}

// firstHeading is the heading that comes before any but a few words of text.
func firstHeading(root *html.Node) *html.Node {
	before := 0
	for n := range root.Descendants() {
		if isHeading(n) && textLength(n) > 0 {
			return n
		}
		if n.Type == html.TextNode {
			if before += len(strings.TrimSpace(n.Data)); before > 60 {
				break
			}
		}
	}
	return nil
}

// outline is the article of a page that no tree can hold.
func outline(text pagetext.Page) *html.Node {
	root := element(atom.Div)
	for _, block := range text.Blocks {
		n := element([]atom.Atom{atom.P, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.H6}[block.Heading], textNode(block.Text))
		n.Attr = []html.Attribute{{Key: "id", Val: block.Anchor}}
		root.AppendChild(n)
	}
	for _, image := range text.Images {
		n := element(atom.Img)
		n.Attr = []html.Attribute{{Key: "src", Val: image}}
		root.AppendChild(n)
	}
	return root
}

func isLanguageTag(tag string) bool {
	parts := strings.Split(strings.ToLower(tag), "-")
	return len(parts[0]) <= 3 && strings.Trim(parts[0], "abcdefghijklmnopqrstuvwxyz") == "" && !slices.ContainsFunc(parts, func(part string) bool {
		return len(part) < 2 || len(part) > 8 || strings.Trim(part, "abcdefghijklmnopqrstuvwxyz0123456789") != ""
	})
}
