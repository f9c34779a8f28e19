package links

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// Classes of byte, as bits, so that each inner loop is one look-up.
const (
	space uint8 = 1 << iota
	endsTagName
	endsAttributeName
	endsBareValue
	cssSyntax
)

var classes = func() (table [256]uint8) {
	const spaces = " \t\n\f\r"
	for class, members := range map[uint8]string{
		space:             spaces,
		endsTagName:       spaces + "/>",
		endsAttributeName: spaces + "/>=",
		endsBareValue:     spaces + ">",
		cssSyntax:         `/"'\()@;{`,
	} {
		for _, c := range members {
			table[c] |= class
		}
	}
	return table
}()

func isSpace(c byte) bool  { return classes[c]&space != 0 }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }

func isASCII[T string | []byte](text T) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func skipSpace(text []byte, i int) int {
	for i < len(text) && isSpace(text[i]) {
		i++
	}
	return i
}

// skipTo is the position of the next byte of the class, or the end.
func skipTo(text []byte, i int, class uint8) int {
	for i < len(text) && classes[text[i]]&class == 0 {
		i++
	}
	return i
}

// indexFrom is the position of the next c, or the end. In markup that is mostly near, where eight bytes
// at a time are quicker than a call.
func indexFrom(text []byte, i int, c byte) int {
	const ones, near = 0x0101010101010101, 32
	for end := min(i+near, len(text)); i+8 <= end; i += 8 {
		word := binary.LittleEndian.Uint64(text[i:]) ^ ones*uint64(c)
		if zeros := (word - ones) &^ word & (ones << 7); zeros != 0 {
			return i + bits.TrailingZeros64(zeros)/8
		}
	}
	if n := bytes.IndexByte(text[i:], c); n >= 0 {
		return i + n
	}
	return len(text)
}

// classStart opens the commonest attribute.
const classStart = ` class="`

// hasAt is wordAt for text that is nearly always written in one way.
func hasAt(text []byte, i int, exactly string) bool {
	return len(text)-i >= len(exactly) && string(text[i:i+len(exactly)]) == exactly
}

// skipPast is the position after the next closer, or the end.
func skipPast(text []byte, i int, closer string) int {
	if n := bytes.Index(text[i:], []byte(closer)); n >= 0 {
		return i + n + len(closer)
	}
	return len(text)
}

// wordAt reports whether a lower-case word stands at i, in any case.
func wordAt(text []byte, i int, word string) bool {
	if i < 0 || len(text)-i < len(word) {
		return false
	}
	for n := range len(word) {
		if lower(text[i+n]) != word[n] {
			return false
		}
	}
	return true
}

func lower(c byte) byte {
	if c >= 'A' && c <= 'Z' {
		return c | 0x20
	}
	return c
}
