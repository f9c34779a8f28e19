package snapshot

import (
	"slices"
	"strconv"
	"time"
)

// Ledger is all that a Writer must remember across restarts. It accounts for every key that may
// exist in the store, so that cleaning up never needs a listing.
type Ledger struct {
	Channel string `json:"channel"`
	// Series sets this subscription's keys apart from those of an earlier one to the same channel.
	Series string `json:"series"`
	Head   Head   `json:"head"`
	// HeadBehind says that the store's head may not be Head yet.
	HeadBehind bool `json:"headBehind,omitempty"`
	// HeadWritten is when the store's head last changed.
	HeadWritten time.Time `json:"headWritten,omitzero"`
	// Digest sums up the current snapshot, to tell whether a draft differs from it.
	Digest string `json:"digest,omitempty"`

	// Packs and Parts (shards, manifests and models) are known to be written. Packs after
	// LastPublished are the running update's.
	Packs         map[PackID]Value `json:"packs"`
	Parts         []Value          `json:"parts,omitempty"`
	LastPack      PackID           `json:"lastPack"`
	LastPublished PackID           `json:"lastPublished"`
	LastNumber    int              `json:"lastNumber"`
	// NextSerial is the running update's, once it has one. With the same serial, a staging that a
	// restart cut short makes the same shards again, and need not write them.
	NextSerial int `json:"nextSerial,omitempty"`
	// Unsure are values that were handed to the host and are not known to be written.
	Unsure []Value `json:"unsure,omitempty"`
	// Retired is a queue: none is deleted before those ahead of it are due.
	Retired []Retired `json:"retired,omitempty"`
	// Writes counts the running update's successful puts.
	Writes int `json:"writes,omitempty"`

	// Snapshots are those that are kept, oldest first and the current one last.
	Snapshots []Summary `json:"snapshots,omitempty"`
	// Retention is nil unless the owner has chosen one.
	Retention *Retention `json:"retention,omitempty"`
	// Outdated says that the store's list of snapshots is not yet what the two above call for.
	Outdated bool `json:"outdated,omitempty"`
	// ToErase are URLs that are still to be erased. ErasedRefs are what the current snapshot held
	// of those that have been, which the crawl may remember.
	ToErase    []string `json:"toErase,omitempty"`
	ErasedRefs []Ref    `json:"erasedRefs,omitempty"`
	// TakenDown sums up the last take-down since the current snapshot was published.
	TakenDown string `json:"takenDown,omitempty"`
	// Damaged says that a part of the index is lost, so that revisions wait for the next snapshot.
	Damaged bool `json:"damaged,omitempty"`
	// LastPlain is the last pack of format 1, until their text has been compressed.
	LastPlain PackID `json:"lastPlain,omitempty"`

	// edits counts changes to the history, after each of which a staging must start again.
	edits int
}

// Value is a numbered value in the store.
type Value struct {
	Number int `json:"n"`
	Size   int `json:"size"`
	// Digest lets a part be used again when it has not changed.
	Digest string `json:"digest,omitempty"`
	// Past is set for a pack that only history needs.
	Past Need `json:"past,omitzero"`
}

// Need says which snapshots may need a pack, by their serials.
type Need struct {
	From int `json:"from,omitempty"`
	To   int `json:"to,omitempty"`
	// Last is the newest snapshot of which the pack holds a removed page's last version.
	Last int `json:"last,omitempty"`
}

// Retired is a value that only waits to be deleted.
type Retired struct {
	Value
	// After is zero for as long as the store's head may name the value.
	After time.Time `json:"after,omitzero"`
	// Urgent says that it gets no grace, because an update waits for its room.
	Urgent bool `json:"urgent,omitempty"`
}

// NewLedger starts the accounts of a channel that has stored nothing. The seed must be random.
func NewLedger(channelID string, seed uint64) Ledger {
	return Ledger{
		Channel: channelID,
		Series:  strconv.FormatUint(seed, 36),
		Head:    Head{Version: Version},
		Packs:   map[PackID]Value{},
	}
}

func (l *Ledger) prefix() string        { return l.Channel + "/" + l.Series + "-" }
func (l *Ledger) key(number int) string { return l.prefix() + strconv.Itoa(number) }

func (l *Ledger) newNumber() int {
	l.LastNumber++
	return l.LastNumber
}

// StoredBytes is how much the channel takes up in the store, at most.
func (l *Ledger) StoredBytes() int {
	total := 0
	for _, pack := range l.Packs {
		total += pack.Size
	}
	for _, value := range slices.Concat(l.Parts, l.Unsure) {
		total += value.Size
	}
	for _, retired := range l.Retired {
		total += retired.Size
	}
	return total
}

// UnpublishedBytes is how much of that the running update has written.
func (l *Ledger) UnpublishedBytes() (total int) {
	for id, pack := range l.Packs {
		if id > l.LastPublished {
			total += pack.Size
		}
	}
	return total
}

// Empty reports whether nothing of the channel is left in the store.
func (l *Ledger) Empty() bool {
	return !l.HeadBehind && l.Head.Current == nil && len(l.Packs)+len(l.Parts)+len(l.Unsure)+len(l.Retired) == 0
}

// NextCleanUp is when the next value may be deleted, or zero.
func (l *Ledger) NextCleanUp() time.Time {
	if len(l.Retired) == 0 {
		return time.Time{}
	}
	return l.Retired[0].After
}

func (l *Ledger) usedParts() map[int]bool {
	used := map[int]bool{}
	if s := l.Head.Current; s != nil {
		for _, number := range s.parts() {
			used[number] = true
		}
	}
	return used
}

// enqueue puts an urgent value before the others.
func (l *Ledger) enqueue(retired Retired) {
	at := len(l.Retired)
	if retired.Urgent {
		at = 0
	}
	l.Retired = slices.Insert(l.Retired, at, retired)
}

// retire gives up every value but the packs that keep accepts and the current snapshot's parts.
func (l *Ledger) retire(keep func(PackID) bool) {
	dead := l.Unsure
	for id, pack := range l.Packs {
		if !keep(id) {
			dead = append(dead, pack)
			delete(l.Packs, id)
		}
	}
	used := l.usedParts()
	l.Parts = slices.DeleteFunc(l.Parts, func(part Value) bool {
		unused := !used[part.Number]
		if unused {
			dead = append(dead, part)
		}
		return unused
	})
	slices.SortFunc(dead, func(a, b Value) int { return a.Number - b.Number })
	for _, value := range dead {
		l.Retired = append(l.Retired, Retired{Value: Value{Number: value.Number, Size: value.Size}})
	}
	l.Unsure, l.LastPublished, l.Writes, l.NextSerial = nil, l.LastPack, 0, 0
}

// startGrace sets the time after which the values that no head names any longer are deleted.
func (l *Ledger) startGrace(now time.Time, grace time.Duration) {
	for i, retired := range l.Retired {
		after := now.Add(grace)
		if retired.Urgent {
			after = now
		}
		if retired.After.IsZero() || retired.After.After(after) {
			l.Retired[i].After = after
		}
	}
}
