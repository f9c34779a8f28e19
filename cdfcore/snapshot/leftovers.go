package snapshot

import (
	"maps"
	"slices"
)

// dropLeftovers gives up what earlier attempts at this staging wrote in vain. Otherwise each restart
// would take more of a store that may be nearly full. Unless keepShards is set, that includes the
// parts which this attempt might have made again.
func (s *staging) dropLeftovers(keepShards bool) {
	w, l := s.writer, s.writer.ledger
	retire := func(value Value, urgent bool) {
		after := s.now
		if !urgent {
			after = s.now.Add(w.grace)
		}
		l.enqueue(Retired{Value: Value{Number: value.Number, Size: value.Size}, After: after, Urgent: urgent})
		w.unsaved = true
	}
	w.puts = slices.DeleteFunc(w.puts, func(p *put) bool {
		_, needed := s.spans[p.pack]
		return !needed && !p.flying && p.held == 0
	})
	for _, id := range slices.Sorted(maps.Keys(l.Packs)) {
		if _, needed := s.spans[id]; !needed && id > l.LastPublished {
			retire(l.Packs[id], true)
			delete(l.Packs, id)
		}
	}
	used := l.usedParts()
	l.Parts = slices.DeleteFunc(l.Parts, func(part Value) bool {
		if used[part.Number] || keepShards && part.Digest != "" {
			return false
		}
		retire(part, true)
		delete(s.parts, part.Digest)
		return true
	})
	w.unreserve()
	l.Unsure = slices.DeleteFunc(l.Unsure, func(value Value) bool {
		if slices.ContainsFunc(w.puts, func(p *put) bool { return p.stored.is(value) }) {
			return false
		}
		// Its put may still be on its way.
		retire(value, false)
		return true
	})
}
