package crawl

import (
	"maps"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/core/pagetext"
)

const (
	// An answer is doubted once it has replaced leastAlike pages, and one in alikeShare of those fetched.
	leastAlike, alikeShare = 3, 5
	// doubtFor is how long a single file may give one doubtful answer before that is believed.
	doubtFor = 7 * day
	// maxDoubts bounds the answers that are remembered from one update to the next.
	maxDoubts = 32
)

// doubt is a single file's doubtful answer, and when it was first given, in Unix seconds.
type doubt struct {
	answer answerID
	since  int64
}

// doubts keeps a notice, a challenge or a login from replacing what a site had.
type doubts struct {
	*env
	table *table
	// ofMany are the answers that have replaced many URLs, and whether this update has met them.
	ofMany map[answerID]bool
	// ofOne are those that this update has doubted for a single URL. They keep out only what is new.
	ofOne map[answerID]bool
}

func newDoubts(e *env, t *table) *doubts {
	d := &doubts{env: e, table: t, ofMany: map[answerID]bool{}, ofOne: map[answerID]bool{}}
	for _, answer := range e.past.Doubts {
		d.ofMany[answer] = false
	}
	return d
}

// outcome is where a changed answer ends.
type outcome struct {
	// last is the body there, or nil if that was not fetched.
	last *record
	// The answers are zero where they do not apply.
	body, notice, redirect answerID
}

func (o outcome) answers() [3]answerID { return [...]answerID{o.body, o.notice, o.redirect} }

// outcomeOf reports false if a node's answer is a failure, or no change.
func (d *doubts) outcomeOf(n *node) (o outcome, changed bool) {
	r := n.answer
	if !n.asked || r == nil || !r.good() || n.old.stored() && n.old.Same(&r.Content) {
		return o, false
	}
	end := n
	for hops := 0; r != nil && r.Redirect != "" && hops <= d.Limits.MaxRedirects; hops++ {
		target := r.links[0].url()
		o.redirect, r = redirectAnswer(d.table.text(n.id), d.table.text(target)), nil
		if end = d.table.peek(target); end != nil {
			r = end.answer
		}
	}
	if r.hasBody() {
		// A page that was there before is judged by itself, and not by what else now leads to it.
		if o.last = r; end == n || !end.old.hasBody() {
			o.body, o.notice = d.table.answerOf(r), noticeIn(n.old, r)
		}
	}
	return o, !n.old.hasBody() || o.last == nil || d.table.answerOf(n.old) != d.table.answerOf(o.last)
}

// believed is a node's answer or, if that is doubtful, what was stored before.
func (d *doubts) believed(n *node) *record {
	o, changed := d.outcomeOf(n)
	if !changed || d.run.Accept {
		return n.answer
	}
	for _, answer := range o.answers() {
		if _, doubted := d.ofMany[answer]; doubted {
			d.ofMany[answer] = true
			return n.old.failing(snapshot.ReasonDoubtful, 0)
		}
	}
	switch isNew := !n.old.stored() || n.old.standIn; {
	case isNew && (o.body == challengeAnswer || d.ofOne[o.body] || d.hasNotice(o.last)):
		return n.old.failing(snapshot.ReasonDoubtful, 0)
	case isNew || !isSuspect(n.old, o.last):
		return n.answer
	}
	this := doubt{d.table.answerOf(o.last), d.run.Started.Unix()}
	if before := n.old.doubt; before != nil && before.answer == this.answer {
		if d.run.Started.Sub(time.Unix(before.since, 0)) >= doubtFor {
			return n.answer
		}
		return n.old.marked(snapshot.ReasonDoubtful, 0)
	}
	r := new(*n.old.marked(snapshot.ReasonDoubtful, 0))
	r.doubt = &this
	return r
}

// hasNotice reports whether a short page has the block that others have been reduced to.
func (d *doubts) hasNotice(r *record) bool {
	const short = 2000
	return len(d.ofMany) > 0 && r != nil && r.text != nil && r.text.signature.Size < short &&
		slices.ContainsFunc(r.text.signature.Blocks[:], func(block uint16) bool {
			_, doubted := d.ofMany[blockAnswer(block)]
			return doubted
		})
}

