package crawl

import (
	"crypto/sha256"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// Drawing is what came of running a page's scripts.
type Drawing struct {
	// Body is the page as it was drawn, as HTML in UTF-8. It is nil if there was Trouble.
	Body []byte
	// Used are the URLs that the page fetched. They are stored as its parts.
	Used []string
	// Trouble is ReasonNeedsScripts or ReasonRenderFailed. The page then stays as it was last drawn,
	// or else is stored as it came.
	Trouble snapshot.Reason
}

// NeedsScripts reports whether a page is nearly empty without its scripts. It is false before
// Prepare, and for the body that is stored already.
func (r *Result) NeedsScripts() bool {
	return r.scan != nil && r.scan.text != nil && r.scan.text.trouble == snapshot.ReasonNeedsScripts
}

// Draw has the crawl store a drawing of the page, beside what the site sent. Like Prepare, it may be
// called on any thread.
func (r *Result) Draw(fetch Fetch, d Drawing) {
	if r.Prepare(fetch); r.scan == nil {
		return
	}
	r.Drawing = &d
	sent := r.scan
	if d.Body == nil {
		if sent.complete(fetch); sent.text != nil {
			sent.text.trouble = d.Trouble
		}
		return
	}
	drawn := &scan{document: sent.document, contentType: typeUTF8, sum: sha256.Sum256(d.Body), size: len(d.Body), skipped: true, sent: sent}
	drawn.document.ContentType, drawn.document.Body = typeUTF8, d.Body
	if drawn.complete(fetch); drawn.text != nil {
		drawn.text.trouble = ""
	}
	drawn.addParts(d.Used)
	if sent.skipped {
		sent.packed = snapshot.Compress(sent.contentType, sent.document.Body)
	}
	r.scan = drawn
}
