package crawl

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/core/words"
)

const (
	// A held update is accepted unasked after holdFor, if it would leave more than fewPages.
	holdFor  = 7 * day
	fewPages = 2
)

// These causes of a page's loss are no skip reasons.
const (
	causeUnlinked snapshot.Reason = "unlinked"
	causeUnlisted snapshot.Reason = "unlisted"
	causeRedirect snapshot.Reason = "redirect"
	causeLimit    snapshot.Reason = "limit"
)

// loss compares a walk's pages with those of the last successful update.
type loss struct {
	// pages is how many there were. Of those, kept are still good, and lost are not, though the
	// channel's author and the subscriber did nothing to drop them. added are new and distinct.
	pages, kept, lost, added int
	// causes count the lost pages, and dropped the rest of those that are gone.
	causes, dropped tallies
	// unlinked are the lost pages that the site has not been asked about.
	unlinked []*node
	// repeats says that a page has changed to an answer that another changed or new page has too.
	repeats bool
}

func measureLoss(e *env, t *table, p *plan, prev *previous, atLimit bool) *loss {
	l := &loss{causes: tallies{}, dropped: tallies{}}
	answers, changed := map[answerID]bool{}, map[answerID]bool{}
	var missing []*node
	for _, id := range prev.order {
		switch n := t.nodes[id]; {
		case !n.hadContent():
		case n.hasContent() && !isLost(n):
			answer := t.answerOf(n.record)
			if answer != t.answerOf(n.old) {
				l.repeats, changed[answer] = l.repeats || changed[answer], true
			}
			l.kept, answers[answer] = l.kept+1, true
		default:
			missing = append(missing, n)
		}
	}
	l.pages = l.kept + len(missing)
	for n := range t.all() {
		if !n.hasContent() || n.hadContent() {
			continue
		}
		answer := t.answerOf(n.record)
		if l.repeats = l.repeats || changed[answer]; !answers[answer] {
			l.added, answers[answer] = l.added+1, true
		}
	}
	if len(prev.order) == 0 && e.past.Pages > 0 {
		// The records were damaged, and only their number is known.
		l.pages, l.lost = e.past.Pages, e.past.Pages
		l.causes.add(causeUnlinked, max(l.lost-l.added, 1), "")
	}
	if len(missing) > 0 {
		l.explain(t, p, withoutReaddressed(t, missing), e.past.Scope != e.scopeDigest(), atLimit)
	}
	return l
}

// withoutReaddressed leaves out the pages that have only got a new token in their address.
func withoutReaddressed(t *table, missing []*node) []*node {
	added := map[disguise]bool{}
	for n := range t.all() {
		if n.hasContent() && !n.old.stored() {
			added[disguiseOf(t.text(n.id), true, n.record)] = true
		}
	}
	return slices.DeleteFunc(missing, func(n *node) bool { return !n.kept && added[disguiseOf(t.text(n.id), true, n.old)] })
}

// isLost reports whether a page that is still stored has just become doubtful, or been taken down.
func isLost(n *node) bool {
	r := n.record
	return !r.standIn && (r.reason == snapshot.ReasonDoubtful || isGone(r.reason) && !isGone(n.old.reason))
}

func (l *loss) explain(t *table, p *plan, missing []*node, rescoped, atLimit bool) {
	// What the present listing and options would have reached, had the pages stayed as they were.
	expected := make([]bool, len(t.texts))
	p.rules.reachOld(slices.Concat(p.pages, p.departed), func(n *node) bool {
		expected[n.id] = true
		return true
	})
	for _, n := range missing {
		cause := causeOf(n)
		if !n.settled && (p.byAuthor || rescoped) && !expected[n.id] {
			l.dropped.add(causeUnlisted, 1, t.text(n.id))
			continue
		}
		if rescoped && atLimit && (cause == causeLimit || cause == causeUnlinked) {
			l.dropped.add(causeLimit, 1, t.text(n.id))
			continue
		}
		l.lost++
		if l.causes.add(cause, 1, t.text(n.id)); !n.settled && !n.probed {
			l.unlinked = append(l.unlinked, n)
		}
	}
}

func causeOf(n *node) snapshot.Reason {
	switch r := n.record; {
	case n.settled && r == nil:
		return causeLimit
	case n.settled && r.reason != "":
		return r.reason
	case n.settled && r.Redirect != "":
		return causeRedirect
	case !n.settled && n.probed && n.answer != nil && isGone(n.answer.reason):
		return n.answer.reason
	}
	return causeUnlinked
}

func (l *loss) left() int { return l.kept + l.added }

// tooGreat reports whether the update is to be held.
func (l *loss) tooGreat() bool {
	return l.pages > 0 && l.left() == 0 || 2*l.left() < l.kept+l.lost
}

// heldUpdate is why updates are not being published. It is the error of each.
type heldUpdate struct {
	api.Held
	// Cause is the commonest of the causes.
	Cause snapshot.Reason `json:"cause"`
}

func (h *heldUpdate) Error() string { return h.Reason }

// hold describes a loss that is too great. It goes on from the hold before if the cause is the same.
func (l *loss) hold(e *env, onDoubt bool) *heldUpdate {
	causes := l.causes
	if len(causes) == 0 {
		causes = l.dropped
	}
	order := causes.byCount()
	h := &heldUpdate{Cause: order[0], Held: api.Held{Lost: l.pages - l.kept, Pages: l.pages, Since: *optional(e.run.Started)}}
	if before := e.past.Held; before != nil && before.Cause == h.Cause {
		h.Since = before.Since
	}
	if !onDoubt && l.left() > fewPages {
		h.AcceptAt = h.Since.Add(holdFor)
	}
	share, why := words.Number(h.Lost)+" of its "+words.Count(h.Pages, "page"), ", "+because(order[0], causes[order[0]])
	if h.Pages == 1 {
		share = "its only page"
	}
	if len(order) > 1 {
		clauses := make([]string, len(order))
		for i, cause := range order {
			clauses[i] = words.Number(causes[cause].count) + " " + because(cause, causes[cause])
		}
		why = ": " + strings.Join(clauses, "; ")
	}
	h.Reason = "The update is held, as the copy would lose " + share + why + "."
	if onDoubt && h.Cause != snapshot.ReasonDoubtful {
		h.Reason += " The site now gives one answer for many of them."
	}
	return h
}

func (t tallies) byCount() []snapshot.Reason {
	return slices.SortedFunc(maps.Keys(t), func(a, b snapshot.Reason) int { return cmp.Or(t[b].count-t[a].count, cmp.Compare(a, b)) })
}

// because says why some pages are lost, and names the first.
func because(cause snapshot.Reason, t tally) string {
	clause := cmp.Or(map[snapshot.Reason]string{
		snapshot.ReasonNotFound: "the site answers 404 or 410 for THEM",
		snapshot.ReasonRobots:   "robots.txt forbids THEM",
		snapshot.ReasonDoubtful: "the site sends something else in place of THEM, such as a notice, a challenge, a login or nothing",
		causeUnlinked:           "nothing links to THEM any longer",
		causeUnlisted:           "the channel or its options no longer include THEM",
		causeRedirect:           "the site now redirects THEM",
		causeLimit:              "the copy's limits leave no room for THEM",
	}[cause], "the site no longer sends THEM")
	them := "them"
	if t.count == 1 {
		them = "it"
	}
	return "because " + strings.Replace(clause, "THEM", them, 1) + example(t)
}
