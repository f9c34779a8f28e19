package crawl

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/pagetext"
)

const typeUTF8 = "text/html; charset=utf-8"

// scan is what can be worked out from an answer alone.
type scan struct {
	document             links.Document
	contentType, refresh string
	sum                  [sha256.Size]byte
	size                 int
	// sent is the scan of the site's answer, if this is of a drawing.
	sent *scan

	// skipped says that the rest was not worked out, as the body is the one that is stored.
	skipped  bool
	tooLarge bool
	links    []links.Link
	text     *pageText
	packed   []byte
}

// Prepare hashes and compresses the body, and finds its links and its text. Crawler.Fetched does so
// itself if it must; a host with several threads calls this first, on any of them.
func (r *Result) Prepare(fetch Fetch) {
	if r.scan != nil || fetch.scanLimit == 0 || r.Failure != 0 || r.Status/100 != 2 {
		return
	}
	if r.SHA256 == [sha256.Size]byte{} {
		r.SHA256 = sha256.Sum256(r.Body)
	}
	url, _ := weburl.Parse(fetch.URL)
	document := links.Document{URL: url, ContentType: shortHeader(r.Header, "content-type"), Body: r.Body}
	contentType := links.WithFileName(cmp.Or(document.Type(), "application/octet-stream"), shortHeader(r.Header, "content-disposition"))
	r.scan = &scan{
		document: document, contentType: strings.Clone(contentType), refresh: strings.Clone(shortHeader(r.Header, "refresh")),
		sum: r.SHA256, size: len(r.Body) + r.Held, skipped: true,
	}
	if r.SHA256 != fetch.known {
		r.scan.complete(fetch)
	}
}

// complete works out what was skipped.
func (s *scan) complete(fetch Fetch) {
	if !s.skipped {
		return
	}
	s.skipped, s.packed = false, snapshot.Compress(s.contentType, s.document.Body)
	if links.Scannable(s.contentType) {
		if s.tooLarge = s.size > fetch.scanLimit; !s.tooLarge {
			s.links = links.Find(s.document)
			s.text = s.readText()
		}
	}
	if _, ref := links.ParseRefresh(s.refresh); ref != "" {
		target, _ := s.document.URL.Resolve(ref)
		s.links = append(s.links, links.Link{Ref: ref, URL: target, Kind: links.Refresh})
	}
}

func (s *scan) addParts(urls []string) {
	for _, url := range urls {
		parsed, _ := weburl.Parse(url)
		s.links = append(s.links, links.Link{Ref: url, URL: parsed, Kind: links.Asset})
	}
}

// readText is nil for anything but HTML.
func (s *scan) readText() *pageText {
	const longestTitle = 200
	if !pagetext.IsHTML(s.contentType) {
		return nil
	}
	text := &pageText{scripted: slices.ContainsFunc(s.links, func(l links.Link) bool { return l.Kind == links.Script })}
	pagetext.Glance(s.document, func(page pagetext.Page) {
		text.title, text.fingerprint, text.signature = shortened(page.Title, longestTitle), page.Fingerprint, page.Signature()
		text.trouble, text.empty = reasonIf(page.NeedsScripts, snapshot.ReasonNeedsScripts), page.Empty()
	})
	return text
}

func kindOf(found links.Link) linkKind {
	switch found.Kind {
	case links.Hyperlink:
		if found.NoFollow {
			return linkNofollow
		} else if found.RelNoFollow && found.URL.Query() != "" {
			return linkAction
		}
		return linkHyper
	case links.Frame:
		return linkFrame
	case links.Style:
		return linkStyle
	case links.Refresh:
		return linkRefresh
	}
	return linkAsset
}

// linkText is how a link is known: as the URL to request if it is usable, and else by its start.
func linkText(url weburl.URL, ref string) (text string, usable bool) {
	text = bare(url).String()
	if url.IsWeb() && len(text) <= maxURL {
		return text, true
	}
	return abridged(text, ref), false
}

// abridged is the start of a URL or, if there is none, of the reference that did not parse.
func abridged(url, ref string) string {
	const longest = 200
	return shortened(cmp.Or(url, ref), longest)
}

// shortened is a text of about that many bytes at most, which keeps no longer one in memory.
func shortened(text string, longest int) string {
	if len(text) <= longest {
		return strings.Clone(text)
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}

func unusableReason(text string) snapshot.Reason {
	if url, err := weburl.Parse(text); err == nil && !url.IsWeb() {
		return snapshot.ReasonScheme
	}
	return snapshot.ReasonInvalidURL
}
