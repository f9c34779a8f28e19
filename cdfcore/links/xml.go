package links

import "bytes"

// instruction reads a processing instruction, whose pseudo-attributes may name a style sheet or
// the encoding.
func (s *scanner) instruction(start int) int {
	source := s.source
	end := skipPast(source, start+2, "?>")
	s.source = source[:end]
	s.readAttributes(skipTo(s.source, start, endsTagName))
	s.source = source
	switch {
	case tagAt(source, start, "<?xml"):
		s.declare(s.value(attributeCharset))
	case !tagAt(source, start, "<?xml-stylesheet"):
	case string(s.value(attributeType)) == "text/css" && s.count(attributeType) == 1:
		s.collect(elementStylesheet)
	default:
		// XSLT can turn any file into a page with a script.
		s.replace(start, end, "")
	}
	return end
}

// xmlDoctype passes over a DOCTYPE and its internal subset. Plain entities, which drawing programs
// write, stay. Those that hold markup, and default attributes, would put into the page what no
// scan has seen, so then the whole declaration goes.
func (s *scanner) xmlDoctype(start int) int {
	source := s.source
	i, depth, generates := start+2, 1, false
	for i < len(source) && depth > 0 {
		switch c := source[i]; {
		case wordAt(source, i, "<!--"):
			i = skipPast(source, i+4, "-->")
		case wordAt(source, i, "<?"):
			i, generates = skipPast(source, i+2, "?>"), true
		case c == '"' || c == '\'':
			end := indexFrom(source, i+1, c)
			generates = generates || depth > 1 && bytes.ContainsAny(source[i:end], "<&")
			i = min(end+1, len(source))
		case c == '<':
			generates = generates || wordAt(source, i, "<!attlist")
			i, depth = i+1, depth+1
		case c == '>':
			i, depth = i+1, depth-1
		default:
			i++
		}
	}
	if generates {
		s.replace(start, i, "")
	}
	return i
}

// rendersNamespace reports whether browsers give the namespace's elements a meaning. One that is
// written with an entity might be any.
func rendersNamespace(written []byte) bool {
	switch string(written) {
	case "http://www.w3.org/1999/xhtml", "http://www.w3.org/2000/svg", "http://www.w3.org/1998/Math/MathML":
		return true
	}
	return bytes.IndexByte(written, '&') >= 0
}
