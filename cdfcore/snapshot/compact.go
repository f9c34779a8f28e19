package snapshot

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
)

// rank is what keeps bytes in the store. A pack has the rank of its most needed bytes, and is
// compacted as if it held no others, which then go to packs of their own rank. So history can give
// way to a quota by deleting whole packs, and leaves little behind.
type rank uint8

const (
	rankCurrent rank = iota
	rankPinned
	rankPast
	ranks
)

// span is a run of bytes that some kept snapshot needs.
type span struct {
	Ref
	rank rank
	// plainText marks a body of format 1 that is worth compressing.
	plainText bool
}

// usedPack is a pack, and what is needed of it.
type usedPack struct {
	id    PackID
	spans []span
	// live counts the bytes of the pack's own rank.
	live, size int
	rank       rank
	hasPlain   bool
	// waste says that it has bytes that no snapshot needs.
	waste bool
}

func newUsedPack(id PackID, size int, spans []span) *usedPack {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.Offset, b.Offset) })
	pack := &usedPack{id: id, size: size, spans: spans[:0], rank: rankPast}
	for _, s := range spans {
		if last := len(pack.spans) - 1; last >= 0 && pack.spans[last].Ref == s.Ref {
			pack.spans[last].rank = min(pack.spans[last].rank, s.rank)
		} else {
			pack.spans = append(pack.spans, s)
		}
		pack.rank, pack.hasPlain = min(pack.rank, s.rank), pack.hasPlain || s.plainText
	}
	needed := 0
	for _, s := range pack.spans {
		if needed += s.stored(); s.rank == pack.rank {
			pack.live += s.stored()
		}
	}
	pack.waste = needed < size
	return pack
}

// planPacks gives the steps that compact packs and, after an erasure, clear what nothing needs.
func (s *staging) planPacks() (steps []*step) {
	l := s.writer.ledger
	var packs [ranks][]*usedPack
	var unpublished [ranks]int
	for _, id := range slices.Sorted(maps.Keys(s.spans)) {
		switch pack := newUsedPack(id, l.Packs[id].Size, s.spans[id]); {
		case id > l.LastPublished:
			// A pack of this update's may not show yet, and asking for it would get the miss cached.
			unpublished[pack.rank] += pack.live
		case len(s.erase) > 0 && pack.waste:
			steps = append(steps, &step{number: l.Packs[id].Number, run: func(value []byte) { s.clear(pack, value) }})
		case pack.rank != rankCurrent || s.draft != nil:
			// Only an update can tell the crawl where the current bodies have gone.
			packs[pack.rank] = append(packs[pack.rank], pack)
		}
	}
	for rank := range ranks {
		for _, pack := range thinPacks(packs[rank], unpublished[rank]) {
			steps = append(steps, &step{number: l.Packs[pack.id].Number, optional: true, run: func(value []byte) { s.compact(pack, value) }})
		}
	}
	return steps
}

// thinPacks picks the packs to compact, thinnest first, so that the bytes that they hold in vain come
// to at most half of the live ones.
func thinPacks(packs []*usedPack, live int) (thin []*usedPack) {
	slices.SortStableFunc(packs, func(a, b *usedPack) int {
		return cmp.Compare(int64(a.live)*int64(b.size), int64(b.live)*int64(a.size))
	})
	dead := 0
	for _, pack := range packs {
		live, dead = live+pack.live, dead+pack.size-pack.live
	}
	// Every update that changes a page leaves a small pack.
	const small, many = PackSize / 4, 32
	var smallOnes []*usedPack
	for _, pack := range packs {
		switch {
		case dead > live/2 || pack.hasPlain:
			thin, dead = append(thin, pack), dead-(pack.size-pack.live)
		case pack.size < small:
			smallOnes = append(smallOnes, pack)
		}
	}
	if len(smallOnes) >= many {
		thin = append(thin, smallOnes...)
	}
	return thin
}

// compact moves what is needed of a pack to the open ones. A pack that cannot be read stays as it
// is, for the next update to try.
func (s *staging) compact(pack *usedPack, value []byte) {
	if len(value) != pack.size {
		return
	}
	for _, span := range pack.spans {
		ref, stored, open := span.Ref, value[span.Offset:][:span.stored()], &s.open[span.rank]
		if span.plainText {
			if packed := compress(stored); packed != nil {
				ref.Packed, stored = int32(len(packed)), packed
			}
		}
		if span.rank == rankCurrent {
			open = &s.writer.open
		}
		s.moved[span.Ref] = s.writer.place(open, ref, stored)
	}
}

// clear writes a pack again with zeros for what nothing needs. The rest keeps its place, so the
// crawl's references hold.
func (s *staging) clear(pack *usedPack, value []byte) {
	if len(value) != pack.size {
		return
	}
	cleared := make([]byte, len(value))
	for _, span := range pack.spans {
		copy(cleared[span.Offset:], value[span.Offset:][:span.stored()])
	}
	if !bytes.Equal(cleared, value) {
		s.cleared[pack.id] = s.writer.newPart(cleared, "")
	}
}
