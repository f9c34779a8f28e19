//go:build utf8only

package cdfcore

import (
	"errors"
	"strings"

	"golang.org/x/text/encoding"
)

// The character tables weigh 0.4 MB after gzip. The previewer is built without them: Decode then
// fails for anything but valid UTF-8, and the previewer hands the file to its second module.

func standardName(label string) string { return strings.ToLower(label) }

func codecFor(string) (encoding.Encoding, error) {
	return nil, errors.New("this build reads only UTF-8")
}
