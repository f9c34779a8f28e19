package links

import (
	"bytes"
	"slices"
	"strings"
)

// Where SVG, MathML or a SELECT is nested wrongly, only a tree tells whether a STYLE or TITLE holds
// text or tags, so a page can hide a tag from the scanner. A content security policy stops nearly
// all that such a tag could do. This file deals with the rest: connection hints, refreshes, and
// srcdoc, which can hold either.

// defuseHidden renames those of these tags that a scan does not see, wherever they stand.
func defuseHidden(source []byte) (out []byte, changed bool) {
	var seen []int
	scanned, copied := false, 0
	for i := nextOutreach(source, 0); i < len(source); {
		next := nextOutreach(source, i+1)
		if reachesOut(source[i:next]) {
			if !scanned {
				p, _ := scanMarkup(source, false)
				seen, scanned = p.outreach, true
			}
			if _, found := slices.BinarySearch(seen, i); !found {
				out = append(append(out, source[copied:i+1]...), editTexts[renaming]...)
				copied = i + 1
			}
		}
		i = next
	}
	if out == nil {
		return source, false
	}
	return append(out, source[copied:]...), true
}

func nextOutreach(source []byte, i int) int {
	for i = indexFrom(source, i, '<'); i < len(source); i = indexFrom(source, i+1, '<') {
		if tagAt(source, i, "<link") || tagAt(source, i, "<meta") || tagAt(source, i, "<iframe") {
			break
		}
	}
	return i
}

// reachesOut judges the tag that the text starts with. One that outruns the text is not trusted.
func reachesOut(text []byte) bool {
	s := scanner{source: text}
	end, _ := s.readAttributes(skipTo(text, 0, endsTagName))
	rel := s.keyword(attributeRel)
	return end > len(text) || s.keyword(attributeHTTPEquiv) == "refresh" || len(bytes.TrimSpace(s.value(attributeSrcdoc))) > 0 ||
		strings.Contains(rel, "preconnect") || strings.Contains(rel, "prefetch") || strings.Contains(rel, "prerender")
}
