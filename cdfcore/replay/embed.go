package replay

import (
	"encoding/base64"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/core/locate"
)

const (
	maxEmbeddedFile = 4 << 20
	// maxEmbedded is what one page or style sheet may grow by, and read to do so.
	maxEmbedded = 16 << 20
)

// embeddedType is empty unless a page could use the file in a way that fails on disk. Masks need
// transparency, which rules out photographs.
func embeddedType(file *snapshot.File) string {
	switch mediaType := links.MediaType(file.ContentType); {
	case file.Body.Length > maxEmbeddedFile:
	case mediaType == "image/svg+xml", mediaType == "image/png", mediaType == "image/webp", mediaType == "image/gif":
		return mediaType
	case mediaType == "text/vtt", strings.HasSuffix(file.URL, ".vtt"):
		return "text/vtt"
	}
	return ""
}

// saving maps the links of one file in a folder. What browsers load over HTTP and refuse from disk,
// it writes into the file.
type saving struct {
	*Layout
	name    string
	spent   int
	sprites []*sprite
}

func (s *saving) link(link links.Link) string {
	if link.Use == links.Guarded || link.Use == links.Symbol {
		if embedded, ok := s.embed(link); ok {
			return embedded
		}
	}
	return s.target(s.name, link)
}

func (s *saving) embed(link links.Link) (target string, ok bool) {
	key, fragment, stored := locate.Follow(link.URL, s.lookup)
	file := s.places[key].file
	switch {
	case stored && s.places[key].name == s.name && fragment != "":
		return "#" + fragment, true
	case !stored || file == nil:
		return "", false
	case link.Use == links.Symbol:
		return s.symbol(file, fragment)
	}
	body, ok := s.load(file)
	if fragment != "" {
		fragment = "#" + fragment
	}
	return "data:" + embeddedType(file) + ";base64," + base64.StdEncoding.EncodeToString(body) + fragment, ok
}

// load leaves a failure to be reported when the file itself is saved.
func (s *saving) load(file *snapshot.File) (body []byte, ok bool) {
	if s.spent += file.Body.Length; s.Load == nil || s.spent > maxEmbedded {
		return nil, false
	}
	body, err := s.Load(file)
	return body, err == nil
}
