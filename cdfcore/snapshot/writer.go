package snapshot

import (
	"encoding/json"
	"slices"
	"time"
)

// maxOps is how many store calls are in flight at once.
const maxOps = 4

// Writer turns bodies and drafts into store calls. It makes none itself: the caller takes them from
// Ops, saves the Ledger, has them made, and reports each to Done.
//
// An update calls Add for its bodies and then Stage; once Staged, it calls Publish. The head is
// written after that, and what it supersedes is deleted a grace period later. Between updates,
// Revise carries out what the owner has asked of the history.
type Writer struct {
	// CopyPath gives a manifest entry's "copy".
	CopyPath func(url, contentType string) string

	ledger *Ledger
	grace  time.Duration

	open    *put
	puts    []*put
	staging *staging
	flying  map[int]call
	lastOp  int
	// headVersion tells whether the head changed again while it was being written.
	headVersion int
	// reserved are numbers that the saved ledger accounts for, and that no value has yet.
	reserved []int
	unsaved  bool
}

// put is a value that has to be written: a pack, or else a part.
type put struct {
	pack           PackID
	value          []byte
	held, heldSize int
	stored         Value
	flying         bool
	// doubtful says that a put of it may have worked although it failed.
	doubtful bool
}

// call is an Op in flight.
type call struct {
	put         *put
	step        *step
	retired     int
	head        bool
	headVersion int
}

// NewWriter continues from a ledger, which it goes on to change.
func NewWriter(ledger *Ledger, grace time.Duration) *Writer {
	ledger.upgrade()
	return &Writer{ledger: ledger, grace: grace, flying: map[int]call{}}
}

// Ops returns up to room calls to start now. While paused it asks for nothing but clean-up. Held
// bodies are exempt from both, so that the host never keeps one for long. If MustSave says so, the
// ledger must be durable before they are made, or a crash could leave a key that nothing accounts for.
func (w *Writer) Ops(now time.Time, room int, paused bool) []Op {
	var ops []Op
	hasRoom := func() bool { return len(ops) < room && len(w.flying) < maxOps }
	start := func(op Op, c call) {
		w.lastOp++
		op.ID = w.lastOp
		w.flying[op.ID] = c
		ops = append(ops, op)
	}
	w.advance(now)
	// Writes stand back for the deletes that make room for them, unless those have been put off.
	makingRoom := len(w.ledger.Retired) > 0 && w.ledger.Retired[0].Urgent && !w.ledger.Retired[0].After.After(now)
	for _, p := range w.puts {
		if !p.flying && (p.held != 0 || !paused && !makingRoom && hasRoom()) {
			start(w.putOp(p), call{put: p})
		}
	}
	if step := w.waitingStep(); step != nil && !paused && hasRoom() {
		step.flying = true
		start(Op{Kind: OpGet, Key: w.ledger.key(step.number)}, call{step: step})
	}
	if w.ledger.HeadBehind && (!paused || makingRoom) && hasRoom() && !w.isFlying(func(c call) bool { return c.head }) {
		start(w.headOp(), call{head: true, headVersion: w.headVersion})
	}
	for _, retired := range w.ledger.Retired {
		if !hasRoom() || retired.After.IsZero() || retired.After.After(now) {
			break
		}
		// A delete that overtook the put of its key would leave the value behind.
		busy := func(c call) bool {
			return c.retired == retired.Number || c.put != nil && c.put.stored.Number == retired.Number
		}
		if !w.isFlying(busy) {
			start(Op{Kind: OpDelete, Key: w.ledger.key(retired.Number)}, call{retired: retired.Number})
		}
	}
	return ops
}

func (w *Writer) isFlying(match func(call) bool) bool {
	for _, c := range w.flying {
		if match(c) {
			return true
		}
	}
	return false
}

// MustSave reports whether the calls that Ops has returned since it was last asked rely on a
// change to the ledger.
func (w *Writer) MustSave() bool {
	unsaved := w.unsaved
	w.unsaved = false
	return unsaved
}

// number gives a value's number, for which the ledger has an account. A large ledger reserves
// several at once, so that it is saved a number of times that grows only with the logarithm of its size.
func (w *Writer) number() int {
	const large, share = 512, 16
	if l := w.ledger; len(w.reserved) == 0 {
		count := 1
		if size := len(l.Packs) + len(l.Parts); size >= large {
			count = size / share
		}
		for range count {
			w.reserved = append(w.reserved, l.newNumber())
			l.Unsure = append(l.Unsure, Value{Number: l.LastNumber})
		}
		w.unsaved = true
	}
	number := w.reserved[0]
	w.reserved = w.reserved[1:]
	return number
}

// unreserve takes the numbers that were never used off the ledger.
func (w *Writer) unreserve() {
	w.ledger.Unsure = slices.DeleteFunc(w.ledger.Unsure, func(v Value) bool {
		_, unused := slices.BinarySearch(w.reserved, v.Number)
		return unused
	})
	w.reserved = nil
}

