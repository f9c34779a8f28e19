package snapshot

import (
	"cmp"
	"slices"
	"time"
)

// task is what a staging is for: a draft, or else a revision of what is stored.
type task struct {
	draft  *Draft
	digest string
	// takenDown is what a revision is to hide from visitors.
	takenDown map[string]Reason
}

// staging is the next head's values on their way to the store. The index is read once to learn what
// is needed of each pack. Thin packs are compacted, and all packs written. Then the index is read
// again and written with the packs' keys, followed by the manifest and the list of snapshots.
type staging struct {
	task
	writer *Writer
	edits  int
	// now is when the steps were last advanced.
	now    time.Time
	steps  []*step
	cache  map[int][]byte
	cached int

	merger merger
	// oldShards are the numbers of the current index's values.
	oldShards []int
	erase     []string
	// snapshots are those to keep, and snapshot is the one to serve.
	snapshots []Summary
	snapshot  Snapshot
	pinned    []int

	// What the first reading learns. The rebuilder is there for a revision that may change the manifest.
	indexSize int
	spans     map[PackID][]span
	hidden    map[string]Reason
	erased    []Ref
	rebuilder *rebuilder
	altered   bool

	// open are the packs being filled for each rank but the current one, which has the writer's.
	open  [ranks]*put
	moved map[Ref]Ref
	// cleared gives the new number of each pack that was written again after an erasure.
	cleared map[PackID]int
	// needs has every pack that is still needed, with the zero Need if the current snapshot needs it.
	needs map[PackID]Need
	// parts finds the parts in the store by their digests.
	parts    map[string]int
	manifest manifestWriter
}

// begin starts a staging, or starts it again.
func (w *Writer) begin(now time.Time, task task) {
	l, again := w.ledger, w.staging != nil
	s := &staging{
		task: task, writer: w, edits: l.edits, oldShards: []int{inMemory}, cache: map[int][]byte{inMemory: nil},
		snapshots: slices.Clone(l.Snapshots), spans: map[PackID][]span{}, hidden: map[string]Reason{},
		moved: map[Ref]Ref{}, cleared: map[PackID]int{}, needs: map[PackID]Need{}, parts: map[string]int{},
		merger: merger{takenDown: task.takenDown, packs: map[int]PackID{}},
	}
	w.staging = s
	for id, pack := range l.Packs {
		s.merger.packs[pack.Number] = id
	}
	for _, part := range l.Parts {
		s.parts[part.Digest] = part.Number
	}
	if current := l.Head.Current; current != nil {
		s.snapshot, s.oldShards = *current, current.Shards
		s.merger.previous, s.merger.serial, s.merger.givenUp = current.Serial(), current.Serial(), current.GivenUp
		if current.HistoryPart == 0 {
			s.steps = s.convertFormat1(current, &s.snapshots[0])
		}
	}
	s.steps = append(s.steps,
		do(func() { s.chooseSnapshots(now) }),
		do(s.survey),
		do(func() {
			plan := s.planPacks()
			s.dropLeftovers(len(plan) == 0 && !again)
			s.spans = nil
			s.next(plan...)
		}),
		do(func() {
			w.close(&w.open)
			for rank := range ranks {
				w.close(&s.open[rank])
			}
		}),
		&step{afterWrites: true, run: func([]byte) { s.writeIndex() }},
		do(s.writeManifests),
		do(s.writeHistory),
	)
}

func (s *staging) newest() *Summary { return &s.snapshots[len(s.snapshots)-1] }

func (s *staging) chooseSnapshots(now time.Time) {
	l, m := s.writer.ledger, &s.merger
	oldModel, sameModel := s.snapshot.Model, true
	if d := s.draft; d == nil {
		s.erase = slices.Clone(l.ToErase)
		if len(s.erase)+len(s.takenDown) > 0 {
			s.rebuilder = newRebuilder(m.serial)
		}
	} else {
		sameModel = s.parts[digestOf(d.Channel)] == oldModel
		// Format 1 wrote the same model in other bytes.
		summary := d.summary(sameModel || s.snapshot.HistoryPart == 0)
		if len(s.snapshots) == 0 {
			summary.Minor = false
		} else if d.PinPrevious {
			s.newest().Pinned, s.newest().Minor = true, false
		}
		m.take(d)
		if l.NextSerial == 0 {
			l.NextSerial = l.newNumber()
		}
		m.serial = l.NextSerial
		summary.ID = idOf(l.Series, m.serial)
		s.snapshots = append(s.snapshots, summary)
		s.snapshot = Snapshot{ID: summary.ID, URL: d.URL, Title: d.Title, Public: d.Public, CrawledAt: d.CrawledAt, Prefix: l.prefix()}
	}
	s.snapshots = l.Kept().apply(s.snapshots, now)
	for _, kept := range s.snapshots {
		if m.kept = append(m.kept, SerialOf(kept.ID)); kept.Pinned {
			s.pinned = append(s.pinned, SerialOf(kept.ID))
		}
	}
	if earlier := s.snapshots[:len(s.snapshots)-1]; !sameModel && len(earlier) > 0 && earlier[len(earlier)-1].Model.Length == 0 {
		s.next(&step{number: oldModel, run: func(model []byte) {
			ref := s.writer.AddBody(model, compress(model))
			for i := range earlier {
				earlier[i].Model = cmp.Or(earlier[i].Model, ref)
			}
		}})
	}
}

// readIndex gives a step for each of so many stretches of hashes, a multiple of the old shards'
// number. It calls visit with the stretch's records, and then done.
func (s *staging) readIndex(stretches int, visit func(*record), done func(stretch int)) (steps []*step) {
	each := stretches / len(s.oldShards)
	var old shard
	for stretch := range stretches {
		step := &step{reread: true, run: func(value []byte) {
			if stretch%each == 0 {
				if old = s.parseOld(slices.Clone(value)); s.writer.staging != s {
					return
				}
			}
			s.merger.each(&old, stretch, stretches, visit)
			done(stretch)
		}}
		if stretch%each == 0 {
			step.number = s.oldShards[stretch/each]
		}
		steps = append(steps, step)
	}
	return steps
}

// parseOld reads a shard of the current index. If it is lost, a draft says again what the next
// snapshot needs of it, and only history suffers. A revision has no draft, so it is given up.
func (s *staging) parseOld(value []byte) shard {
	old, err := parseShard(value)
	if w := s.writer; err != nil && s.draft == nil {
		w.ledger.Damaged, w.ledger.Digest, w.staging = true, "", nil
	}
	return old
}
