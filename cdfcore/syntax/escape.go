package syntax

import (
	"io"
	"unicode/utf8"
)

// WriteEscaped writes what Escape gives, a piece at a time, since a text can grow sixfold.
func WriteEscaped(w io.StringWriter, text string) {
	const piece = 16 << 10
	for text != "" {
		end := min(len(text), piece)
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		_, _ = w.WriteString(Escape(text[:end])) // A writer that can fail must keep its error, as bufio does.
		text = text[end:]
	}
}
