package feed

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"
)

// maxValues bounds what the parser builds, and leaves each post room for its authors, tags and attachments.
const maxValues = 25 * MaxPosts

var errTooManyValues = errors.New("has more than 500,000 values, which is the limit")

// prepareJSON sets the bodies of posts aside, as prepare does: encoding/json would go over each of
// their bytes three times. It leaves any fault where it is, for the parser to name.
func prepareJSON(text string) (*prepared, error) {
	p := &prepared{}
	var out strings.Builder
	copied, values, key := 0, 0, ""
	for at := 0; at < len(text); {
		start := at + indexOrEnd(text[at:], `"`)
		between := text[at:start]
		if values += strings.Count(between, "{") + strings.Count(between, ","); values > maxValues {
			return nil, errTooManyValues
		}
		at = stringEnd(text, start)
		quoted := text[start:at]
		if (key == `"content_html"` || key == `"content_text"`) && strings.TrimSpace(between) == ":" {
			if body, ok := unquote(quoted); ok {
				out.WriteString(text[copied:start])
				out.WriteString(`"` + asideMark + strconv.Itoa(len(p.bodies)) + `"`)
				p.bodies, copied = append(p.bodies, body), at
			}
		}
		key = quoted
	}
	out.WriteString(text[copied:])
	p.text = out.String()
	return p, nil
}

// stringEnd is the position after the string that opens at start.
func stringEnd(text string, start int) int {
	for at := start + 1; at < len(text); at++ {
		at += indexOrEnd(text[at:], `"`)
		before := at
		for text[before-1] == '\\' {
			before--
		}
		if (at-before)%2 == 0 {
			return min(at+1, len(text))
		}
	}
	return len(text)
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'n': '\n', 'r': '\r', 't': '\t'}

// unquote reads a string that has only the commonest escapes, and leaves the rest to encoding/json.
func unquote(quoted string) (string, bool) {
	if len(quoted) < 2 || !strings.HasSuffix(quoted, `"`) || strings.Contains(quoted, "\n") {
		return "", false
	}
	var text strings.Builder
	text.Grow(len(quoted))
	for rest := quoted[1 : len(quoted)-1]; ; rest = rest[1:] {
		before, after, escaped := strings.Cut(rest, `\`)
		if text.WriteString(before); !escaped {
			return text.String(), true
		}
		if rest = after; rest == "" {
			return "", false
		}
		if char := escapes[rest[0]]; char != 0 {
			text.WriteByte(char)
			continue
		}
		code, err := strconv.ParseUint(rest[1:min(5, len(rest))], 16, 16)
		if rest[0] != 'u' || len(rest) < 5 || err != nil || utf16.IsSurrogate(rune(code)) {
			return "", false
		}
		text.WriteRune(rune(code))
		rest = rest[4:]
	}
}
