package snapshot

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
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

	// What the first reading learns. The rebuilder is there for a revision that may change the manifest.
	indexSize int
	spans     map[PackID][]span
	hidden    map[string]Reason
	erased    []Ref
	rebuilder *rebuilder
	altered   bool

	pastPack *put
	moved    map[Ref]Ref
	// cleared gives the new number of each pack that was written again after an erasure.
	cleared map[PackID]int
	// needs has every pack that is still needed, with the zero Need if the current snapshot needs it.
	needs map[PackID]Need
	// parts finds the parts in the store by their digests.
	parts    map[string]int
	manifest manifestWriter
}

// begin starts a staging, or starts it again. What an earlier one wrote is retired in the end.
func (w *Writer) begin(now time.Time, task task) {
	l := w.ledger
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
		do(func() { s.next(s.planPacks()...) }),
		do(func() { w.close(&w.open); w.close(&s.pastPack) }),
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
		summary := d.summary(sameModel)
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
		m.kept = append(m.kept, SerialOf(kept.ID))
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
				old, _ = parseShard(slices.Clone(value)) // A shard that is lost costs its URLs their history.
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

func (s *staging) survey() {
	for _, kept := range s.snapshots {
		s.note(span{Ref: kept.Model})
	}
	var encoded wire.Writer
	s.next(s.readIndex(len(s.oldShards), func(r *record) {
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
		s.note(span{*ref, v.until == 0, plain})
	}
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
	s.manifest = manifestWriter{draft: draft, channel: l.Channel, snapshotID: newest.ID, copyPath: s.writer.copyPath(draft)}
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

func (w *Writer) copyPath(draft *Draft) func(url, contentType string) string {
	if w.CopyPath == nil {
		return draft.CopyPath
	}
	return w.CopyPath
}

func digestOfTakenDown(urls map[string]Reason) string {
	var w wire.Writer
	for _, url := range slices.Sorted(maps.Keys(urls)) {
		w.Text(url)
		w.Text(string(urls[url]))
	}
	return digestOf(w)
}
