package replay

import (
	"crypto/sha256"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// The pages that a folder has besides the copied ones.
const (
	FrontPageName = "index.html"
	NotStoredName = "not-stored.html"
)

// folderPolicy also lets the folder be put on a server.
var folderPolicy = sourcesPolicy("file: 'self'")

// Layout places the files of a snapshot in a folder, and links them to each other by relative paths.
// It is safe for concurrent use.
type Layout struct {
	places map[string]place
}

type place struct {
	name     string
	redirect weburl.URL
}

// NewLayout lays out all the files of a snapshot.
func NewLayout(files []*snapshot.File) *Layout {
	l := &Layout{places: make(map[string]place, len(files))}
	for _, file := range files {
		if file.Redirect == "" {
			l.places[file.URL] = place{name: FileName(file.URL, file.ContentType)}
			continue
		}
		target, _ := weburl.Parse(file.Redirect)
		l.places[file.URL] = place{name: FileName(file.URL, ""), redirect: target}
	}
	return l
}

// Name is the file's path in the folder.
func (l *Layout) Name(file *snapshot.File) string { return l.places[file.URL].name }

// Digest is the same for two layouts only if every link leads to the same place in both.
func (l *Layout) Digest() string {
	hash := sha256.New()
	for _, url := range slices.Sorted(maps.Keys(l.places)) {
		hash.Write([]byte(l.places[url].name + " " + l.places[url].redirect.String() + "\n"))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
}

// Render gives the bytes to save for a file, using the buffer if that helps. They depend on the
// layout only if the file is Rewritten or a redirect.
func (l *Layout) Render(buffer []byte, file *snapshot.File, body []byte) []byte {
	here := l.places[file.URL]
	target := func(link links.Link) string { return l.target(here.name, link) }
	if file.Redirect != "" {
		path := target(links.Link{URL: here.redirect, Kind: links.Refresh})
		return ownPage("Moved", folderPolicy, refreshTag("0; url="+path), `<p><a href="`+html.EscapeString(path)+`">This page has moved.</a></p>`)
	}
	if file.ContentType != "" && !Rewritten(file) {
		return body
	}
	doc := document(file, body)
	if file.ContentType == "" {
		doc.ContentType = "text/html" // as its name says
	}
	body = links.Rewrite(doc, links.Options{Map: target, Mode: links.Saved, Policy: folderPolicy, Buffer: buffer}).Body
	if refresh := rewriteRefresh(doc.URL, file.Refresh, target); refresh != "" && links.MediaType(doc.ContentType) == "text/html" {
		body = append(body, refreshTag(refresh)...)
	}
	return body
}

func refreshTag(refresh string) string {
	return `<meta http-equiv="refresh" content="` + html.EscapeString(refresh) + `">`
}

// target is what a link becomes in the file of that name.
func (l *Layout) target(from string, link links.Link) string {
	if !link.URL.IsWeb() {
		return foreignTarget(link)
	}
	name, last, fragment := l.follow(link.URL)
	switch {
	case name != "" && fragment != "":
		return relative(from, name) + "#" + fragment
	case name != "":
		return relative(from, name)
	case link.Kind == links.Asset || link.Kind == links.Style || link.Kind == links.Script:
		return links.Blocked
	}
	return relative(from, NotStoredName) + "#" + last.String()
}

// follow goes through redirects, as no file can. The name is empty if the last URL is not stored.
func (l *Layout) follow(url weburl.URL) (name string, last weburl.URL, fragment string) {
	const maxHops = 20
	for range maxHops {
		if own := url.Fragment(); own != "" {
			fragment = own
		}
		last = stored(url)
		found := l.places[last.String()]
		if found.redirect.IsZero() {
			return found.name, last, fragment
		}
		url = found.redirect
	}
	return "", last, ""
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
