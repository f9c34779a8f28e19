package pagetext

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/channelbar/channelbar/cdfcore/links"
)

// zone is a region of a page. The main text is the highest zone that holds anything.
type zone uint8

const (
	zoneAside zone = iota
	zoneBody
	zoneMain
	zoneCount
)

type partKind uint8

const (
	textPart partKind = iota
	imagePart
	linkPart
)

type span struct{ start, end int }

// part is a block in reader.text, or a URL in reader.refs.
type part struct {
	span
	anchor           span
	kind             partKind
	zone             zone
	heading          uint8
	linked, noscript bool
}

// reader gathers a page's parts in buffers that the next page uses again.
type reader struct {
	head            Page
	xhtml, headOnly bool

	text, refs []byte
	// seen is what the fingerprint covers besides the text.
	seen   []byte
	parts  []part
	blocks int
	// lent is the last page that Glance gave, whose lists are used again.
	lent Page

	open []element
	top  *element
	// spans counts, for each open element, the plain SPANs open in it, which are not worth a place in open.
	spans [maxDepth]int

	// current is the block that is being read. It is empty when it starts at the end of text.
	current part
	gap     bool
	// anchor is the first id since the last text.
	anchor []byte

	scripted, emptyMount, emptyApp bool
	// leadsOn is set by a frame, a player or a refresh: content that needs no text.
	leadsOn bool
}

func (r *reader) reset() {
	*r = reader{text: r.text[:0], refs: r.refs[:0], seen: r.seen[:0], parts: r.parts[:0], open: r.open[:0]}
	r.push(element{zone: zoneBody})
}

func (r *reader) addMarkupText(text []byte) {
	if len(text) == 1 && text[0] <= ' ' {
		r.gap = true
		return
	}
	r.addText(links.Unescape(text))
}

func (r *reader) addText(text []byte) {
	e := r.top
	if e.zone != r.current.zone && len(r.text) > r.current.start {
		if e.zone == zoneAside {
			// A button or a permalink sign does not end the sentence that it stands in.
			r.seen, _ = appendCollapsed(r.seen, text, len(r.seen), false)
			return
		}
		r.endBlock()
	}
	before := len(r.text)
	if r.text, r.gap = appendCollapsed(r.text, text, r.current.start, r.gap); len(r.text) == before {
		return
	}
	if before == r.current.start {
		r.current.zone, r.current.heading, r.current.noscript, r.current.linked = e.zone, e.heading, e.noscript, true
	}
	if r.current.linked && !e.linked {
		r.current.linked = !bytes.ContainsFunc(r.text[before:], unicode.IsLetter)
	}
	r.anchor = nil
}

// appendCollapsed adds text to the line that starts at out[start]. gap says that a space is owed before the next word.
func appendCollapsed(out, text []byte, start int, gap bool) (_ []byte, gapAfter bool) {
	for i := 0; i < len(text); {
		from := i
		for i < len(text) && (text[i]-'!' < 0x7F-'!' || text[i] == ' ' && i > from && i+1 < len(text) && text[i+1]-'!' < 0x7F-'!') {
			i++
		}
		if i == from {
			c, size := rune(text[i]), 1
			if c >= utf8.RuneSelf {
				c, size = utf8.DecodeRune(text[i:])
			}
			i += size
			switch {
			case c <= ' ' || unicode.IsSpace(c):
				gap = true
				continue
			case unicode.IsControl(c), c == '\u00AD', c == '\u200B', c == '\uFEFF', c == utf8.RuneError && size == 1:
				continue
			}
		}
		if gap && len(out) > start {
			out = append(out, ' ')
		}
		out, gap = append(out, text[from:i]...), false
	}
	return out, gap
}

func (r *reader) endBlock() {
	if len(r.text) == r.current.start {
		return
	}
	if r.current.end = len(r.text); r.current.heading == 0 {
		r.current.anchor = span{}
	}
	if !r.joinBlock() {
		r.parts = append(r.parts, r.current)
		r.blocks++
	}
	r.text = append(r.text, ' ')
	r.current = part{span: span{start: len(r.text)}}
}

func (r *reader) keep(value []byte) span {
	start := len(r.refs)
	r.refs = append(r.refs, links.Unescape(value)...)
	return span{start, len(r.refs)}
}

// openHeading chooses a heading's anchor: its own id, its section's, or one just before it.
func (r *reader) openHeading(id []byte) {
	if len(id) == 0 {
		id = r.top.id
	}
	if len(id) == 0 {
		id = r.anchor
	}
	r.top.id = nil
	r.current.anchor = r.keep(id)
}

func (r *reader) noteAnchor(id []byte) {
	if r.anchor == nil {
		r.anchor = id
	}
	if r.top.heading > 0 && r.current.anchor.start == r.current.anchor.end {
		r.current.anchor = r.keep(id)
	}
}

func (r *reader) addReference(kind partKind, zone zone, ref []byte) {
	if ref = bytes.TrimSpace(ref); len(ref) == 0 || ref[0] == '#' {
		return
	}
	kept := r.keep(ref)
	if len(r.parts) < maxParts {
		r.parts = append(r.parts, part{span: kept, kind: kind, zone: zone})
	}
	if ref = r.refs[kept.start:]; bytes.ContainsAny(ref, "?;") {
		ref = []byte(Volatile(string(ref)))
	}
	r.seen = append(append(r.seen, ref...), ' ')
}
