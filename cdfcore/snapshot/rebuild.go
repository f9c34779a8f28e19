package snapshot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// rebuilder makes a snapshot's draft again from the index, which is how a manifest is had for a
// snapshot that has no stored one.
type rebuilder struct {
	serial    int
	items     []ordered[Item]
	skipped   []ordered[Skip]
	removed   []ordered[string]
	takenDown map[string]Reason
}

type ordered[T any] struct {
	url     string
	follows uint64
	row     T
}

func newRebuilder(serial int) *rebuilder {
	return &rebuilder{serial: serial, takenDown: map[string]Reason{}}
}

func (b *rebuilder) addEntry(r *record, v *version) {
	if v != nil {
		item := Item{URL: r.url, Via: v.via, Role: v.role, Reason: v.reason, StandIn: v.standIn, Content: new(v.Content)}
		item.State, item.Minor = v.stateIn(b.serial)
		b.items = append(b.items, ordered[Item]{r.url, v.follows, item})
		if r.takenDown != "" {
			b.takenDown[r.url] = r.takenDown
		}
	}
}

func (b *rebuilder) add(r *record) {
	b.addEntry(r, r.in(listEntries, b.serial))
	if v := r.in(listSkipped, b.serial); v != nil {
		b.skipped = append(b.skipped, ordered[Skip]{r.url, v.follows, Skip{URL: r.url, Reason: v.reason, Via: v.via, Status: v.Status}})
	}
	if v := r.in(listRemoved, b.serial); v != nil {
		b.removed = append(b.removed, ordered[string]{r.url, v.follows, r.url})
	}
}

func (b *rebuilder) draft(s *Summary) *Draft {
	return &Draft{
		URL: s.URL, Title: s.Title, CrawledAt: s.CrawledAt, Complete: s.Complete, Requests: s.Totals.Requests, SkippedCounts: s.SkippedCounts,
		Items: inOrder(b.items), Skipped: inOrder(b.skipped), Removed: inOrder(b.removed),
	}
}

// inOrder links rows up by what each follows. Where a URL was erased the chain breaks, and the
// pieces come after the first one.
func inOrder[T any](rows []ordered[T]) []T {
	next, known := make(map[uint64]int, len(rows)), make(map[uint64]bool, len(rows))
	for i, row := range rows {
		next[row.follows], known[orderKey(row.url)] = i, true
	}
	var first, broken, rest []int
	for i, row := range rows {
		switch {
		case row.follows == 0:
			first = append(first, i)
		case !known[row.follows]:
			broken = append(broken, i)
		default:
			rest = append(rest, i)
		}
	}
	result, taken := make([]T, 0, len(rows)), make([]bool, len(rows))
	for _, i := range slices.Concat(first, broken, rest) {
		for more := true; more && !taken[i]; i, more = next[orderKey(rows[i].url)] {
			result, taken[i] = append(result, rows[i].row), true
		}
	}
	return result
}

func (s *Snapshot) rebuildManifest(store Getter) ([]byte, error) {
	b := newRebuilder(s.Serial())
	if err := s.eachRecord(store, func(r *record) bool {
		if s.earlier.dropped {
			b.addEntry(r, r.remnant(b.serial, s.GivenUp))
		} else {
			b.add(r)
		}
		return true
	}); err != nil {
		return nil, err
	}
	if len(b.items) != s.Entries && !s.earlier.dropped {
		return nil, fmt.Errorf("%w: the snapshot has %d of its %d entries", wire.ErrDamaged, len(b.items), s.Entries)
	}
	draft := b.draft(s.earlier)
	if s.visitor && len(b.takenDown) > 0 {
		draft = draft.without(b.takenDown)
	}
	channel := s.Prefix[:max(strings.LastIndexByte(s.Prefix, '/'), 0)]
	writer := manifestWriter{draft: draft, channel: channel, snapshotID: s.ID, copyPath: s.CopyPath}
	return slices.Concat(slices.Collect(writer.all(s.earlier.Totals.StoreWrites))...), nil
}
