package snapshot

import (
	"iter"
	"strings"
)

// Header is a block of HTTP headers, one "name: value\n" line each, with names in lower case.
// It is a single string because that is cheap to store and to pass between JavaScript and Go.
type Header string

// With returns the block with one more line. Line breaks in the value become spaces.
func (h Header) With(name, value string) Header {
	value = strings.ReplaceAll(strings.ReplaceAll(value, "\r", " "), "\n", " ")
	return Header(string(h) + strings.ToLower(name) + ": " + value + "\n")
}

// All yields each name and value in order.
func (h Header) All() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for line := range strings.Lines(string(h)) {
			name, value, ok := strings.Cut(line, ":")
			if ok && !yield(name, strings.TrimSpace(value)) {
				return
			}
		}
	}
}

// Get returns the first value of the header with that lower-case name, or "".
func (h Header) Get(name string) string {
	for found, value := range h.All() {
		if found == name {
			return value
		}
	}
	return ""
}
