package snapshot

import (
	"slices"
	"time"
)

// step is a piece of a staging's work. They run in order, each once the store has caught up, which
// bounds the memory that a staging needs.
type step struct {
	// number, unless zero, is a value that run is given. It is nil if the store has lost it.
	number int
	// optional says that run can do without the value, so that a failure to load it is no reason to wait.
	optional bool
	// reread says that a later step needs the value too.
	reread bool
	// afterWrites makes the step wait until every value so far is in the store.
	afterWrites bool
	run         func(value []byte)
	flying      bool
}

func do(run func()) *step { return &step{run: func([]byte) { run() }} }

// inMemory is the number of a value that is in the cache and not in the store.
const inMemory = -1

// next makes steps run before those that were planned already.
func (s *staging) next(steps ...*step) { s.steps = slices.Concat(steps, s.steps) }

func (s *staging) runFirst(value []byte) {
	first := s.steps[0]
	s.steps[0], s.steps = nil, s.steps[1:]
	first.run(value)
}

// advance runs the steps that need nothing from the store, and ends a revision that is all there.
func (w *Writer) advance(now time.Time) {
	if s := w.staging; s != nil && s.edits != w.ledger.edits {
		w.begin(now, s.task)
	}
	s := w.staging
	for s != nil && len(s.steps) > 0 && w.hasCaughtUp() {
		first := s.steps[0]
		value, cached := s.cache[first.number]
		if first.number != 0 && !cached || first.afterWrites && len(w.puts) > 0 {
			return
		}
		s.now = now
		s.runFirst(value)
		s = w.staging
	}
	if w.written() && s.draft == nil {
		w.commit(now)
	}
}

func (w *Writer) hasCaughtUp() bool {
	return len(w.puts) < maxOps && !slices.ContainsFunc(w.puts, func(p *put) bool { return len(p.value) >= manifestPart })
}

// waitingStep is the step whose value is to be loaded now, if any.
func (w *Writer) waitingStep() *step {
	if s := w.staging; s != nil && len(s.steps) > 0 && s.steps[0].number > 0 && !s.steps[0].flying && w.hasCaughtUp() {
		return s.steps[0]
	}
	return nil
}

func (w *Writer) loaded(now time.Time, step *step, value []byte, failure *Failure) Outcome {
	s := w.staging
	if step.flying = false; s == nil || len(s.steps) == 0 || s.steps[0] != step {
		return Carry
	}
	// A value that is missing so long after it was written is not merely slow to show.
	lost := failure != nil && failure.Missing && !w.ledger.HeadBehind && !now.Before(w.ledger.HeadWritten.Add(w.grace))
	if failure != nil && !lost && !step.optional {
		return Stalled
	}
	const cacheSize = 2 << 20
	if step.reread && s.cached+len(value) <= cacheSize {
		s.cache[step.number], s.cached = slices.Clone(value), s.cached+len(value)
	}
	s.runFirst(value)
	return Carry
}
