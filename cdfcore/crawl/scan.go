package crawl

import (
	"cmp"
	"crypto/sha256"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// scan is what can be worked out from an answer alone.
type scan struct {
	document    links.Document
	contentType string
	// skipped says that the links were not looked for, as the body is the one that is stored.
	skipped  bool
	tooLarge bool
	links    []links.Link
}

// Prepare hashes the body and finds its links. Crawler.Fetched does so itself if it must; a host
// with several threads calls this first, on any of them.
func (r *Result) Prepare(fetch Fetch) {
	if r.scan != nil || fetch.scanLimit == 0 || r.Failure != 0 || r.Status/100 != 2 {
		return
	}
	if r.SHA256 == [sha256.Size]byte{} {
		r.SHA256 = sha256.Sum256(r.Body)
	}
	url, _ := weburl.Parse(fetch.URL)
	document := links.Document{URL: url, ContentType: strings.Clone(shortHeader(r.Header, "content-type")), Body: r.Body}
	r.scan = &scan{document: document, contentType: cmp.Or(document.Type(), "application/octet-stream"), skipped: true}
	if r.SHA256 != fetch.known {
		r.scan.complete(fetch, r)
	}
}

// complete finds the links, if that was skipped.
func (s *scan) complete(fetch Fetch, result *Result) {
	if !s.skipped {
		return
	}
	s.skipped = false
	if links.Scannable(s.contentType) {
		if s.tooLarge = len(result.Body)+result.Held > fetch.scanLimit; !s.tooLarge {
			s.links = links.Find(s.document)
		}
	}
	if _, ref := links.ParseRefresh(shortHeader(result.Header, "refresh")); ref != "" {
		target, _ := s.document.URL.Resolve(ref)
		s.links = append(s.links, links.Link{Ref: ref, URL: target, Kind: links.Refresh})
	}
}

func kindOf(found links.Link) linkKind {
	switch found.Kind {
	case links.Hyperlink:
		if found.NoFollow {
			return linkNofollow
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

// trackLinks gives a record its links: first the page's own parts, so that a limit leaves fewer
// pages rather than broken ones.
func (u *update) trackLinks(n *node, r *record, s *scan) {
	r.unscanned, r.links = s.tooLarge, make([]link, 0, len(s.links))
	for _, hyperlinks := range [...]bool{false, true} {
		for _, found := range s.links {
			if (found.Kind == links.Hyperlink) != hyperlinks {
				continue
			}
			kind := kindOf(found)
			text, usable := linkText(found.URL, found.Ref)
			if !usable {
				kind = linkUnusable
			}
			if u.urls.size < crowded || !u.countOnly(n, r, text, kind) {
				r.links = append(r.links, newLink(u.urls.intern(text), kind))
			}
		}
	}
}

// countOnly counts a link to an unknown URL that is not going to be fetched, and reports whether it did.
func (u *update) countOnly(n *node, r *record, text string, kind linkKind) bool {
	_, known := u.urls.ids[text]
	switch isHyperlink := kind == linkHyper || kind == linkNofollow; {
	case known:
		return false
	case kind == linkUnusable || isHyperlink && hostOf(text) != n.site.host:
		r.untracked.offSite++
	case isHyperlink && n.guess.levels <= 0:
		r.untracked.deeper++
	case u.full() || u.urls.size >= 2*crowded:
		r.untracked.overflow++
	default:
		return false
	}
	return true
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
	if text := cmp.Or(url, ref); len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(cmp.Or(url, ref)[:longest], "") + "…"
}

func unusableReason(text string) snapshot.Reason {
	if url, err := weburl.Parse(text); err == nil && !url.IsWeb() {
		return snapshot.ReasonScheme
	}
	return snapshot.ReasonInvalidURL
}
