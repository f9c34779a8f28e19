package snapshot

import (
	"cmp"
	"slices"
)

// thinPack is a pack that is mostly superseded, and the references to what is left in it.
type thinPack struct {
	id         PackID
	refs       []*Ref
	live, size int
	flying     bool
}

func liveRefs(draft *Draft) map[PackID][]*Ref {
	live := map[PackID][]*Ref{}
	for _, item := range draft.Items {
		for _, ref := range [...]*Ref{&item.Body, &item.Headers} {
			if ref.Length > 0 {
				live[ref.Pack] = append(live[ref.Pack], ref)
			}
		}
	}
	return live
}

// thinPacks picks the packs to compact, thinnest first, so that superseded bytes come to at most
// half of the live ones. That leaves the other half of "twice the live size" for index and manifest.
func (w *Writer) thinPacks(draft *Draft) []*thinPack {
	var packs []*thinPack
	live, dead := 0, 0
	for id, refs := range liveRefs(draft) {
		pack := &thinPack{id: id, refs: refs}
		slices.SortFunc(refs, func(a, b *Ref) int { return int(a.Offset - b.Offset) })
		for i, ref := range refs {
			if i == 0 || *ref != *refs[i-1] {
				pack.live += int(ref.Length)
			}
		}
		live += pack.live
		// A pack of this update's may not show yet, and asking for it would get the miss cached.
		if id <= w.ledger.LastPublished {
			pack.size = w.ledger.Packs[id].Size
			dead += pack.size - pack.live
			packs = append(packs, pack)
		}
	}
	slices.SortFunc(packs, func(a, b *thinPack) int {
		return cmp.Or(cmp.Compare(int64(a.live)*int64(b.size), int64(b.live)*int64(a.size)), cmp.Compare(a.id, b.id))
	})
	count := 0
	for ; dead > live/2; count++ {
		dead -= packs[count].size - packs[count].live
	}
	return append(packs[:count:count], crumbs(packs[count:])...)
}

// crumbs are the small packs, if there are many: every update that changes a page leaves one.
func crumbs(packs []*thinPack) []*thinPack {
	const small, many = PackSize / 4, 32
	if packs = slices.DeleteFunc(packs, func(p *thinPack) bool { return p.size >= small }); len(packs) < many {
		return nil
	}
	return packs
}

// nextThinPack is the pack to load now, if any. One is loaded at a time to bound memory.
func (w *Writer) nextThinPack() *thinPack {
	if w.staging == nil || len(w.staging.thin) == 0 || w.staging.thin[0].flying || len(w.puts) >= maxOps {
		return nil
	}
	return w.staging.thin[0]
}

// compact moves what is live in a thin pack to the open one. A pack that cannot be read stays as
// it is, for the next update to try.
func (w *Writer) compact(thin *thinPack, value []byte) {
	if w.staging == nil || len(w.staging.thin) == 0 || w.staging.thin[0] != thin {
		return
	}
	w.staging.thin = w.staging.thin[1:]
	if len(value) != thin.size {
		return
	}
	var from, to Ref
	for _, ref := range thin.refs {
		if *ref != from {
			from, to = *ref, w.Add(value[ref.Offset:][:ref.Length])
		}
		*ref = to
	}
}
