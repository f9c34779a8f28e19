// Package links finds and rewrites the URLs in HTML, SVG and CSS.
//
// Both jobs are the same pass, so a crawl stores exactly what its copy will ask for. The pass
// builds no tree and reads a page as a browser with scripts off does.
package links

import (
	"bytes"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// Kind says what a browser does with a URL.
type Kind uint8

// The kinds of Link.
const (
	// Hyperlink is followed by a click.
	Hyperlink Kind = iota
	// Frame is a page shown inside this one.
	Frame
	// Style is a style sheet, linked or imported.
	Style
	// Asset is an image, a font, a sound or anything else that is embedded.
	Asset
	// Script is a program.
	Script
	// Refresh is the page that replaces this one after a delay.
	Refresh
	// Mention is not needed to show the page: a form's action, a citation, a canonical address.
	Mention
)

func (k Kind) String() string {
	return [...]string{"hyperlink", "frame", "style", "asset", "script", "refresh", "mention"}[k]
}

// Use marks the assets that browsers treat with more care than a picture.
type Use uint8

// The uses of an Asset.
const (
	// Plain is any other.
	Plain Use = iota
	// Object is shown by OBJECT or EMBED, and may be a page.
	Object
	// Guarded is a mask, a filter or a text track: a page on disk may not load one from a file.
	Guarded
	// Symbol is the drawing of an SVG USE, which a page on disk can only take from itself.
	Symbol
)

// Link is one URL in a document.
type Link struct {
	// Ref is the URL as written, with escapes decoded and surrounding space removed.
	Ref string
	// URL is Ref resolved, with its fragment and in any scheme. It is zero if Ref does not parse,
	// or if the document's URLs have already come to 2 MiB and three times its own size.
	URL  weburl.URL
	Kind Kind
	Use  Use
	// NoFollow marks the hyperlinks of a page whose robots META tag asks that they not be followed.
	NoFollow bool
	// RelNoFollow marks a hyperlink that has rel="nofollow" wherever it occurs.
	RelNoFollow bool
}

// Document is a response to scan.
type Document struct {
	URL weburl.URL
	// ContentType is the whole header. When it is empty, a body that opens like HTML is taken for it.
	ContentType string
	Body        []byte
}

// Find lists what the document links to or needs, in order and without repeats. It leaves out
// mentions and what names no other resource, such as "#top" and data: and javascript: URLs.
func Find(doc Document) []Link {
	type key struct {
		ref  string
		kind Kind
	}
	text := open(doc)
	page := text.scan(false)
	found := make([]Link, 0, len(page.spots))
	seen := make(map[key]int, len(page.spots))
	w := walker{text: text, base: doc.URL}
	w.visit = func(ref string, at spot) string {
		if at.kind == Mention {
			return ref
		}
		if index, repeat := seen[key{ref, at.kind}]; repeat {
			found[index].RelNoFollow = found[index].RelNoFollow && at.noFollow
			return ref
		}
		seen[key{ref, at.kind}] = len(found)
		link := w.link(ref, at)
		link.NoFollow = page.noFollow && at.kind == Hyperlink
		found = append(found, link)
		return ref
	}
	w.page(nil, text.body, page)
	return found
}

// Mode says what Rewrite may change besides URLs.
type Mode uint8

// Each Mode makes the changes of those before it too.
const (
	// Verbatim changes nothing else.
	Verbatim Mode = iota
	// Served makes a page look as it does with scripts off, and run nothing. It takes out scripts,
	// handlers, XSLT and URLs that hold either, and shows NOSCRIPT content, lazy images and media
	// controls. It drops what would defeat the new URLs: the base, integrity hashes, the page's own
	// content security policy and a DOCTYPE that can generate markup.
	Served
	// Saved is for a file that is opened with no server, and so with no headers. It declares the
	// encoding and a policy, and drops crossorigin.
	Saved
)

// Options say how to rewrite a document.
type Options struct {
	// Map gives each link's new URL. Returning its Ref leaves the bytes as they are.
	Map  func(Link) string
	Mode Mode
	// Policy is a content security policy for a Saved page to carry.
	Policy string
	// Ending, which may be nil, is called after the last Map. It gives markup in ASCII, well-formed
	// as XML, to end a Saved page with.
	Ending func() string
	// Buffer is memory for the result, to spare an allocation. It must not overlap the document.
	Buffer []byte
}

// ActiveType is the type under which a browser that went by the content alone could act on a file:
// HTML, XML that it would render, or "" for all else.
func ActiveType(body []byte) string {
	if contentType := (Document{Body: body}).Type(); contentType != "" {
		return contentType
	}
	const xml = "application/xml"
	text := open(Document{ContentType: xml, Body: body})
	start := bytes.TrimLeft(body[:min(len(body), 1024)], byteOrderMark+" \t\r\n")
	if (text.isUTF16() || wordAt(start, 0, "<")) && len(text.scan(true).spots) > 0 {
		return xml
	}
	return ""
}

// Result is a rewritten document.
type Result struct {
	// Body may be the document's own, when nothing changed.
	Body []byte
	// Refresh is the page's META refresh after rewriting, as a Refresh header would give it.
	Refresh string
}

// Blocked is a URL that loads nothing, in any place.
const Blocked = "about:invalid"

// Rewrite replaces the URLs in a document. It keeps the encoding, but beyond Verbatim turns UTF-16
// and ISO-2022-JP into UTF-8.
func Rewrite(doc Document, options Options) Result {
	text := open(doc)
	page := text.scan(options.Mode > Verbatim)
	w := walker{text: text, base: doc.URL, mode: options.Mode, policy: options.Policy}
	w.visit = func(ref string, at spot) string { return options.Map(w.link(ref, at)) }
	body, changed := w.page(options.Buffer[:0], text.body, page)
	switch {
	case options.Mode == Saved, options.Mode == Served && text.transcoded:
		if !changed {
			body = append(options.Buffer[:0], body...)
		}
		if options.Ending != nil {
			body = text.endWith(body, options.Ending())
		}
		body = text.standalone(body, page.doctype, options.Policy)
	case options.Mode == Verbatim && changed:
		body = text.restore(body)
	case options.Mode == Verbatim:
		body = doc.Body
	}
	return Result{Body: body, Refresh: w.refresh}
}
