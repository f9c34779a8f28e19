package crawl

import (
	"strings"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/core/pagetext"
)

// disguise is what stays the same when a file only gets another address: a page one with a new token
// in it, and a part any other, as a counting pixel does each time.
type disguise struct {
	look
	url string
}

func disguiseOf(url string, isPage bool, r *record) disguise {
	if isPage {
		return disguise{lookOf(r), pagetext.Volatile(url)}
	}
	return disguise{look: lookOf(r)}
}

// listRemoved gives the URLs that are no longer stored. It leaves out those that have only changed
// their address, and marks the items at the new addresses as minor.
func listRemoved(t *table, prev *previous, nodes []*node, items []snapshot.Item) (removed []string) {
	// Pages that are fetched within one second may share a pixel's address, so one that stays is a twin too.
	var gone []*node
	before, now := map[disguise]bool{}, map[disguise]bool{}
	for _, id := range prev.order {
		n, url := t.nodes[id], t.text(id)
		if n.old.stored() && !n.kept {
			gone = append(gone, n)
		}
		if n.old.stored() && (!n.kept || hasToken(url)) {
			before[disguiseOf(url, n.wasPage, n.old)] = true
		}
	}
	if len(before) == 0 {
		return nil
	}
	for _, n := range nodes {
		if !n.kept {
			continue
		}
		item := &items[0]
		items = items[1:]
		if isNew := item.State == snapshot.StateNew; isNew || hasToken(item.URL) {
			as := disguiseOf(item.URL, n.isPage(), n.record)
			now[as], item.Minor = true, item.Minor || isNew && before[as]
		}
	}
	for _, n := range gone {
		if !now[disguiseOf(t.text(n.id), n.wasPage, n.old)] {
			removed = append(removed, t.text(n.id))
		}
	}
	return removed
}

func hasToken(url string) bool {
	return strings.ContainsAny(url, "?;") && pagetext.Volatile(url) != url
}
