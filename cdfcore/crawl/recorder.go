package crawl

import (
	"crypto/sha256"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// recorder turns answers into records, and packs their bodies.
type recorder struct {
	*env
	table  *table
	budget *budget
	log    *eventLog
	writer *snapshot.Writer
	// bodies finds a body that is stored already. It is built when first needed.
	bodies map[[sha256.Size]byte]snapshot.Ref
}

// isAhead reports whether new bodies should wait for the store, or packs would pile up in memory.
func (rec *recorder) isAhead() bool {
	const maxBacklog = 3
	return rec.writer.Backlog() > maxBacklog
}

func (rec *recorder) fetchFor(n *node) Fetch {
	return Fetch{URL: rec.table.text(n.id), MaxBytes: rec.Limits.MaxBody, MayHold: true, scanLimit: rec.Limits.MaxScan}
}

func (rec *recorder) receive(r *request, result *Result) {
	n := r.node
	var answer *record
	switch target, reason := classify(r, result); {
	case reason != "":
		answer = n.old.failing(reason, result.Status)
	case result.Status == statusNotModified:
		answer = rec.confirmed(n.old, withValidators(n.old.validators(), result.Header), result.Header)
	case !target.IsZero():
		answer = rec.redirectOf(n, target, result)
	default:
		answer = rec.contentOf(n, r.fetch, result)
	}
	rec.arrive(n, answer)
	rec.log.answer(n)
}

func (rec *recorder) arrive(n *node, r *record) {
	rec.budget.forget(n)
	n.answer, n.asked = r, true
	rec.budget.expect(n)
}

// confirmed is the record once the site has said that its content stands.
func (rec *recorder) confirmed(r *record, validators, header snapshot.Header) *record {
	etag, lastModified := validatorsIn(validators, "", "")
	freshUntil := rec.freshUntil(r, header)
	if r.good() && r.etag == etag && r.lastModified == lastModified && r.freshUntil == freshUntil {
		return r
	}
	changed := *r
	changed.reason, changed.status, changed.standIn, changed.doubt = "", 0, false, nil
	changed.etag, changed.lastModified, changed.freshUntil = strings.Clone(etag), strings.Clone(lastModified), freshUntil
	return &changed
}

func (rec *recorder) freshUntil(r *record, header snapshot.Header) int64 {
	if lifetime := freshFor(header); lifetime > 0 && r.hasBody() && !r.isHTML() {
		return rec.run.Started.Add(lifetime).Unix()
	}
	return 0
}

var emptySHA256 = sha256.Sum256(nil)

func (rec *recorder) redirectOf(n *node, target weburl.URL, result *Result) *record {
	r := &record{Content: snapshot.Content{Status: result.Status, Redirect: target.String(), SHA256: emptySHA256}}
	if n.old.stored() && n.old.Same(&r.Content) {
		return rec.confirmed(n.old, "", "")
	}
	r.links = []link{newLink(rec.table.intern(bare(target).String()), linkRedirect)}
	rec.stamp(n, r, keptHeaders(result.Header).With("location", r.Redirect))
	return r
}

// contentOf makes the record for a body, and packs the body unless the store has it.
func (rec *recorder) contentOf(n *node, fetch Fetch, result *Result) *record {
	result.Prepare(fetch)
	s := result.scan
	r := &record{Content: snapshot.Content{Status: result.Status, ContentType: s.contentType, Refresh: s.refresh, SHA256: s.sum}}
	same := n.old.stored() && n.old.Same(&r.Content) && n.old.isDrawn() == (s.sent != nil) && (s.sent == nil || s.sent.sum == n.old.Response.SHA256)
	switch {
	case result.Drawing != nil && result.Drawing.Trouble != "" && n.old.isDrawn():
		return n.old.failing(result.Drawing.Trouble, 0)
	case same && s.skipped:
		return rec.confirmed(n.old, result.Header, result.Header)
	case !same && !rec.budget.fits(s.size):
		// The walk's total only grows, so the body is sure not to fit.
		return &record{reason: snapshot.ReasonSizeLimit}
	}
	s.complete(fetch)
	r.text, r.unscanned, r.challenge = s.text, s.tooLarge, isChallenge(result.Header)
	if same {
		r.Content = n.old.Content
	} else {
		if r.Body = rec.storeBody(s, result); s.sent != nil {
			r.Response = &snapshot.StoredResponse{ContentType: s.sent.contentType, SHA256: s.sent.sum, Body: rec.storeBody(s.sent, result)}
		}
		rec.stamp(n, r, keptHeaders(result.Header))
	}
	etag, lastModified := validatorsIn(result.Header, "", "")
	r.etag, r.lastModified, r.freshUntil = strings.Clone(etag), strings.Clone(lastModified), rec.freshUntil(r, result.Header)
	rec.trackLinks(n, r, s.links)
	return r
}

// makeStandIn gives a node the record for the text that a feed offers in place of its page.
func (rec *recorder) makeStandIn(n *node, html []byte) {
	if n.standIn == nil {
		result := &Result{Status: statusOK, Header: "content-type: " + typeUTF8 + "\n", Body: html}
		n.standIn = new(*rec.contentOf(n, rec.fetchFor(n), result))
		n.standIn.standIn, n.standIn.check = true, nil
		rec.log.standIn(n)
	}
}

func (rec *recorder) stamp(n *node, r *record, header snapshot.Header) {
	r.Headers = rec.writer.Add([]byte(header))
	r.FetchedAt, r.ChangedAt = rec.now.UTC().Truncate(time.Second), rec.run.Started.UTC().Truncate(time.Second)
	if n.old.stored() && looksSame(n.old, r) {
		r.ChangedAt = n.old.ChangedAt
	}
}

func (rec *recorder) storeBody(s *scan, result *Result) snapshot.Ref {
	if rec.bodies == nil {
		rec.bodies = map[[sha256.Size]byte]snapshot.Ref{}
		for n := range rec.table.all() {
			for _, r := range [...]*record{n.old, n.answer, n.standIn} {
				if r.stored() {
					rec.bodies[r.SHA256] = r.Body
				}
				if r.isDrawn() {
					rec.bodies[r.Response.SHA256] = r.Response.Body
				}
			}
		}
	}
	ref, stored := rec.bodies[s.sum]
	switch {
	case stored:
		return ref
	case result.Held != 0:
		ref = rec.writer.AddHeld(result.ID, result.Held)
	default:
		ref = rec.writer.AddBody(s.document.Body, s.packed)
	}
	rec.bodies[s.sum] = ref
	return ref
}

// trackLinks gives a record its links, with the page's own parts first.
func (rec *recorder) trackLinks(n *node, r *record, found []links.Link) {
	r.links = make([]link, 0, len(found))
	for _, hyperlinks := range [...]bool{false, true} {
		for _, l := range found {
			if (l.Kind == links.Hyperlink) != hyperlinks {
				continue
			}
			kind := kindOf(l)
			text, usable := linkText(l.URL, l.Ref)
			if !usable {
				kind = linkUnusable
			}
			if rec.table.size < rec.table.crowded || !rec.countOnly(n, r, text, kind) {
				r.links = append(r.links, newLink(rec.table.intern(text), kind))
			}
		}
	}
}

// countOnly counts a link to an unknown URL that is not going to be fetched, and reports whether it did.
func (rec *recorder) countOnly(n *node, r *record, text string, kind linkKind) bool {
	switch _, known := rec.table.ids[text]; {
	case known:
		return false
	case kind == linkUnusable || kind.isHyperlink() && hostOf(text) != n.site.host:
		r.untracked.offSite++
	case kind.isHyperlink() && n.guess.levels <= 0:
		r.untracked.deeper++
	case rec.budget.admissionRefusal(!kind.isHyperlink()) != "" || rec.table.size >= 2*rec.table.crowded:
		r.untracked.overflow++
	default:
		return false
	}
	return true
}
