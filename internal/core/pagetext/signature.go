package pagetext

import (
	"encoding/binary"
	"net/url"
	"slices"
	"strings"
	"unsafe"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// Signature is enough of a page's main text, images and links to compare it with other pages, and with itself later.
type Signature struct {
	// Content is equal for pages whose main text, images and links are.
	Content uint64
	// Answer is also equal for pages that differ only in naming their own path, a time or a request's id.
	Answer uint32
	// Size is the length of the main text in bytes.
	Size uint32
	// Blocks are checksums of the longest blocks, images and links, read as for Answer. Unused places are 0.
	Blocks [8]uint16
}

// SignatureSize is the number of bytes that Append adds.
const SignatureSize = 32

// Append adds the signature's stored form.
func (s Signature) Append(out []byte) []byte {
	out = binary.LittleEndian.AppendUint64(out, s.Content)
	out = binary.LittleEndian.AppendUint32(out, s.Answer)
	out = binary.LittleEndian.AppendUint32(out, s.Size)
	for _, block := range s.Blocks {
		out = binary.LittleEndian.AppendUint16(out, block)
	}
	return out
}

// ParseSignature is the reverse of Append. Too few bytes give the zero Signature.
func ParseSignature(data []byte) (s Signature) {
	if len(data) < SignatureSize {
		return s
	}
	s.Content, s.Answer, s.Size = binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint32(data[8:]), binary.LittleEndian.Uint32(data[12:])
	for i := range s.Blocks {
		s.Blocks[i] = binary.LittleEndian.Uint16(data[16+2*i:])
	}
	return s
}

// Signature sums the page up.
func (p Page) Signature() Signature {
	b := signer{paths: spellings(p.url)}
	for _, block := range p.Blocks {
		b.Size += uint32(len(block.Text))
		b.add(block.Text, len(block.Text))
	}
	// An image says as much as a short sentence, and a link less than any word.
	for _, image := range p.Images {
		b.add(stable(image), 40)
	}
	for _, link := range p.Links {
		b.add(stable(link), 1)
	}
	return b.Signature
}

func stable(ref string) string {
	if strings.ContainsAny(ref, "?;") {
		return Volatile(ref)
	}
	return ref
}

// spellings are the ways in which a page may name its own address.
func spellings(address weburl.URL) []string {
	path := address.Path()
	if path == "/" && address.Query() != "" {
		path = address.RequestURI()
	}
	if path == "/" {
		return []string{address.Origin() + "/", url.QueryEscape(address.Origin() + "/"), "=%2F", "=/", "/"}
	}
	unescaped, _ := url.PathUnescape(path)
	return slices.Compact(slices.DeleteFunc([]string{path, unescaped, url.QueryEscape(path)}, func(s string) bool { return s == "" }))
}

// names reports whether a text has the path, and not only the start of a longer one.
func names(text, path string) bool {
	for from := 0; ; {
		i := strings.Index(text[from:], path)
		if i < 0 {
			return false
		}
		start := from + i
		from = start + len(path)
		goesOn := from < len(text) && (text[from]|0x20-'a' < 26 || text[from]-'0' < 10 || strings.IndexByte("-_/%", text[from]) >= 0)
		if !goesOn && (path != "/" || start == 0 || strings.IndexByte(` "'(`, text[start-1]) >= 0) {
			return true
		}
	}
}

type signer struct {
	Signature
	paths   []string
	weights [len(Signature{}.Blocks)]int
	buffer  []byte
}

func (b *signer) add(text string, weight int) {
	sum := checksum(unsafe.Slice(unsafe.StringData(text), len(text)))
	b.Content = b.Content*1099511628211 + sum
	if b.mayVary(text) {
		b.buffer = b.buffer[:0]
		for word := range strings.SplitSeq(text, " ") {
			if !b.mayVary(word) {
				b.buffer = append(append(b.buffer, word...), ' ')
			}
		}
		if len(b.buffer) == 0 {
			return
		}
		b.buffer = b.buffer[:len(b.buffer)-1]
		sum, weight = checksum(b.buffer), min(weight, len(b.buffer))
	}
	b.Answer = b.Answer*16777619 + uint32(sum)
	short := max(uint16(sum>>32), 1)
	if weight <= b.weights[len(b.weights)-1] || slices.Contains(b.Blocks[:], short) {
		return
	}
	at := slices.IndexFunc(b.weights[:], func(other int) bool { return other < weight })
	copy(b.weights[at+1:], b.weights[at:])
	copy(b.Blocks[at+1:], b.Blocks[at:])
	b.weights[at], b.Blocks[at] = weight, short
}

// mayVary reports whether text names the page's path, or has a word like a time or a request's id.
// A small number, as in "Chapter 12", and a file's name, as in "img/20240301.jpg", tell pages apart.
func (b *signer) mayVary(text string) bool {
	if slices.ContainsFunc(b.paths, func(path string) bool { return names(text, path) }) {
		return true
	}
	for i := 0; i < len(text); i++ {
		if text[i]-'0' > 9 {
			continue
		}
		start, end := strings.LastIndexByte(text[:i], ' ')+1, i
		digits := 0
		for ; end < len(text) && text[end] != ' '; end++ {
			if text[end]-'0' <= 9 {
				digits++
			}
		}
		word := strings.TrimRight(text[start:end], ".,;)")
		isFile := strings.Contains(word, "/") && strings.Contains(word, ".") || len(word) > 4 && word[len(word)-1] > '9' && strings.Contains(word[len(word)-5:], ".") && word[len(word)-2] > '9'
		if !isFile && (digits >= 6 || digits >= 3 && strings.Contains(word, ":") || digits >= 2 && len(word) >= 12 || isHex(word)) {
			return true
		}
		i = end
	}
	return false
}

func isHex(word string) bool {
	return len(word) >= 8 && strings.Trim(word, "0123456789abcdefABCDEF-") == ""
}

// Kept is the share of the page's longest blocks that are also among another's: high after an edit
// or a redesign, and 0 when the page has lost its content. A page that had none has kept it all.
func (s Signature) Kept(in Signature) float64 {
	had, kept := 0, 0
	for _, block := range s.Blocks {
		if block != 0 {
			had++
			if slices.Contains(in.Blocks[:], block) {
				kept++
			}
		}
	}
	if had == 0 {
		return 1
	}
	return float64(kept) / float64(had)
}

// Template learns which blocks a site repeats on its pages. The zero value is ready.
type Template struct {
	pages  int
	counts map[uint16]int
}

// Add counts a page.
func (t *Template) Add(s Signature) {
	if t.counts == nil {
		t.counts = map[uint16]int{}
	}
	t.pages++
	for _, block := range s.Blocks {
		t.counts[block]++
	}
}

// Own is a signature without the blocks that at least three pages, and half of all, share.
func (t *Template) Own(s Signature) Signature {
	own := s
	own.Blocks = [len(s.Blocks)]uint16{}
	n := 0
	for _, block := range s.Blocks {
		if count := t.counts[block]; count < 3 || 2*count < t.pages {
			own.Blocks[n] = block
			n++
		}
	}
	return own
}
