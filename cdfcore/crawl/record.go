package crawl

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// record is what an update learnt about a URL. The next update starts from it.
type record struct {
	// Content is zero unless something is stored.
	snapshot.Content
	// reason is why the URL could not be had, and status the site's answer then. With Content, the
	// entry is stale or a stand-in.
	reason  snapshot.Reason
	status  int
	standIn bool

	etag, lastModified string
	// lastMod is the channel's LASTMOD when the site last confirmed the content.
	lastMod time.Time

	links []link
	// unscanned marks a document too large to be searched for links.
	unscanned bool
	untracked untracked
}

// untracked counts the links that a record leaves out because the update knew too many URLs.
type untracked struct {
	// offSite and deeper are hyperlinks that were not to be followed; overflow found no room.
	offSite, deeper, overflow int
}

func (r *record) stored() bool { return r != nil && r.Status != 0 }

// good reports whether the record holds the site's own content, as last confirmed.
func (r *record) good() bool { return r.stored() && r.reason == "" && !r.standIn }

func (r *record) isHTML() bool {
	mediaType := links.MediaType(r.ContentType)
	return mediaType == "text/html" || mediaType == "application/xhtml+xml"
}

// failing is the record after a fetch that failed for that reason. What was stored stays, unless
// the site says that it is gone or forbidden.
func (r *record) failing(reason snapshot.Reason, status int) *record {
	if r == nil || isGone(reason) && r.stored() {
		r = &record{}
	}
	return r.marked(reason, status)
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
type link int32

type linkKind uint8

const (
	linkHyper linkKind = iota
	linkNofollow
	linkFrame
	linkStyle
	linkAsset
	linkRefresh
	linkRedirect
	// linkUnusable is a URL that does not parse or is not on the web.
	linkUnusable
	linkKindBits = 3
)

func newLink(url urlID, kind linkKind) link { return link(url)<<linkKindBits | link(kind) }
func (l link) url() urlID                   { return urlID(l >> linkKindBits) }
func (l link) kind() linkKind               { return linkKind(l & (1<<linkKindBits - 1)) }

// encode writes the record with its links' URLs renumbered.
func (r *record) encode(w *wire.Writer, renumber func(urlID) urlID) {
	w.Text(string(r.reason))
	w.Int(r.status)
	w.Int(r.Status)
	if !r.stored() {
		return
	}
	for _, text := range [...]string{r.Redirect, r.ContentType, r.Refresh, r.etag, r.lastModified} {
		w.Text(text)
	}
	w.Bytes(r.SHA256[:])
	for _, t := range [...]time.Time{r.FetchedAt, r.ChangedAt, r.lastMod} {
		w.Time(t)
	}
	for _, ref := range [...]snapshot.Ref{r.Body, r.Headers} {
		w.Int(int(ref.Pack))
		w.Int(int(ref.Offset))
		w.Int(int(ref.Length))
	}
	w.Bool(r.standIn)
	w.Bool(r.unscanned)
	for _, n := range [...]int{r.untracked.offSite, r.untracked.deeper, r.untracked.overflow, len(r.links)} {
		w.Int(n)
	}
	for _, l := range r.links {
		w.Int(int(newLink(renumber(l.url()), l.kind())))
	}
}

func (u *update) decodeRecord(in *wire.Reader) *record {
	r := &record{reason: snapshot.Reason(in.Text()), status: in.Int()}
	if r.Status = in.Int(); !r.stored() {
		return r
	}
	r.Redirect, r.ContentType, r.Refresh, r.etag, r.lastModified = in.Text(), in.Text(), in.Text(), in.Text(), in.Text()
	copy(r.SHA256[:], in.Bytes())
	r.FetchedAt, r.ChangedAt, r.lastMod = in.Time(), in.Time(), in.Time()
	for _, ref := range [...]*snapshot.Ref{&r.Body, &r.Headers} {
		*ref = snapshot.Ref{Pack: snapshot.PackID(in.Int()), Offset: int32(in.Int()), Length: int32(in.Int())}
	}
	r.standIn, r.unscanned = in.Bool(), in.Bool()
	r.untracked = untracked{in.Int(), in.Int(), in.Int()}
	r.links = make([]link, in.Count())
	for i := range r.links {
		if r.links[i] = link(in.Int()); !u.urls.has(r.links[i].url()) {
			in.Fail()
		}
	}
	return r
}
