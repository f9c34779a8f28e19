package assist

import (
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

// Help explains the name that a span holds.
type Help struct {
	syntax.Span
	Title, Text string
	// Detail lists what the element or attribute takes; it may be empty.
	Detail string
}

// Hover explains the known element or attribute at the offset.
func Hover(tree *syntax.Tree, offset int) (Help, bool) {
	e := elementAt(tree, offset)
	if e == nil || e.Def == nil {
		return Help{}, false
	}
	for _, attr := range e.Attrs {
		if holds(attr.Span, offset) && attr.Def != nil {
			return Help{attr.Span, attr.Def.Name, attr.Def.Help, sentence("One of ", attr.Def.Values, "or")}, true
		}
	}
	for _, span := range []syntax.Span{e.NameSpan(), {Start: e.Inner.End, End: e.End}} {
		if holds(span, offset) {
			return Help{span, "<" + e.Def.Spelling + ">", e.Def.Help, sentence("Takes ", attributeNames(e.Def), "and")}, true
		}
	}
	return Help{}, false
}

func attributeNames(element *vocabulary.Element) (names []string) {
	for _, attribute := range element.Attributes {
		if attribute.Dialect == vocabulary.Final {
			names = append(names, attribute.Name)
		}
	}
	return names
}

func sentence(opening string, words []string, conjunction string) string {
	if len(words) == 0 {
		return ""
	}
	return opening + schedule.List(words, conjunction) + "."
}
