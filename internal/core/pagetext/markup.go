package pagetext

import (
	"bytes"
	"strconv"

	"golang.org/x/net/html/atom"

	"github.com/channelbar/channelbar/cdfcore/links"
)

// element is an open element, with all that it inherits.
type element struct {
	tag      atom.Atom
	traits   traits
	zone     zone
	heading  uint8
	unseen   bool
	linked   bool
	noscript bool
	// article is set where a HEADER or an ASIDE belongs to the text.
	article bool
	svg     bool
	// id is unused by any heading so far.
	id []byte
	// mount is set for an element with an id, which a script may be going to fill. textBefore is how much text preceded it.
	mount      bool
	textBefore int
}

// maxDepth bounds the search for an end tag's element. Old pages leave thousands of FONTs open.
const maxDepth = 256

// attributes are those of a start tag that matter here.
type attributes struct {
	id, name, href, src, alt, content, key, kind, lang []byte
	hint                                               hint
	pixel, shadow                                      bool
}

func (r *reader) readMarkup(tokens links.Tokens) {
	for !r.headOnly || len(r.text) == 0 {
		r.readSpans(&tokens)
		switch tokens.Next() {
		case links.Text:
			if !r.top.unseen {
				r.addMarkupText(tokens.Data)
			}
		case links.StartTag:
			r.startTag(&tokens)
		case links.EndTag:
			r.endTag(tagNamed(tokens.Data))
		case links.End:
			r.endBlock()
			return
		}
	}
}

func (r *reader) readSpans(tokens *links.Tokens) {
	for {
		switch tokens.Span(isPlainClass) {
		case links.StartTag:
			r.spans[len(r.open)-1]++
		case links.EndTag:
			r.endTag(atom.Span)
		default:
			return
		}
	}
}

func isPlainClass(classes []byte) bool { return hintOfClasses(classes) == noHint }

func (a *attributes) read(tokens *links.Tokens) {
	var buffer [16]byte
	for _, attribute := range tokens.Attributes {
		name, value := tokens.Attribute(attribute)
		if name[0] < 'a' {
			name = lowerInto(buffer[:], name)
		}
		switch string(name) {
		case "class":
			a.hint = max(a.hint, hintOfClasses(value))
		case "id":
			a.id = value
		case "href":
			a.href = value
		case "name":
			a.name = value
		case "src", "data":
			if a.src == nil {
				a.src = value
			}
		case "data-src", "data-lazy-src", "data-original":
			a.src = value
		case "alt":
			a.alt = value
		case "content":
			a.content = value
		case "http-equiv":
			a.key = value
		case "type":
			a.kind = value
		case "lang", "xml:lang":
			a.lang = value
		case "role":
			a.hint = max(a.hint, hintOfRole(value))
		case "width", "height":
			size, err := strconv.Atoi(string(bytes.TrimSuffix(value, []byte("px"))))
			a.pixel = a.pixel || err == nil && size <= 2
		case "shadowrootmode":
			a.shadow = true
		case "hidden":
			if !is(value, "until-found") {
				a.hint = hintUnseen
			}
		case "style":
			if hides(value) {
				a.hint = hintUnseen
			}
		}
	}
}

func (r *reader) startTag(tokens *links.Tokens) {
	tag := tagNamed(tokens.Data)
	if tag == atom.Span && r.plainSpan(tokens) {
		return
	}
	traits := traitsOf(tag)
	var a attributes
	a.read(tokens)
	if traits&(block|spaced) != 0 || tag == atom.A {
		r.closeImplied(tag)
	}
	r.separate(traits)
	switch tag {
	case atom.Html, atom.Head, atom.Body:
		// Pages hide these until a script has run, and give them classes that describe the whole layout.
		if a.lang != nil {
			r.head.Language = string(a.lang)
		}
		return
	case atom.Meta:
		r.meta(&a)
	}
	e := r.top.child(tag, traits, &a)
	if !e.unseen {
		r.noteReferences(&e, &a)
	}
	switch {
	case traits&void != 0, tokens.SelfClosing && (r.xhtml || e.svg):
	case traits&raw != 0:
		r.rawText(&e, &a, tokens.RawText(tag.String()))
	default:
		if e.heading > r.top.heading && !e.unseen {
			r.openHeading(a.id)
		}
		e.textBefore = len(r.text)
		r.push(e)
	}
}

// plainSpan is the quick way through the commonest tag: a SPAN that has only a class of no meaning.
func (r *reader) plainSpan(tokens *links.Tokens) bool {
	for _, attribute := range tokens.Attributes {
		if name, value := tokens.Attribute(attribute); string(name) != "class" || !isPlainClass(value) {
			return false
		}
	}
	if !tokens.SelfClosing || !r.xhtml {
		r.spans[len(r.open)-1]++
	}
	return true
}

