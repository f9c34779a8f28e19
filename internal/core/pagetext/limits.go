package pagetext

import (
	"runtime"

	"github.com/channelbar/channelbar/cdfcore/links"
)

const (
	// Past maxParts, links and images are no longer listed, and blocks are joined up to joinedBytes.
	maxParts    = 80_000
	joinedBytes = 2000
	// maxWasmBytes is how much of a page, as UTF-8, is read where memory is short.
	maxWasmBytes = 5 << 20
)

// readable parts a body into what is read, and the rest.
func readable(body []byte) (start, rest []byte) {
	if runtime.GOARCH != "wasm" {
		return body, nil
	}
	start = links.Start(body, maxWasmBytes)
	return start, body[len(start):]
}

// joinBlock adds the current block to the last one, if the page has too many.
func (r *reader) joinBlock() bool {
	if len(r.parts) < maxParts {
		return false
	}
	last := &r.parts[len(r.parts)-1]
	if last.kind != textPart || last.heading > 0 || last.end-last.start >= joinedBytes {
		r.current.heading = 0
		return false
	}
	last.end, last.zone, last.linked = r.current.end, max(last.zone, r.current.zone), last.linked && r.current.linked
	return true
}
