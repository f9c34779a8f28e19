package feed

import (
	"errors"
	"html"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/internal/xmlread"
)

// MaxPosts is the most that a feed may have, and as many URLs as a crawl stores.
const MaxPosts = 20_000

var errTooManyPosts = errors.New("has more than 20,000 posts, which is the limit")

const (
	cdataOpen, cdataClose = "<![CDATA[", "]]>"
	// asideMark, a noncharacter, and a number stand for a body that was set aside.
	asideMark = "\uFDD0"
)

var escapeText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// prepared is a feed's text, made ready for the parser. Lines keep their numbers.
//
// The bodies of posts are nearly all of a feed, and the parser would copy them a byte at a time, so
// they are set aside. The rest is escaped where gofeed would misread it: it loses the text around a
// CDATA section, and makes "©=2" of the bare "&" in "?a=1&copy=2".
type prepared struct {
	text   string
	bodies []string
}

func prepare(text string) (*prepared, error) {
	text = xmlread.Tidy(text)
	p := &prepared{}
	var out strings.Builder
	// openBody keeps HTML's own summary element, inside a body, from being set aside.
	depth, posts, openBody := 0, 0, ""
	for text != "" {
		var piece string
		switch {
		case text[0] != '<':
			piece = text[:indexOrEnd(text, "<")]
			out.WriteString(escapeBare(piece))
		case strings.HasPrefix(text, cdataOpen):
			piece = through(text, cdataClose)
			_, _ = escapeText.WriteString(&out, strings.TrimSuffix(piece[len(cdataOpen):], cdataClose))
		case strings.HasPrefix(text, "<!--"):
			piece = through(text, "-->")
			out.WriteString(strings.Repeat("\n", strings.Count(piece, "\n")))
		default:
			piece = through(text, ">")
			out.WriteString(piece)
			name := tagName(piece)
			if name == "item" || name == "entry" || name == "channelbar:unlisted" {
				posts++
			}
			switch {
			case strings.HasPrefix(name, "/"):
				depth--
				if name[1:] == openBody {
					openBody = ""
				}
			case strings.HasSuffix(piece, "/>"):
			case openBody == "" && isBody(name):
				depth, openBody = depth+1, name
				piece = text[:len(piece)+p.setAside(&out, text[len(piece):])]
			default:
				depth++
			}
		}
		if text = text[len(piece):]; depth > xmlread.MaxDepth {
			return nil, xmlread.ErrTooDeep
		}
		if posts > MaxPosts {
			return nil, errTooManyPosts
		}
	}
	p.text = out.String()
	return p, nil
}

// escapeBare escapes each "&" that does not start a whole reference.
func escapeBare(text string) string {
	var out strings.Builder
	copied := 0
	for at := indexOrEnd(text, "&"); at < len(text); at += indexOrEnd(text[at:], "&") {
		at++
		end := at
		for end < len(text) && inReference(text[end]) {
			end++
		}
		if end == at || end == len(text) || text[end] != ';' {
			out.WriteString(text[copied:at])
			out.WriteString("amp;")
			copied = at
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

func inReference(c byte) bool {
	return c == '#' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// tagName keeps the slash of an end tag.
func tagName(tag string) string {
	if end := strings.IndexAny(tag, " \t\r\n>"); end > 0 {
		tag = tag[:end]
	}
	return strings.TrimSuffix(tag[1:], "/")
}

func isBody(name string) bool {
	return name == "description" || name == "content:encoded" || name == "summary" || name == "content"
}

// setAside takes the content of an element, if it is one text or one CDATA section, and returns its length.
func (p *prepared) setAside(out *strings.Builder, rest string) int {
	end := indexOrEnd(rest, "<")
	if strings.HasPrefix(rest[end:], cdataOpen) && strings.TrimSpace(rest[:end]) == "" {
		end += len(through(rest[end:], cdataClose))
		end = len(rest) - len(strings.TrimLeft(rest[end:], " \t\r\n"))
	}
	if !strings.HasPrefix(rest[end:], "</") {
		return 0
	}
	out.WriteString(asideMark + strconv.Itoa(len(p.bodies)) + strings.Repeat("\n", strings.Count(rest[:end], "\n")))
	p.bodies = append(p.bodies, strings.TrimSpace(rest[:end]))
	return end
}

// aside is the body that was set aside for what the parser read, or else that itself.
func (p *prepared) aside(parsed string) (text string, found bool) {
	number, marked := strings.CutPrefix(parsed, asideMark)
	if !marked {
		return parsed, false
	}
	i, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || i < 0 || i >= len(p.bodies) {
		return parsed, false
	}
	return p.bodies[i], true
}

// body is the text of an element that may have been set aside, given what the parser read of it.
func (p *prepared) body(parsed string) string {
	text, found := p.aside(parsed)
	if !found {
		return text
	}
	if inner, ok := strings.CutPrefix(text, cdataOpen); ok {
		return strings.TrimSuffix(inner, cdataClose)
	}
	return html.UnescapeString(text)
}

func indexOrEnd(text, mark string) int {
	if i := strings.Index(text, mark); i >= 0 {
		return i
	}
	return len(text)
}

// through is the text up to and including the first mark, or all of it.
func through(text, mark string) string {
	return text[:min(indexOrEnd(text, mark)+len(mark), len(text))]
}
