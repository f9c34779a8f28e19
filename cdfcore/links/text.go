package links

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const (
	byteOrderMark = "\uFEFF"
	escape        = 0x1B
)

// text is a document in a form that can be scanned byte by byte. Most encodings allow that as they
// are, and then only URLs with bytes outside ASCII are ever decoded.
type text struct {
	body   []byte
	format format
	// charset is the encoding's standard name, or empty if nothing names one.
	charset  string
	encoding encoding.Encoding
	// transcoded is set when the body had to be turned into UTF-8 as a whole.
	transcoded bool
}

func open(doc Document) *text {
	t := &text{body: doc.Body, format: formatOf(doc.Type())}
	switch head := string(doc.Body[:min(len(doc.Body), 4)]); {
	case strings.HasPrefix(head, byteOrderMark):
		t.setCharset("utf-8")
	case strings.HasPrefix(head, "\xFF\xFE"), head == "<\x00?\x00":
		t.setCharset("utf-16le")
	case strings.HasPrefix(head, "\xFE\xFF"), head == "\x00<\x00?":
		t.setCharset("utf-16be")
	default:
		t.setCharset(Charset(doc.ContentType))
	}
	return t
}

func (t *text) setCharset(label string) {
	if label == "" {
		return
	}
	if found, err := htmlindex.Get(label); err == nil {
		t.encoding = found
		t.charset, _ = htmlindex.Name(found)
	}
}

func (t *text) isUTF16() bool { return strings.HasPrefix(t.charset, "utf-16") }

// scan finds the URLs and, if inert is set, also the edits that keep the page from running.
func (t *text) scan(inert bool) (p page) {
	if t.format == formatNone {
		return page{}
	}
	// In these encodings, the bytes of "<" and of quotes also occur inside other characters.
	if t.isUTF16() || t.charset == "iso-2022-jp" {
		t.body, _ = t.encoding.NewDecoder().Bytes(t.body)
		t.transcoded = true
	}
	shifts := inert && bytes.IndexByte(t.body, escape) >= 0
	original := t.body
	if shifts && !t.transcoded {
		// A browser that took the page for ISO-2022-JP would find other tags in it.
		t.body = bytes.ReplaceAll(t.body, []byte{escape}, []byte{escape - 1})
	}
	var declared string
	if t.format == formatCSS {
		if rest, ok := bytes.CutPrefix(t.body, []byte(`@charset "`)); ok {
			declared = string(rest[:indexFrom(rest, 0, '"')])
		}
		p.spots = []spot{{end: len(t.body), content: styleRules}}
	} else {
		p, declared = scanMarkup(t.body, t.format == formatXML, inert)
	}
	if t.charset != "" {
		return p
	}
	if declared == "" && bytes.Contains(original, []byte("\x1b$B")) {
		declared = "iso-2022-jp" // as browsers guess
	}
	if t.setCharset(declared); t.isUTF16() {
		// The declaration was readable as ASCII, so it is wrong.
		t.setCharset("utf-8")
	} else if t.charset == "iso-2022-jp" {
		t.body = original
		return t.scan(inert)
	}
	return p
}

// decode turns a piece of the body into UTF-8.
func (t *text) decode(piece []byte) []byte {
	if t.transcoded || isASCII(piece) || (t.charset == "" || t.charset == "utf-8") && utf8.Valid(piece) {
		return piece
	}
	from := t.encoding
	if from == nil {
		from = charmap.Windows1252
	}
	// Growing as needed would leave twice the result behind as garbage.
	size := len(piece)
	for _, c := range piece {
		size += 2 * int(c>>7)
	}
	decoded, _, _ := transform.Append(from.NewDecoder(), make([]byte, 0, size), piece)
	return decoded
}

// encodeQuery escapes a URL's query in the page's own encoding, as browsers do. Its other parts
// are always UTF-8.
func (t *text) encodeQuery(ref string) string {
	if t.charset == "" || strings.HasPrefix(t.charset, "utf-") || isASCII(ref) {
		return ref
	}
	address := weburl.StripFragment(ref)
	path, query, hasQuery := strings.Cut(address, "?")
	if !hasQuery {
		return ref
	}
	out := []byte(path + "?")
	encoder := t.encoding.NewEncoder()
	for _, r := range query {
		encoded, err := encoder.String(string(r))
		if err != nil {
			out = fmt.Appendf(out, "%%26%%23%d%%3B", r)
			continue
		}
		for _, c := range []byte(encoded) {
			if c >= utf8.RuneSelf || c == '#' {
				out = fmt.Appendf(out, "%%%02X", c)
			} else {
				out = append(out, c)
			}
		}
	}
	return string(out) + ref[len(address):]
}

// scanCSS allows for encodings in which the second byte of a character can be a backslash.
func (t *text) scanCSS(css []byte, decoded bool) []spot {
	shiftJIS := t.charset == "shift_jis"
	if decoded || !shiftJIS && t.charset != "big5" && !strings.HasPrefix(t.charset, "gb") {
		return scanCSS(css)
	}
	masked := slices.Clone(css)
	for i := 0; i+1 < len(masked); i++ {
		halfWidthKana := shiftJIS && masked[i] >= 0xA0 && masked[i] < 0xE0
		if masked[i] > 0x80 && !halfWidthKana && masked[i+1] >= '@' {
			i++
			masked[i] = 0x80
		}
	}
	return scanCSS(masked)
}

// restore puts a rewritten body back in the encoding that the document came in.
func (t *text) restore(body []byte) []byte {
	if t.transcoded {
		body, _ = encoding.HTMLEscapeUnsupported(t.encoding.NewEncoder()).Bytes(body)
	}
	return body
}

// endWith puts markup last in a page, and in XML last inside its root.
func (t *text) endWith(body []byte, markup string) []byte {
	end := len(body)
	if t.format == formatXML {
		end = bytes.LastIndex(body, []byte("</"))
	}
	if end < 0 || markup == "" {
		return body
	}
	return slices.Insert(body, end, []byte(markup)...)
}

// standalone writes into a body what its headers would have said, in place if it can.
func (t *text) standalone(whole, doctype []byte, policy string) []byte {
	body, marked := bytes.CutPrefix(whole, []byte(byteOrderMark))
	var head []byte
	charset := t.charset
	if marked || t.transcoded {
		head, charset = []byte(byteOrderMark), "utf-8"
	}
	switch {
	case t.format == formatHTML:
		// Coming first, these cannot be swallowed by anything that the page has left open. The
		// repeated DOCTYPE keeps the page out of quirks mode.
		head = append(head, doctype...)
		if charset != "" {
			head = fmt.Appendf(head, `<meta charset="%s">`, charset)
		}
		head = append(head, policyTag(policy)...)
	case charset == "":
	case t.format == formatCSS && head == nil && !isASCII(body):
		head = fmt.Appendf(head, `@charset "%s";`, charset)
	case t.format == formatXML && (head != nil || !isASCII(body)):
		if tagAt(body, 0, "<?xml") {
			body = body[skipPast(body, 0, "?>"):]
		}
		head = fmt.Appendf(head, `<?xml version="1.0" encoding="%s"?>`, charset)
	}
	return slices.Replace(whole, 0, len(whole)-len(body), head...)
}

func policyTag(policy string) string {
	if policy == "" {
		return ""
	}
	return `<meta http-equiv="Content-Security-Policy" content="` + string(doubleQuoted.append(nil, policy)) + `"/>`
}
