package api

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Sentence gives a Go error's text its full stop and, unless it starts with an address or a file's name, its capital.
func Sentence(text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	if firstWord, _, _ := strings.Cut(text, " "); !strings.ContainsAny(firstWord, "./") {
		first, size := utf8.DecodeRuneInString(text)
		text = string(unicode.ToUpper(first)) + text[size:]
	}
	if !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "?") {
		text += "."
	}
	return text
}
