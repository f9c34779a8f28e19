package xmlread

import (
	"html"
	"strings"
)

// Kind tells the pieces of a text apart.
type Kind uint8

// The kinds of Token. Other is a comment, a declaration or a processing instruction.
const (
	Text Kind = iota
	CDATA
	Start
	End
	Other
)

const cdataOpen, cdataClose = "<![CDATA[", "]]>"

// Token is a piece of the text. Nothing is copied or decoded until it is asked for.
type Token struct {
	Kind Kind
	Raw  string
	// Name is a tag's, in lower case and with its prefix.
	Name string
}

// Scanner splits a text into tokens and, unlike encoding/xml, never stops at a fault: what cannot be markup is text.
type Scanner struct {
	// Rest is what has not been read.
	Rest string
	// absent are the closing marks that Rest is known to lack, which are not searched for again.
	absent map[string]bool
}

// Next reads one token. Rest must not be empty.
func (s *Scanner) Next() Token {
	token, rest := Token{Kind: Other}, s.Rest
	length := 0
	switch {
	case rest[0] != '<':
	case strings.HasPrefix(rest, cdataOpen):
		token.Kind, length = CDATA, s.through(cdataClose)
	case strings.HasPrefix(rest, "<!--"):
		length = s.through("-->")
	case strings.HasPrefix(rest, "<!") || strings.HasPrefix(rest, "<?"):
		length = tagLength(rest)
	case len(rest) > 2 && rest[1] == '/' && startsName(rest[2]):
		token.Kind, token.Name, length = End, tagName(rest[2:]), tagLength(rest)
	case len(rest) > 1 && startsName(rest[1]):
		token.Kind, token.Name, length = Start, tagName(rest[1:]), tagLength(rest)
	}
	if length == 0 {
		token, length = Token{}, 1+indexOrEnd(rest[1:], "<")
	}
	token.Raw, s.Rest = rest[:length], rest[length:]
	return token
}

func (s *Scanner) through(mark string) int {
	if s.absent[mark] {
		return 0
	}
	if at := strings.Index(s.Rest, mark); at >= 0 {
		return at + len(mark)
	}
	if s.absent == nil {
		s.absent = map[string]bool{}
	}
	s.absent[mark] = true
	return 0
}

func startsName(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c >= 0x80 }

func tagName(text string) string {
	end := 0
	for end < len(text) && text[end] > ' ' && text[end] != '>' && text[end] != '/' && text[end] != '<' {
		end++
	}
	return strings.ToLower(text[:end])
}

// tagLength is 0 for a tag that has not ended where the next one starts. A quoted value may hold a ">".
func tagLength(text string) int {
	tag := text[:1+indexOrEnd(text[1:], "<")]
	for at := 1; at < len(tag); at++ {
		switch c := tag[at]; {
		case c == '>':
			return at + 1
		case (c == '"' || c == '\'') && tag[at-1] == '=':
			at += strings.IndexByte(tag[at+1:], c) + 1
		}
	}
	return strings.IndexByte(tag, '>') + 1
}

// Local is a tag's name without its prefix.
func (t Token) Local() string { return t.Name[strings.IndexByte(t.Name, ':')+1:] }

// Empty reports whether a start tag is also the element's end.
func (t Token) Empty() bool { return strings.HasSuffix(t.Raw, "/>") }

// Attributes yields a start tag's attributes, with names in lower case and values decoded.
func (t Token) Attributes(yield func(name, value string) bool) {
	const space = " \t\r\n"
	rest := strings.TrimSuffix(t.Raw[:len(t.Raw)-1], "/")
	for {
		before, after, found := strings.Cut(rest, "=")
		if after = strings.TrimLeft(after, space); !found || after == "" {
			return
		}
		name, value := strings.TrimRight(before, space), ""
		if quote := after[:1]; quote == `"` || quote == "'" {
			value, rest, _ = strings.Cut(after[1:], quote)
		} else if end := strings.IndexAny(after, space); end >= 0 {
			value, rest = after[:end], after[end:]
		} else {
			value, rest = after, ""
		}
		if !yield(strings.ToLower(name[strings.LastIndexAny(name, space)+1:]), Unescape(value)) {
			return
		}
	}
}

// Content reads what lies between an element's tags. If that holds elements, they stay, and the result is markup.
func Content(raw string, markup bool) string {
	var content strings.Builder
	for scanner := (Scanner{Rest: strings.TrimSpace(raw)}); scanner.Rest != ""; {
		token, piece := scanner.Next(), ""
		switch {
		case token.Kind == CDATA:
			piece = token.Raw[len(cdataOpen) : len(token.Raw)-len(cdataClose)]
		case token.Kind == Other:
		case markup:
			piece = token.Raw
		case token.Kind == Text:
			piece = Unescape(token.Raw)
		}
		if content.Len() == 0 && scanner.Rest == "" {
			return piece
		}
		content.WriteString(piece)
	}
	return content.String()
}

// Unescape reads XML's references and HTML's. It leaves an "&" that starts no whole reference,
// where a browser would make "©=2" of "?a=1&copy=2".
func Unescape(text string) string {
	before, rest, found := strings.Cut(text, "&")
	if !found {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for ; found; before, rest, found = strings.Cut(rest, "&") {
		out.WriteString(before)
		end := 0
		for end < len(rest) && (rest[end] == '#' || rest[end]-'0' <= 9 || rest[end]|0x20-'a' < 26) {
			end++
		}
		if end == len(rest) || rest[end] != ';' {
			out.WriteByte('&')
			continue
		}
		out.WriteString(reference(rest[:end]))
		rest = rest[end+1:]
	}
	out.WriteString(before)
	return out.String()
}

// reference spares the commonest ones the library's copies.
func reference(name string) string {
	switch name {
	case "lt":
		return "<"
	case "gt":
		return ">"
	case "amp":
		return "&"
	case "quot":
		return `"`
	}
	return html.UnescapeString("&" + name + ";")
}

// Line is the number of the line on which a text ends.
func Line(text string) int { return 1 + strings.Count(text, "\n") }

func indexOrEnd(text, mark string) int {
	if i := strings.Index(text, mark); i >= 0 {
		return i
	}
	return len(text)
}
