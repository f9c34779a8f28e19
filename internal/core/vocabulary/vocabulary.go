// Package vocabulary lists the elements and attributes of CDF: where each may stand, what it
// takes and what it means. The parser, the rules and the editor's help all read this one table.
package vocabulary

import (
	"slices"
	"strings"
)

// Content is what an element holds.
type Content uint8

// The kinds of Content.
const (
	Empty Content = iota
	Text
	Children
)

// Dialect says where a name comes from. An editor should offer only Final names.
type Dialect uint8

// The dialects.
const (
	// Final is the format as Microsoft's reference gives it, with its documented extensions.
	Final Dialect = iota
	// Legacy names were replaced, or appear only outside the reference.
	Legacy
	// Typo names are misprints that were copied into real files. They are read as meant.
	Typo
	// Draft names belong to the March 1997 submission and have a final counterpart.
	Draft
	// DraftMetadata names belong to that submission and have none.
	DraftMetadata
	// Tolerated names, of Mobile Channels and the unimplemented part of OSD, are not read.
	Tolerated
)

// Type is what an attribute's value must look like.
type Type uint8

// The attribute types.
const (
	Any Type = iota
	URL
	Date
	DateTime
	Zone
	Number
	Choice
	Version
	// TypeCount is the number of types, for tables indexed by Type.
	TypeCount
)

// Element describes one element.
type Element struct {
	// Name is in upper case; Spelling is how the formatter writes it.
	Name, Spelling string
	Help           string
	Content        Content
	Dialect        Dialect
	// Parents are the elements that may hold it. RootOnly narrows CHANNEL to the outermost one.
	Parents  []string
	RootOnly bool
	// Once means that a parent holds at most one.
	Once       bool
	Attributes []Attribute
	// Index is the element's place in Elements. Sets of elements are bits of a uint64, so there can be 64.
	Index      int
	parentBits uint64
}

// Attribute describes one attribute of an element.
type Attribute struct {
	Name     string
	Help     string
	Type     Type
	Dialect  Dialect
	Required bool
	// Values are the choices of a Choice; Synonyms maps other spellings, in upper case, to them.
	Values   []string
	Synonyms map[string]string
	// Means is the attribute that this one stands in for.
	Means string
}

// Elements is every known element.
var Elements = slices.Concat(channelElements, desktopElements, softwareElements, draftElements, toleratedElements)

var byInitial = index()

func index() (table [32][]*Element) {
	places := map[string]int{}
	for i, element := range Elements {
		element.Index = i
		element.Name = strings.ToUpper(element.Spelling)
		places[element.Name] = i
		table[element.Name[0]%32] = append(table[element.Name[0]%32], element)
	}
	for _, element := range Elements {
		for _, parent := range element.Parents {
			element.parentBits |= 1 << places[parent]
		}
	}
	return table
}

// Lookup finds an element by name, in any case. It is nil for an unknown name.
func Lookup(name string) *Element {
	if name == "" {
		return nil
	}
	for _, element := range byInitial[name[0]%32] {
		if SameName(element.Name, name) {
			return element
		}
	}
	return nil
}

// SameName compares two names without regard to case.
func SameName(a, b string) bool { return len(a) == len(b) && (a == b || strings.EqualFold(a, b)) }

// Holds reports whether e may be the parent of child. Either may be nil, for an unknown element.
func (e *Element) Holds(child *Element) bool {
	return e != nil && child != nil && child.parentBits&(1<<e.Index) != 0
}

// Attribute finds one of the element's attributes by name, in any case. It is nil for an unknown name.
func (e *Element) Attribute(name string) *Attribute {
	if e == nil {
		return nil
	}
	for i := range e.Attributes {
		if SameName(e.Attributes[i].Name, name) {
			return &e.Attributes[i]
		}
	}
	if SameName(name, Space.Name) || SameName(name, "XML:SPACE") {
		return &Space
	}
	return nil
}

// Space is allowed on every element.
var Space = Attribute{Name: "XML-SPACE", Type: Choice, Values: []string{"DEFAULT", "PRESERVE"},
	Help: "PRESERVE keeps the white space in this element's text and its descendants'; DEFAULT collapses it."}

// Choose finds the choice that a value stands for, whatever its case and spacing. It is "" if there is none.
func (a *Attribute) Choose(value string) string {
	for _, choice := range a.Values {
		if SameName(choice, value) {
			return choice
		}
	}
	squeezed := squeeze(value)
	for _, choice := range a.Values {
		if squeeze(choice) == squeezed {
			return choice
		}
	}
	return a.Synonyms[squeezed]
}

func squeeze(value string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r == '-' || r == '_' {
			return -1
		}
		return r
	}, strings.ToUpper(value))
}
