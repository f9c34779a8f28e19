package snapshot

import (
	"cmp"
	"slices"
	"time"
)

// Change is a difference in one URL that a reader could see. Before is nil for a new URL, and After
// for a removed one.
type Change struct{ Before, After *File }

// URL is the address that changed.
func (c Change) URL() string { return cmp.Or(c.After, c.Before).URL }

// Event is a snapshot in which a URL changed.
type Event struct {
	// Snapshot is one that is kept or, for the last version of a removed page, one that
	// History.Remains can give.
	Snapshot  string
	CrawledAt time.Time
	Change
}

// Events lists, oldest first, the snapshots in which a URL is not as in the one kept before.
func (h *History) Events(store Getter, url string) ([]Event, error) {
	s := h.current
	r, err := s.record(store, url, nil)
	if err != nil || s.visitor && r.takenDown != "" {
		return nil, err
	}
	points := slices.Clone(h.Snapshots)
	for _, v := range r.versions {
		kept := slices.ContainsFunc(h.Snapshots, func(kept Summary) bool { return v.isIn(SerialOf(kept.ID)) })
		if !kept && v.last > s.GivenUp.LastVersions {
			points = append(points, Summary{ID: idOf(seriesOf(s.ID), v.last), CrawledAt: v.ChangedAt})
		}
	}
	slices.SortFunc(points, func(a, b Summary) int { return SerialOf(a.ID) - SerialOf(b.ID) })
	var events []Event
	var before *version
	for _, point := range points {
		after := r.in(listEntries, SerialOf(point.ID))
		if change, changed := s.change(r, before, after); changed {
			events = append(events, Event{point.ID, point.CrawledAt, change})
		}
		before = after
	}
	return events, nil
}

// Holds reports whether any snapshot has, or names, a URL.
func (h *History) Holds(store Getter, url string) (bool, error) {
	r, err := h.current.record(store, url, nil)
	return err == nil && len(r.versions) > 0, err
}

// Changes lists what a reader would find different between two snapshots of the history, by URL.
func (h *History) Changes(store Getter, from, to *Snapshot) ([]Change, error) {
	var changes []Change
	s, before, after := h.current, from.Serial(), to.Serial()
	err := s.eachRecord(store, func(r *record) bool {
		if change, changed := s.change(r, r.in(listEntries, before), r.in(listEntries, after)); changed {
			changes = append(changes, change)
		}
		return true
	})
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.URL(), b.URL()) })
	return changes, err
}

func (s *Snapshot) change(r *record, before, after *version) (change Change, changed bool) {
	switch {
	case before == after || s.visitor && r.takenDown != "":
		return change, false
	case before == nil:
		return Change{After: s.file(r, after)}, after.edition != 0
	case after == nil:
		// A part that only went to another address, as a cache-busting pixel does, was never listed as removed.
		gone := isPage(before.role) || slices.ContainsFunc(r.versions, func(v version) bool { return v.removed && v.since >= before.since })
		return Change{Before: s.file(r, before)}, gone
	}
	return Change{s.file(r, before), s.file(r, after)}, before.edition != after.edition && !before.Same(&after.Content)
}
