// Package summary takes a title and a summary from a web page.
package summary

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/internal/core/discover"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// MaxRead is how far into a page its first words are looked for.
const MaxRead = 512 << 10

// Readable reports whether Read may find text in a response of that type.
func Readable(contentType string) bool {
	return slices.Contains([]string{"", "text/plain", "text/html", "application/xhtml+xml"}, links.MediaType(contentType))
}

// Read gives what a response says of itself, and nothing for one that is neither HTML nor plain text.
func Read(contentType string, body []byte) (title, summary string) {
	doc := links.Document{ContentType: contentType, Body: body[:min(len(body), MaxRead)]}
	switch links.MediaType(doc.Type()) {
	case "text/plain":
		return "", plain.Line(string(doc.UTF8()), plain.AbstractLength)
	case "text/html", "application/xhtml+xml":
		if page, err := Parse(contentType, doc.Body); err == nil {
			return Title(page), Summary(page)
		}
	}
	return "", ""
}

// Parse builds as much of a page's tree as Title, Summary and Meta need: for most modern pages, only the head.
func Parse(contentType string, body []byte) (*goquery.Document, error) {
	if head, _, ok := bytes.Cut(body, []byte("</head>")); ok && bytes.Contains(head, []byte("description")) {
		if page, err := discover.Parse(contentType, head); err == nil && Title(page) != "" && description(page) != "" {
			return page, nil
		}
	}
	page, err := discover.Parse(contentType, body)
	if errors.Is(err, discover.ErrTooManyTags) {
		return Parse(contentType, body[:len(body)/2])
	}
	return page, err
}

func description(page *goquery.Document) string {
	return plain.Line(cmp.Or(Meta(page, "og:description"), Meta(page, "description")), plain.AbstractLength)
}

// Title is the page's TITLE or, without one, its first heading.
func Title(page *goquery.Document) string {
	if title := plain.FromNodes(page.FindMatcher(titleTag).Nodes, plain.TitleLength); title != "" {
		return title
	}
	return plain.FromNodes(page.FindMatcher(heading).Nodes, plain.TitleLength)
}

var (
	titleTag = goquery.Single("head > title, body > title")
	heading  = goquery.Single("h1, h2")
	// The narrowest of these that has any text holds the article.
	containers = []goquery.Matcher{goquery.Single("article"), goquery.Single("main, [role=main]"), goquery.Single("body")}
)

// Summary is the page's own description or, without one, the start of its text.
// It may remove what is not the article from the page.
func Summary(page *goquery.Document) string {
	if text := description(page); text != "" {
		return text
	}
	for _, matcher := range containers {
		container := page.FindMatcher(matcher)
		if paragraphs := prose(container); len(paragraphs) > 0 {
			return plain.FromNodes(paragraphs, plain.AbstractLength)
		}
		// Old pages set their text in table cells, and short ones have no sentence long enough.
		container.Find("nav, header, footer, aside, select, h1, title").Remove()
		if text := plain.FromNodes(container.Nodes, plain.AbstractLength); text != "" {
			return text
		}
	}
	return ""
}

// Meta is the content of the first META tag with that name or property.
func Meta(page *goquery.Document, name string) string {
	for _, meta := range page.Find("meta").EachIter() {
		if strings.EqualFold(cmp.Or(meta.AttrOr("name", ""), meta.AttrOr("property", "")), name) {
			return strings.TrimSpace(meta.AttrOr("content", ""))
		}
	}
	return ""
}

// shortestProse is the length below which a first paragraph is taken for a byline or a caption.
const shortestProse = 60

// prose is the paragraphs from the first long one on, leaving out those of menus and margins.
func prose(container *goquery.Selection) []*html.Node {
	paragraphs := slices.DeleteFunc(container.Find("p").Nodes, inMargin)
	first := slices.IndexFunc(paragraphs, func(p *html.Node) bool {
		return utf8.RuneCountInString(plain.FromNodes([]*html.Node{p}, 2*shortestProse)) >= shortestProse
	})
	if first < 0 {
		return nil
	}
	return paragraphs[first:]
}

func inMargin(node *html.Node) bool {
	for ancestor := range node.Ancestors() {
		switch ancestor.DataAtom {
		case atom.Nav, atom.Header, atom.Footer, atom.Aside, atom.Figure, atom.Noscript, atom.Dialog:
			return true
		}
	}
	return false
}
