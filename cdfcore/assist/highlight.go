// Package assist is what an editor needs to know about CDF: colours, completions, help, and the
// edits behind its forms. Offsets count bytes; Positions converts them to and from UTF-16.
package assist

import (
	"slices"
	"sort"

	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

// TokenKind is a class of text that has a colour of its own.
type TokenKind string

// The kinds of Token. Text and punctuation inside tags are not tokens.
const (
	TokenTag       TokenKind = "tag"
	TokenAttribute TokenKind = "attribute"
	TokenValue     TokenKind = "value"
	TokenURL       TokenKind = "url"
	TokenComment   TokenKind = "comment"
)

// Token is a span to colour.
type Token struct {
	syntax.Span
	Kind TokenKind
}

// Highlight lists, in order, the tokens that touch the visible span. Its cost does not grow with
// the rest of the file.
func Highlight(tree *syntax.Tree, visible syntax.Span) []Token {
	h := highlighter{visible: visible}
	h.elements(tree.Top)
	first := sort.Search(len(tree.Trivia), func(i int) bool { return tree.Trivia[i].End > visible.Start })
	for _, trivia := range tree.Trivia[first:] {
		if trivia.Start >= visible.End {
			break
		}
		if trivia.Kind == syntax.LooseEndTag {
			h.add(trivia.Span, TokenTag)
		} else if trivia.Kind != syntax.LooseText {
			h.add(trivia.Span, TokenComment)
		}
	}
	slices.SortFunc(h.tokens, func(a, b Token) int { return a.Start - b.Start })
	return h.tokens
}

type highlighter struct {
	visible syntax.Span
	tokens  []Token
}

func (h *highlighter) add(span syntax.Span, kind TokenKind) {
	if span.Start < span.End && span.End > h.visible.Start && span.Start < h.visible.End {
		h.tokens = append(h.tokens, Token{span, kind})
	}
}

func (h *highlighter) elements(siblings []*syntax.Element) {
	for _, e := range siblings[max(0, lastStartingBy(siblings, h.visible.Start)):] {
		if e.Start >= h.visible.End {
			return
		}
		h.startTag(e)
		h.elements(e.Children)
		if e.Closing == syntax.EndTag {
			h.add(syntax.Span{Start: e.Inner.End, End: e.End}, TokenTag)
		}
	}
}

func (h *highlighter) startTag(e *syntax.Element) {
	rest := e.StartTag()
	for _, attr := range e.Attrs {
		h.add(syntax.Span{Start: rest.Start, End: attr.Start}, TokenTag)
		h.add(attr.NameSpan(), TokenAttribute)
		kind := TokenValue
		if attr.Def != nil && attr.Def.Type == vocabulary.URL {
			kind = TokenURL
		}
		h.add(attr.ValueSpan, kind)
		rest.Start = attr.End
	}
	h.add(rest, TokenTag)
}
