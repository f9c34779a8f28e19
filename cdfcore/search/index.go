// Package search finds words in the pages of a copy.
//
// An index is a few immutable segments in a Store, each cut into small values that are loaded as a
// query needs them. It holds the pages' main text too, so a search reads no page.
package search

import (
	"sync"

	"github.com/channelbar/channelbar/internal/core/pagetext"
)

// Index is the index in a Store. Any number of searches may run at once, beside one Update or Reset.
type Index struct {
	store Store
	// tables holds a *table for each tableKey. No lock is held while the store is called.
	tables *sync.Map
}

type tableKey struct{ value, sum int }

// New opens the index in a store, which may be empty. Keeping it makes later searches quicker.
func New(store Store) *Index { return &Index{store: store, tables: new(sync.Map)} }

// Through is the same index, with what it has cached, for a host whose stores last one request.
func (x *Index) Through(store Store) *Index { return &Index{store: store, tables: x.tables} }

// Indexable reports whether a response of this Content-Type has text to search.
func Indexable(contentType string) bool { return pagetext.Readable(contentType) }

// Source is that of the last Update, if it was done, and otherwise empty.
func (x *Index) Source() (string, error) {
	r, err := readRoot(x.store)
	return r.source, err
}

// Reset empties the index.
func (x *Index) Reset() error {
	r, err := readRoot(x.store)
	if err != nil {
		return err
	}
	for _, s := range r.segments {
		r.garbage = append(r.garbage, s.valueRange)
	}
	r.source, r.segments = "", nil
	return r.commit(x.store)
}

// tablesOf loads the segments' tables, and forgets all others.
func (x *Index) tablesOf(segments []segment) ([]*table, error) {
	tables := make([]*table, len(segments))
	wanted := make(map[any]bool, len(segments))
	for i, s := range segments {
		key := tableKey{s.end, s.sum}
		wanted[key] = true
		cached, found := x.tables.Load(key)
		if !found {
			t, err := readTable(x.store, s)
			if err != nil {
				return nil, err
			}
			cached, _ = x.tables.LoadOrStore(key, t)
		}
		tables[i] = cached.(*table)
	}
	for key := range x.tables.Range {
		if !wanted[key] {
			x.tables.Delete(key)
		}
	}
	return tables, nil
}
