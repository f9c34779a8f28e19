package links

import (
	"bytes"
	"strings"
)

// scanCSS finds url(), the strings of @import and image-set(), and nothing in comments or in
// other strings.
func scanCSS(css []byte) (spots []spot) {
	var (
		prelude  bool   // between an at-keyword and its ; or {, where URLs are names and not loads
		imported bool   // the next URL is that of an @import
		depth    int    // of parentheses
		escaped  string // the name of the function that opens next, if it is written with escapes
		declared int    // where the current declaration starts
		imageSet int    // the depth inside the open image-set(), or 0
	)
	add := func(start, end int) {
		if imported {
			spots = append(spots, spot{start: start, end: end, quoting: cssToken, kind: Style})
		} else if !prelude {
			spots = append(spots, spot{start: start, end: end, quoting: cssToken, kind: Asset, use: cssUse(css[declared:start])})
		}
		imported = false
	}
	for i := skipTo(css, 0, cssSyntax); i < len(css); i = skipTo(css, i+1, cssSyntax) {
		switch css[i] {
		case '/':
			if wordAt(css, i, "/*") {
				i = skipPast(css, i+2, "*/") - 1
			}
		case '\\':
			var name string
			if name, i = escapedCSSName(css, i); wordAt(css, i+1, "(") {
				escaped = name
			}
			imported = imported || name == "@import"
		case '@':
			prelude, imported = depth == 0, wordAt(css, i, "@import")
		case ';', '{':
			prelude, imported, depth, imageSet, declared = false, false, 0, 0, i+1
		case '"', '\'':
			end, ok := cssStringEnd(css, i)
			if ok && (imported || imageSet > 0 && imageSet == depth) {
				add(i+1, end)
			}
			i = end
		case ')':
			if depth == imageSet {
				imageSet = 0
			}
			depth = max(0, depth-1)
		case '(':
			depth++
			name := escaped
			escaped = ""
			if wordAt(css, i-len("image-set"), "image-set") || strings.HasSuffix(name, "image-set") {
				imageSet = depth
			} else if name == "url" || wordAt(css, i-3, "url") && (i == 3 || !isLetter(css[i-4]) && css[i-4] != '-') {
				start, end, last, ok := cssURL(css, skipSpace(css, i+1))
				if ok {
					add(start, end)
				}
				i = last
			}
		}
	}
	return spots
}

// escapedCSSName decodes, in lower case, the name in which an escape stands at i, and gives its last byte.
func escapedCSSName(css []byte, i int) (name string, last int) {
	isName := func(c byte) bool { return isLetter(c) || c == '-' || c == '@' }
	start, end := i, i
	for start > 0 && isName(css[start-1]) {
		start--
	}
	for end < len(css) && (isName(css[end]) || css[end] == '\\') {
		size := 1
		if css[end] == '\\' {
			_, size = cssEscape(css[end:])
		}
		end += size
	}
	return strings.ToLower(string(cssToken.undo(css[start:end]))), end - 1
}

// cssUse judges by the start of a declaration what its URL is for. An SVG attribute has no property,
// and a custom one may well feed a mask.
func cssUse(declaration []byte) Use {
	const longest = 256
	property, _, named := bytes.Cut(declaration[:min(len(declaration), longest)], []byte(":"))
	if _, after, commented := bytes.Cut(property, []byte("*/")); commented {
		property = after
	}
	property = bytes.TrimSpace(property)
	if !named {
		return Guarded
	}
	for _, start := range []string{"mask", "-webkit-mask", "shape-outside", "filter", "backdrop-filter", "clip-path", "fill", "stroke", "marker", "--"} {
		if wordAt(property, 0, start) {
			return Guarded
		}
	}
	return Plain
}

// cssStringEnd finds the quote that closes the one at i. A line break makes the string void.
func cssStringEnd(css []byte, i int) (end int, ok bool) {
	for end = i + 1; end < len(css) && css[end] != css[i]; end++ {
		switch css[end] {
		case '\\':
			_, size := cssEscape(css[end:])
			end += size - 1
		case '\n', '\r', '\f':
			return end, false
		}
	}
	return end, true
}

// cssURL reads the argument of url(), and gives the last byte before the closing parenthesis.
func cssURL(css []byte, i int) (start, end, last int, ok bool) {
	if i < len(css) && (css[i] == '"' || css[i] == '\'') {
		end, ok = cssStringEnd(css, i)
		return i + 1, end, end, ok
	}
	end, ok = i, true
	for last = i; last < len(css) && css[last] != ')'; last++ {
		c := css[last]
		if isSpace(c) {
			continue
		}
		ok = ok && end == last && c != '"' && c != '\'' && c != '('
		if c == '\\' {
			_, size := cssEscape(css[last:])
			last += size - 1
		}
		end = last + 1
	}
	return i, end, last - 1, ok
}
