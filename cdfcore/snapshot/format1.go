package snapshot

import (
	"cmp"
	"maps"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// Format 1 had no history and no compression. Its values are read as they are, and the first
// staging joins its index and its manifest into records of today's kind.

func (l *Ledger) upgrade() {
	if l.Head.Version != 1 {
		return
	}
	l.Head.Version, l.LastPlain = Version, l.LastPublished
	if s := l.Head.Current; s != nil {
		l.Snapshots = []Summary{s.format1Summary()}
	}
}

func (s *Snapshot) format1Summary() Summary {
	return Summary{ID: s.ID, CrawledAt: s.CrawledAt, New: s.Entries, URL: s.URL, Title: s.Title, Totals: Totals{Entries: s.Entries, Bytes: s.Bytes}}
}

func (r *record) decodeFormat1(in *wire.Reader) {
	r.url = in.Text()
	v := version{list: listSkipped, reason: Reason(in.Text())}
	if v.reason == "" {
		v.list, v.role, v.state, v.edition = listEntries, RoleAsset, StateNew, 1
		v.Status, v.Redirect, v.ContentType, v.Refresh = in.Int(), in.Text(), in.Text(), in.Text()
		copy(v.SHA256[:], in.Bytes())
		v.FetchedAt, v.standIn = in.Time(), in.Bool()
		v.ChangedAt = v.FetchedAt
		for ref := range v.refs {
			*ref = Ref{Pack: PackID(in.Int32()), Offset: in.Int32(), Length: in.Int32()}
		}
		if name := mediaType(v.ContentType); name == "text/html" || name == "application/xhtml+xml" {
			v.role = RolePage
		}
	}
	r.takenDown, r.versions = "", append(r.versions[:0], v)
}

// convertFormat1 gives the steps that make the current snapshot's index, as one shard in memory.
func (s *staging) convertFormat1(current *Snapshot, summary *Summary) (steps []*step) {
	records, serial := map[string]*record{}, current.Serial()
	for _, number := range current.Shards {
		steps = append(steps, &step{number: number, run: func(value []byte) {
			shard := s.parseOld(value)
			for i := range shard.len() {
				if r := new(record); shard.read(i, r, nil) == nil {
					r.versions[0].since, records[r.url] = serial, r
				}
			}
		}})
	}
	var text []byte
	for _, number := range current.ManifestParts {
		steps = append(steps, &step{number: number, run: func(value []byte) { text = append(text, value...) }})
	}
	return append(steps, do(func() {
		if manifest, err := ParseManifest(text); err == nil {
			addManifest(records, manifest, summary)
		}
		var index shard
		for _, r := range slices.SortedFunc(maps.Values(records), func(a, b *record) int {
			return cmp.Or(cmp.Compare(hashURL(a.url), hashURL(b.url)), cmp.Compare(a.url, b.url))
		}) {
			index.add(r)
		}
		s.oldShards = []int{inMemory}
		s.cache[inMemory] = index.take()
	}))
}

// addManifest adds what only the manifest knew.
func addManifest(records map[string]*record, m *Manifest, summary *Summary) {
	serial := SerialOf(summary.ID)
	var follows [listRemoved + 1]uint64
	row := func(list list, url string) *version {
		r := cmp.Or(records[url], &record{url: url})
		v := r.in(list, serial)
		if v == nil && list != listEntries {
			r.versions, records[url] = append(r.versions, version{list: list, since: serial}), r
			v = &r.versions[len(r.versions)-1]
		}
		v = cmp.Or(v, new(version))
		v.follows, follows[list] = follows[list], orderKey(url)
		return v
	}
	summary.Complete, summary.Totals, summary.SkippedCounts = m.Complete, m.Totals, m.SkippedCounts
	for _, entry := range m.Entries {
		v := row(listEntries, entry.URL)
		v.via, v.reason, v.role, v.state, v.ChangedAt = entry.Via, entry.Reason, entry.Role, entry.State, entry.ChangedAt
	}
	for _, skip := range m.Skipped {
		v := row(listSkipped, skip.URL)
		v.via, v.reason, v.Status = skip.Via, skip.Reason, skip.Status
	}
	for _, url := range m.Removed {
		row(listRemoved, url)
	}
}
