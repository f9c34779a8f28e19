package article

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// References say where an article's links and pictures lead.
type References struct {
	// Link gives the href for a link to a web or mail address. If it is empty, only the link's text is kept.
	Link func(weburl.URL) string
	// Picture gives the src for a web address or a data: URL. If it is empty, the picture's description is shown.
	Picture func(url string) string
	// Anchors are ids that the markup must have, because something links to them. Those that it lacks are put first.
	Anchors []string
	// Book leaves out what EPUB's checker may refuse: formulas become their text, and sounds and films links.
	Book bool
}

// AppendMarkup adds the article as the content of a BODY. It is valid both as HTML and as XHTML,
// and is made of listed elements and attributes only, whatever the page had.
func (a *Article) AppendMarkup(out []byte, references References) []byte {
	w := writer{Article: a, References: references, out: out, ids: map[string]bool{}}
	w.children(a.root, context{})
	var missing writer
	missing.ids = w.ids
	for _, id := range references.Anchors {
		missing.anchor(id)
	}
	return slices.Insert(w.out, len(out), missing.out...)
}

// IsAnchor reports whether a text can be an id in the markup.
func IsAnchor(id string) bool {
	return id != "" && utf8.ValidString(id) && !strings.ContainsFunc(id, func(c rune) bool { return c <= ' ' || c >= 0xFFFE && c <= 0xFFFF })
}

type writer struct {
	*Article
	References
	out []byte
	ids map[string]bool
}

// context is what the open elements allow.
type context struct{ inline, link, pre bool }

var (
	inlineTags = tagSet("b i u s em strong code kbd samp var sub sup small mark q cite abbr del ins bdi", "tt", "code", "strike", "s", "dfn", "i", "acronym", "abbr")
	// textTags hold inline content only.
	textTags = tagSet("p h1 h2 h3 h4 h5 h6 pre", "xmp", "pre", "listing", "pre", "plaintext", "pre")
	// groupTags hold anything. The parts of lists and tables are among them for when they stand astray.
	groupTags = tagSet("blockquote aside", "div", "div", "section", "div", "article", "div", "main", "div", "header", "div", "footer", "div", "hgroup", "div",
		"center", "div", "form", "div", "fieldset", "div", "legend", "div", "details", "div", "summary", "div", "figure", "div", "figcaption", "div", "address", "div",
		"li", "div", "dl", "div", "dt", "div", "dd", "div", "table", "div", "caption", "div", "tr", "div", "td", "div", "th", "div", "ul", "div", "ol", "div")
	droppedTags = tagSet("script style title meta link base head iframe frame frameset noframes noembed object embed applet param canvas map area " +
		"select textarea button input datalist dialog source track rp")
	classOfTag = map[string]string{"figcaption": "caption", "caption": "caption", "address": "byline", "summary": "summary", "figure": "figure"}
)

// tagSet maps each of the names to itself, and then each pair's first to its second.
func tagSet(names string, pairs ...string) map[string]string {
	set := map[string]string{}
	for name := range strings.FieldsSeq(names) {
		set[name] = name
	}
	for pair := range slices.Chunk(pairs, 2) {
		set[pair[0]] = pair[1]
	}
	return set
}

func (w *writer) children(parent *html.Node, c context) {
	for n := range parent.ChildNodes() {
		w.node(n, c)
	}
}

func (w *writer) node(n *html.Node, c context) {
	if n.Type == html.TextNode {
		w.text(n.Data)
	}
	if n.Type != html.ElementNode || droppedTags[n.Data] != "" {
		return
	}
	switch name := n.Data; {
	case name == "svg":
		w.drawing(n)
	case name == "math":
		w.formula(n)
	case name == "img":
		w.picture(n)
	case name == "audio" || name == "video":
		w.player(n, c)
	case name == "br", name == "hr" && c.inline:
		w.raw("<br/>")
	case name == "hr":
		w.raw("<hr/>")
	case name == "a":
		w.link(n, c)
	case name == "rt":
		w.wrap("sup", n, context{true, c.link, c.pre})
	case inlineTags[name] != "" && (c.inline || !holdsBlocks(n)):
		c.inline = true
		w.wrap(inlineTags[name], n, c)
	case textTags[name] == "" && groupTags[name] == "":
		w.anchor(attribute(n, "id"))
		w.children(n, c)
	case c.inline:
		w.wrap("span", n, c, "class", "line")
	case textTags[name] != "" && (name != "p" || !holdsBlocks(n)):
		w.wrap(textTags[name], n, context{true, c.link, textTags[name] == "pre"})
	case name == "ul" || name == "ol":
		w.list(n, c)
	case name == "dl" && isGlossary(n):
		w.glossary(n, c)
	case name == "table" && isData(n):
		w.table(n, c)
	default:
		w.wrap(cmp.Or(groupTags[name], "div"), n, c, "class", cmp.Or(classOfTag[name], noteClass(n)))
	}
}

