package syntax

import (
	"encoding/xml"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const (
	commentOpen, commentClose = "<!--", "-->"
	cdataOpen, cdataClose     = "<![CDATA[", "]]>"
)

// piece is a run of an element's text or an attribute's value.
type piece struct {
	Span
	// meaning is the text that it stands for, and correct is how to write it without the fault.
	meaning, correct string
	fault            ProblemKind
}

// pieces splits the span at everything that is not plain text.
func pieces(text string, span Span, inValue bool) iter.Seq[piece] {
	text = text[:span.End]
	return func(yield func(piece) bool) {
		for at := span.Start; at < len(text); {
			next := pieceAt(text, at, inValue)
			if !yield(next) {
				return
			}
			at = next.End
		}
	}
}

func pieceAt(text string, at int, inValue bool) piece {
	switch c := text[at]; {
	case c == '&':
		return referenceAt(text, at, inValue)
	case c == '<':
		if end, _ := sectionEnd(text, at); end > at && !inValue {
			section := piece{Span: Span{at, end}, correct: text[at:end]}
			if inner, ok := strings.CutPrefix(section.correct, cdataOpen); ok {
				section.meaning = withoutControls(strings.TrimSuffix(inner, cdataClose))
			}
			return section
		}
		return piece{Span: Span{at, at + 1}, meaning: "<", correct: "&lt;", fault: BareLessThan}
	case classes[c]&controlByte != 0:
		return piece{Span: Span{at, skip(text, at, controlByte)}, fault: ControlCharacter}
	}
	end := findMarkup(text, at)
	return piece{Span: Span{at, end}, meaning: text[at:end], correct: text[at:end]}
}

// sectionEnd is the end of the comment or CDATA section that starts at the offset, or the offset
// itself if none does. One that is not closed runs to the end of the text.
func sectionEnd(text string, at int) (end int, closed bool) {
	for _, marks := range [][2]string{{commentOpen, commentClose}, {cdataOpen, cdataClose}} {
		if strings.HasPrefix(text[at:], marks[0]) {
			inner := at + len(marks[0])
			if length := strings.Index(text[inner:], marks[1]); length >= 0 {
				return inner + length + len(marks[1]), true
			}
			return len(text), false
		}
	}
	return at, true
}

func xmlEntity(name string) string {
	switch name {
	case "amp", "AMP":
		return "&"
	case "lt", "LT":
		return "<"
	case "gt", "GT":
		return ">"
	case "quot", "QUOT":
		return `"`
	case "apos":
		return "'"
	}
	return ""
}

func referenceAt(text string, at int, inValue bool) piece {
	bare := piece{Span: Span{at, at + 1}, meaning: "&", correct: "&amp;", fault: BareAmpersand}
	if inValue {
		bare.fault = BareAmpersandInValue
	}
	char, end := numberAt(text, at)
	numeric := end > at
	var reference piece
	if numeric {
		reference.meaning = string(char)
	} else {
		for end = at + 1; end < len(text) && isAlphanumeric(text[end]); end++ {
		}
		if reference.meaning = xmlEntity(text[at+1 : end]); reference.meaning == "" {
			reference.meaning, reference.fault = xml.HTMLEntity[text[at+1:end]], HTMLEntity
		}
		char, _ = utf8.DecodeRuneInString(reference.meaning)
	}
	terminated := end < len(text) && text[end] == ';'
	switch {
	case reference.meaning == "" && terminated && end > at+1:
		bare.fault = UnknownEntity
		return bare
	// A value may be a URL, where ?a=1&copy=2 must survive. In text, only the names that browsers
	// have always taken without a semicolon are taken so.
	case reference.meaning == "" || !terminated && !numeric && (inValue || char > 0xFF || strings.HasPrefix(text[end:], "=")):
		return bare
	case terminated:
		end++
		reference.correct = text[at:end]
	default:
		reference.correct, reference.fault = text[at:end]+";", MissingSemicolon
	}
	if isControl(char) {
		reference = piece{fault: ControlCharacter}
	}
	reference.Span = Span{at, end}
	return reference
}

func isAlphanumeric(c byte) bool { return c-'0' <= 9 || c|0x20-'a' < 26 }

// numberAt reads a numeric reference up to its last digit. If there is none, end is the offset itself.
func numberAt(text string, at int) (char rune, end int) {
	if !strings.HasPrefix(text[at:], "&#") {
		return 0, at
	}
	start, base := at+2, 10
	if start < len(text) && text[start]|0x20 == 'x' {
		start, base = start+1, 16
	}
	for end = start; end < len(text) && (text[end]-'0' <= 9 || base == 16 && text[end]|0x20-'a' < 6); {
		end++
	}
	number, err := strconv.ParseInt(text[start:end], base, 32)
	switch {
	case err != nil || !utf8.ValidRune(rune(number)):
		return 0, at
	case number >= 0x80 && number <= 0x9F:
		// Windows authors meant their own code page, and browsers have always obliged.
		return charmap.Windows1252.DecodeByte(byte(number)), end
	}
	return rune(number), end
}

// decode reports the faults in a span of text, and gives what the text means.
func (p *parser) decode(span Span, inValue bool) string {
	return p.decodeFrom(findMarkup(p.text[:span.End], span.Start), span, inValue)
}

// decodeFrom is decode for a caller who knows where the first markup is.
func (p *parser) decodeFrom(markup int, span Span, inValue bool) string {
	text, at := p.text[:span.End], span.Start
	if markup >= len(text) {
		return text[at:]
	}
	var meaning strings.Builder
	meaning.Grow(len(text) - at)
	for ; markup < len(text); markup = findMarkup(text, at) {
		piece := pieceAt(text, markup, inValue)
		meaning.WriteString(text[at:markup])
		meaning.WriteString(piece.meaning)
		if at = piece.End; piece.fault != 0 {
			p.reportPiece(piece)
		}
	}
	meaning.WriteString(text[at:])
	return meaning.String()
}

func (p *parser) reportPiece(piece piece) {
	switch piece.fault {
	case UnknownEntity:
		whole := Span{piece.Start, findByte(p.text, piece.Start, ';') + 1}
		p.report(UnknownEntity, whole, p.tree.Slice(whole))
	case HTMLEntity:
		char, _ := utf8.DecodeRuneInString(piece.meaning)
		p.report(HTMLEntity, piece.Span, piece.correct, Replace(piece.Span, "&#"+strconv.Itoa(int(char))+";"))
	default:
		p.report(piece.fault, piece.Span, p.tree.Slice(piece.Span), Replace(piece.Span, piece.correct))
	}
}
