package replay

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"html"
	"path"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/locate"
)

// The pages that a folder has besides the copied ones.
const (
	FrontPageName = "index.html"
	NotStoredName = "not-stored.html"
)

// folderPolicy also lets the folder be put on a server.
var folderPolicy = sourcesPolicy("file: 'self'")

// Layout places the files of a snapshot in a folder, and links them to each other by relative paths.
// Once all are added, it is safe for concurrent use.
type Layout struct {
	// Load gives the body of a small file that has to be written into the page that uses it, because
	// browsers will not load it from disk. It may be called from several goroutines.
	Load func(*snapshot.File) ([]byte, error)
	// LinkOut lets a hyperlink to what is not stored keep its live address, for a viewer with no address bar.
	LinkOut bool

	places map[string]place
	digest [sha256.Size]byte
}

type place struct {
	name string
	// file is kept only for redirects and for what may be embedded.
	file *snapshot.File
}

// NewLayout lays out these files of a snapshot.
func NewLayout(files []*snapshot.File) *Layout {
	l := &Layout{places: make(map[string]place, len(files))}
	for _, file := range files {
		l.Add(file)
	}
	return l
}

// Add lays out one more file, for a snapshot too large to list in memory.
func (l *Layout) Add(file *snapshot.File) {
	var here place
	var version string
	switch {
	case file.Redirect != "":
		here, version = place{FileName(file.URL, ""), file}, file.Redirect
	case embeddedType(file) != "":
		here, version = place{FileName(file.URL, file.ContentType), file}, string(file.SHA256[:])
	default:
		here.name = FileName(file.URL, file.ContentType)
	}
	l.places[file.URL] = here
	sum := sha256.Sum256([]byte(here.name + " " + version))
	subtle.XORBytes(l.digest[:], l.digest[:], sum[:])
}

// Name is the file's path in the folder.
func (l *Layout) Name(file *snapshot.File) string { return l.places[file.URL].name }

// Digest is the same for two layouts only if every page comes out the same in both.
func (l *Layout) Digest() string { return hex.EncodeToString(l.digest[:12]) }

// Render gives the bytes to save for a file, using the buffer if that helps. They depend on the
// layout only if the file is Rewritten or a redirect.
func (l *Layout) Render(buffer []byte, file *snapshot.File, body []byte) []byte {
	saving := saving{Layout: l, name: l.places[file.URL].name}
	if file.Redirect != "" {
		url, _ := weburl.Parse(file.Redirect)
		moved := saving.link(links.Link{URL: url, Kind: links.Refresh})
		return ownPage("Moved", folderPolicy, refreshTag("0; url="+moved), `<p><a href="`+html.EscapeString(moved)+`">This page has moved.</a></p>`)
	}
	contentType := savedType(file, saving.name, body)
	if contentType == "" {
		return body
	}
	doc := document(file, body)
	doc.ContentType = contentType
	options := links.Options{Map: saving.link, Ending: saving.ending, Mode: links.Saved, Policy: folderPolicy, Buffer: buffer}
	body = links.Rewrite(doc, options).Body
	if refresh := rewriteRefresh(doc.URL, file.Refresh, saving.link); refresh != "" && links.MediaType(contentType) == "text/html" {
		body = append(body, refreshTag(refresh)...)
	}
	return body
}

// neverSniffed are extensions that browsers know, whose files may well begin with a tag.
var neverSniffed = []string{".txt", ".md", ".bin"}

// savedType is what a browser may take a saved file for, or empty if that is nothing to rewrite.
func savedType(file *snapshot.File, name string, body []byte) string {
	switch {
	case file.ContentType == "":
		return "text/html" // as its name says
	case Rewritten(file):
		return ContentType(file)
	case slices.Contains(neverSniffed, path.Ext(name)):
		return ""
	}
	// Given an extension that it does not know, a browser looks at the content.
	return links.ActiveType(body)
}

func refreshTag(refresh string) string {
	return `<meta http-equiv="refresh" content="` + html.EscapeString(refresh) + `">`
}

// target is what a link becomes in the file of that name.
func (l *Layout) target(from string, link links.Link) string {
	if !link.URL.IsWeb() {
		return foreignTarget(link)
	}
	key, fragment, stored := locate.Follow(link.URL, l.lookup)
	switch {
	case stored && fragment != "":
		return relative(from, l.places[key].name) + "#" + fragment
	case stored:
		return relative(from, l.places[key].name)
	case link.Kind == links.Asset || link.Kind == links.Style || link.Kind == links.Script:
		return links.Blocked
	case l.LinkOut && link.Kind == links.Hyperlink:
		return link.URL.WithoutUserinfo().String()
	}
	return relative(from, NotStoredName) + "#" + key
}

func (l *Layout) lookup(url string) (redirect string, stored bool) {
	found, stored := l.places[url]
	if found.file == nil {
		return "", stored
	}
	return found.file.Redirect, true
}

func relative(from, to string) string {
	shared := 0
	for i := 0; i < len(from) && i < len(to) && from[i] == to[i]; i++ {
		if from[i] == '/' {
			shared = i + 1
		}
	}
	return strings.Repeat("../", strings.Count(from[shared:], "/")) + to[shared:]
}
