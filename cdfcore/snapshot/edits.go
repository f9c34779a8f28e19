package snapshot

import (
	"errors"
	"maps"
	"slices"
)

// ErrCurrent refuses to delete the snapshot that is being served.
var ErrCurrent = errors.New("the current snapshot cannot be deleted")

// ErrErasing refuses to let more erasures wait for a running update.
var ErrErasing = errors.New("too many URLs are waiting to be erased; try again when the update has ended")

// History is the list of snapshots as the owner has just left it, which the store may not show yet.
// It is nil without a snapshot.
func (l *Ledger) History() *History {
	if l.Head.Current == nil {
		return nil
	}
	return &History{l.numbered(l.Snapshots), l.Kept(), l.Head.Current}
}

// numbered gives summaries as they are stored, with the numbers of their packs' keys.
func (l *Ledger) numbered(snapshots []Summary) []Summary {
	snapshots = slices.Clone(snapshots)
	for i := range snapshots {
		model := &snapshots[i].Model
		model.Pack = PackID(l.Packs[model.Pack].Number)
	}
	return snapshots
}

// Kept is the channel's retention.
func (l *Ledger) Kept() Retention {
	if l.Retention == nil {
		return DefaultRetention
	}
	return *l.Retention
}

// Keep changes the retention.
func (l *Ledger) Keep(retention Retention) error {
	if err := retention.check(); err != nil {
		return err
	}
	l.Retention = &retention
	l.edited()
	return nil
}

// Pin keeps a snapshot whatever the retention and the quota say, or leaves it to them again.
func (l *Ledger) Pin(id string, pinned bool) error {
	at := indexOf(l.Snapshots, id)
	if at < 0 {
		return ErrNotKept
	}
	l.Snapshots[at].Pinned = pinned
	l.Snapshots[at].Minor = l.Snapshots[at].Minor && !pinned
	l.edited()
	return nil
}

// Forget deletes an earlier snapshot, pinned or not. The last versions of removed pages stay.
func (l *Ledger) Forget(id string) error {
	switch at := indexOf(l.Snapshots, id); at {
	case -1:
		return ErrNotKept
	case len(l.Snapshots) - 1:
		return ErrCurrent
	default:
		l.drop(at)
		l.edited()
		return nil
	}
}

// drop leaves a minor snapshot to stand for the one that it hardly differs from.
func (l *Ledger) drop(at int) {
	if gone, next := l.Snapshots[at], &l.Snapshots[at+1]; next.Minor {
		next.Minor, next.New, next.Changed, next.Removed = false, gone.New, gone.Changed, gone.Removed
	}
	l.Snapshots = slices.Delete(l.Snapshots, at, at+1)
}

// EraseURL takes every version of a URL out of every snapshot, and its bytes out of the store.
func (l *Ledger) EraseURL(url string) error {
	const mostWaiting = 100
	switch {
	case l.Head.Current == nil || slices.Contains(l.ToErase, url):
	case len(l.ToErase) >= mostWaiting:
		return ErrErasing
	default:
		l.ToErase = append(l.ToErase, url)
		l.edited()
	}
	return nil
}

func (l *Ledger) edited() {
	l.Outdated = true
	l.edits++
}

// Pending reports whether the owner's changes to the history have yet to reach the store.
func (l *Ledger) Pending() bool { return l.Head.Current != nil && (l.Outdated || len(l.ToErase) > 0) }

// Revising reports whether a revision is to carry them out before the next update.
func (l *Ledger) Revising() bool { return l.Pending() && !l.Damaged }

// HistoryBytes is the most that GiveWay could free.
func (l *Ledger) HistoryBytes() (total int) {
	pinned := slices.DeleteFunc(slices.Clone(l.Snapshots), func(s Summary) bool { return !s.Pinned })
	for _, pack := range l.Packs {
		if pack.Past != (Need{}) && !pack.Past.includesAny(pinned) {
			total += pack.Size
		}
	}
	return total
}

func (n Need) includesAny(snapshots []Summary) bool {
	at, _ := slices.BinarySearchFunc(snapshots, n.From, func(s Summary, from int) int { return SerialOf(s.ID) - from })
	return at < len(snapshots) && SerialOf(snapshots[at].ID) <= n.To
}

// GiveWay drops history until that many bytes are on their way out of the store: snapshots that are
// not pinned, oldest first, and then the last versions of removed pages. It writes nothing but the
// head, so it works when the store is full. It returns the bytes that this call gave up.
func (w *Writer) GiveWay(bytes int) (freed int) {
	l := w.ledger
	if l.Head.Current == nil {
		return 0
	}
	for _, retired := range l.Retired {
		bytes -= retired.Size
	}
	head, current := l.Head, *l.Head.Current
	for goal := min(bytes, l.HistoryBytes()); ; {
		if freed += l.retireUnneeded(current.GivenUp); freed >= goal {
			break
		}
		if at := slices.IndexFunc(l.Snapshots[:len(l.Snapshots)-1], func(s Summary) bool { return !s.Pinned }); at >= 0 {
			current.GivenUp.Snapshots = max(current.GivenUp.Snapshots, SerialOf(l.Snapshots[at].ID))
			l.drop(at)
		} else {
			current.GivenUp.LastVersions = l.oldestLastVersions(current.GivenUp)
		}
	}
	if freed > 0 {
		// The snapshots before it may have lost packs, so no reader is to fall back on them.
		gone := func(s *Snapshot) bool { return s != nil && s.Serial() <= current.GivenUp.Snapshots }
		if head.Current = &current; gone(head.Settled) {
			head.Settled = nil
		}
		if gone(head.Previous) && !l.HeadBehind {
			head.Previous = nil
		}
		w.setHead(head, l.Digest)
		l.edits++
	}
	return freed
}

func (l *Ledger) oldestLastVersions(givenUp Horizon) int {
	oldest := l.LastNumber
	for _, pack := range l.Packs {
		if pack.Past.Last > givenUp.LastVersions {
			oldest = min(oldest, pack.Past.Last)
		}
	}
	return oldest
}

func (l *Ledger) retireUnneeded(givenUp Horizon) (bytes int) {
	for _, id := range slices.Sorted(maps.Keys(l.Packs)) {
		pack := l.Packs[id]
		if need := pack.Past; need != (Need{}) && !need.includesAny(l.Snapshots) && need.Last <= givenUp.LastVersions {
			l.enqueue(Retired{Value: Value{Number: pack.Number, Size: pack.Size}, Urgent: true})
			delete(l.Packs, id)
			bytes += pack.Size
		}
	}
	return bytes
}
