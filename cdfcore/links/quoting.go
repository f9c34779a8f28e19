package links

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// quoting is how a value is escaped where it stands.
type quoting uint8

const (
	unquoted quoting = iota
	doubleQuoted
	singleQuoted
	bareAttribute
	elementText
	cssToken
)

// mustEscape has, for each byte, one bit for every quoting in which it cannot stand as it is.
var mustEscape = func() (table [256]uint8) {
	for q, special := range map[quoting]string{
		doubleQuoted:  `&<"`,
		singleQuoted:  `&<'`,
		bareAttribute: "&<>\"' \t\n\f\r",
		elementText:   "&<>",
		cssToken:      "\\<>\"'() \t\n\f\r",
	} {
		for c := range table {
			if c >= utf8.RuneSelf || strings.IndexByte(special, byte(c)) >= 0 {
				table[c] |= 1 << q
			}
		}
	}
	return table
}()

// append writes only ASCII, which is right in whatever encoding the document has.
func (q quoting) append(out []byte, value string) []byte {
	if q == bareAttribute && value == "" {
		return append(out, `""`...)
	}
	copied := 0
	for i := 0; i < len(value); i++ {
		if mustEscape[value[i]]&(1<<q) == 0 {
			continue
		}
		r, size := utf8.DecodeRuneInString(value[i:])
		out = append(out, value[copied:i]...)
		switch {
		case q == cssToken:
			out = append(strconv.AppendInt(append(out, '\\'), int64(r), 16), ' ')
		case r == '&':
			out = append(out, "&amp;"...)
		case r == '"':
			out = append(out, "&quot;"...)
		default:
			out = append(strconv.AppendInt(append(out, "&#"...), int64(r), 10), ';')
		}
		copied = i + size
		i = copied - 1
	}
	return append(out, value[copied:]...)
}

func (q quoting) undo(value []byte) []byte {
	switch q {
	case unquoted:
		return value
	case cssToken:
		return unescape(value, '\\', cssEscape)
	}
	return unescape(value, '&', characterReference)
}

// unescape replaces what decode makes of each escape, which starts with the marker.
func unescape(value []byte, marker byte, decode func([]byte) (text string, size int)) []byte {
	var out []byte
	for {
		i := bytes.IndexByte(value, marker)
		if i < 0 && out == nil {
			return value
		} else if i < 0 {
			return append(out, value...)
		}
		if out == nil {
			out = make([]byte, 0, len(value))
		}
		text, size := decode(value[i:])
		out = append(append(out, value[:i]...), text...)
		value = value[i+size:]
	}
}

// characterReference follows the rule for attributes, in which "?a=1&copy=2" holds no reference.
func characterReference(value []byte) (text string, size int) {
	if bytes.HasPrefix(value, []byte("&amp;")) {
		return "&", len("&amp;")
	}
	numeric := len(value) > 1 && value[1] == '#'
	size = 1
	if numeric {
		size++
	}
	for size < len(value) && (isLetter(value[size]) || isDigit(value[size])) {
		size++
	}
	if size < len(value) && value[size] == ';' {
		size++
	} else if size < len(value) && value[size] == '=' && !numeric {
		return "&", 1
	}
	text = html.UnescapeString(string(value[:size]))
	if onlyPrefixMatched := len(text) > 1 && text[len(text)-1] == value[size-1]; onlyPrefixMatched && !numeric {
		return "&", 1
	}
	return text, size
}

func cssEscape(value []byte) (text string, size int) {
	size = 1
	for size < min(len(value), 7) && (isDigit(value[size]) || value[size]|0x20 >= 'a' && value[size]|0x20 <= 'f') {
		size++
	}
	if size == 1 {
		if skipped := lineBreak(value[1:]); skipped > 0 || len(value) == 1 {
			return "", 1 + skipped
		}
		return string(value[1:2]), 2
	}
	code, _ := strconv.ParseInt(string(value[1:size]), 16, 32)
	if code == 0 {
		code = utf8.RuneError
	}
	if size < len(value) && isSpace(value[size]) {
		size += max(1, lineBreak(value[size:]))
	}
	return string(rune(code)), size
}

// lineBreak is the length of the line break that the text starts with.
func lineBreak(text []byte) int {
	switch {
	case bytes.HasPrefix(text, []byte("\r\n")):
		return 2
	case len(text) > 0 && (text[0] == '\n' || text[0] == '\r' || text[0] == '\f'):
		return 1
	}
	return 0
}
