package snapshot

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

// settling is how long a write is given to show everywhere: twice what Workers KV usually takes.
const settling = 2 * time.Minute

// Stage starts to write a draft. It reports false, and writes nothing, if the draft is the same as
// the current snapshot.
func (w *Writer) Stage(draft *Draft) bool {
	l, digest := w.ledger, draft.digest()
	if digest == l.Digest {
		l.Outdated = l.Outdated || len(l.Kept().apply(l.Snapshots, draft.CrawledAt)) < len(l.Snapshots)
		return false
	}
	w.begin(draft.CrawledAt, task{draft: draft, digest: digest})
	return true
}

// Staged reports whether all of the draft is in the store.
func (w *Writer) Staged() bool { return w.written() && w.staging.draft != nil }

func (w *Writer) written() bool {
	s := w.staging
	return s != nil && s.edits == w.ledger.edits && len(s.steps) == 0 && len(w.puts) == 0
}

// Publish makes the staged draft the current snapshot, and returns its manifest's JSON in parts.
// The ledger must be saved before the next Ops are made, as they begin with the head.
func (w *Writer) Publish(now time.Time) iter.Seq[[]byte] {
	s, l := w.staging, w.ledger
	for _, item := range s.draft.Items {
		for ref := range item.refs {
			*ref = cmp.Or(s.moved[*ref], *ref)
		}
	}
	l.ErasedRefs, l.LastPlain, l.Damaged = nil, 0, false
	w.commit(now)
	return s.manifest.all(s.newest().Totals.StoreWrites)
}

// Unchanged gives the manifest of a draft that Stage found to be the same as the current snapshot.
func (w *Writer) Unchanged(draft *Draft) iter.Seq[[]byte] {
	l := w.ledger
	return manifestWriter{draft: draft, channel: l.Channel, snapshotID: l.Head.Current.ID, copyPath: w.CopyPath}.all(l.Writes)
}

// Revise starts to bring the store into line with the owner's changes to the history, if there are
// any. No update may be running, nor start while the ledger is Revising.
func (w *Writer) Revise(now time.Time) {
	if w.staging == nil && w.ledger.Revising() {
		w.begin(now, task{digest: w.ledger.Digest})
	}
}

// TakeDown hides URLs from visitors without a new snapshot, for an update that has been abandoned.
// An empty reason shows a URL again. It reports whether there are calls to make first, after which
// it is to be called again.
func (w *Writer) TakeDown(now time.Time, urls map[string]Reason) (pending bool) {
	if w.ledger.Head.Current == nil || len(urls) == 0 {
		return false
	}
	if w.staging == nil && !w.ledger.Damaged && digestOfTakenDown(urls) != w.ledger.TakenDown {
		// With no digest, the update that finds the site as it was is published, and shows them again.
		w.begin(now, task{takenDown: urls})
	}
	return w.staging != nil
}

func (w *Writer) commit(now time.Time) {
	s, l := w.staging, w.ledger
	w.staging = nil
	w.unreserve()
	head := Head{Version: Version, Current: new(s.snapshot), Previous: l.Head.Current}
	if now.Sub(l.HeadWritten) < settling {
		head.Settled = cmp.Or(l.Head.Settled, l.Head.Previous)
	}
	if s.altered {
		s.digest = ""
	}
	w.setHead(head, s.digest)
	switch {
	case s.draft != nil:
		l.TakenDown = ""
	case s.takenDown != nil:
		l.TakenDown = digestOfTakenDown(s.takenDown)
	}
	l.Snapshots, l.Outdated, l.ToErase = s.snapshots, false, l.ToErase[len(s.erase):]
	l.ErasedRefs = append(l.ErasedRefs, slices.DeleteFunc(s.erased, func(ref Ref) bool { return ref.Length == 0 })...)
	for id, need := range s.needs {
		pack := l.Packs[id]
		if number := s.cleared[id]; number != 0 {
			// The cleared value was written as a part. The two change places, and the old one is retired.
			at := slices.IndexFunc(l.Parts, Value{Number: number}.is)
			l.Parts[at], pack = pack, l.Parts[at]
		}
		pack.Past = need
		l.Packs[id] = pack
	}
	l.retire(func(id PackID) bool {
		_, needed := s.needs[id]
		return needed
	})
}
