package feed

import (
	"errors"
	"html"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/importer/xmlread"
)

// maxDepth keeps gofeed, which recurses, within the stack that WebAssembly gives it.
const maxDepth = 1000

// MaxPosts is the most that a feed may have, and as many URLs as a crawl stores.
const MaxPosts = 20_000

var (
	errTooDeep      = errors.New("nests its elements more than 1,000 deep")
	errTooManyPosts = errors.New("has more than 20,000 posts, which is the limit")
)

const (
	cdataOpen, cdataClose = "<![CDATA[", "]]>"
	// asideMark, a noncharacter, and a number stand for a body that was set aside.
	asideMark = "\uFDD0"
)

var escapeText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// prepared is a feed's XML, made ready for the parser. Lines keep their numbers.
//
// The bodies of posts are nearly all of a feed, and the parser would copy them a byte at a time, so
// they are set aside. The rest is escaped where gofeed would misread it: it loses the text around a
// CDATA section, and decodes no entity after a bare "&".
type prepared struct {
	xml    string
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
			out.WriteString(strings.ReplaceAll(piece, "& ", "&amp; "))
		case strings.HasPrefix(text, cdataOpen):
			piece = through(text, cdataClose)
			_, _ = escapeText.WriteString(&out, strings.TrimSuffix(piece[len(cdataOpen):], cdataClose))
		case strings.HasPrefix(text, "<!--"):
			piece = through(text, "-->")
			out.WriteString(piece)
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
		if text = text[len(piece):]; depth > maxDepth {
			return nil, errTooDeep
		}
		if posts > MaxPosts {
			return nil, errTooManyPosts
		}
	}
	p.xml = out.String()
	return p, nil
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

// body is the text of an element that may have been set aside, given what the parser read of it.
func (p *prepared) body(parsed string) string {
	number, marked := strings.CutPrefix(parsed, asideMark)
	i, err := strconv.Atoi(strings.TrimSpace(number))
	if !marked || err != nil || i < 0 || i >= len(p.bodies) {
		return parsed
	}
	if inner, ok := strings.CutPrefix(p.bodies[i], cdataOpen); ok {
		return strings.TrimSuffix(inner, cdataClose)
	}
	return html.UnescapeString(p.bodies[i])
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
