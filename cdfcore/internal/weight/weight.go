// Package weight says what a text costs a channel, which is stored and sent as JSON.
package weight

import "strings"

// long is the size from which a text is a burden by itself, as every encoder holds it whole, and more than once.
const long = 256 << 10

// Of is the size of a text as a JSON string, or four times that for a long one.
func Of(text string) int {
	size := len(text)
	for _, escaped := range [...]string{`"`, `\`, "\n", "\t"} {
		size += strings.Count(text, escaped)
	}
	if size > long {
		return 4 * size
	}
	return size
}
