// Package offline syncs a channel's copy from the instance to the device, a whole snapshot at a time.
//
// Each channel has a cache. A file's key comes from its path and content, so a new snapshot's files
// lie beside the old ones until the index, which is written last, switches the service worker over.
package offline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
)

// Cache is the device's store for one channel.
type Cache interface {
	// Read answers nil for a key that is not there.
	Read(key string) ([]byte, error)
	// Write stores a record with a label, which can be had without reading the record.
	Write(key, label string, data []byte) error
	// Put stores bytes that are compressed already.
	Put(key string, data []byte) error
	// Text is a downloaded file with its Content-Type. The body is nil unless that is a type of text.
	Text(key string) (body []byte, contentType string, err error)
	// Label is "" for a record that is not there.
	Label(key string) (string, error)
	// Has is also false when the cache cannot tell.
	Has(key string) bool
	// Download stores the instance's answers for the files, headers and all. It stores none that
	// comes from another snapshot, but stops with ErrSuperseded.
	Download(files []File, snapshot string) error
	Delete(key string) error
}

// Device holds a Cache for each channel that is kept offline, by the channel's id.
type Device interface {
	Open(id string) (Cache, error)
	IDs() ([]string, error)
	Drop(id string) error
}

// The errors that a Cache must tell apart.
var (
	ErrFull       = errors.New("this device has no room for the new copy")
	ErrSuperseded = errors.New("the instance is changing over to a newer copy")
)

// Progress counts the files that a sync has to fetch.
type Progress struct {
	Done, Total           int
	DoneBytes, TotalBytes int
}

const (
	// journalKey lists every key that may be in the cache, since browsers cannot list a large one.
	journalKey = "journal"
	inFlight   = 6
)

type journal struct {
	Version int      `json:"version"`
	Keys    []string `json:"keys"`
}

// Sync makes the cache serve the manifest's snapshot, fetching only the files that it lacks. After
// an error the cache serves what it served before, and the next sync goes on where this one stopped.
func Sync(ctx context.Context, cache Cache, copied *manifest.Manifest, report func(Progress)) error {
	var old Index
	var unfinished journal
	if err := errors.Join(load(cache, indexKey, &old, &old.Version), load(cache, journalKey, &unfinished, &unfinished.Version)); err != nil {
		return err
	}
	next := indexOf(copied)
	next.Shrunk = slices.ContainsFunc(old.Pages, func(path string) bool { return next.Files[path] == "" })
	served, wanted := keysOf(old), keysOf(next)
	maybeStored := map[string]bool{}
	for _, key := range unfinished.Keys {
		maybeStored[key] = true
	}
	// Whatever is in the cache and in neither index came from a sync that did not finish.
	if err := remove(cache, maybeStored, served, wanted); err != nil {
		return err
	}

	var missing []File
	for _, entry := range copied.Entries {
		if key := next.Files[entry.Copy]; key != "" && !served[key] {
			missing = append(missing, File{key, entry.Copy, entry.Size})
		}
	}
	touched := slices.Concat(absentFrom(wanted, served), absentFrom(served, wanted))
	err := save(cache, journalKey, next.Snapshot, journal{formatVersion, touched})
	if err == nil {
		err = download(ctx, cache, next.Snapshot, missing, maybeStored, report)
	}
	if err == nil {
		err = save(cache, indexKey, label(next.Snapshot), next)
	}
	switch {
	case errors.Is(err, ErrFull):
		// Half a snapshot is no use, and would leave no room for anything else. What stays is in the journal.
		_ = remove(cache, wanted, served)
		return err
	case err != nil:
		return err
	}
	if err := remove(cache, served, wanted); err != nil {
		return err
	}
	return cache.Delete(journalKey)
}

func download(ctx context.Context, cache Cache, snapshot string, files []File, maybeStored map[string]bool, report func(Progress)) error {
	progress := Progress{Total: len(files), TotalBytes: sizeOf(files)}
	report(progress)
	var reporting sync.Mutex
	return each(batches(files), func(batch []File) error {
		lacking := slices.DeleteFunc(slices.Clone(batch), func(file File) bool { return maybeStored[file.Key] && cache.Has(file.Key) })
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := cache.Download(lacking, snapshot); err != nil {
			return err
		}
		reporting.Lock()
		defer reporting.Unlock()
		progress.Done += len(batch)
		progress.DoneBytes += sizeOf(batch)
		report(progress)
		return nil
	})
}

func sizeOf(files []File) (bytes int) {
	for _, file := range files {
		bytes += file.Size
	}
	return bytes
}

// each does a few jobs at a time, and starts no more after one has failed.
func each[T any](jobs []T, do func(T) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(inFlight)
	for _, job := range jobs {
		if failed.Err() != nil {
			break
		}
		group.Go(func() error { return do(job) })
	}
	return group.Wait()
}

func remove(cache Cache, keys map[string]bool, keep ...map[string]bool) error {
	return each(absentFrom(keys, keep...), cache.Delete)
}

func absentFrom(keys map[string]bool, others ...map[string]bool) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(keys)), func(key string) bool {
		return slices.ContainsFunc(others, func(other map[string]bool) bool { return other[key] })
	})
}

func load(cache Cache, key string, value any, version *int) error {
	data, err := cache.Read(key)
	if data == nil {
		return err
	}
	err = json.Unmarshal(data, value)
	if *version > formatVersion {
		return errors.New("the copy on this device was saved by a newer Channelbar; reload the page to get that version")
	}
	if err != nil {
		return fmt.Errorf("the %s of the copy on this device is damaged: %w", key, err)
	}
	return nil
}

func save(cache Cache, key, label string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return cache.Write(key, label, data)
}
