package snapshot

import (
	"cmp"
	"strconv"
	"time"
)

// settling is how long a write is given to show everywhere: twice what Workers KV usually takes.
const settling = 2 * time.Minute

// staging is a draft on its way to the store: thin packs are compacted, then all packs are
// written, then the parts that say where the packs are.
type staging struct {
	draft    *Draft
	digest   string
	thin     []*thinPack
	snapshot *Snapshot
	manifest [][]byte
}

// Stage starts to write a draft. It reports false, and writes nothing, if the draft is the same as
// the current snapshot.
func (w *Writer) Stage(draft *Draft) bool {
	digest := draft.digest()
	if digest == w.ledger.Digest {
		return false
	}
	w.staging, w.spare = &staging{draft: draft, digest: digest, thin: w.thinPacks(draft)}, nil
	return true
}

// Staged reports whether all of the draft is in the store.
func (w *Writer) Staged() bool {
	return w.staging != nil && w.staging.snapshot != nil && len(w.puts) == 0
}

// Commit makes the staged draft the current snapshot, and returns its manifest's JSON in parts.
// The ledger must be saved before the next Ops are made, as they begin with the head.
func (w *Writer) Commit(now time.Time) [][]byte {
	staged := w.staging
	w.staging = nil
	before := w.ledger.Head
	head := Head{Version: Version, Current: staged.snapshot, Previous: before.Current}
	if now.Sub(w.ledger.HeadWritten) < settling {
		head.Settled = cmp.Or(before.Settled, before.Previous)
	}
	w.setHead(head, staged.digest)
	live := liveRefs(staged.draft)
	w.ledger.retire(func(id PackID) bool { return live[id] != nil })
	return staged.manifest
}

// Describe gives the manifest of a draft that Stage found to be the same as the current snapshot.
func (l *Ledger) Describe(draft *Draft) func() [][]byte {
	channel, snapshot, writes := l.Channel, l.Head.Current.ID, l.Writes
	return func() [][]byte {
		return encodeManifest(draft, channel, snapshot, func(int) int { return writes })
	}
}

func (w *Writer) advance() {
	s := w.staging
	if s == nil || s.snapshot != nil || len(s.thin) > 0 {
		return
	}
	if w.closePack(); len(w.puts) > 0 {
		return
	}
	d := s.draft
	s.snapshot = &Snapshot{
		ID:  w.ledger.Series + "-" + strconv.Itoa(w.ledger.newNumber()),
		URL: d.URL, Title: d.Title, Public: d.Public, CrawledAt: d.CrawledAt,
		Entries: len(d.Items), Bytes: d.bytes(), Prefix: w.ledger.prefix(),
	}
	for _, shard := range encodeShards(d, w.ledger.Packs) {
		s.snapshot.Shards = append(s.snapshot.Shards, w.sharedPart(shard))
	}
	s.snapshot.Model = w.sharedPart(d.Channel)
	const head = 1
	writes := w.ledger.Writes + len(w.puts) + head
	s.manifest = encodeManifest(d, w.ledger.Channel, s.snapshot.ID, func(parts int) int { return writes + parts })
	for _, part := range s.manifest {
		s.snapshot.ManifestParts = append(s.snapshot.ManifestParts, w.newPart(part, ""))
	}
}

// sharedPart writes a value unless the store has it already.
func (w *Writer) sharedPart(value []byte) int {
	digest := digestOf(value)
	for _, part := range w.ledger.Parts {
		if part.Digest == digest {
			return part.Number
		}
	}
	return w.newPart(value, digest)
}

func (w *Writer) newPart(value []byte, digest string) int {
	part := &put{value: value, stored: Value{Number: w.ledger.newNumber(), Digest: digest}}
	w.puts = append(w.puts, part)
	return part.stored.Number
}
