package links

import (
	"bytes"
	"strings"
)

// isRawText reports whether, in HTML, "<" opens no tag inside the element.
func isRawText(element element) bool {
	switch element {
	case elementPlaintext, elementScript, elementStyle, elementRawText, elementIframe, elementXmp:
		return true
	}
	return false
}

// rawTextEnd finds the element's end tag. In SVG a few tags are enough to tell that it holds some.
func (s *scanner) rawTextEnd(element element, name []byte, start int, foreign bool) int {
	switch element {
	case elementPlaintext:
		return len(s.source)
	case elementScript:
		return scriptEnd(s.source, start)
	}
	const enough = 64
	closer := "</" + string(bytes.ToLower(name))
	end := indexFrom(s.source, start, '<')
	for passed := 0; end < len(s.source) && !tagAt(s.source, end, closer); passed++ {
		if foreign && passed == enough {
			return len(s.source)
		}
		end = indexFrom(s.source, end+1, '<')
	}
	return end
}

// rawText notes the URLs in an HTML element's raw text, and escapes what could be taken for a tag.
func (s *scanner) rawText(element element, start, end int) {
	text := s.source[start:end]
	switch doubt := s.inert && s.doubtful && hasTag(text); {
	case element == elementStyle && doubt:
		s.add(spot{start: start, end: end, content: rawStyle})
	case element == elementStyle:
		s.add(spot{start: start, end: end, content: styleRules})
	case doubt:
		s.replace(start, end, strings.ReplaceAll(string(text), "<", "&lt;"))
	}
}

// preformat turns an XMP or a PLAINTEXT, in which nothing can be escaped, into a PRE.
func (s *scanner) preformat(tagStart, start, end int) int {
	text := strings.NewReplacer("&", "&amp;", "<", "&lt;").Replace(string(s.source[start:end]))
	s.replace(tagStart, end, "<pre>\n"+text+"</pre>")
	return end
}

// plainCDATA reports whether the section that the text continues ends before anything like a tag.
func plainCDATA(rest []byte) bool {
	next := indexFrom(rest, 0, '<')
	for next < len(rest) && !hasTag(rest[next:min(next+2, len(rest))]) {
		next = indexFrom(rest, next+1, '<')
	}
	return bytes.Contains(rest[:next], []byte(cdataEnd))
}

func tagAt(source []byte, i int, opening string) bool {
	after := i + len(opening)
	return after < len(source) && classes[source[after]]&endsTagName != 0 && wordAt(source, i, opening)
}

// scriptEnd finds a script's end tag. Old pages wrap a script in a comment and write another
// script from it, whose end tag then does not count.
func scriptEnd(source []byte, start int) int {
	for i := indexFrom(source, start, '<'); i < len(source); i = indexFrom(source, i, '<') {
		switch {
		case tagAt(source, i, "</script"):
			return i
		case wordAt(source, i, "<!--"):
			i = scriptCommentEnd(source, i)
		default:
			i++
		}
	}
	return len(source)
}

// scriptCommentEnd is the end of the comment that opens at i, or of the script if that comes first.
func scriptCommentEnd(source []byte, i int) int {
	nested := false
	for i += 2; i < len(source); i++ {
		switch {
		case source[i] == '>' && wordAt(source, i-2, "--"):
			return i
		case source[i] != '<':
		case tagAt(source, i, "<script"):
			nested = true
		case tagAt(source, i, "</script"):
			if !nested {
				return i
			}
			nested = false
		}
	}
	return i
}
