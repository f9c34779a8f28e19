package syntax

import (
	"cmp"
	"slices"
	"strings"
)

// Edit replaces a span of the text.
type Edit struct {
	Span
	Text string `json:"text"`
}

// Insert is the edit that adds text at an offset.
func Insert(at int, text string) Edit { return Edit{Span{at, at}, text} }

// Replace is the edit that puts text in place of a span.
func Replace(span Span, text string) Edit { return Edit{span, text} }

// Apply makes the edits, which all refer to the original text. Insertions at one offset keep their
// order, and an edit that overlaps an earlier one is left out.
func Apply(text string, edits []Edit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var out strings.Builder
	out.Grow(len(text) + len(text)/8)
	done := 0
	for _, edit := range edits {
		if edit.Start >= done {
			out.WriteString(text[done:edit.Start])
			out.WriteString(edit.Text)
			done = edit.End
		}
	}
	out.WriteString(text[done:])
	return out.String()
}

// SetValue is the edit that gives an attribute a new value.
func (t *Tree) SetValue(attr *Attr, value string) Edit {
	if before := t.Text[attr.ValueSpan.Start-1]; (before == '"' || before == '\'') && attr.End > attr.ValueSpan.End {
		return Replace(attr.ValueSpan, strings.ReplaceAll(Escape(value), "'", "&apos;"))
	}
	return Replace(Span{attr.NameSpan().End, attr.End}, `="`+Escape(value)+`"`)
}

// AddAttr is the edit that adds an attribute after the element's others.
func (t *Tree) AddAttr(e *Element, name, value string) Edit {
	at := e.NameSpan().End
	if len(e.Attrs) > 0 {
		at = e.Attrs[len(e.Attrs)-1].End
	}
	return Insert(at, " "+name+`="`+Escape(value)+`"`)
}

// RemoveAttr is the edit that deletes an attribute and the space before it.
func (t *Tree) RemoveAttr(attr *Attr) Edit {
	if attr.End < len(t.Text) && isNameStart(t.Text[attr.End]) {
		return Replace(attr.Span, "")
	}
	return Replace(Span{trimEnd(t.Text, 0, attr.Start), attr.End}, "")
}

// Rename is the edits that give an element a new name, in both its tags.
func (t *Tree) Rename(e *Element, name string) []Edit {
	edits := []Edit{Replace(e.NameSpan(), name)}
	if e.Closing == EndTag {
		edits = append(edits, Replace(t.EndNameSpan(e), name))
	}
	return edits
}

// EndNameSpan is the name in the end tag of an element that has one.
func (t *Tree) EndNameSpan(e *Element) Span {
	start := find(t.Text, e.Inner.End, nameStartByte)
	return Span{start, start + len(e.Name)}
}

// Remove is the edit that deletes a span, and its line if nothing else is on it.
func (t *Tree) Remove(span Span) Edit {
	end := span.End
	for end < len(t.Text) && (t.Text[end] == ' ' || t.Text[end] == '\t') {
		end++
	}
	if lead := t.lineLead(span.Start); lead != "" && (end == len(t.Text) || t.Text[end] == '\r' || t.Text[end] == '\n') {
		return Replace(Span{span.Start - len(lead), end}, "")
	}
	return Replace(span, "")
}

// InsertBefore is the edit that puts markup before an element and its comments, on a line of its own
// if the element has one.
func (t *Tree) InsertBefore(e *Element, markup string) Edit {
	at := t.WithComments(e).Start
	return Insert(at, markup+t.lineLead(at))
}

// MoveBefore is the edits that put an element, with its comments, before another.
func (t *Tree) MoveBefore(e, other *Element) []Edit {
	span := t.WithComments(e)
	return []Edit{t.InsertBefore(other, t.Slice(span)), t.Remove(span)}
}

// WithComments is an element's span together with the comments about it: those on the lines just
// above it, and those that end its last line.
func (t *Tree) WithComments(e *Element) Span {
	from := func(offset int) int {
		index, _ := slices.BinarySearchFunc(t.Trivia, offset, func(trivia Trivia, offset int) int { return trivia.Start - offset })
		return index
	}
	span := e.Span
	for _, above := range slices.Backward(t.Trivia[:from(e.Start)]) {
		gap := strings.TrimLeft(t.Text[min(above.End, span.Start):span.Start], " \t")
		if above.Kind != Comment || gap != "" && gap != t.lineLead(span.Start) || t.lineLead(above.Start) == "" {
			break
		}
		span.Start = above.Start
	}
	end := e.End
	for _, after := range t.Trivia[from(e.End):] {
		if after.Kind != Comment || strings.TrimLeft(t.Text[end:after.Start], " \t") != "" {
			break
		}
		end = after.End
		// One with more markup after it on the line may be about that.
		if rest := strings.TrimLeft(t.Text[end:], " \t"); rest == "" || rest[0] == '\r' || rest[0] == '\n' {
			span.End = end
		}
	}
	return span
}

// AddChild is the edit that makes markup the first child of an element.
func (t *Tree) AddChild(e *Element, markup string) Edit {
	if len(e.Children) > 0 {
		return Insert(e.Inner.Start, t.lineLead(e.Children[0].Start)+markup)
	}
	if e.Closing != SelfClosed {
		return Insert(e.Inner.Start, markup)
	}
	slash := strings.LastIndexByte(t.Text[:e.End], '/')
	return Replace(Span{slash, e.End}, ">"+markup+"</"+t.Slice(e.NameSpan())+">")
}

// lineLead is the line break and indentation just before the offset, or "" if it is not first on its line.
func (t *Tree) lineLead(offset int) string {
	before := strings.TrimRight(t.Text[:offset], " \t")
	for _, lineEnd := range []string{"\r\n", "\n", "\r"} {
		if strings.HasSuffix(before, lineEnd) {
			return t.Text[len(before)-len(lineEnd) : offset]
		}
	}
	return ""
}

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\uFFFE", "", "\uFFFF", "")

// Escape makes text safe as an element's content or a double-quoted value. It drops the
// characters that XML cannot carry.
func Escape(text string) string {
	// U+FFFE and U+FFFF both start with these two bytes.
	if findMarkup(text, 0) == len(text) && !strings.ContainsAny(text, `>"`) && !strings.Contains(text, "\xEF\xBF") {
		return text
	}
	return escaper.Replace(withoutControls(text))
}
