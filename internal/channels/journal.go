package channels

import (
	"slices"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
)

const journalPrefix = "journal/"

// Journal is the crawler's memory, in the partition's rows.
type Journal struct{ Rows platform.Rows }

// Get implements snapshot.Store.
func (j *Journal) Get(key string) ([]byte, error) {
	value := j.Rows.Get(journalPrefix + key)
	if value == nil {
		return nil, snapshot.ErrMissing
	}
	return blob.Take(value), nil
}

// Put implements snapshot.Store.
func (j *Journal) Put(key string, value []byte) error {
	j.Rows.Put(journalPrefix+key, blob.Bytes(value))
	return nil
}

// Delete implements snapshot.Store.
func (j *Journal) Delete(key string) error {
	j.Rows.Delete(journalPrefix + key)
	return nil
}

// scratchJournal is for a crawler that need not outlast its request.
type scratchJournal map[string][]byte

func (j scratchJournal) Get(key string) ([]byte, error) {
	if value, found := j[key]; found {
		return value, nil
	}
	return nil, snapshot.ErrMissing
}

func (j scratchJournal) Put(key string, value []byte) error {
	j[key] = slices.Clone(value)
	return nil
}

func (j scratchJournal) Delete(key string) error {
	delete(j, key)
	return nil
}
