package snapshot

import (
	"cmp"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// survey reads the index as it will be, to learn its size and what is needed of each pack.
func (s *staging) survey() {
	for _, kept := range s.snapshots {
		s.note(span{Ref: kept.Model, rank: s.rankOf(&version{since: SerialOf(kept.ID), until: SerialOf(kept.ID) + 1})})
	}
	var encoded wire.Writer
	s.next(s.readIndex(len(s.oldShards), func(r *record) {
		if len(r.versions) == 0 {
			return
		}
		current := r.in(listEntries, s.merger.serial)
		if slices.Contains(s.erase, r.url) {
			s.noteErased(r, current)
			return
		}
		if current != nil && r.takenDown != "" {
			s.hidden[r.url] = r.takenDown
		}
		if _, told := s.takenDown[r.url]; told && current != nil {
			s.altered = true
		}
		if s.rebuilder != nil {
			s.rebuilder.add(r)
		}
		for i := range r.versions {
			s.noteSpans(&r.versions[i])
		}
		encoded = encoded[:0]
		r.encode(&encoded)
		s.indexSize += len(encoded)
	}, func(int) {})...)
}

func (s *staging) noteSpans(v *version) {
	// A larger body is a pack of its own, which a worker had better not load.
	const largestPlain = 5 << 20
	for ref := range v.refs {
		plain := ref == &v.Body && ref.Pack <= s.writer.ledger.LastPlain && ref.Length <= largestPlain && isText(v.ContentType)
		s.note(span{*ref, s.rankOf(v), plain})
	}
}

func (s *staging) rankOf(v *version) rank {
	switch {
	case v.until == 0:
		return rankCurrent
	case slices.ContainsFunc(s.pinned, v.isIn):
		return rankPinned
	}
	return rankPast
}

func (s *staging) note(span span) {
	if span.Length > 0 {
		s.spans[span.Pack] = append(s.spans[span.Pack], span)
	}
}

func (s *staging) noteErased(r *record, current *version) {
	for i := range s.snapshots {
		kept := &s.snapshots[i]
		if v := r.in(listEntries, SerialOf(kept.ID)); v != nil {
			kept.Totals.Entries, kept.Totals.Bytes = kept.Totals.Entries-1, kept.Totals.Bytes-int(v.Body.Length)
		}
	}
	s.altered = s.altered || slices.ContainsFunc(r.versions, func(v version) bool { return v.until == 0 })
	if current != nil {
		// Headers belong to one URL, whereas a body may be shared.
		s.erased = append(s.erased, cmp.Or(current.Headers, current.Body))
	}
}
