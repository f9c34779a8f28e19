package snapshot

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// merger makes the next index's records from the last one's. It can do so more than once, and
// needs one shard in memory at a time.
type merger struct {
	// draft is nil for a revision, which adds no snapshot.
	draft *Draft
	rows  []row
	// removed holds the draft's Removed, and afresh says that the crawl knew of no earlier snapshot.
	removed map[string]bool
	afresh  bool

	// serial is the next snapshot's, and previous the current one's.
	serial, previous int
	// kept are the serials of the snapshots to keep, in order.
	kept      []int
	givenUp   Horizon
	takenDown map[string]Reason
	// packs finds a pack by the number of its key.
	packs map[int]PackID

	a, b wire.Writer
}

// row is a row of the draft's manifest.
type row struct {
	hash  uint32
	index int32
	list  list
}

func (m *merger) take(draft *Draft) {
	m.draft, m.takenDown, m.removed = draft, draft.TakenDown, map[string]bool{}
	m.afresh = !slices.ContainsFunc(draft.Items, func(item Item) bool { return item.State != StateNew })
	counts := [...]int{listEntries: len(draft.Items), listSkipped: len(draft.Skipped), listRemoved: len(draft.Removed)}
	m.rows = make([]row, 0, counts[0]+counts[1]+counts[2])
	for in, count := range counts {
		for i := range count {
			r := row{index: int32(i), list: list(in)}
			r.hash = hashURL(m.url(r))
			m.rows = append(m.rows, r)
		}
	}
	for _, url := range draft.Removed {
		m.removed[url] = true
	}
	slices.SortFunc(m.rows, func(a, b row) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return cmp.Or(cmp.Compare(m.url(a), m.url(b)), cmp.Compare(a.list, b.list), cmp.Compare(a.index, b.index))
	})
}

func (m *merger) url(r row) string {
	switch r.list {
	case listEntries:
		return m.draft.Items[r.index].URL
	case listSkipped:
		return m.draft.Skipped[r.index].URL
	}
	return m.draft.Removed[r.index]
}

func (m *merger) version(r row) version {
	v := version{list: r.list, since: m.serial}
	if r.index > 0 {
		v.follows = orderKey(m.url(row{index: r.index - 1, list: r.list}))
	}
	switch r.list {
	case listEntries:
		item := &m.draft.Items[r.index]
		v.via, v.reason, v.role, v.state, v.minor, v.standIn = item.Via, item.Reason, item.Role, item.State, item.Minor, item.StandIn
		if v.Content = *item.Content; v.Response != nil {
			v.Response = new(*v.Response)
		}
	case listSkipped:
		skip := &m.draft.Skipped[r.index]
		v.via, v.reason, v.Status = skip.Via, skip.Reason, skip.Status
	}
	return v
}

// each yields the records of one of so many equal stretches of hashes, which old must cover. Their
// Refs name packs by PackID. A record lasts until the next is yielded, and may have no versions.
func (m *merger) each(old *shard, stretch, of int, yield func(*record)) {
	from := func(stretch int) (inOld, inRows int) {
		passes := func(hash uint32) bool { return shardOf(hash, of) >= stretch }
		return old.first(passes), sort.Search(len(m.rows), func(i int) bool { return passes(m.rows[i].hash) })
	}
	firstOld, firstRow := from(stretch)
	endOld, endRow := from(stretch + 1)
	rows := m.rows[firstRow:endRow]
	finish := func(r *record) {
		count := 0
		for count < len(rows) && m.url(rows[count]) == r.url {
			count++
		}
		m.merge(r, rows[:count])
		rows = rows[count:]
		yield(r)
	}
	var known, fresh record
	addFresh := func() {
		fresh = record{url: m.url(rows[0]), versions: fresh.versions[:0]}
		finish(&fresh)
	}
	for i := firstOld; i < endOld; i++ {
		if old.read(i, &known, nil) != nil {
			continue // The draft says again what the current snapshot needs of it.
		}
		for len(rows) > 0 && cmp.Or(cmp.Compare(rows[0].hash, old.hash(i)), cmp.Compare(m.url(rows[0]), known.url)) < 0 {
			addFresh()
		}
		m.findPacks(&known)
		finish(&known)
	}
	for len(rows) > 0 {
		addFresh()
	}
}

// findPacks drops the versions whose packs have given way to a quota.
func (m *merger) findPacks(r *record) {
	kept := r.versions[:0]
	for _, v := range r.versions {
		whole := true
		for ref := range v.refs {
			ref.Pack = m.packs[int(ref.Pack)]
			whole = whole && (ref.Pack != 0 || ref.Length == 0)
		}
		if whole {
			kept = append(kept, v)
		}
	}
	r.versions = kept
}

func (m *merger) merge(r *record, rows []row) {
	if m.draft != nil {
		for _, list := range [...]list{listRemoved, listSkipped, listEntries} {
			var next *version
			if at := slices.IndexFunc(rows, func(r row) bool { return r.list == list }); at >= 0 {
				next = new(m.version(rows[at]))
			}
			m.succeed(r, list, next)
		}
	}
	r.versions = slices.DeleteFunc(r.versions, func(v version) bool {
		first, _ := m.keptIn(&v)
		return first == 0 && v.last <= m.givenUp.LastVersions
	})
	entry, skip := r.in(listEntries, m.serial), r.in(listSkipped, m.serial)
	switch reason, told := m.takenDown[r.url]; {
	case !slices.ContainsFunc(r.versions, func(v version) bool { return v.list == listEntries }):
		r.takenDown = ""
	case told:
		r.takenDown = reason
	case m.draft == nil:
	case entry != nil && entry.state != StateStale:
		r.takenDown = ""
	case skip != nil && skip.reason.Gone():
		r.takenDown = skip.reason
	}
}

// succeed makes next, which may be nil, the URL's row in that list from now on.
func (m *merger) succeed(r *record, list list, next *version) {
	old := r.in(list, m.previous)
	if old != nil && next != nil && m.continues(*old, next) {
		return
	}
	if old != nil {
		old.until = m.serial
	}
	switch {
	case list != listEntries:
	case next != nil:
		next.edition = m.editionOf(old, next)
	case old != nil:
		old.removed = m.removed[r.url]
		if isPage(old.role) && (old.removed || m.afresh) || old.removed && m.removed[old.via] {
			// A page that comes and goes has one last version, the newest.
			for i := range r.versions {
				r.versions[i].last = 0
			}
			old.last = m.previous
		}
	}
	if next != nil {
		r.versions = slices.Insert(r.versions, 0, *next)
	}
}

// editionOf is zero for a URL that is new in a way that no reader sees.
func (m *merger) editionOf(old, next *version) int {
	switch {
	case old != nil && (next.minor || old.Same(&next.Content)):
		return old.edition
	case next.minor:
		return 0
	}
	return m.serial
}

// continues reports whether a version that is left to run on would read as next does.
func (m *merger) continues(old version, next *version) bool {
	old.state, old.minor = old.stateIn(m.serial)
	old.since, old.edition = next.since, next.edition
	m.a, m.b = m.a[:0], m.b[:0]
	old.encode(&m.a)
	next.encode(&m.b)
	return bytes.Equal(m.a, m.b)
}

// keptIn gives the first and last of the kept snapshots that have the version, or zeros.
func (m *merger) keptIn(v *version) (first, last int) {
	from, _ := slices.BinarySearch(m.kept, v.since)
	to := len(m.kept)
	if v.until != 0 {
		to, _ = slices.BinarySearch(m.kept, v.until)
	}
	if from >= to {
		return 0, 0
	}
	return m.kept[from], m.kept[to-1]
}
