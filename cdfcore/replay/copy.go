// Package replay decides how stored files are shown again: served by the worker under /copy/, or
// saved in a folder. In both, a page looks as it did with scripts off, its links stay in the copy,
// and nothing in it runs or reaches another host.
package replay

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const escapedBar = "%7C"

// Copy is a channel's copy as the worker serves it, named by the channel's id.
type Copy string

// Root is the path that all of the copy is under.
func (c Copy) Root() string { return "/copy/" + string(c) + "/" }

// Path is where an http or https URL is served. It depends on the URL alone, so that a page can be
// rewritten without looking anything up.
func (c Copy) Path(url weburl.URL) string {
	scheme, rest, _ := strings.Cut(url.WithoutUserinfo().String(), "://")
	// Chromium escapes a bar in a path and other browsers do not; this way all ask alike.
	rest = strings.Replace(rest, "|", escapedBar, strings.Count(url.Path(), "|"))
	return "/copy/" + string(c) + "/" + scheme + "/" + rest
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
	return stored(url), inCopy && err == nil && url.IsWeb()
}

// Find looks up what URL gave, which may have been stored with its bars unescaped. The result is
// nil when the crawl never met it.
func Find(s *snapshot.Snapshot, store snapshot.Getter, url weburl.URL) (*snapshot.File, error) {
	file, err := s.Find(store, url.String())
	if bars := strings.Count(url.Path(), escapedBar); file == nil && err == nil && bars > 0 {
		return s.Find(store, strings.Replace(url.String(), escapedBar, "|", bars))
	}
	return file, err
}

// stored is the form in which a snapshot knows a URL.
func stored(url weburl.URL) weburl.URL { return url.WithoutUserinfo().WithoutFragment() }

// Rewrite points the URLs of a stored page, picture or style sheet into the copy. The sandbox
// ignores a META refresh but not the header, so the caller sends the result's Refresh as one.
func (c Copy) Rewrite(file *snapshot.File, body []byte) links.Result {
	doc := document(file, body)
	target := func(link links.Link) string {
		if !link.URL.IsWeb() {
			return foreignTarget(link)
		}
		return c.Path(link.URL)
	}
	result := links.Rewrite(doc, links.Options{Map: target, Mode: links.Served})
	if refresh := rewriteRefresh(doc.URL, file.Refresh, target); refresh != "" {
		result.Refresh = refresh
	}
	return result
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