func (w *Writer) putOp(p *put) Op {
	if p.stored.Number == 0 {
		p.stored.Number = w.number()
	}
	p.stored.Size, p.flying = len(p.value)+p.heldSize, true
	if at := slices.IndexFunc(w.ledger.Unsure, p.stored.is); at >= 0 {
		w.ledger.Unsure[at] = p.stored
	} else {
		w.ledger.Unsure, w.unsaved = append(w.ledger.Unsure, p.stored), true
	}
	return Op{Kind: OpPut, Key: w.ledger.key(p.stored.Number), Value: p.value, Held: p.held}
}

func (v Value) is(other Value) bool { return v.Number == other.Number }

func (w *Writer) headOp() Op {
	w.unsaved = true
	op := Op{Kind: OpDelete, Key: HeadKey(w.ledger.Channel)}
	if w.ledger.Head.Current != nil {
		op.Kind = OpPut
		op.Value, _ = json.Marshal(w.ledger.Head) // Plain data always encodes.
	}
	return op
}

// Outcome is what a finished call means for the update.
type Outcome uint8

// The outcomes.
const (
	// Carry says that the update can carry on.
	Carry Outcome = iota
	// Written is Carry after a successful write.
	Written
	// Stalled says that a call failed. It is asked for again, so pause first.
	Stalled
	// Lost is Stalled for a held body, which is gone: whatever refers to it must be fetched again,
	// and a draft staged anew.
	Lost
)

// Failure describes a call that failed.
type Failure struct {
	// Refused says that the call is known to have had no effect.
	Refused bool
	// Missing says that a get found no value.
	Missing bool
	// RetryAt is when a delete is tried again.
	RetryAt time.Time
}

// Done takes the answer to a call; failure is nil if it worked.
func (w *Writer) Done(now time.Time, id int, value []byte, failure *Failure) Outcome {
	c, known := w.flying[id]
	delete(w.flying, id)
	switch {
	case !known:
	case c.put != nil:
		return w.putDone(c.put, failure)
	case c.step != nil:
		return w.loaded(now, c.step, value, failure)
	case c.head && failure != nil:
		return Stalled
	case c.head:
		if c.headVersion == w.headVersion {
			w.ledger.HeadBehind, w.ledger.HeadWritten = false, now
			w.startGrace(now)
		}
		return Written
	case failure != nil:
		for i, retired := range w.ledger.Retired {
			if !retired.After.IsZero() && retired.After.Before(failure.RetryAt) {
				w.ledger.Retired[i].After = failure.RetryAt
			}
		}
	default:
		w.ledger.Retired = slices.DeleteFunc(w.ledger.Retired, func(r Retired) bool { return r.Number == c.retired })
	}
	return Carry
}

func (w *Writer) putDone(p *put, failure *Failure) Outcome {
	at := slices.Index(w.puts, p)
	p.flying = false
	if failure != nil && !failure.Refused {
		p.doubtful = true
	} else if failure == nil || !p.doubtful {
		w.ledger.Unsure = slices.DeleteFunc(w.ledger.Unsure, p.stored.is)
	}
	switch {
	case at < 0:
		return Carry
	case failure != nil && p.held == 0:
		return Stalled
	}
	w.puts = slices.Delete(w.puts, at, at+1)
	if failure != nil {
		w.staging = nil
		return Lost
	}
	w.ledger.Writes++
	if p.pack != 0 {
		w.ledger.Packs[p.pack] = p.stored
	} else {
		w.ledger.Parts = append(w.ledger.Parts, p.stored)
	}
	return Written
}

// startGrace must wait until the store's head is the ledger's. A deleted channel gets no grace.
func (w *Writer) startGrace(now time.Time) {
	switch {
	case w.ledger.HeadBehind:
	case w.ledger.Head.Current == nil:
		w.ledger.startGrace(now, 0)
	default:
		w.ledger.startGrace(now, w.grace)
	}
}

// Abandon gives up everything added since the last Publish, and returns the fetches whose held
// bodies the host can let go.
func (w *Writer) Abandon(now time.Time) (release []int) {
	if w.staging != nil && w.staging.draft == nil {
		return nil // A revision starts only when no update has anything to give up.
	}
	release = w.clear()
	published := w.ledger.LastPublished
	w.ledger.retire(func(id PackID) bool { return id <= published })
	w.startGrace(now)
	return release
}

// Erase is Abandon for the snapshots too. The head is deleted first, then all the rest.
func (w *Writer) Erase() (release []int) {
	release = w.clear()
	w.setHead(Head{Version: Version}, "")
	w.ledger.Snapshots, w.ledger.ToErase, w.ledger.ErasedRefs, w.ledger.Damaged = nil, nil, nil, false
	w.ledger.retire(func(PackID) bool { return false })
	return release
}

func (w *Writer) setHead(head Head, digest string) {
	w.ledger.Head, w.ledger.Digest, w.ledger.HeadBehind = head, digest, true
	w.headVersion++
}

func (w *Writer) clear() (release []int) {
	for _, p := range w.puts {
		if p.held != 0 && !p.flying {
			release = append(release, p.held)
		}
	}
	w.open, w.puts, w.staging = nil, nil, nil
	w.unreserve()
	return release
}
