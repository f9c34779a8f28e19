// Package syntax reads CDF text into a tree, however faulty the text is, and lays it out again.
// Positions are byte offsets into the text, counted from 0.
package syntax

import (
	"strings"

	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

// Span is the bytes from Start up to, but not including, End.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Tree is a parsed file.
type Tree struct {
	Text string
	// Root is the first CHANNEL at the top level, or nil.
	Root *Element
	// Top is every element at the top level, Root included.
	Top []*Element
	// Declaration is the <?XML ...?> line, read as if it were an element, or nil.
	Declaration *Element
	// Trivia is everything between elements but white space, in order.
	Trivia   []Trivia
	Problems []Problem
}

// Slice is the text of the span.
func (t *Tree) Slice(span Span) string { return t.Text[span.Start:span.End] }

// LineEnd is the line ending that the file uses first, or "\n".
func (t *Tree) LineEnd() string {
	i := strings.IndexAny(t.Text, "\r\n")
	switch {
	case i < 0:
		return "\n"
	case strings.HasPrefix(t.Text[i:], "\r\n"):
		return "\r\n"
	}
	return t.Text[i : i+1]
}

// Closing says how an element ended.
type Closing uint8

// The ways in which an element ends.
const (
	// Implied means that the file does not end it, so the parser did.
	Implied Closing = iota
	SelfClosed
	EndTag
)

// Element is one element.
type Element struct {
	// Span runs from the start tag to the end of the element.
	Span
	// Name is in upper case.
	Name string
	// Def is nil for an unknown element.
	Def *vocabulary.Element
	// Inner is what lies between the tags; it starts where the start tag ends.
	Inner    Span
	Attrs    []Attr
	Parent   *Element
	Children []*Element
	// Text is the content of an element that holds text, with references decoded and white space kept.
	Text    string
	Closing Closing
	// Garbled is set when part of the start tag made no sense, so that no edit to it is safe.
	Garbled bool
}

// NameSpan is the name in the start tag.
func (e *Element) NameSpan() Span { return Span{e.Start + 1, e.Start + 1 + len(e.Name)} }

// StartTag is the start tag, brackets included.
func (e *Element) StartTag() Span { return Span{e.Start, e.Inner.Start} }

// Attr finds the first attribute with the given upper-case name or, failing that, one that stands
// in for it, as ENDDATE does for STOPDATE. It is nil if there is none, or if e is nil.
func (e *Element) Attr(name string) *Attr {
	if e == nil {
		return nil
	}
	var standIn *Attr
	for i := range e.Attrs {
		attr := &e.Attrs[i]
		if attr.Name == name {
			return attr
		}
		if standIn == nil && attr.Def != nil && attr.Def.Means == name {
			standIn = attr
		}
	}
	return standIn
}

// Value is the value of Attr(name), or "".
func (e *Element) Value(name string) string {
	if attr := e.Attr(name); attr != nil {
		return attr.Value
	}
	return ""
}

// Choice is the listed spelling of the choice that Attr(name) holds, or "" if it holds none.
func (e *Element) Choice(name string) string { return e.Attr(name).Choice() }

// Child is the first child with the given upper-case name. It is nil if there is none, or if e is nil.
func (e *Element) Child(name string) *Element {
	if e == nil {
		return nil
	}
	for _, child := range e.Children {
		if child.Name == name {
			return child
		}
	}
	return nil
}

// All yields the element and its descendants, in file order.
func (e *Element) All(yield func(*Element) bool) { e.walk(yield) }

func (e *Element) walk(yield func(*Element) bool) bool {
	if !yield(e) {
		return false
	}
	for _, child := range e.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// PreservesSpace reports whether XML-SPACE, here or above, asks that white space be kept.
func (e *Element) PreservesSpace() bool {
	for ; e != nil; e = e.Parent {
		for i := range e.Attrs {
			if e.Attrs[i].Def == &vocabulary.Space {
				return e.Attrs[i].Choice() == "PRESERVE"
			}
		}
	}
	return false
}

// Attr is one attribute.
type Attr struct {
	// Span runs from the name to the closing quote.
	Span
	// Name is in upper case.
	Name string
	// Def is nil for an unknown attribute.
	Def *vocabulary.Attribute
	// Value has its references decoded and its white space kept.
	Value string
	// ValueSpan lies inside the quotes.
	ValueSpan Span
}

// NameSpan is the attribute's name.
func (a *Attr) NameSpan() Span { return Span{a.Start, a.Start + len(a.Name)} }

// Choice is the listed spelling of the choice that the attribute holds. It is "" if it holds none, or a is nil.
func (a *Attr) Choice() string {
	if a == nil || a.Def == nil {
		return ""
	}
	return a.Def.Choose(a.Value)
}

// TriviaKind tells the kinds of Trivia apart.
type TriviaKind uint8

// The kinds of Trivia.
const (
	Comment TriviaKind = iota
	// Instruction is any <?...?>, the declaration included.
	Instruction
	Doctype
	// LooseText is text in an element that is not known to hold any.
	LooseText
	// LooseEndTag is an end tag that closes nothing.
	LooseEndTag
)

// Trivia is a part of the file that carries no meaning.
type Trivia struct {
	Span
	Kind TriviaKind
}
