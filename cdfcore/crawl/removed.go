package crawl

import (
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
	var gone []*node
	moved := map[disguise]bool{}
	for _, id := range prev.order {
		if n := t.nodes[id]; n.old.stored() && !n.kept {
			gone, moved[disguiseOf(t.text(id), n.wasPage, n.old)] = append(gone, n), false
		}
	}
	if len(gone) == 0 {
		return nil
	}
	for _, n := range nodes {
		if !n.kept {
			continue
		}
		item := &items[0]
		if items = items[1:]; item.State != snapshot.StateNew {
			continue
		}
		as := disguiseOf(item.URL, n.isPage(), n.record)
		if _, item.Minor = moved[as]; item.Minor {
			moved[as] = true
		}
	}
	for _, n := range gone {
		if !moved[disguiseOf(t.text(n.id), n.wasPage, n.old)] {
			removed = append(removed, t.text(n.id))
		}
	}
	return removed
}
