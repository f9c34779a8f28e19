package crawl

import (
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/core/pagetext"
)

// record is what an update learnt about a URL. The next update starts from it.
type record struct {
	// Content is zero unless something is stored.
	snapshot.Content
	// reason is why the URL could not be had, and status the site's answer then. With Content, the
	// entry is stale or a stand-in.
	reason snapshot.Reason
	status int

	etag, lastModified string
	// freshUntil is when its Cache-Control runs out, in Unix seconds.
	freshUntil int64
	// These are nil unless the URL is a page that was read, is listed with a date, or is doubted on its own.
	text  *pageText
	check *check
	doubt *doubt

	links     []link
	untracked untracked
	standIn   bool
	// unscanned marks a document too large to be searched for links.
	unscanned bool
	// challenge says that the answer's headers call it one.
	challenge bool
}

// pageText is what is kept of a page's text, to compare it with others.
type pageText struct {
	title       string
	fingerprint uint64
	signature   pagetext.Signature
	// trouble is why the page is not as a browser would show it, or "".
	trouble         snapshot.Reason
	empty, scripted bool
}

// untracked counts the links that a record leaves out because the update knew too many URLs.
type untracked struct {
	// offSite and deeper are hyperlinks that were not to be followed; overflow found no room.
	offSite, deeper, overflow int
}

func (r *record) stored() bool  { return r != nil && r.Status != 0 }
func (r *record) hasBody() bool { return r.stored() && r.Redirect == "" }
func (r *record) size() int     { return int(r.Body.Length) }
func (r *record) isHTML() bool  { return pagetext.IsHTML(r.ContentType) }
func (r *record) isEmpty() bool { return r.size() == 0 || r.text != nil && r.text.empty }

// good reports whether the record holds the site's own content, as last confirmed.
func (r *record) good() bool { return r.stored() && r.reason == "" && !r.standIn }

// isIn reports whether the record's bytes are in the store, or on their way there.
func (r *record) isIn(w *snapshot.Writer) bool {
	return w.Has(r.Body) && w.Has(r.Headers) && (r.Response == nil || w.Has(r.Response.Body))
}

func (r *record) isDrawn() bool { return r != nil && r.Response != nil }

// trouble is why a page is not as a browser would show it, or "".
func (r *record) trouble() snapshot.Reason {
	if r == nil || r.text == nil {
		return ""
	}
	return r.text.trouble
}

func (r *record) validators() snapshot.Header {
	return withAny(withAny("", "etag", r.etag), "last-modified", r.lastModified)
}

// refreshTarget is where a page sends its reader on to.
func (r *record) refreshTarget() (urlID, bool) {
	for _, l := range r.links {
		if l.kind() == linkRefresh {
			return l.url(), true
		}
	}
	return noURL, false
}

// failing is the record after a fetch that failed for that reason. What was stored stays, unless
// the site says that it is gone or forbidden.
func (r *record) failing(reason snapshot.Reason, status int) *record {
	if r == nil || isGone(reason) && r.stored() {
		return unstored(reason, status)
	}
	return r.marked(reason, status)
}

// usualGaps are shared, as a site may answer thousands of URLs alike.
var usualGaps = [...]record{{reason: snapshot.ReasonRobots}, {reason: snapshot.ReasonNotFound}, {reason: snapshot.ReasonNotFound, status: 404}}

// unstored is the record of a URL that has nothing but a reason.
func unstored(reason snapshot.Reason, status int) *record {
	for i := range usualGaps {
		if r := &usualGaps[i]; r.reason == reason && r.status == status {
			return r
		}
	}
	return &record{reason: reason, status: status}
}

func isGone(reason snapshot.Reason) bool {
	return reason == snapshot.ReasonNotFound || reason == snapshot.ReasonRobots
}

// marked returns r itself if it has the reason already, which tells that nothing has changed.
func (r *record) marked(reason snapshot.Reason, status int) *record {
	if r.reason == reason && r.status == status {
		return r
	}
	changed := *r
	changed.reason, changed.status = reason, status
	return &changed
}

// link is a URL and what the document does with it, in four bytes: a large channel has millions.
type link uint32

type linkKind uint8

const (
	linkHyper linkKind = iota
	// linkNofollow is a hyperlink of a page whose robots META tag forbids following it.
	linkNofollow
	linkFrame
	linkStyle
	linkAsset
	linkRefresh
	linkRedirect
	// linkUnusable is a URL that does not parse or is not on the web.
	linkUnusable
	// linkAction is a hyperlink with rel="nofollow" and a query, as to a wiki's edit screen.
	linkAction
	linkKindBits = 4
)

func newLink(url urlID, kind linkKind) link { return link(url)<<linkKindBits | link(kind) }
func (l link) url() urlID                   { return urlID(l >> linkKindBits) }
func (l link) kind() linkKind               { return linkKind(l & (1<<linkKindBits - 1)) }

func (k linkKind) isHyperlink() bool { return k == linkHyper || k == linkNofollow || k == linkAction }
