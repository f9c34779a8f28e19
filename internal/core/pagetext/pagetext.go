// Package pagetext reads what a page says: its main text, without menus, footers and hidden parts.
//
// It runs on every page of a crawl, under wasm too, so it makes one pass and builds no tree.
package pagetext

import (
	"bytes"
	"hash/crc32"
	"strings"
	"sync"
	"unsafe"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// Page is what a reader finds on a page.
type Page struct {
	Title string
	// Language is the tag that the page declares, such as "en-GB".
	Language string
	// Blocks are the main text. A page that is all menu has that as its main text.
	Blocks []Block
	// Images and Links are those of the main text, as written. Frames and a refresh count as links.
	Images, Links []string
	// Fingerprint covers all that a reader would see, menus included. Comments, scripts, counting
	// pixels and the tokens in URLs leave it as it is.
	Fingerprint uint64
	// NeedsScripts is set when the page has scripts, and is nearly empty without them.
	NeedsScripts bool
	// NoIndex is set when the page's robots META tag asks to be left out of searches.
	NoIndex bool

	url weburl.URL
}

// Block is a paragraph, a heading, a list item, a table's row or the like, with its white space collapsed.
type Block struct {
	Text string
	// Heading is 1 to 6 for a heading, Term for a defined term that has an anchor, and otherwise 0.
	Heading int
	// Anchor is the fragment that leads to a heading, if there is one.
	Anchor string
	// Linked is set when all the block's words are in links, as in a menu that is not marked as one.
	Linked bool
}

// Term is the Heading of a DT, with which manuals open the entry for a function or an option.
const Term = 7

// Readable reports whether Read finds text in a response of this Content-Type.
func Readable(contentType string) bool {
	return IsHTML(contentType) || links.MediaType(contentType) == "text/plain"
}

// IsHTML reports whether a Content-Type is that of HTML or XHTML.
func IsHTML(contentType string) bool {
	mediaType := links.MediaType(contentType)
	return mediaType == "text/html" || mediaType == "application/xhtml+xml"
}

var readers = sync.Pool{New: func() any { return new(reader) }}

// Read reads a page in any encoding. What is not Readable gives an empty Page.
func Read(doc links.Document) Page {
	r := readers.Get().(*reader)
	defer readers.Put(r)
	if !r.read(doc) {
		return Page{}
	}
	r.head.Blocks = make([]Block, 0, r.blocks)
	return r.page(string(r.text), string(r.refs))
}

// Glance is Read without copying. The page's Blocks, Images and Links last only for the call.
func Glance(doc links.Document, use func(Page)) {
	r := readers.Get().(*reader)
	defer readers.Put(r)
	var page Page
	if lent := r.lent; r.read(doc) {
		r.head.Blocks, r.head.Links = lent.Blocks[:0], lent.Links[:0]
		page = r.page(unsafe.String(unsafe.SliceData(r.text), len(r.text)), unsafe.String(unsafe.SliceData(r.refs), len(r.refs)))
		r.lent = page
	}
	use(page)
	// These lead into the body, which the pool must not keep.
	clear(r.open[:cap(r.open)])
	r.anchor = nil
}

func (r *reader) read(doc links.Document) bool {
	contentType := doc.Type()
	r.reset()
	var unread []byte
	doc.Body, unread = readable(doc.Body)
	r.head.Fingerprint = checksum(unread)
	switch r.head.url = doc.URL; {
	case IsHTML(contentType):
		r.xhtml = links.MediaType(contentType) != "text/html"
		r.readMarkup(doc.Tokens())
	case Readable(contentType):
		r.readPlain(doc.UTF8())
	default:
		return false
	}
	return true
}

// Head reads a page only as far as its text: enough for Title, Language and NoIndex.
func Head(doc links.Document) Page {
	r := readers.Get().(*reader)
	defer readers.Put(r)
	r.reset()
	r.headOnly = true
	doc.Body, _ = readable(doc.Body)
	r.readMarkup(doc.Tokens())
	return r.head
}

func (r *reader) readPlain(text []byte) {
	for line := range bytes.Lines(text) {
		if len(bytes.TrimSpace(line)) == 0 {
			r.endBlock()
		}
		r.addText(line)
	}
	r.endBlock()
}

// Text is the main text, a block to a line.
func (p Page) Text() string {
	var text strings.Builder
	for i, block := range p.Blocks {
		if i > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(block.Text)
	}
	return text.String()
}

// Empty reports whether the page has no text, image or link.
func (p Page) Empty() bool { return len(p.Blocks)+len(p.Images)+len(p.Links) == 0 }

// nearlyEmpty is the length of text, in bytes, that a "Loading" notice with a site's name stays under.
const nearlyEmpty = 60

// page is made of what was read, given the reader's text and refs as strings.
func (r *reader) page(text, refs string) Page {
	page := r.head
	page.Fingerprint ^= checksum(r.seen)<<1 ^ checksum(r.text) ^ checksum([]byte(page.Title))<<2
	var found [zoneCount]bool
	for _, part := range r.parts {
		found[part.zone] = found[part.zone] || part.kind == textPart || part.kind == imagePart
	}
	least := zoneAside
	for zone := range zoneCount {
		if found[zone] {
			least = zone
		}
	}
	static := 0
	for _, part := range r.parts {
		if part.zone < least {
			continue
		}
		switch part.kind {
		case textPart:
			page.Blocks = append(page.Blocks, Block{text[part.start:part.end], int(part.heading), refs[part.anchor.start:part.anchor.end], part.linked})
			if !part.noscript && part.zone > zoneAside {
				static += part.end - part.start
			}
		case imagePart:
			page.Images = append(page.Images, refs[part.start:part.end])
		case linkPart:
			page.Links = append(page.Links, refs[part.start:part.end])
		}
	}
	// One picture is a page's content, unless it stands where a program is to be mounted.
	awaitsScript := len(page.Images) == 0 && (static == 0 || r.emptyMount) || len(page.Images) == 1 && r.emptyApp
	page.NeedsScripts = r.scripted && !r.leadsOn && static < nearlyEmpty && awaitsScript
	return page
}

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// checksum is stored, so it must never change. Two CRCs are faster than any 64-bit hash in the standard library.
func checksum(data []byte) uint64 {
	return uint64(crc32.Checksum(data, castagnoli()))<<32 | uint64(crc32.ChecksumIEEE(data))
}