func (parent *element) child(tag atom.Atom, traits traits, a *attributes) element {
	e := *parent
	e.tag, e.traits, e.id = tag, traits, a.id
	e.mount = len(a.id) > 0 && (tag == atom.Div || tag == atom.Main) || tag == 0
	e.unseen = e.unseen || traits&unseen != 0 && !a.shadow || a.hint == hintUnseen
	level := headingLevel(tag)
	switch {
	case tag == atom.Main || a.hint == hintMain:
		e.zone, e.article = zoneMain, true
	case traits&aside != 0, a.hint == hintAside, hintOfID(tag, a.id) != noHint, (tag == atom.Header || tag == atom.Aside) && !e.article:
		e.zone = zoneAside
	}
	switch {
	case level > 0:
		e.heading = level
	case tag == atom.Dt && len(a.id) > 0:
		e.heading = Term
	case tag == atom.A:
		e.linked = a.href != nil
	case tag == atom.Article || tag == atom.Section:
		e.article = true
	case tag == atom.Noscript:
		e.noscript = true
	case tag == atom.Svg || tag == atom.Math:
		e.svg = true
	}
	return e
}

func (r *reader) noteReferences(e *element, a *attributes) {
	if anchor := a.id; len(anchor) > 0 || e.tag == atom.A && len(a.name) > 0 {
		if len(anchor) == 0 {
			anchor = a.name
		}
		r.noteAnchor(anchor)
	}
	switch e.tag {
	case atom.A, atom.Area:
		r.addReference(linkPart, e.zone, a.href)
	case atom.Frame, atom.Iframe, atom.Embed, atom.Object, atom.Video, atom.Audio, atom.Source:
		if !a.pixel && len(a.src) > 0 {
			r.leadsOn = r.leadsOn || !e.noscript
			r.addReference(linkPart, e.zone, a.src)
		}
	case atom.Img, atom.Image:
		if !a.pixel {
			r.addReference(imagePart, e.zone, a.src)
			r.seen = append(r.seen, a.alt...)
		}
	}
}

func (r *reader) meta(a *attributes) {
	switch {
	case is(a.key, "refresh"):
		if _, ref := links.ParseRefresh(string(a.content)); ref != "" {
			r.leadsOn = r.leadsOn || !r.top.noscript
			r.addReference(linkPart, zoneBody, []byte(ref))
		}
	case is(a.name, "robots"):
		r.head.NoIndex = r.head.NoIndex || bytes.Contains(bytes.ToLower(a.content), []byte("noindex"))
	}
}

func (r *reader) rawText(e *element, a *attributes, text []byte) {
	switch e.tag {
	case atom.Script:
		r.scripted = r.scripted || !bytes.Contains(a.kind, []byte("json"))
	case atom.Title:
		if r.head.Title == "" && !e.svg {
			title, _ := appendCollapsed(nil, links.Unescape(text), 0, false)
			r.head.Title = string(title)
		}
	case atom.Xmp, atom.Plaintext:
		if !e.unseen {
			r.endBlock()
			r.addText(text)
			r.endBlock()
		}
	}
}

func (r *reader) separate(traits traits) {
	if traits&block != 0 {
		r.endBlock()
	} else if traits&spaced != 0 {
		r.gap = true
	}
}

func (r *reader) push(e element) {
	// Formatting that was left open must leave room for the elements that matter.
	formats := e.traits == 0 && len(r.open) > maxDepth/2 && e.tag != atom.A && e.zone == r.top.zone && e.unseen == r.top.unseen
	if len(r.open) < maxDepth && !formats {
		r.open = append(r.open, e)
		r.spans[len(r.open)-1] = 0
		r.top = &r.open[len(r.open)-1]
	}
}

// popTo closes the element at depth, and all inside it.
func (r *reader) popTo(depth int) {
	if e := &r.open[depth]; e.mount && !e.unseen && len(r.text)-e.textBefore < nearlyEmpty/2 {
		r.emptyMount = true
		r.emptyApp = r.emptyApp || e.tag == 0 || is(e.id, "app") || is(e.id, "root")
	}
	r.open = r.open[:depth]
	r.top = &r.open[depth-1]
}

func (r *reader) closeImplied(tag atom.Atom) {
	for depth := len(r.open) - 1; depth > 0; depth-- {
		if e := &r.open[depth]; closes(tag, e.tag) {
			r.separate(e.traits)
			r.popTo(depth)
		} else if e.traits&(block|spaced) != 0 {
			return
		}
	}
}

func (r *reader) endTag(tag atom.Atom) {
	depth := len(r.open) - 1
	if tag == atom.Span && r.spans[depth] > 0 {
		r.spans[depth]--
		return
	}
	traits := traitsOf(tag)
	r.separate(traits)
	for ; depth > 0; depth-- {
		e := &r.open[depth]
		if e.tag == tag || headingLevel(tag) > 0 && headingLevel(e.tag) > 0 {
			r.popTo(depth)
			return
		}
		// A stray end tag closes nothing outside its table, nor an inline one outside its block.
		if e.tag == atom.Table || traits == 0 && e.traits&block != 0 && tag != atom.Noscript && tag != 0 {
			return
		}
	}
}
