package links

import "bytes"

// scanner is a tokenizer for HTML and XML that keeps nothing but spots.
type scanner struct {
	page
	source []byte
	xml    bool
	// charset is the first encoding that the markup declares.
	charset string

	// foreign counts the open SVG and MathML roots, in which HTML's raw text elements are ordinary.
	foreign int
	// suspended holds the counts that each open foreignObject has set aside.
	suspended []int
	// inStyle is set within a STYLE whose text has entities and CDATA, as in XML and inline SVG.
	inStyle bool
	// sawTag is set once an element has opened.
	sawTag bool
	// rendered is set when XML uses a namespace that browsers act on.
	rendered bool

	attributes []attribute
	nameBuffer [24]byte
}

func scanMarkup(source []byte, xml bool) (p page, charset string) {
	s := scanner{source: source, xml: xml}
	s.spots = make([]spot, 0, 8+len(source)/256)
	prologue := 0
	for i := 0; i < len(source); {
		start := i
		if source[i] != '<' {
			i = indexFrom(source, i, '<')
		}
		if s.inStyle && i > start {
			s.add(spot{start: start, end: i, content: styleRules, quoting: elementText})
		}
		if !s.sawTag {
			prologue = len(s.spots)
		}
		if i+1 >= len(source) {
			break
		}
		i = s.markup(i)
	}
	if xml && !s.rendered {
		// In a feed or any other data, a LINK or an A means nothing to a browser.
		s.spots = s.spots[:prologue]
	}
	return s.page, s.charset
}

func (s *scanner) add(found spot) { s.spots = append(s.spots, found) }

func (s *scanner) remove(start, end int, from Mode) {
	s.add(spot{start: start, end: end, content: removal, mode: from})
}

// markup reads whatever the "<" at i opens, and returns the position after it.
func (s *scanner) markup(i int) int {
	switch c := s.source[i+1]; {
	case c == '/':
		return s.endTag(i + 2)
	case c == '!':
		return s.declaration(i)
	case c == '?' && s.xml:
		return s.instruction(i)
	case c == '?':
		return skipPast(s.source, i, ">")
	case isLetter(c) || s.xml:
		return s.startTag(i + 1)
	}
	return i + 1
}

func (s *scanner) declaration(i int) int {
	const cdata = "<![CDATA["
	switch {
	case wordAt(s.source, i, "<!--") && s.xml:
		return skipPast(s.source, i+4, "-->")
	case wordAt(s.source, i, "<!--"):
		return commentEnd(s.source, i+4)
	case (s.xml || s.foreign > 0) && bytes.HasPrefix(s.source[i:], []byte(cdata)):
		end := skipPast(s.source, i, "]]>")
		if s.inStyle {
			s.add(spot{start: i + len(cdata), end: max(i+len(cdata), end-len("]]>")), content: styleRules})
		}
		return end
	case s.xml:
		return s.xmlDoctype(i)
	}
	end := skipPast(s.source, i, ">")
	if !s.sawTag && s.doctype == nil && wordAt(s.source, i, "<!doctype") && s.source[end-1] == '>' {
		s.doctype = s.source[i:end]
	}
	return end
}

// commentEnd finds the end of an HTML comment: "-->", "--!>", or at once in "<!-->" and "<!--->".
func commentEnd(source []byte, start int) int {
	for i := indexFrom(source, start, '>'); i < len(source); i = indexFrom(source, i+1, '>') {
		if wordAt(source, i-2, "--") || i-3 >= start && wordAt(source, i-3, "--!") {
			return i + 1
		}
	}
	return len(source)
}

// name is source[start:end] in lower case, until the next call. A long name, which can be none
// that matters here, is empty.
func (s *scanner) name(start, end int) []byte {
	if end-start > len(s.nameBuffer) {
		return nil
	}
	name := s.nameBuffer[:end-start]
	for i, c := range s.source[start:end] {
		name[i] = lower(c)
	}
	return name
}

// localName skips the namespace prefix of a name in XML.
func (s *scanner) localName(start, end int) int {
	if s.xml {
		return start + bytes.LastIndexByte(s.source[start:end], ':') + 1
	}
	return start
}

func (s *scanner) startTag(start int) int {
	nameEnd := skipTo(s.source, start, endsTagName)
	nameStart := s.localName(start, nameEnd)
	element := elementNamed(s.name(nameStart, nameEnd))
	end, selfClosing := s.readAttributes(nameEnd)
	if end > len(s.source) {
		return len(s.source)
	}
	s.rename(element, nameStart)
	if !s.xml {
		s.noteHTML(element, start-1, nameEnd)
	}
	if len(s.attributes) > 0 {
		s.collect(element)
	}
	if s.xml && !s.sawTag && !selfClosing {
		s.add(spot{start: end, end: end, content: policyHead, mode: Saved})
	}
	s.sawTag = true
	if element == elementFlow && s.foreign > 0 {
		s.foreign = 0
	}
	if s.xml || s.foreign > 0 || element == elementForeign {
		s.inStyle = false
		if !selfClosing {
			s.openForeign(element)
		}
		return end
	}
	return s.skipRawText(element, s.source[start:nameEnd], end)
}

