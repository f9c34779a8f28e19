package syntax

import (
	"strings"

	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

// Indent is one level of the canonical layout.
const Indent = "  "

// Format lays the tree out canonically: one element a line, known names in their usual case, values
// in double quotes, and the syntax as the parser understood it. It keeps comments, unknown elements,
// references, single blank lines and the file's line ending.
func Format(tree *Tree) string {
	f := formatter{Tree: tree, trivia: tree.Trivia}
	f.out.Grow(len(tree.Text) + len(tree.Text)/8)
	f.block(tree.Top, len(tree.Text), 0)
	f.out.WriteByte('\n')
	return strings.ReplaceAll(f.out.String(), "\n", tree.LineEnd())
}

type formatter struct {
	*Tree
	out strings.Builder
	// trivia is what has not been written yet, and done is where the last thing written ended.
	trivia []Trivia
	done   int
}

func (f *formatter) write(parts ...string) {
	for _, part := range parts {
		f.out.WriteString(part)
	}
}

// block writes elements, and the trivia up to end, each on its own line.
func (f *formatter) block(elements []*Element, end, depth int) {
	first := true
	for _, e := range elements {
		f.triviaBefore(e.Start, depth, &first)
		f.startLine(e.Start, depth, &first)
		f.element(e, depth)
	}
	f.triviaBefore(end, depth, &first)
}

// lineBreaksBefore counts those in the white space that ends at the offset.
func (f *formatter) lineBreaksBefore(offset int) int {
	gap := f.Text[trimEnd(f.Text, min(f.done, offset), offset):offset]
	return strings.Count(gap, "\n") + strings.Count(gap, "\r") - strings.Count(gap, "\r\n")
}

func (f *formatter) startLine(offset, depth int, first *bool) {
	if !*first && f.lineBreaksBefore(offset) > 1 {
		f.write("\n")
	}
	*first = false
	f.newLine(depth)
}

func (f *formatter) newLine(depth int) {
	if f.out.Len() > 0 {
		f.write("\n", strings.Repeat(Indent, depth))
	}
}

func (f *formatter) triviaBefore(end, depth int, first *bool) {
	afterText := false
	for ; len(f.trivia) > 0 && f.trivia[0].Start < end; f.trivia = f.trivia[1:] {
		trivia := f.trivia[0]
		text := f.triviaText(trivia)
		switch {
		case text == "":
			continue
		case trivia.Kind == LooseText && afterText, trivia.Kind == Comment && f.out.Len() > 0 && f.lineBreaksBefore(trivia.Start) == 0:
			f.write(" ")
			*first = false
		default:
			f.startLine(trivia.Start, depth, first)
		}
		f.write(text)
		f.done, afterText = trivia.End, trivia.Kind == LooseText
	}
}

// triviaText is "" for what the layout drops.
func (f *formatter) triviaText(trivia Trivia) string {
	text := UnifyLineEnds(f.Slice(trivia.Span))
	switch {
	case trivia.Kind == LooseEndTag:
		return ""
	case trivia.Kind == LooseText:
		return f.content(trivia.Span, false, false)
	case strings.HasPrefix(text, brokenCommentOpen):
		return commentOpen + text[len(brokenCommentOpen):]
	case trivia.Kind == Instruction && !strings.HasSuffix(text, ">"):
		return text + "?>"
	case !strings.HasSuffix(text, ">"):
		return text + ">"
	}
	return text
}

func (f *formatter) element(e *Element, depth int) {
	name := f.Slice(e.NameSpan())
	if e.Def != nil {
		name = e.Def.Spelling
	}
	f.write("<", name)
	for i := range e.Attrs {
		f.attribute(&e.Attrs[i])
	}
	f.done = e.Inner.Start
	if text, isText := f.innerText(e); !isText {
		f.write(">")
		f.block(e.Children, e.Inner.End, depth+1)
		f.newLine(depth)
		f.write("</", name, ">")
	} else if text != "" || f.needsEndTag(e) {
		f.write(">", text, "</", name, ">")
	} else {
		f.write("/>")
	}
	f.done = e.End
}

// needsEndTag picks out A, since HTML readers do not know <A/>, and a root that would otherwise
// take in the elements after it.
func (f *formatter) needsEndTag(e *Element) bool {
	return e.Name == "A" || e == f.Root && len(f.Top) > 1
}

// innerText is the content of an element that fits on its line, because it holds nothing but text.
func (f *formatter) innerText(e *Element) (text string, isText bool) {
	if e.Def != nil && e.Def.Content == vocabulary.Text {
		return f.content(e.Inner, false, e.PreservesSpace()), true
	}
	if len(e.Children) > 0 {
		return "", false
	}
	var parts []string
	inside := 0
	for ; inside < len(f.trivia) && f.trivia[inside].Start < e.Inner.End; inside++ {
		trivia := f.trivia[inside]
		if trivia.Kind != LooseText && trivia.Kind != LooseEndTag {
			return "", false
		}
		if part := f.triviaText(trivia); part != "" {
			parts = append(parts, part)
		}
	}
	onlyText := inside == 1 && f.trivia[0].Kind == LooseText
	f.trivia = f.trivia[inside:]
	if onlyText && e.PreservesSpace() {
		return f.content(e.Inner, false, true), true
	}
	return strings.Join(parts, " "), true
}

func (f *formatter) attribute(attr *Attr) {
	name := f.Slice(attr.NameSpan())
	if attr.Def != nil && attr.Def != &vocabulary.Space {
		name = attr.Name
	}
	f.write(" ", name, `="`, strings.ReplaceAll(f.content(attr.ValueSpan, true, true), `"`, "&quot;"), `"`)
}

// content is a span of text with its faults mended and, unless kept, its white space collapsed.
func (f *formatter) content(span Span, inValue, keepSpace bool) string {
	text := f.Slice(span)
	if findMarkup(text, 0) < len(text) {
		var mended strings.Builder
		for piece := range pieces(f.Text, span, inValue) {
			mended.WriteString(piece.correct)
		}
		text = mended.String()
	}
	if !keepSpace {
		return Collapse(text)
	}
	if strings.IndexByte(text, '\r') >= 0 {
		return UnifyLineEnds(text)
	}
	return text
}
