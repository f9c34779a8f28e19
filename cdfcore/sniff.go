package cdfcore

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// WhatItIs says, for a file that holds no channel, what it holds instead.
func (d *Document) WhatItIs() string {
	if format := binaryFormat(d.Text); format != "" {
		return "it is " + format
	}
	if format := markupFormat(d.Tree); format != "" {
		return "it is " + format
	}
	text := syntax.Collapse(d.Text[:min(len(d.Text), 4096)])
	switch {
	case text == "":
		return "it is empty"
	case strings.HasPrefix(text, `{\rtf`):
		return "it is a Rich Text document; save it as plain text"
	case text[0] == '{' || text[0] == '[':
		return "it looks like JSON"
	case strings.HasPrefix(text, "(*"):
		return "it is a Wolfram Computable Document, which shares the .cdf extension"
	case len(d.Tree.Top) > 0 && text[0] == '<':
		return "it starts with <" + d.Tree.Top[0].Name + "> and has no CHANNEL element around it"
	}
	return "it has no CHANNEL element"
}

func binaryFormat(text string) string {
	head := text[:min(len(text), 64)]
	switch {
	case len(head) > 3 && head[:3] == "CDF" && head[3] <= 5, strings.Contains(head, "HDF\r\n\x1a\n"):
		return "netCDF science data, which shares the .cdf extension"
	case strings.HasPrefix(head, "\x1f"):
		return "compressed with gzip"
	case strings.HasPrefix(head, "PK\x03\x04"):
		return "a ZIP archive or an office document"
	case strings.Contains(head, "<\x00") && strings.Count(head, "\x00") > len(head)/3:
		return "UTF-16 without a byte order mark; save it with one, or name its encoding"
	case strings.Contains(head, "\x00") && !strings.Contains(strings.ToUpper(head), "<CHANNEL") && !strings.HasPrefix(head, "<?"):
		return "binary data"
	}
	return ""
}

func markupFormat(tree *syntax.Tree) string {
	if len(tree.Top) == 0 {
		return ""
	}
	switch tree.Top[0].Name {
	case "HTML", "HEAD", "BODY", "META", "H1":
		return "an HTML page" + pageTitle(tree)
	case "RSS", "RDF:RDF":
		return "an RSS feed, which can be imported"
	case "FEED":
		return "an Atom feed, which can be imported"
	case "URLSET", "SITEMAPINDEX":
		return "a sitemap, which can be imported"
	case "OPML":
		return "an OPML list"
	}
	for _, trivia := range tree.Trivia {
		if trivia.Kind == syntax.Doctype && tree.Root == nil && strings.Contains(strings.ToUpper(tree.Slice(trivia.Span)), " HTML") {
			return "an HTML page" + pageTitle(tree)
		}
	}
	return ""
}

// pageTitle quotes the title, which for an error page usually says what went wrong.
func pageTitle(tree *syntax.Tree) string {
	for _, top := range tree.Top {
		for e := range top.All {
			if title := syntax.Collapse(e.Text); e.Name == "TITLE" && title != "" && len(title) <= 100 {
				return ` titled "` + title + `"`
			}
		}
	}
	return ""
}
