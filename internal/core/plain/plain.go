// Package plain makes the one-line text of titles and abstracts.
package plain

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// The longest texts that are made up from a page or a post, in characters.
const (
	TitleLength    = 300
	AbstractLength = 500
)

// Line collapses white space, drops control characters, and cuts the text after a word, with an
// ellipsis, if it has more than limit characters.
func Line(text string, limit int) string {
	line := line{limit: limit}
	line.add(text)
	return line.String()
}

// FromHTML is the Line that a browser would show for a fragment of HTML. It reads no further than it must.
func FromHTML(fragment string, limit int) string {
	if !strings.ContainsAny(fragment, "<&") {
		return Line(fragment, limit)
	}
	line := line{limit: limit}
	tokens := html.NewTokenizer(strings.NewReader(fragment))
	hidden := false
	for !line.full() {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			return line.String()
		case html.TextToken:
			if !hidden {
				line.add(string(tokens.Text()))
			}
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			name, _ := tokens.TagName()
			tag := atom.Lookup(name)
			if kind == html.SelfClosingTagToken {
				tokens.NextIsNotRawText() // XHTML's <iframe/> holds nothing.
			}
			hidden = kind == html.StartTagToken && unseen(tag)
			line.gap = line.gap || breaksLine(tag)
		}
	}
	return line.String()
}

// FromNodes is the Line that a browser would show for parts of a parsed page.
func FromNodes(nodes []*html.Node, limit int) string {
	line := line{limit: limit}
	for _, node := range nodes {
		line.addNode(node)
		line.gap = true
	}
	return line.String()
}

// unseen elements hold raw text that is not shown.
func unseen(tag atom.Atom) bool {
	switch tag {
	case atom.Script, atom.Style, atom.Noscript, atom.Iframe, atom.Noframes, atom.Noembed, atom.Textarea:
		return true
	}
	return false
}

func breaksLine(tag atom.Atom) bool {
	switch tag {
	case atom.P, atom.Br, atom.Div, atom.Li, atom.Dt, atom.Dd, atom.Td, atom.Th, atom.Hr, atom.Pre, atom.Blockquote,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Figcaption, atom.Section, atom.Center, atom.Option:
		return true
	}
	return false
}

// line gathers text until it holds one character more than its limit.
type line struct {
	text          []byte
	length, limit int
	gap           bool
}

func (l *line) full() bool { return l.length > l.limit }

func (l *line) add(text string) {
	if l.text == nil {
		l.text = make([]byte, 0, min(len(text), l.limit+8))
	}
	for _, r := range text {
		switch {
		case l.full():
			return
		case r > ' ' && r < 0x7F:
		case unicode.IsSpace(r):
			l.gap = true
			continue
		case unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF:
			continue
		}
		if l.gap && l.length > 0 {
			l.text = append(l.text, ' ')
			l.length++
		}
		l.text = utf8.AppendRune(l.text, r)
		l.length++
		l.gap = false
	}
}

func (l *line) addNode(node *html.Node) {
	if node.Type == html.TextNode {
		l.add(node.Data)
	}
	if unseen(node.DataAtom) {
		return
	}
	breaks := breaksLine(node.DataAtom)
	l.gap = l.gap || breaks
	for child := node.FirstChild; child != nil && !l.full(); child = child.NextSibling {
		l.addNode(child)
	}
	l.gap = l.gap || breaks
}

func (l *line) String() string {
	if !l.full() {
		return string(l.text)
	}
	end := len(l.text)
	for range l.length - l.limit + 1 {
		_, size := utf8.DecodeLastRune(l.text[:end])
		end -= size
	}
	text := string(l.text[:end])
	// Scripts that put no space between words are cut anywhere.
	if space := strings.LastIndexByte(text, ' '); space > len(text)/2 {
		text = text[:space]
	}
	return text + "…"
}
