package snapshot

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
)

// writeIndex reads the index as it will be a second time, now that every pack has its key.
func (s *staging) writeIndex() {
	count := 1
	for count*shardSize < s.indexSize {
		count *= 2
	}
	stretches := max(count, len(s.oldShards))
	s.snapshot.Shards, s.snapshot.TakenDown = nil, 0
	var built shard
	s.next(s.readIndex(stretches, func(r *record) {
		if len(r.versions) == 0 || slices.Contains(s.erase, r.url) {
			return
		}
		for i := range r.versions {
			v := &r.versions[i]
			var need Need
			if v.until != 0 {
				need.From, need.To = s.merger.keptIn(v)
				need.Last = v.last
			}
			for ref := range v.refs {
				s.settle(ref, need)
				ref.Pack = PackID(cmp.Or(s.cleared[ref.Pack], s.writer.ledger.Packs[ref.Pack].Number))
			}
		}
		if built.add(r); r.takenDown != "" {
			s.snapshot.TakenDown++
		}
	}, func(stretch int) {
		if (stretch+1)%(stretches/count) == 0 {
			s.snapshot.Shards = append(s.snapshot.Shards, s.sharedPart(built.take()))
		}
	})...)
}

// settle gives a Ref its place after compaction, and notes who needs its pack.
func (s *staging) settle(ref *Ref, need Need) {
	if ref.Length == 0 {
		return
	}
	*ref = cmp.Or(s.moved[*ref], *ref)
	switch known, found := s.needs[ref.Pack]; {
	case !found || need == Need{}:
	case known == Need{}:
		need = known
	default:
		need = Need{min(cmp.Or(need.From, known.From), cmp.Or(known.From, need.From)), max(need.To, known.To), max(need.Last, known.Last)}
	}
	s.needs[ref.Pack] = need
}

func (s *staging) writeManifests() {
	l, newest, draft := s.writer.ledger, s.newest(), s.draft
	s.merger.rows, s.cache = nil, nil
	switch {
	case draft != nil:
		s.snapshot.Model = s.sharedPart(draft.Channel)
	case s.altered:
		draft = s.rebuilder.draft(newest)
		newest.ID = idOf(l.Series, s.merger.serial) + "r" + strconv.Itoa(l.newNumber())
	default:
		return
	}
	s.snapshot.ID, s.snapshot.Entries, s.snapshot.Bytes = newest.ID, newest.Totals.Entries, newest.Totals.Bytes
	s.snapshot.ManifestParts, s.snapshot.VisitorParts = nil, nil
	s.manifest = manifestWriter{draft: draft, channel: l.Channel, snapshotID: newest.ID, copyPath: s.writer.CopyPath}
	s.writeManifest(s.manifest, &s.snapshot.ManifestParts)
	if len(s.hidden) > 0 && s.snapshot.Public {
		visitors := s.manifest
		visitors.draft = draft.without(s.hidden)
		s.writeManifest(visitors, &s.snapshot.VisitorParts)
	}
}

func (s *staging) writeManifest(m manifestWriter, parts *[]int) {
	s.next(do(func() {
		w, totals := s.writer, &s.newest().Totals
		if s.draft != nil {
			const partHistoryAndHead = 3
			totals.StoreWrites = w.ledger.Writes + len(w.puts) + partHistoryAndHead
		}
		if *parts = append(*parts, w.newPart(m.next(totals.StoreWrites), "")); !m.done {
			s.writeManifest(m, parts)
		}
	}))
}

func (s *staging) writeHistory() {
	l := s.writer.ledger
	for i := range s.snapshots {
		serial := SerialOf(s.snapshots[i].ID)
		s.settle(&s.snapshots[i].Model, Need{From: serial, To: serial})
	}
	stored := storedHistory{Version, l.Kept(), l.numbered(s.snapshots)}
	for i, kept := range s.snapshots {
		stored.Snapshots[i].Model.Pack = cmp.Or(PackID(s.cleared[kept.Model.Pack]), stored.Snapshots[i].Model.Pack)
	}
	value, _ := json.Marshal(stored) // Plain data always encodes.
	s.snapshot.HistoryPart = s.writer.newPart(value, "")
	s.snapshot.GivenUp = Horizon{}
}

// sharedPart writes a value unless the store has it already.
func (s *staging) sharedPart(value []byte) int {
	digest := digestOf(value)
	if s.parts[digest] == 0 {
		s.parts[digest] = s.writer.newPart(value, digest)
	}
	return s.parts[digest]
}

func (w *Writer) newPart(value []byte, digest string) int {
	part := &put{value: value, stored: Value{Number: w.number(), Digest: digest}}
	w.puts = append(w.puts, part)
	return part.stored.Number
}
