package syntax

import (
	"io"
	"iter"
	"unicode/utf8"
)

// WriteEscaped writes what Escape gives, a piece at a time, since a text can grow sixfold.
func WriteEscaped(w io.StringWriter, text string) {
	for piece := range Pieces(text) {
		_, _ = w.WriteString(Escape(piece)) // A writer that can fail must keep its error, as bufio does.
	}
}

// Pieces splits a text between characters, about every 16 KiB.
func Pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			end := min(len(rest), 16<<10)
			for end < len(rest) && !utf8.RuneStart(rest[end]) {
				end++
			}
			if !yield(rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}