// isSuspect reports whether one answer alone gives cause for doubt.
func isSuspect(old, now *record) bool {
	switch {
	case now == nil:
		return false
	case now.challenge:
		return true
	case !old.hasBody() || old.isEmpty():
		return false
	case old.isHTML() && old.text == nil:
		// Nothing is known of the old page's text, so it may have been drawn by scripts too.
		return now.size() == 0
	}
	return now.isEmpty() || now.isHTML() && !old.isHTML() && !pagetext.Readable(old.ContentType)
}

// replacement is a URL that had content, and the body that it now ends in, if that is known.
type replacement struct{ old, now *record }

// review looks for doubtful answers in a finished walk, and reports whether it should be made again.
func (d *doubts) review() (again bool) {
	if d.run.Accept {
		return false
	}
	for _, pages := range [...]bool{true, false} {
		groups, fetched := d.group(pages)
		for answer, group := range groups {
			if _, known := d.ofMany[answer]; !known && len(group) >= leastAlike {
				if lost := d.countLost(group); lost >= leastAlike && lost*alikeShare >= fetched {
					d.ofMany[answer], again = true, true
				}
			}
		}
	}
	known := len(d.ofOne)
	for n := range d.table.all() {
		if n.kept && n.record.reason == snapshot.ReasonDoubtful && n.record.doubt != nil {
			d.ofOne[n.record.doubt.answer] = true
		}
	}
	for n := range d.table.all() {
		again = again || len(d.ofOne) > known && n.kept && n.record == n.answer && d.believed(n) != n.answer
	}
	return again
}

// group sorts the pages that have changed, or else the parts that are suspect, by their new answer.
func (d *doubts) group(pages bool) (groups map[answerID][]replacement, fetched int) {
	groups = map[answerID][]replacement{}
	for n := range d.table.all() {
		if !n.asked || !n.settled && !n.probed || !n.old.hasBody() || n.wasPage != pages {
			continue
		}
		fetched++
		o, changed := d.outcomeOf(n)
		if !changed || n.old.isEmpty() || !pages && !isSuspect(n.old, o.last) {
			continue
		}
		for _, answer := range o.answers() {
			if answer != 0 {
				groups[answer] = append(groups[answer], replacement{n.old, o.last})
			}
		}
	}
	return groups, fetched
}

// countLost counts those of a group that had content of their own, and have none of it left. Pages
// that were one answer already, as thousands of stubs may be, count once.
func (d *doubts) countLost(group []replacement) int {
	var template pagetext.Template
	exact := true
	for _, r := range group {
		if r.old.text != nil {
			template.Add(r.old.text.signature)
		}
		exact = exact && (r.now == nil || group[0].now == nil || r.now.challenge || contentOf(r.now) == contentOf(group[0].now))
	}
	lost := map[uint64]bool{}
	for _, r := range group {
		if r.old.text != nil && r.now != nil && r.now.text != nil {
			if own := template.Own(r.old.text.signature); own.Blocks[0] != 0 && own.Kept(r.now.text.signature) > 0.5 {
				continue
			}
		}
		// Pages that still differ by their paths have lost nothing if that is all they differed by before.
		if exact {
			lost[contentOf(r.old)] = true
		} else {
			lost[uint64(d.table.answerOf(r.old))] = true
		}
	}
	return len(lost)
}

// remembered are the answers that the next update starts out doubting. Unless all is well, that
// includes those which this one did not meet: the site may only have failed in another way.
func (d *doubts) remembered(allIsWell bool) []answerID {
	if d.run.Accept {
		return nil
	}
	kept := maps.Clone(d.ofMany)
	if allIsWell || len(kept) > maxDoubts {
		maps.DeleteFunc(kept, func(_ answerID, met bool) bool { return !met })
	}
	return slices.Sorted(maps.Keys(kept))
}

// commonAnswer finds the answer that most of a copy's pages are, if there is one.
func commonAnswer(t *table, nodes []*node) (common answerID, count int) {
	counts, pages := map[answerID]int{}, 0
	for _, n := range nodes {
		if !n.hasContent() || n.role != rolePage {
			continue
		}
		if pages++; n.record.text == nil || n.record.standIn {
			continue
		}
		answer := t.answerOf(n.record)
		if counts[answer]++; counts[answer] > count {
			common, count = answer, counts[answer]
		}
	}
	if count < leastAlike || 2*count <= pages {
		return 0, 0
	}
	return common, count
}
