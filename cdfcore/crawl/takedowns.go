package crawl

import (
	"maps"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// takenDown finds the stored URLs that the site says are gone, or that its robots.txt forbids.
// Visitors are not served them, whatever becomes of the update.
func takenDown(t *table, prev *previous, all *sites, f *files) map[string]snapshot.Reason {
	found := map[string]snapshot.Reason{}
	for _, id := range prev.order {
		n, url := t.nodes[id], t.text(id)
		if !n.old.stored() || n.old.standIn {
			continue
		}
		reason, _ := f.knownVerdict(all.of(url), url)
		if source := f.known[fileKey{url: url}]; source != nil && !isGone(reason) {
			reason = source.reason
		}
		for _, r := range [...]*record{n.answer, n.record} {
			if r != nil && !isGone(reason) {
				reason = r.reason
			}
		}
		if isGone(reason) {
			found[url] = reason
		}
	}
	return found
}

// noteTakenDown keeps what a failed update found to be gone, for the store to be told. A URL that an
// earlier failed update took down, and that is back, gets an empty reason.
func (c *Crawler) noteTakenDown(u *update) error {
	urls, err := c.readTakenDown()
	if err != nil {
		return err
	}
	before := maps.Clone(urls)
	for n := range u.table.all() {
		if url := u.table.text(n.id); urls[url] != "" && n.asked && n.answer.good() && (n.probed || n.record.good()) {
			urls[url] = ""
		}
	}
	maps.Copy(urls, takenDown(u.table, u.previous, u.sites, u.files))
	if maps.Equal(urls, before) {
		return nil
	}
	var w wire.Writer
	for _, url := range slices.Sorted(maps.Keys(urls)) {
		w.Text(url)
		w.Text(string(urls[url]))
	}
	c.state.TakingDown, c.takenDown = true, urls
	return c.journal.replace(&c.state.TakenDown, w)
}

func (c *Crawler) forgetTakenDown() {
	c.journal.discard(&c.state.TakenDown)
	c.state.TakingDown, c.takenDown = false, nil
}

func (c *Crawler) readTakenDown() (map[string]snapshot.Reason, error) {
	data, err := c.journal.read(c.state.TakenDown)
	if err != nil && !isDamage(err) {
		return nil, err
	}
	urls := map[string]snapshot.Reason{}
	for in := wire.NewReader(data); in.More(); {
		url := in.Text()
		urls[url] = snapshot.Reason(in.Text())
	}
	return urls, nil
}

// tidy has the store catch up with take-downs and with the owner's changes to the history. It runs
// between updates, and reports whether the next may start.
func (c *Crawler) tidy(now time.Time) (done bool, err error) {
	if c.state.Ledger.HeadBehind {
		return false, nil
	}
	if c.state.TakingDown {
		if c.takenDown == nil {
			if c.takenDown, err = c.readTakenDown(); err != nil {
				return false, err
			}
		}
		if c.writer.TakeDown(now, c.takenDown) {
			return false, nil
		}
		c.state.TakingDown, c.takenDown = false, nil
	}
	c.writer.Revise(now)
	return !c.state.Ledger.Revising(), nil
}
