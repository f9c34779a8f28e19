package links

import (
	"bytes"
	"regexp"
	"strings"
)

// This file keeps a page from running even where no policy is in force.
//
// Taking out the scripts that a scan sees is not enough. Once SVG, MathML, a SELECT, a TEMPLATE or a
// FRAMESET has opened, only a tree tells whether a STYLE or TITLE holds text or tags, and browsers
// differ. So from there on each such element is changed to read the same both ways.

// deadLink is what a link to a script becomes. It names no part of the page, so a click does nothing.
const deadLink = "#!"

// dropScript replaces the SCRIPT that opens at start, and returns the position after it. What takes
// its place is unseen, allowed anywhere, and keeps its neighbours apart.
func (s *scanner) dropScript(start, tagEnd int, selfClosing bool) int {
	end := tagEnd
	if !selfClosing || s.foreign == 0 {
		if end = scriptEnd(s.source, tagEnd); end < len(s.source) {
			end, _ = s.readAttributes(end + len("</script"))
		}
	}
	end = min(end, len(s.source))
	s.replace(start, end, "<template></template>")
	return end
}

// dropAttribute leaves an empty one in its place where the text around it would otherwise join.
func (s *scanner) dropAttribute(a attribute, from Mode) {
	edit := spot{start: a.start, end: a.end, content: fixedText, mode: from}
	if !s.xml && (s.source[a.start-1] == '/' || wordAt(s.source, skipSpace(s.source, a.end), "=")) {
		edit.text = `x=""`
	}
	s.add(edit)
}

// hasTag reports whether the text would hold markup if it were not raw.
func hasTag(text []byte) bool {
	for i := indexFrom(text, 0, '<'); i+1 < len(text); i = indexFrom(text, i+1, '<') {
		if c := text[i+1]; isLetter(c) || c == '/' || c == '!' || c == '?' {
			return true
		}
	}
	return false
}

// holdsTags is hasTag for the content of an element in SVG, where one CDATA section may wrap it.
func holdsTags(content []byte) bool {
	content = bytes.TrimSpace(content)
	if inner, wrapped := bytes.CutPrefix(content, []byte(cdataStart)); wrapped && bytes.HasSuffix(inner, []byte(cdataEnd)) {
		content = inner
	}
	return hasTag(content)
}

var (
	cssComparison = regexp.MustCompile(`<((?:device-)?(?:width|height|aspect-ratio)\s*[<)])`)
	cssTagStart   = regexp.MustCompile(`<[A-Za-z/!?]`)
)

// untagCSS gives the same rules with nothing that could open a tag.
func untagCSS(css []byte) []byte {
	css = bytes.ReplaceAll(css, []byte("<!--"), []byte("    "))
	css = cssComparison.ReplaceAll(css, []byte("< $1"))
	return cssTagStart.ReplaceAllFunc(css, func(start []byte) []byte { return append([]byte(`\3c `), start[1]) })
}

// disarm gives what becomes of a URL that holds its own content.
func disarm(ref string, kind Kind, use Use) (replacement string, changed bool) {
	switch {
	case hasScheme(ref, "about:"):
		return "", false
	case kind == Hyperlink:
		return deadLink, !isPlainData(ref)
	}
	return Blocked, !hasScheme(ref, "data:") || use == Object || kind != Asset && kind != Style
}

// isPlainData reports whether the URL is a data: one of a type that no browser takes for a page.
func isPlainData(ref string) bool {
	if !hasScheme(ref, "data:") {
		return false
	}
	mediaType := MediaType(ref[len("data:"):])
	major, minor, _ := strings.Cut(mediaType, "/")
	return minor != "" && major != "multipart" && formatOf(mediaType) == formatNone && !strings.ContainsAny(mediaType, "&% ")
}