// noteClass keeps the boxes in which manuals put their notes and warnings.
func noteClass(n *html.Node) string {
	for class := range strings.FieldsSeq(attribute(n, "class")) {
		if class == "admonition" || class == "note" || class == "warning" || class == "callout" {
			return "note"
		}
	}
	return ""
}

func holdsBlocks(parent *html.Node) bool {
	return find(parent, func(n *html.Node) bool { return textTags[n.Data] != "" || groupTags[n.Data] != "" }) != nil
}

func (w *writer) raw(markup string) { w.out = append(w.out, markup...) }

func (w *writer) text(text string) { w.out = AppendEscaped(w.out, text) }

// AppendEscaped adds text for an element or a quoted attribute, without the characters that XML forbids.
func AppendEscaped(out []byte, text string) []byte {
	for _, c := range text {
		switch {
		case c == '<':
			out = append(out, "&lt;"...)
		case c == '>':
			out = append(out, "&gt;"...)
		case c == '&':
			out = append(out, "&amp;"...)
		case c == '"':
			out = append(out, "&quot;"...)
		case c >= ' ' && c != 0xFFFE && c != 0xFFFF, c == '\n', c == '\t':
			out = utf8.AppendRune(out, c)
		}
	}
	return out
}

// open writes a start tag, but for its end, with those of the attributes that have a value.
func (w *writer) open(tag, id string, attributes ...string) {
	w.out = append(append(w.out, '<'), tag...)
	if IsAnchor(id) && !w.ids[id] {
		w.ids[id] = true
		w.attribute("id", id)
	}
	for i := 0; i < len(attributes); i += 2 {
		if attributes[i+1] != "" {
			w.attribute(attributes[i], attributes[i+1])
		}
	}
}

func (w *writer) attribute(name, value string) {
	w.out = append(AppendEscaped(append(append(append(w.out, ' '), name...), `="`...), value), '"')
}

func (w *writer) start(tag, id string, attributes ...string) {
	w.open(tag, id, attributes...)
	w.raw(">")
}

func (w *writer) end(tag string) { w.out = append(append(append(w.out, "</"...), tag...), '>') }

func (w *writer) wrap(tag string, n *html.Node, c context, attributes ...string) {
	w.start(tag, attribute(n, "id"), attributes...)
	w.children(n, c)
	w.end(tag)
}

func (w *writer) anchor(id string) {
	if IsAnchor(id) && !w.ids[id] {
		w.start("span", id)
		w.end("span")
	}
}

func (w *writer) link(n *html.Node, c context) {
	w.anchor(attribute(n, "name"))
	href := ""
	if hasAttribute(n, "href") && !c.link {
		href = w.href(attribute(n, "href"))
	}
	// Headings often link to themselves, to give their address.
	if href == "" || isHeading(n.Parent) && href[0] == '#' {
		w.anchor(attribute(n, "id"))
		w.children(n, c)
		return
	}
	c.link = true
	w.wrap("a", n, c, "href", href)
}

func (w *writer) href(ref string) string {
	url, err := w.base.Resolve(ref)
	if err != nil || !url.IsWeb() && url.Scheme() != "mailto" {
		return ""
	}
	return w.Link(url)
}

// number is an attribute's value if that is a whole number within bounds.
func number(n *html.Node, name string, least, most int) string {
	value, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(attribute(n, name)), "px"))
	if err != nil || value < least || value > most {
		return ""
	}
	return strconv.Itoa(value)
}
