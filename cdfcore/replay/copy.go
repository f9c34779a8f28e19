// Package replay decides how stored files are shown again: served by the worker under /copy/, or
// saved in a folder. In both, a page looks as it did with scripts off, its links stay in the copy,
// and nothing in it runs or reaches another host.
package replay

import (
	"cmp"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// Copy is a channel's copy as it is served. Converting a channel's id gives the newest one, at the
// top of its origin.
type Copy string

// At is the copy as it was in a snapshot, whose links stay in that time.
func (c Copy) At(snapshotID string) Copy { return c + "@" + Copy(snapshotID) }

// Under is the copy on an instance in a folder of its origin, such as "/tools/reader/".
func (c Copy) Under(folder string) Copy { return Copy(folder) + c }

// folder is the instance's own, with both slashes.
func (c Copy) folder() string {
	return cmp.Or(string(c[:strings.LastIndexByte(string(c), '/')+1]), "/")
}

// Root is the path that all of the copy is under.
func (c Copy) Root() string {
	return c.folder() + "copy/" + strings.TrimPrefix(string(c), c.folder()) + "/"
}

// Path is where an http or https URL is served. It depends on the URL alone, so that a page can be
// rewritten without looking anything up.
func (c Copy) Path(url weburl.URL) string { return pathUnder(c.Root(), url) }

func pathUnder(root string, url weburl.URL) string {
	scheme, rest, _ := strings.Cut(url.WithoutUserinfo().String(), "://")
	// Chromium escapes a bar in a path and other browsers do not; this way all ask alike.
	rest = strings.Replace(rest, "|", "%7C", strings.Count(url.Path(), "|"))
	return root + scheme + "/" + rest
}

// EntryPath is Path in the form that crawl.Config.CopyPath takes.
func (c Copy) EntryPath(url, _ string) string {
	parsed, _ := weburl.Parse(url)
	return c.Path(parsed)
}

// URL is the reverse of Path, for a request's path and query.
func (c Copy) URL(requestURI string) (url weburl.URL, ok bool) {
	rest, inCopy := strings.CutPrefix(requestURI, c.Root())
	scheme, rest, _ := strings.Cut(rest, "/")
	url, err := weburl.Parse(scheme + "://" + rest)
	return url.WithoutUserinfo().WithoutFragment(), inCopy && err == nil && url.IsWeb()
}

// Rewrite points the URLs of a stored page, picture or style sheet into the copy, and takes out what
// could run. The caller sends the result's Refresh as a header.
func (c Copy) Rewrite(file *snapshot.File, body []byte) links.Result {
	doc, target := document(file, body), c.target()
	result := links.Rewrite(doc, links.Options{Map: target, Mode: links.Served})
	if refresh := rewriteRefresh(doc.URL, file.Refresh, target); refresh != "" {
		result.Refresh = refresh
	}
	return result
}

// target gives what each link becomes.
func (c Copy) target() func(links.Link) string {
	root := c.Root()
	return func(link links.Link) string {
		if !link.URL.IsWeb() {
			return foreignTarget(link)
		}
		return pathUnder(root, link.URL)
	}
}

// Location is where a stored redirect leads.
func (c Copy) Location(file *snapshot.File) (path string, ok bool) {
	if file.Redirect == "" {
		return "", false
	}
	target, err := weburl.Parse(file.Redirect)
	return c.Path(target), err == nil && target.IsWeb()
}

func document(file *snapshot.File, body []byte) links.Document {
	url, _ := weburl.Parse(file.URL)
	return links.Document{URL: url, ContentType: ContentType(file), Body: body}
}

// foreignTarget keeps the links that only hand an address to another program, on a click.
func foreignTarget(link links.Link) string {
	if link.Kind == links.Hyperlink {
		switch link.URL.Scheme() {
		case "mailto", "tel", "sms", "news", "nntp", "ftp", "gopher", "irc", "magnet":
			return link.Ref
		}
	}
	return links.Blocked
}

func rewriteRefresh(page weburl.URL, header string, target func(links.Link) string) string {
	delay, ref := links.ParseRefresh(header)
	if ref != "" {
		url, _ := page.Resolve(ref) // The zero URL is blocked like any other that is not on the web.
		ref = target(links.Link{Ref: ref, URL: url, Kind: links.Refresh})
	}
	return links.FormatRefresh(delay, ref)
}
