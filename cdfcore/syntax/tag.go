package syntax

import (
	"strings"

	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

// startTag reads the tag whose name is at the offset. It leaves the element open unless the tag closes it.
func (p *parser) startTag(at int, name string) *Element {
	e := p.elements.one()
	e.Start = at - 1
	if e.Def = vocabulary.Lookup(name); e.Def != nil {
		e.Name = e.Def.Name
	} else {
		e.Name = strings.ToUpper(name)
	}
	p.at, p.inTag = at+len(name), true
	for p.tagPart(e) {
		if p.attrs.pending() > MaxAttrs {
			p.stop(TooLarge, e.NameSpan(), "attributes in one tag")
			break
		}
	}
	p.leaveTag(e)
	e.Attrs = p.attrs.cut()
	e.Inner, e.End = Span{p.at, p.at}, p.at
	return e
}

// tagPart reads one attribute, or the end of the tag. It reports whether the tag goes on.
func (p *parser) tagPart(e *Element) bool {
	text, previous := p.text, p.at
	at := skip(text, previous, spaceByte)
	if at == len(text) {
		p.at = at
		p.cutShort(Span{e.Start, previous}, "the "+e.Name+" tag")
		return false
	}
	switch c := text[at]; {
	case c == '>':
		p.at = at + 1
		return false
	case isNameStart(c):
		if at == previous {
			p.report(MissingSpace, Span{at, skip(text, at, nameByte)}, nameAt(text, at), Insert(at, " "))
		}
		p.attribute(e, at)
		return true
	case c == '<':
		p.report(UnclosedTag, e.NameSpan(), e.Name, Insert(previous, ">"))
		return false
	case c == '/':
		next := skip(text, at+1, spaceByte)
		if next < len(text) && text[next] == '>' {
			if next > at+1 {
				p.report(SpacedSlash, Span{at, next + 1}, e.Name, Replace(Span{at + 1, next}, ""))
			}
			p.at, e.Closing = next+1, SelfClosed
			return false
		}
		if next < len(text) && text[next] == '<' {
			p.report(UnclosedTag, e.NameSpan(), e.Name, Insert(at+1, ">"))
			p.at, e.Closing = at+1, SelfClosed
			return false
		}
	}
	for p.at = at + 1; p.at < len(text) && classes[text[p.at]]&(spaceByte|nameStartByte) == 0 && !strings.Contains("<>/", text[p.at:p.at+1]); {
		p.at++
	}
	p.report(JunkInTag, Span{at, p.at}, text[at:p.at])
	return true
}

func (p *parser) attribute(e *Element, at int) {
	text := p.text
	name := nameAt(text, at)
	attr := p.attrs.add()
	attr.Def = e.Def.Attribute(name)
	if attr.Def != nil && attr.Def != &vocabulary.Space {
		attr.Name = attr.Def.Name
	} else {
		attr.Name = strings.ToUpper(name)
	}
	attr.Start, p.at = at, at+len(name)
	if start := p.at + len(`="`); strings.HasPrefix(text[p.at:], `="`) {
		if end := plainValueEnd(text, start); end >= 0 {
			attr.Value, attr.ValueSpan, attr.End, p.at = text[start:end], Span{start, end}, end+1, end+1
			return
		}
	}
	if equals := skip(text, p.at, spaceByte); equals < len(text) && text[equals] == '=' {
		attr.ValueSpan = p.value(e, attr.Name, skip(text, equals+1, spaceByte))
		attr.Value = p.decode(attr.ValueSpan, true)
	} else {
		attr.ValueSpan = Span{p.at, p.at}
		p.report(MissingValue, Span{at, p.at}, attr.Name)
	}
	attr.End = p.at
}

func (p *parser) value(e *Element, name string, at int) Span {
	if at < len(p.text) && (p.text[at] == '"' || p.text[at] == '\'') {
		return p.quotedValue(name, at)
	}
	if opener := curlyQuoteAt(p.text, at); opener > 0 {
		for end := at + opener; end < len(p.text) && !strings.Contains("<>\r\n\"", p.text[end:end+1]); end++ {
			if closer := curlyQuoteAt(p.text, end); closer > 0 && endsValue(p.text, end+closer) {
				p.at = end + closer
				p.report(CurlyQuotes, Span{at, p.at}, name, Replace(Span{at, at + opener}, `"`), Replace(Span{end, p.at}, `"`))
				return Span{at + opener, end}
			} else if closer > 0 && p.text[end-1] == '=' {
				break
			}
		}
	}
	return p.unquotedValue(e, name, at)
}

// curlyQuoteAt is the length of the word processor's quote at the offset, or 0.
func curlyQuoteAt(text string, at int) int {
	for _, quote := range []string{"“", "”", "„", "‘", "’"} {
		if strings.HasPrefix(text[at:], quote) {
			return len(quote)
		}
	}
	return 0
}

// endsValue reports whether what is at the offset may follow a closing quote.
func endsValue(text string, at int) bool {
	if at == len(text) || isSpace(text[at]) || text[at] == '>' {
		return true
	}
	next := skip(text, at+1, spaceByte)
	return (text[at] == '/' || text[at] == '?') && next < len(text) && text[next] == '>'
}

func (p *parser) quotedValue(name string, quote int) Span {
	text := p.text
	span := Span{quote + 1, findByte(text, quote+1, text[quote])}
	end := lostQuote(text, span)
	if end < 0 {
		p.at = min(span.End+1, len(text))
		return span
	}
	p.at, span.End = end, end
	if end > span.Start && (text[end-1] == '"' || text[end-1] == '\'') {
		span.End-- // closed with the other kind of quote
	}
	p.report(UnterminatedQuote, Span{quote, end}, name, Replace(Span{span.End, end}, text[quote:quote+1]))
	return span
}

// lostQuote is where a value's closing quote belongs if the next quote in the file, at span.End,
// is not it; otherwise -1. It never doubts a value that is well-formed XML.
func lostQuote(text string, span Span) int {
	value := text[span.Start:span.End]
	if bracket := strings.IndexByte(value, '>'); bracket >= 0 {
		less := strings.IndexByte(value, '<')
		if less > bracket || less < 0 && span.End == len(text) {
			return trimEnd(text, span.Start, span.Start+len(strings.TrimSuffix(value[:bracket], "/")))
		}
	}
	// A value that ends with the start of another attribute has run on to that one's opening quote.
	if equals := trimEnd(text, span.Start, span.End) - 1; text[equals] == '=' && span.End < len(text) && !endsValue(text, span.End+1) {
		name := trimEnd(text, span.Start, equals)
		for name > span.Start && classes[text[name-1]]&nameByte != 0 {
			name--
		}
		if isSpace(text[name-1]) && isNameStart(text[name]) {
			return trimEnd(text, span.Start, name)
		}
	}
	return -1
}

func (p *parser) unquotedValue(e *Element, name string, at int) Span {
	text, end := p.text, at
	for end < len(text) && !isSpace(text[end]) && text[end] != '>' && text[end] != '<' {
		end++
	}
	if end > at && text[end-1] == '/' && end < len(text) && text[end] == '>' && !p.hasContent(e, end) {
		end--
	}
	p.at = end
	span := Span{at, at + len(strings.TrimRight(text[at:end], `"'`))}
	repair := []Edit{Insert(at, `"`), Replace(Span{span.End, end}, `"`)}
	if span.End == at || strings.Contains(p.tree.Slice(span), `"`) {
		repair = nil
	}
	p.report(UnquotedValue, Span{at, end}, name, repair...)
	return span
}

// hasContent settles whether the slash in HREF=http://a.test/> belongs to the value: it does if the
// next tag is one of the element's children, or its end tag.
func (p *parser) hasContent(e *Element, tagEnd int) bool {
	name, isEnd := tagAt(p.text, findByte(p.text, tagEnd, '<'))
	return isEnd && vocabulary.SameName(name, e.Name) || !isEnd && e.Def.Holds(vocabulary.Lookup(name))
}

// endTag reads the end tag at the offset, whose name is known.
func (p *parser) endTag(at int, name string) Span {
	nameEnd := at + len("</") + len(name)
	end := nameEnd
	for end < len(p.text) && p.text[end] != '>' && p.text[end] != '<' {
		end++
	}
	if end == len(p.text) || p.text[end] == '<' {
		p.at = nameEnd
		p.report(UnclosedTag, Span{at, nameEnd}, "/"+name, Insert(nameEnd, ">"))
		return Span{at, nameEnd}
	}
	if junk := (Span{skip(p.text, nameEnd, spaceByte), end}); junk.Start < end {
		p.report(JunkInTag, junk, p.tree.Slice(junk))
	}
	p.at = end + 1
	return Span{at, p.at}
}
