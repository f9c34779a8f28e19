package links

import "bytes"

const (
	cdataStart = "<![CDATA["
	cdataEnd   = "]]>"
)

// scanner is a tokenizer for HTML and XML that keeps nothing but spots.
type scanner struct {
	page
	source []byte
	xml    bool
	// inert asks for the edits that keep a page from running, in place of the URLs that they cover.
	inert bool
	// doubtful is set from where a browser might find tags in what the scan takes for text, or the reverse.
	doubtful bool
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

func scanMarkup(source []byte, xml, inert bool) (p page, charset string) {
	s := scanner{source: source, xml: xml, inert: inert}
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
		if _, _, end := spanAt(source, i); end > i && !xml && s.foreign == 0 && !s.inStyle && s.sawTag {
			i = end
		} else {
			i = s.markup(i)
		}
	}
	if xml && !s.rendered {
		// In a feed or any other data, a LINK or an A means nothing to a browser.
		s.spots = s.spots[:prologue]
	}
	return s.page, s.charset
}

func (s *scanner) add(found spot) {
	if s.inert || found.content < fixedText {
		s.spots = append(s.spots, found)
	}
}

// replace notes an edit for all modes but Verbatim.
func (s *scanner) replace(start, end int, text string) {
	s.add(spot{start: start, end: end, content: fixedText, text: text, mode: Served})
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
	isCDATA := bytes.HasPrefix(s.source[i:], []byte(cdataStart))
	switch {
	case wordAt(s.source, i, "<!--") && s.xml:
		return skipPast(s.source, i+4, "-->")
	case wordAt(s.source, i, "<!--"):
		return commentEnd(s.source, i+4)
	case isCDATA && s.inert && s.doubtful && !plainCDATA(s.source[i+len(cdataStart):]):
		// Now it is a comment that ends at the first ">", in SVG and out of it.
		s.replace(i+2, i+2, renaming)
	case isCDATA && (s.xml || s.foreign > 0):
		end := skipPast(s.source, i, cdataEnd)
		if s.inStyle {
			start := i + len(cdataStart)
			s.add(spot{start: start, end: max(start, end-len(cdataEnd)), content: styleRules})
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
		return s.unfinished(start - 1)
	}
	foreign := s.xml || s.foreign > 0
	if element == elementScript && s.inert && !s.xml {
		s.sawTag = true
		return s.dropScript(start-1, end, selfClosing)
	}
	textEnd := end
	if !s.xml && isRawText(element) && (!foreign || s.inert) {
		textEnd = s.rawTextEnd(element, s.source[start:nameEnd], end, foreign)
	}
	hidesTags := s.inert && s.doubtful && holdsTags(s.source[end:textEnd])
	switch {
	case foreign && !s.xml && s.inert && isRawText(element) && (hidesTags || selfClosing || textEnd == len(s.source)):
		s.replace(nameStart, nameStart, renaming)
		element = elementOther
	case !foreign && hidesTags && (element == elementXmp || element == elementPlaintext):
		return s.preformat(start-1, end, textEnd)
	case element == elementPlayer && !s.xml:
		// A browser shows the controls by itself only where it knows that scripts are off.
		s.replace(nameEnd, nameEnd, " controls ")
	case element == elementForeign, element == elementDoubtful:
		s.doubtful = !s.xml
	}
	s.rename(element, nameStart)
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
	if foreign || element == elementForeign {
		s.inStyle = false
		if !selfClosing {
			s.openForeign(element)
		}
		return end
	}
	s.rawText(element, end, textEnd)
	return textEnd
}

// unfinished drops a tag that the end of the file cuts short, as a browser does, so that nothing
// added after the page can finish it.
func (s *scanner) unfinished(start int) int {
	s.replace(start, len(s.source), "")
	return len(s.source)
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

// rename makes an element an unknown one, which shows a NOSCRIPT's content and
// keeps a SCRIPT in XML from running.
func (s *scanner) rename(element element, at int) {
	if element == elementNoscript && !s.xml || element == elementScript && s.xml {
		s.replace(at, at, renaming)
	}
}

func (s *scanner) endTag(start int) int {
	if start == len(s.source) || !isLetter(s.source[start]) && !s.xml {
		return skipPast(s.source, start, ">")
	}
	nameEnd := skipTo(s.source, start, endsTagName)
	nameStart := s.localName(start, nameEnd)
	end := nameEnd + 1
	if nameEnd == len(s.source) || s.source[nameEnd] != '>' {
		if end, _ = s.readAttributes(nameEnd); end > len(s.source) {
			return s.unfinished(start - len("</"))
		}
	}
	s.inStyle = false
	// Nearly every end tag is too short to be a CANVAS or a NOSCRIPT, and matters only in SVG and XML.
	if nameEnd-nameStart >= len("canvas") || s.xml || s.foreign > 0 || len(s.suspended) > 0 {
		element := elementNamed(s.name(nameStart, nameEnd))
		s.rename(element, nameStart)
		if last := len(s.suspended) - 1; element == elementForeignObject && last >= 0 {
			s.foreign, s.suspended = s.suspended[last], s.suspended[:last]
		} else if element == elementForeign && s.foreign > 0 {
			s.foreign--
		}
	}
	return end
}

// readAttributes keeps the attributes that matter and returns the position after the tag, which
// is past the end of the source if the tag never closes.
func (s *scanner) readAttributes(i int) (end int, selfClosing bool) {
	source := s.source
	s.attributes = s.attributes[:0]
	if hasAt(source, i, classStart) {
		i = min(indexFrom(source, i+len(classStart), '"')+1, len(source))
	}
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