func (s *scanner) noteHTML(element element, tagStart, nameEnd int) {
	switch element {
	case elementPlayer:
		// A browser shows the controls by itself only where it knows that scripts are off.
		s.add(spot{start: nameEnd, end: nameEnd, content: addedControls, mode: Saved})
	case elementForeign, elementSelect:
		s.ambiguous = true
	case elementLink, elementMeta, elementIframe:
		s.outreach = append(s.outreach, tagStart)
	}
}

func (s *scanner) openForeign(element element) {
	switch {
	case element == elementStyle:
		s.inStyle = true
	case element == elementForeign && !s.xml:
		s.foreign++
	case element == elementForeignObject && !s.xml:
		s.suspended, s.foreign = append(s.suspended, s.foreign), 0
	}
}

// rename makes an element an unknown one in a saved file, which shows a NOSCRIPT's content and
// keeps a SCRIPT in XML from running.
func (s *scanner) rename(element element, at int) {
	if element == elementNoscript && !s.xml || element == elementScript && s.xml {
		s.add(spot{start: at, end: at, content: renaming, mode: Saved})
	}
}

func (s *scanner) endTag(start int) int {
	if start == len(s.source) || !isLetter(s.source[start]) && !s.xml {
		return skipPast(s.source, start, ">")
	}
	nameEnd := skipTo(s.source, start, endsTagName)
	nameStart := s.localName(start, nameEnd)
	s.inStyle = false
	// Nearly every end tag is too short to be a NOSCRIPT, and matters only in SVG and XML.
	if nameEnd-nameStart == len("noscript") || s.xml || s.foreign > 0 || len(s.suspended) > 0 {
		element := elementNamed(s.name(nameStart, nameEnd))
		s.rename(element, nameStart)
		if last := len(s.suspended) - 1; element == elementForeignObject && last >= 0 {
			s.foreign, s.suspended = s.suspended[last], s.suspended[:last]
		} else if element == elementForeign && s.foreign > 0 {
			s.foreign--
		}
	}
	if nameEnd < len(s.source) && s.source[nameEnd] == '>' {
		return nameEnd + 1
	}
	end, _ := s.readAttributes(nameEnd)
	return min(end, len(s.source))
}

// readAttributes keeps the attributes that matter and returns the position after the tag, which
// is past the end of the source if the tag never closes.
func (s *scanner) readAttributes(i int) (end int, selfClosing bool) {
	source := s.source
	s.attributes = s.attributes[:0]
	for i < len(source) && source[i] != '>' {
		if selfClosing = source[i] == '/'; classes[source[i]]&endsTagName != 0 {
			i++
			continue
		}
		nameEnd := skipTo(source, i+1, endsAttributeName)
		a := attribute{start: i, end: nameEnd, value: spot{start: nameEnd, end: nameEnd}}
		if equals := skipSpace(source, nameEnd); equals < len(source) && source[equals] == '=' {
			a.value, a.end = attributeValue(source, skipSpace(source, equals+1))
		}
		if a.name = s.attributeNamed(i, nameEnd); a.name != attributeOther {
			s.attributes = append(s.attributes, a)
		}
		i = a.end
	}
	return i + 1, selfClosing
}

func attributeValue(source []byte, i int) (value spot, end int) {
	if i == len(source) || source[i] != '"' && source[i] != '\'' {
		end = skipTo(source, i, endsBareValue)
		return spot{start: i, end: end, quoting: bareAttribute}, end
	}
	value = spot{start: i + 1, end: indexFrom(source, i+1, source[i]), quoting: doubleQuoted}
	if source[i] == '\'' {
		value.quoting = singleQuoted
	}
	return value, min(value.end+1, len(source))
}

// skipRawText passes over the content of an element in which "<" opens no tag.
func (s *scanner) skipRawText(element element, name []byte, start int) int {
	switch element {
	case elementPlaintext:
		return len(s.source)
	case elementScript:
		return scriptEnd(s.source, start)
	case elementStyle, elementRawText, elementIframe:
		closer := "</" + string(bytes.ToLower(name))
		end := indexFrom(s.source, start, '<')
		for end < len(s.source) && !tagAt(s.source, end, closer) {
			end = indexFrom(s.source, end+1, '<')
		}
		if element == elementStyle {
			s.add(spot{start: start, end: end, content: styleRules})
		}
		return end
	}
	return start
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
