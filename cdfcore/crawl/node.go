package crawl

import "iter"

// node is a URL that has a record, or is to get one. Each embedded struct belongs to one part of the update.
type node struct {
	id   urlID
	site *site
	// old is the last update's record, and wasPage says that it was a page's or a frame's.
	old     *record
	wasPage bool

	planned
	queued
	answered
	walked
}

// planned is what the plan says of a URL.
type planned struct {
	listing *listing
	// due says that a schedule that governs the URL has come round.
	due bool
	// declined marks a URL that the channel lists only with PRECACHE="NO".
	declined bool
}

// queued is a URL's way to a request.
type queued struct {
	// guess is how it is expected to be reached, and order its turn to be fetched, from 1.
	guess visit
	order int32
	// cleared says that nothing spares or forbids the request.
	cleared, flying bool
	retries         int8
	// revisited says that it has been asked for a second time, after a circle of redirects.
	revisited bool
}

// answered is what the site said of a URL, or what is assumed in place of that.
type answered struct {
	answer *record
	// standIn is the record for the text that the URL's feed offers.
	standIn *record
	// asked says that the answer is the site's own, from this update.
	asked bool
	// ahead says that the budget counts the answer as one that the walk has not come to.
	ahead bool
}

// walked is what the walk has made of a URL.
type walked struct {
	// visits are the ways in which the walk has reached it, none of which covers a later one.
	visits []visit
	// record is what the next update starts from. It is nil if a limit or a rule shut the URL out.
	record *record
	role   role
	// settled says that the walk has dealt with it, and kept that it is in the snapshot.
	settled, kept bool
	// probed marks a page that nothing links to any longer, and that was asked for all the same.
	probed bool
}

func (n *node) isPage() bool { return n.role == rolePage || n.role == roleFrame }

// hadContent reports whether the last update stored a page here that was no redirect.
func (n *node) hadContent() bool { return n.wasPage && n.old.hasBody() }

// hasContent is hadContent for this update.
func (n *node) hasContent() bool { return n.kept && n.isPage() && n.record.hasBody() }

// peek is nil for a URL that has only been mentioned.
func (t *table) peek(id urlID) *node {
	if int(id) < len(t.nodes) {
		return t.nodes[id]
	}
	return nil
}

func (t *table) node(id urlID) *node {
	t.nodes = grownTo(t.nodes, id)
	if t.nodes[id] == nil {
		t.nodes[id] = &node{id: id}
	}
	return t.nodes[id]
}

// all yields every node, in an order that depends on timing.
func (t *table) all() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for _, n := range t.nodes {
			if n != nil && !yield(n) {
				return
			}
		}
	}
}

// grownTo makes a slice that is indexed by URL long enough for id.
func grownTo[T any](s []T, id urlID) []T {
	if missing := int(id) + 1 - len(s); missing > 0 {
		return append(s, make([]T, missing)...)
	}
	return s
}
