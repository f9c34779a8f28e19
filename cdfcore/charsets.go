//go:build !utf8only

package cdfcore

import (
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// standardName is "" for a label that names no encoding.
func standardName(label string) string {
	codec, err := htmlindex.Get(label)
	if err != nil || codec == encoding.Replacement {
		return ""
	}
	name, _ := htmlindex.Name(codec)
	return name
}

func codecFor(name string) (encoding.Encoding, error) { return htmlindex.Get(name) }
