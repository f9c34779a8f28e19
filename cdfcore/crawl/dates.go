package crawl

import (
	"hash/crc32"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

const (
	day = 24 * time.Hour
	// A page that its date spares is still asked for once in so many updates and days.
	turn = 7
	// distrustFor is how long a source's dates spare nothing after one was found to be wrong.
	distrustFor = 30 * day
	// firstRecheck is when a post that has only a date of publication is first asked for again.
	firstRecheck = time.Hour
)

// listedDate is what a source says of a page's age, in Unix seconds. The zero value is no date.
type listedDate struct {
	at int64
	// settled is the end of the period that a modification date names, and zero for a date of publication.
	settled int64
	// digest covers the item's other text.
	digest uint64
}

func dateOf(item source.Item) listedDate {
	switch {
	case !item.Modified.IsZero():
		return listedDate{item.Modified.Unix(), later(item.Modified, item.Settled).Unix(), item.Digest}
	case !item.Published.IsZero():
		return listedDate{at: item.Published.Unix(), digest: item.Digest}
	}
	return listedDate{}
}

// merge takes in another item of the same page. One item's date says nothing of the rest of a page
// that is also listed without one.
func (d *listedDate) merge(other listedDate) {
	if d.at == 0 || other.at == 0 {
		*d = listedDate{}
		return
	}
	if d.settled == 0 || other.settled == 0 {
		d.settled, other.settled = 0, 0
	}
	*d = listedDate{max(d.at, other.at), max(d.settled, other.settled), d.digest*31 + other.digest + uint64(other.at)}
}

// check is the last time that the site itself vouched for a dated page.
type check struct {
	// date and digest are what the source said then.
	date   int64
	digest uint64
	at     int64
	update int
	// again says that it was not the first check under this date.
	again bool
}

// dates decides when a source's date spares a request.
type dates struct {
	*env
	table      *table
	distrusted bool
	// alarmed says that the site may be having a bad day, which only asking for every page would show.
	alarmed bool
	// wrong is a page that this update found changed under an unchanged date.
	wrong *node
}

// stands reports whether the source says of a page what it said at the last check, and whether that
// check came late enough to have seen every change that the date covers.
func (d *dates) stands(n *node) bool {
	if n.listing == nil || n.old == nil || n.old.check == nil {
		return false
	}
	date, c := n.listing.date, n.old.check
	return date.at != 0 && date.at == c.date && date.digest == c.digest && c.at >= date.settled
}

func (d *dates) spare(n *node) bool {
	if d.alarmed || !d.stands(n) {
		return false
	}
	c := n.old.check
	checked := time.Unix(c.at, 0)
	age := d.run.Started.Sub(checked)
	if n.listing.date.settled == 0 {
		return age < max(firstRecheck, checked.Sub(n.old.ChangedAt))
	}
	wait := turn
	if !c.again {
		// Pages that were first fetched together get their turns on different days.
		wait = 1 + int(crc32.ChecksumIEEE([]byte(d.table.text(n.id)))%turn)
	}
	// Daily updates come at any time of day, so the turn's last day counts from its start.
	inTurn := d.past.Updates-c.update >= wait && age > max(time.Duration(wait-1)*day, day/2)
	return !d.distrusted && !inTurn
}

// review reports whether the walk has just shown that no date should have spared a request.
func (d *dates) review() bool {
	was := d.alarmed
	for n := range d.table.all() {
		if !n.asked || n.record == nil || !d.stands(n) || !n.old.good() {
			continue
		}
		switch r := n.record; {
		case isGone(r.reason) || r.reason == snapshot.ReasonDoubtful || r.good() && r.Redirect != n.old.Redirect:
			d.alarmed = true
		case !r.good() || saysSame(n.old, r):
		case n.listing.date.settled == 0:
			// A post may change under its date of publication, but seldom loses what it said.
			d.alarmed = d.alarmed || r.text == nil || n.old.text == nil || n.old.text.signature.Kept(r.text.signature) < 1
		case d.wrong == nil || d.table.text(n.id) < d.table.text(d.wrong.id):
			d.wrong, d.alarmed = n, true
		}
	}
	return d.alarmed && !was
}

// checked is a node's record with this update's check, if there was one.
func (d *dates) checked(n *node) *record {
	if !n.asked || !n.record.good() || n.answer.reason != "" || n.listing == nil || n.listing.date.at == 0 {
		return n.record
	}
	r := n.record
	if r == n.old {
		r = new(*r)
	}
	r.check = &check{n.listing.date.at, n.listing.date.digest, d.run.Started.Unix(), d.past.Updates, d.stands(n)}
	return r
}
