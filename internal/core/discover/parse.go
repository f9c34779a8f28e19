package discover

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/channelbar/channelbar/cdfcore/links"
)

const (
	// maxTags bounds the tree of a page.
	maxTags = 60_000
	// maxTagSize is passed only by a tag with a file inside it, as a data: URL.
	maxTagSize = 64 << 10
	// Text is read only for titles, labels and summaries. A run of it is cut to longText and, once the outline
	// has passed roomyOutline, to shortText.
	longText, shortText, roomyOutline = 64 << 10, 80, 2 << 20
)

// ErrTooManyTags is the error for a page whose tree would not fit a worker's memory.
var ErrTooManyTags = errors.New("a page may have at most 60,000 tags")

// Parse builds the tree of an HTML page as a browser with scripts off does, in any encoding. The tree
// has the page's text, links and structure, but no comments, styles or formatting such as FONT and B.
func Parse(contentType string, body []byte) (*goquery.Document, error) {
	text, err := outline(links.Document{ContentType: cmp.Or(contentType, "text/html"), Body: body}.UTF8())
	if err != nil {
		return nil, err
	}
	root, err := html.ParseWithOptions(bytes.NewReader(text), html.ParseOptionEnableScripting(false))
	if err != nil {
		// Old pages leave hundreds of elements open, which passes the parser's limit on depth.
		root, err = html.ParseWithOptions(bytes.NewReader(wrapperTag.ReplaceAll(text, nil)), html.ParseOptionEnableScripting(false))
	}
	if err != nil {
		return nil, fmt.Errorf("the page cannot be read as HTML: %w", err)
	}
	return goquery.NewDocumentFromNode(root), nil
}

// outline writes a page again with only what is read from it. The parser copies each unclosed formatting
// element into every later paragraph, so that a few kilobytes could otherwise make a tree of millions of nodes.
func outline(page []byte) ([]byte, error) {
	out := make([]byte, 0, min(len(page), roomyOutline))
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for tags, inStyle := 0, false; tags <= maxTags; {
		tokens.SetMaxBuf(0)
		if !inStyle && len(page) > 1 && page[0] == '<' && page[1] != '!' {
			tokens.SetMaxBuf(maxTagSize)
		}
		kind := tokens.Next()
		page = page[len(tokens.Raw()):]
		wasStyle := inStyle
		inStyle = false
		switch kind {
		case html.ErrorToken:
			if !errors.Is(tokens.Err(), html.ErrBufferExceeded) {
				return out, nil
			}
			_, page, _ = bytes.Cut(page, []byte(">"))
			tokens = html.NewTokenizer(bytes.NewReader(page))
		case html.DoctypeToken:
			out = append(out, tokens.Raw()...)
		case html.TextToken:
			if !wasStyle {
				// Inside SVG the parser would find tags in what the tokenizer takes for raw text.
				out = appendReplaced(out, links.Start(tokens.Raw(), min(max(roomyOutline-len(out), shortText), longText)), '<', "&lt;")
			}
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			name, hasAttributes := tokens.TagName()
			tag := atom.Lookup(name)
			if isFormatting(tag) {
				continue
			}
			if tags++; kind == html.EndTagToken {
				out = append(append(append(out, "</"...), name...), '>')
				continue
			}
			if tag == atom.Noscript || kind == html.SelfClosingTagToken {
				tokens.NextIsNotRawText()
			}
			inStyle = tag == atom.Style && kind == html.StartTagToken
			if out = append(append(out, '<'), name...); hasAttributes {
				out = appendAttributes(out, tokens)
			}
			out = appendTagEnd(out, tag, kind)
		}
	}
	return nil, ErrTooManyTags
}

func appendAttributes(out []byte, tokens *html.Tokenizer) []byte {
	for more := true; more; {
		var name, value []byte
		name, value, more = tokens.TagAttr()
		switch string(name) {
		case "href", "src", "rel", "type", "title", "alt", "aria-label", "name", "property", "content", "role", "onclick", "visibility":
			out = append(append(append(out, ' '), name...), `="`...)
			out = append(append(out, html.EscapeString(string(value))...), '"')
		}
	}
	return out
}

// appendTagEnd closes XHTML's <script/> and its like, which would hide the rest of the page.
func appendTagEnd(out []byte, tag atom.Atom, kind html.TokenType) []byte {
	if kind != html.SelfClosingTagToken {
		return append(out, '>')
	}
	switch tag {
	case atom.Script, atom.Style, atom.Title, atom.Iframe, atom.Textarea:
		return append(append(append(out, "></"...), tag.String()...), '>')
	}
	return append(out, "/>"...)
}

func appendReplaced(out, text []byte, old byte, replacement string) []byte {
	for {
		before, after, found := bytes.Cut(text, []byte{old})
		if out = append(out, before...); !found {
			return out
		}
		out, text = append(out, replacement...), after
	}
}

// isFormatting lists HTML's formatting elements but for A, of which only one can be open.
func isFormatting(tag atom.Atom) bool {
	switch tag {
	case atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		return true
	}
	return false
}
