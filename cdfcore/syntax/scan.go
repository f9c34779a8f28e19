package syntax

import (
	"math/bits"
	"strings"
)

// Most of a file is plain text, which these scans cross eight bytes at a time. That matters most
// under wasm, where each turn of a loop is dear.

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

func eightBytes(text string, at int) uint64 {
	b := text[at : at+8]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// below sets the high bit of the first byte that is less than the limit, and of none before it.
func below(word, limit uint64) uint64 { return (word - limit*eachByte) &^ word & highBits }

func firstMarked(marks uint64) int { return bits.TrailingZeros64(marks) / 8 }

// findMarkup is the offset of the first "&", "<" or control character from at on, or the text's length.
func findMarkup(text string, at int) int {
	for at+8 <= len(text) {
		word := eightBytes(text, at)
		marks := below(word, ' ') | below(word^'&'*eachByte, 1) | below(word^'<'*eachByte, 1)
		if marks == 0 {
			at += 8
		} else if at += firstMarked(marks); isSpace(text[at]) {
			at++
		} else {
			return at
		}
	}
	return find(text, at, markupByte)
}

// plainValueEnd is the offset of the double quote that closes a value, if nothing before it needs a
// closer look. Otherwise it is -1.
func plainValueEnd(text string, at int) int {
	for ; at+8 <= len(text); at += 8 {
		word := eightBytes(text, at)
		// One bit tells '"' from "&", and one "<" from ">".
		marks := below(word, ' ') | below((word|4*eachByte)^'&'*eachByte, 1) | below((word|2*eachByte)^'>'*eachByte, 1)
		if marks == 0 {
			continue
		}
		if at += firstMarked(marks); text[at] == '"' && endsValue(text, at+1) {
			return at
		}
		break
	}
	return -1
}

// findBelowSpace is the offset of the first tab, line ending or control character from at on, or the text's length.
func findBelowSpace(text string, at int) int {
	for ; at+8 <= len(text); at += 8 {
		if marks := below(eightBytes(text, at), ' '); marks != 0 {
			return at + firstMarked(marks)
		}
	}
	for at < len(text) && text[at] >= ' ' {
		at++
	}
	return at
}

// findLooseSpace is the offset of the first white space, from at on, that is more than one plain
// space, or the text's length. The text must not end in white space.
func findLooseSpace(text string, at int) int {
	for ; at+9 <= len(text); at += 8 {
		word := eightBytes(text, at)
		if below(word, ' ')|below((word^' '*eachByte)|(eightBytes(text, at+1)^' '*eachByte), 1) != 0 {
			break
		}
	}
	for ; at < len(text); at++ {
		if c := text[at]; c <= ' ' && isSpace(c) && (c != ' ' || text[at+1] == ' ') {
			return at
		}
	}
	return at
}

// Collapse trims white space and turns each run of it into one space.
func Collapse(text string) string {
	start := skip(text, 0, spaceByte)
	text = text[start:trimEnd(text, start, len(text))]
	end := findLooseSpace(text, 0)
	if end == len(text) {
		return text
	}
	var joined strings.Builder
	joined.Grow(len(text))
	for start = 0; end < len(text); end = findLooseSpace(text, start) {
		joined.WriteString(text[start:trimEnd(text, start, end)])
		joined.WriteByte(' ')
		start = skip(text, end, spaceByte)
	}
	joined.WriteString(text[start:])
	return joined.String()
}
