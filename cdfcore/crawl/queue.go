package crawl

import "slices"

// queue is what waits to be fetched, site by site.
type queue struct {
	table *table
	sites *sites
	// active are the sites that have something waiting, about in the order of their wants.
	active []*site
	wanted int32
	// awaited is the node whose record the walk stands still for.
	awaited *node
}

// line is one site's share of the queue. Files go first, then what is urgent, latest first, then
// the parts of pages, and then pages.
type line struct {
	files                []fileRequest
	urgent, parts, pages []*node
	active               bool
}

func (l *line) length() int { return len(l.files) + len(l.urgent) + len(l.parts) + len(l.pages) }

// first is the node at the front, or nil.
func (l *line) first() *node {
	switch {
	case len(l.urgent) > 0:
		return l.urgent[len(l.urgent)-1]
	case len(l.parts) > 0:
		return l.parts[0]
	case len(l.pages) > 0:
		return l.pages[0]
	}
	return nil
}

func (l *line) dropFirst() {
	switch {
	case len(l.urgent) > 0:
		l.urgent = l.urgent[:len(l.urgent)-1]
	case len(l.parts) > 0:
		l.parts = l.parts[1:]
	default:
		l.pages = l.pages[1:]
	}
}

// want puts a node in line for a record, if it is not already.
func (q *queue) want(n *node, v visit) {
	if n.order == 0 || v.levels > n.guess.levels {
		n.guess = v
	}
	if n.order != 0 {
		return
	}
	q.wanted++
	n.order, n.site = q.wanted, q.sites.of(q.table.text(n.id))
	if v.attached {
		n.site.parts = append(n.site.parts, n)
	} else {
		n.site.pages = append(n.site.pages, n)
	}
	q.activate(n.site)
}

func (q *queue) putFirst(n *node) {
	if n.site.first() != n {
		n.site.urgent = append(n.site.urgent, n)
		q.activate(n.site)
	}
}

func (q *queue) addFile(s *site, request fileRequest) {
	s.files = append(s.files, request)
	q.activate(s)
}

func (q *queue) activate(s *site) {
	if !s.active {
		s.active, q.active = true, append(q.active, s)
	}
}

// dropIdle looks at the first so many active sites, and leaves the rest where they are.
func (q *queue) dropIdle(count int) {
	start := count
	for _, s := range slices.Backward(q.active[:count]) {
		if s.active = s.length() > 0; s.active {
			start--
			q.active[start] = s
		}
	}
	q.active = q.active[start:]
}

// reset takes every node out of line, as they were wanted by a walk that is over.
func (q *queue) reset() {
	for _, s := range q.active {
		s.urgent, s.parts, s.pages = nil, nil, nil
	}
	for n := range q.table.all() {
		n.order = 0
	}
	q.wanted, q.awaited = 0, nil
}
