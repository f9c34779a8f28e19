package replay

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

const maxEmbeddedFile = 4 << 20

// embeddable reports whether a page could use the file in a way that fails on disk. Masks need
// transparency, which rules out photographs.
func embeddable(file *snapshot.File) bool {
	switch links.MediaType(file.ContentType) {
	case "image/svg+xml", "image/png", "image/webp", "image/gif", "text/vtt":
		return file.Body.Length <= maxEmbeddedFile
	}
	return strings.HasSuffix(file.URL, ".vtt") && file.Body.Length <= maxEmbeddedFile
}
