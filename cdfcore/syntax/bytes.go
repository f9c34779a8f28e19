package syntax

import "strings"

const (
	spaceByte = 1 << iota
	nameStartByte
	nameByte
	controlByte
	// markupByte marks the bytes that keep a value or text from being used as it stands.
	markupByte
)

var classes = func() (table [256]uint8) {
	for c := range table {
		switch {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			table[c] = spaceByte
		case c < ' ':
			table[c] = controlByte | markupByte
		case c == '&' || c == '<':
			table[c] = markupByte
		case c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_':
			table[c] = nameStartByte | nameByte
		case c >= '0' && c <= '9' || c == '-' || c == '.' || c == ':':
			table[c] = nameByte
		}
	}
	return table
}()

func isSpace(c byte) bool     { return classes[c]&spaceByte != 0 }
func isNameStart(c byte) bool { return classes[c]&nameStartByte != 0 }

// skip is the offset of the first byte from at on that is not in the class.
func skip(text string, at int, class uint8) int {
	for at < len(text) && classes[text[at]]&class != 0 {
		at++
	}
	return at
}

// find is the offset of the first byte from at on that is in the class, or the text's length.
func find(text string, at int, class uint8) int {
	for at < len(text) && classes[text[at]]&class == 0 {
		at++
	}
	return at
}

// findByte is the offset of the first c from at on, or the text's length.
func findByte(text string, at int, c byte) int {
	if i := strings.IndexByte(text[at:], c); i >= 0 {
		return at + i
	}
	return len(text)
}

// trimEnd moves end back over white space, but not past start.
func trimEnd(text string, start, end int) int {
	for end > start && isSpace(text[end-1]) {
		end--
	}
	return end
}

// nameAt is the name that starts at the offset, or "".
func nameAt(text string, at int) string {
	if at >= len(text) || !isNameStart(text[at]) {
		return ""
	}
	return text[at:skip(text, at, nameByte)]
}

// tagAt is the name of the start or end tag whose "<" is at the offset, or "" if there is no tag.
func tagAt(text string, at int) (name string, isEnd bool) {
	if at+1 < len(text) && text[at+1] == '/' {
		return nameAt(text, at+2), true
	}
	return nameAt(text, at+1), false
}

func isControl(r rune) bool { return r < ' ' && classes[r]&controlByte != 0 }

func withoutControls(text string) string {
	if find(text, 0, controlByte) == len(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return -1
		}
		return r
	}, text)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// UnifyLineEnds turns every kind of line ending into "\n".
func UnifyLineEnds(text string) string { return lineEnds.Replace(text) }
