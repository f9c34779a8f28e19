package pagetext

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// traits say how an element bears on the text.
type traits uint8

const (
	block traits = 1 << iota
	void
	// spaced elements part words but not blocks.
	spaced
	// raw elements hold text in which "<" opens no tag.
	raw
	unseen
	aside
)

func traitsOf(tag atom.Atom) traits {
	switch tag {
	case atom.P, atom.Div, atom.Li, atom.Dt, atom.Dd, atom.Dl, atom.Ul, atom.Ol, atom.Dir, atom.Menu, atom.Pre, atom.Blockquote,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Hgroup, atom.Section, atom.Article, atom.Main, atom.Header,
		atom.Aside, atom.Table, atom.Tr, atom.Caption, atom.Figure, atom.Figcaption, atom.Center, atom.Address, atom.Form,
		atom.Fieldset, atom.Legend, atom.Details, atom.Summary, atom.Marquee, atom.Listing, atom.Dialog:
		return block
	case atom.Nav, atom.Footer:
		return block | aside
	case atom.Select, atom.Button:
		return spaced | aside
	case atom.Td, atom.Th, atom.Option:
		return spaced
	case atom.Hr:
		return block | void
	case atom.Br, atom.Img, atom.Image, atom.Input:
		return spaced | void
	case atom.Area, atom.Base, atom.Basefont, atom.Bgsound, atom.Col, atom.Embed, atom.Frame, atom.Link, atom.Meta, atom.Param,
		atom.Source, atom.Track, atom.Wbr, atom.Spacer:
		return void
	case atom.Script, atom.Style, atom.Title, atom.Textarea, atom.Iframe, atom.Noembed, atom.Noframes, atom.Xmp, atom.Plaintext:
		return raw
	case atom.Template, atom.Datalist, atom.Rp, atom.Rt, atom.Annotation, atom.Desc:
		return unseen
	}
	return 0
}

// tagNamed is 0 for an element that HTML does not define.
func tagNamed(name []byte) atom.Atom {
	if string(name) == "span" {
		return atom.Span
	}
	if tag := atom.Lookup(name); tag != 0 {
		return tag
	}
	var buffer [16]byte
	return atom.Lookup(lowerInto(buffer[:], name))
}

// lowerInto gives nothing for a name too long to be of interest.
func lowerInto(buffer, name []byte) []byte {
	if len(name) > len(buffer) {
		return nil
	}
	for i, c := range name {
		if c-'A' < 26 {
			c |= 0x20
		}
		buffer[i] = c
	}
	return buffer[:len(name)]
}

func headingLevel(tag atom.Atom) uint8 {
	switch tag {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return tag.String()[1] - '0'
	}
	return 0
}

// closes reports whether a start tag ends an open element whose end tag may be left out.
func closes(tag, open atom.Atom) bool {
	switch open {
	case atom.P:
		return traitsOf(tag)&block != 0 || tag == atom.Td || tag == atom.Th
	case atom.Li, atom.Option, atom.A, atom.Tr, atom.Rt:
		return tag == open
	case atom.Dt, atom.Dd:
		return tag == atom.Dt || tag == atom.Dd
	case atom.Td, atom.Th:
		return tag == atom.Td || tag == atom.Th || tag == atom.Tr
	}
	return headingLevel(open) > 0 && headingLevel(tag) > 0
}

// hint is what an element's class, id or role says of its content.
type hint uint8

const (
	noHint hint = iota
	hintMain
	hintAside
	hintUnseen
)

// Whole names only: a "has-sidebar" or a "menu-open" wraps the entire page.
func hintOfName(name []byte) hint {
	switch string(name) {
	case "breadcrumb", "breadcrumbs":
		// A wiki's trail lists the pages that this visitor came by, which is no change to the page.
		return hintUnseen
	case "nav", "navbar", "navigation", "menu", "menubar", "sidebar", "footer", "site-footer", "site-header", "masthead", "topbar",
		"pagination", "skip-link", "cookie-banner", "cookie-notice", "navbox", "navheader", "navfooter",
		"headerlink", "hash-link", "header-anchor", "doc-anchor", "mw-editsection", "mw-jump-link", "mw-indicators", "sr-only", "visually-hidden", "screen-reader-text",
		"boring": // the lines of an example that mdBook and rustdoc fold away
		return hintAside
	}
	return noHint
}

func hintOfID(tag atom.Atom, id []byte) hint {
	// A heading's id is made from its words, as is that of its SECTION.
	if len(id) == 0 || headingLevel(tag) > 0 || tag == atom.Section || tag == atom.Dt || traitsOf(tag) == 0 {
		return noHint
	}
	return hintOfName(id)
}

func hintOfClasses(classes []byte) hint {
	for len(classes) >= len("nav") {
		end := 0
		for end < len(classes) && classes[end] > ' ' {
			end++
		}
		if found := hintOfName(classes[:end]); found != noHint {
			return found
		}
		classes = classes[min(end+1, len(classes)):]
	}
	return noHint
}

func hintOfRole(role []byte) hint {
	switch string(role) {
	case "main":
		return hintMain
	case "navigation", "banner", "contentinfo", "complementary", "search", "menu", "menubar", "toolbar", "dialog":
		return hintAside
	}
	return noHint
}

func hides(style []byte) bool {
	for declaration := range bytes.SplitSeq(style, []byte(";")) {
		property, value, _ := bytes.Cut(declaration, []byte(":"))
		property, value = bytes.TrimSpace(property), bytes.TrimSpace(bytes.TrimSuffix(bytes.TrimSpace(value), []byte("!important")))
		if is(property, "display") && is(value, "none") || is(property, "visibility") && is(value, "hidden") {
			return true
		}
	}
	return false
}

func is(value []byte, word string) bool { return bytes.EqualFold(value, []byte(word)) }

// Beside reports whether an element with this attribute is hidden, or is a menu or the like, for those who have a tree.
func Beside(tag atom.Atom, name, value string) bool {
	switch name {
	case "class":
		return hintOfClasses([]byte(value)) != noHint
	case "id":
		return hintOfID(tag, []byte(value)) != noHint
	case "role":
		return hintOfRole([]byte(value)) == hintAside
	case "style":
		return hides([]byte(value))
	}
	return name == "hidden" && !is([]byte(value), "until-found")
}
