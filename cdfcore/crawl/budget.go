package crawl

import "github.com/channelbar/channelbar/cdfcore/snapshot"

// maxMisfits is how many bodies may be too large for what is left of the size limit before the
// rest are not tried: one big file should not shut out all the small ones behind it.
const maxMisfits = 8

// The URLs of a channel's pages may together be maxURLText long, or more if Limits.MaxURLs is
// raised. The index, which repeats them, is built in memory.
const (
	maxURLText = 4 << 20
	usualURL   = 200
)

// budget is how much of its limits a walk has used.
type budget struct {
	limits Limits
	// maxPages, unless zero, is where a site stops.
	maxPages int

	// admitted counts the distinct URLs that the walk has queued, and text their length.
	admitted, text int
	// done counts those that it has dealt with, and urls those of them that got a record.
	done, urls   int
	pages, bytes int
	misfits      int
	// closed is why no further page is taken.
	closed snapshot.Reason

	// These count the answers that the walk has not come to.
	aheadURLs, aheadPages, aheadBytes int
}

func (b *budget) reset() { *b = budget{limits: b.limits, maxPages: b.maxPages} }

func (b *budget) maxText() int { return max(maxURLText, b.limits.MaxURLs*usualURL) }

// full reports whether no hyperlink can add to the walk.
func (b *budget) full() bool { return b.admissionRefusal(false) != "" }

// reached reports whether a limit has left something out.
func (b *budget) reached() bool { return b.full() || b.misfits > 0 }

// admissionRefusal is why a URL that is new to the walk is not queued, or "". Pages are refused
// sooner than their parts, so that a limit leaves fewer pages rather than broken ones.
func (b *budget) admissionRefusal(isPart bool) snapshot.Reason {
	if reason := b.refusal(isPart); reason != "" {
		return reason
	}
	if isPart {
		return reasonIf(b.text >= 2*b.maxText(), snapshot.ReasonURLLimit)
	}
	return reasonIf(b.admitted >= b.limits.MaxURLs || b.text >= b.maxText(), snapshot.ReasonURLLimit)
}

// refusal is why a URL whose turn has come is not looked at, or "".
func (b *budget) refusal(isPart bool) snapshot.Reason {
	switch {
	case b.misfits >= maxMisfits:
		return snapshot.ReasonSizeLimit
	case b.urls >= b.limits.MaxURLs:
		return snapshot.ReasonURLLimit
	case isPart:
		return ""
	case b.maxPages > 0 && b.pages >= b.maxPages:
		return snapshot.ReasonPageLimit
	}
	return b.closed
}

func (b *budget) fits(size int) bool { return b.bytes+size <= b.limits.MaxBytes }

// mayBeSpent reports whether the answers on hand may reach a limit.
func (b *budget) mayBeSpent() bool {
	return !b.fits(b.aheadBytes) || b.urls+b.aheadURLs >= b.limits.MaxURLs || b.maxPages > 0 && b.pages+b.aheadPages >= b.maxPages
}

// expect counts a node's answer until the walk comes to it.
func (b *budget) expect(n *node) {
	n.ahead = true
	b.countAhead(n, 1)
}

// forget undoes expect.
func (b *budget) forget(n *node) {
	if n.ahead {
		b.countAhead(n, -1)
		n.ahead = false
	}
}

func (b *budget) countAhead(n *node, sign int) {
	b.aheadURLs += sign
	b.aheadBytes += sign * n.answer.size()
	if n.answer.isHTML() {
		b.aheadPages += sign
	}
}
