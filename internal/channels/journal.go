package channels

import (
	"slices"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/host"
)

const journalPrefix = "journal/"

// Journal is the crawler's memory, in the object's storage.
type Journal struct{ Storage host.Storage }

// Get implements snapshot.Store.
func (j *Journal) Get(key string) ([]byte, error) {
	value := j.Storage.Get(journalPrefix + key)
	if value == nil {
		return nil, snapshot.ErrMissing
	}
	return host.Take(value), nil
}

// Put implements snapshot.Store.
func (j *Journal) Put(key string, value []byte) error {
	j.Storage.Put(journalPrefix+key, host.Bytes(value))
	return nil
}

// Delete implements snapshot.Store.
func (j *Journal) Delete(key string) error {
	j.Storage.Delete(journalPrefix + key)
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
