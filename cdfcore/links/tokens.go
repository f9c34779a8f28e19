package links

import (
	"bytes"
	"unicode/utf8"
)

// TokenKind says what Tokens.Next has read.
type TokenKind uint8

// The kinds of token. Comments and declarations are passed over.
const (
	End TokenKind = iota
	Text
	StartTag
	EndTag
)

// Tokens reads the tags and text of a page in order, as UTF-8, without copying them.
type Tokens struct {
	// Data is the text, with its character references still in it, or the tag's name as written.
	Data []byte
	// Attributes are those of a start tag, until the next call.
	Attributes  []Attribute
	SelfClosing bool

	source []byte
	at     int
}

// Attribute is a tag's attribute, which Tokens.Attribute turns into bytes.
type Attribute struct{ nameStart, nameEnd, valueStart, valueEnd int }

// Tokens starts reading an HTML document.
func (d Document) Tokens() Tokens {
	// Most pages are UTF-8, and need no search for a declaration. ISO-2022-JP would pass for it.
	if charset := open(d).charset; (charset == "" || charset == "utf-8") && utf8.Valid(d.Body) && bytes.IndexByte(d.Body, '\x1b') < 0 {
		return Tokens{source: bytes.TrimPrefix(d.Body, []byte(byteOrderMark))}
	}
	return Tokens{source: d.UTF8()}
}

// Attribute gives a name as written, and a value with its character references still in it.
func (t *Tokens) Attribute(a Attribute) (name, value []byte) {
	return t.source[a.nameStart:a.nameEnd], t.source[a.valueStart:a.valueEnd]
}

// Unescape replaces the character references in text or in an attribute's value.
func Unescape(value []byte) []byte { return doubleQuoted.undo(value) }

// Next reads one token.
func (t *Tokens) Next() TokenKind {
	source := t.source
	for t.at < len(source) {
		i := t.at
		if source[i] == '<' && i+1 < len(source) {
			switch c := source[i+1]; {
			case isLetter(c):
				return t.tag(i+1, StartTag)
			case c == '/' && i+2 < len(source) && isLetter(source[i+2]):
				return t.tag(i+2, EndTag)
			case c == '!' && wordAt(source, i, "<!--"):
				t.at = commentEnd(source, i+len("<!--"))
				continue
			case c == '!' || c == '?' || c == '/':
				t.at = skipPast(source, i, ">")
				continue
			}
		}
		t.at = indexFrom(source, i+1, '<')
		t.Data = source[i:t.at]
		return Text
	}
	return End
}

func (t *Tokens) tag(start int, kind TokenKind) TokenKind {
	source := t.source
	i := skipTo(source, start, endsTagName)
	t.Data, t.Attributes, t.SelfClosing = source[start:i], t.Attributes[:0], false
	if hasAt(source, i, classStart) {
		value := i + len(classStart)
		end := indexFrom(source, value, '"')
		t.Attributes, i = append(t.Attributes, Attribute{i + 1, value - len(`="`), value, end}), min(end+1, len(source))
	}
	for i < len(source) && source[i] != '>' {
		if t.SelfClosing = source[i] == '/'; classes[source[i]]&endsTagName != 0 {
			i++
			continue
		}
		a := Attribute{nameStart: i, nameEnd: skipTo(source, i+1, endsAttributeName)}
		if i = skipSpace(source, a.nameEnd); i < len(source) && source[i] == '=' {
			var value spot
			value, i = attributeValue(source, skipSpace(source, i+1))
			a.valueStart, a.valueEnd = value.start, value.end
		}
		t.Attributes = append(t.Attributes, a)
	}
	if t.at = i + 1; i == len(source) {
		return End
	}
	return kind
}

// Span is a quick Next for the tags of SPANs that have only a class, of which highlighted code is full.
// Before anything else, and before a class that plain refuses, it reads nothing and gives End.
func (t *Tokens) Span(plain func(class []byte) bool) TokenKind {
	kind, class, next := spanAt(t.source, t.at)
	if kind == StartTag && !plain(class) {
		return End
	}
	t.at = next
	return kind
}

func spanAt(source []byte, i int) (kind TokenKind, class []byte, next int) {
	const open, end = "<span" + classStart, "</span>"
	if hasAt(source, i, end) {
		return EndTag, nil, i + len(end)
	}
	if hasAt(source, i, open) {
		if quote := indexFrom(source, i+len(open), '"'); hasAt(source, quote, `">`) {
			return StartTag, source[i+len(open) : quote], quote + len(`">`)
		}
	}
	return End, nil, i
}

// RawText reads the content of the element that has just opened, if it is one in which "<" opens no
// tag. The name is in lower case.
func (t *Tokens) RawText(name string) []byte {
	start := t.at
	if name == "script" {
		t.at = scriptEnd(t.source, start)
		return t.source[start:t.at]
	}
	closer := "</" + name
	t.at = indexFrom(t.source, start, '<')
	for t.at < len(t.source) && !tagAt(t.source, t.at, closer) {
		t.at = indexFrom(t.source, t.at+1, '<')
	}
	return t.source[start:t.at]
}
