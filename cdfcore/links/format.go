package links

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

type format uint8

const (
	formatNone format = iota
	formatHTML
	formatXML
	formatCSS
)

// MediaType is a Content-Type header in lower case, without its parameters.
func MediaType(contentType string) string {
	contentType, _, _ = strings.Cut(contentType, ";")
	contentType, _, _ = strings.Cut(contentType, ",")
	return strings.ToLower(strings.TrimSpace(contentType))
}

// Scannable reports whether a response of this Content-Type may hold links.
func Scannable(contentType string) bool {
	return contentType == "" || formatOf(contentType) != formatNone
}

var mistakenForCSS = []string{"text/plain", "application/octet-stream", "application/x-pointplus"}

// Type is the document's Content-Type or, if it came without a usable one, the one that it is read as.
func (d Document) Type() string {
	// Old servers did not know style sheets, and browsers still take these for one on an old page.
	if strings.HasSuffix(d.URL.Path(), ".css") && slices.Contains(mistakenForCSS, MediaType(d.ContentType)) {
		if _, parameters, found := strings.Cut(d.ContentType, ";"); found {
			return "text/css;" + parameters
		}
		return "text/css"
	}
	if d.ContentType != "" {
		return d.ContentType
	}
	start := bytes.TrimPrefix(d.Body, []byte(byteOrderMark))
	i := skipSpace(start, 0)
	for _, tag := range strings.Fields("<!doctype <html <head <title <meta <body <frameset <script <style <table <div <font <h1 <p <a <b <br") {
		if tagAt(start, i, tag) {
			return "text/html"
		}
	}
	switch {
	case wordAt(start, i, "<!--"):
		return "text/html"
	case strings.HasSuffix(d.URL.Path(), ".css"):
		return "text/css"
	}
	return ""
}

// UTF8 is the text of an HTML, XML or CSS document, decoded as the scanner reads it.
func (d Document) UTF8() []byte {
	text := open(d)
	text.scan(false)
	return bytes.TrimPrefix(text.decode(text.body), []byte(byteOrderMark))
}

// Start is as much of a body as is sure to have at most limit bytes in UTF-8. In other encodings a byte may become three.
func Start(body []byte, limit int) []byte {
	if 3*len(body) <= limit {
		return body
	}
	start := body[:min(len(body), limit)]
	// Half a character would make UTF-8 look like another encoding.
	for len(start) < len(body) && len(start) > limit-utf8.UTFMax && !utf8.RuneStart(body[len(start)]) {
		start = start[:len(start)-1]
	}
	if utf8.Valid(start) {
		return start
	}
	for i, c := range start {
		if limit -= 1 + 2*int(c>>7); limit < 0 {
			return start[:i]
		}
	}
	return start
}

func formatOf(contentType string) format {
	switch mediaType := MediaType(contentType); {
	case mediaType == "text/html":
		return formatHTML
	case mediaType == "text/css":
		return formatCSS
	case mediaType == "text/xml", mediaType == "application/xml", mediaType == "text/xsl", strings.HasSuffix(mediaType, "+xml"):
		return formatXML
	}
	return formatNone
}

// Charset is the charset parameter of a Content-Type. It is lenient, as it also reads what authors
// typed into META tags.
func Charset(contentType string) string {
	contentType, _, _ = strings.Cut(contentType, nameParameter)
	header := []byte(contentType)
	for i := range header {
		if wordAt(header, i, "charset") {
			value := strings.TrimLeft(contentType[i+len("charset"):], `="' `)
			if end := strings.IndexAny(value, `;,"' `); end >= 0 {
				return value[:end]
			}
			return value
		}
	}
	return ""
}
