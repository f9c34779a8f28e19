// Package fulltext indexes and searches the copies on the device. An index lies in its copy's cache,
// and so leaves the device with it.
package fulltext

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/search"
	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
)

const (
	keyPrefix = "search/"
	openedKey = "search-opened"
	// bytesAtOnce are indexed before they can be searched, and bound the memory that it takes.
	bytesAtOnce = 16 << 20
	// readers keep the indexer busy while the browser loads pages.
	readers = 4
	// rememberedValues, of about 50 KB, spare each key that is typed most of its trips to the cache.
	rememberedValues = 200
)

// Copies are those of one device.
type Copies struct {
	// Open gives nil for a channel that has no cache.
	Open func(id string) (offline.Cache, error)
	// Exclusively does the work while no other tab does any under that name.
	Exclusively func(name string, work func())
	// Folder is the reader's own on its origin.
	Folder string

	mutex  sync.Mutex
	opened map[string]*opened
}

// opened is a copy at one snapshot.
type opened struct {
	cache offline.Cache
	// source changes with the snapshot, and when it is rewritten.
	source string
	pages  []search.Page
	paths  map[string]string
	shrunk bool
	index  *search.Index
	// finished is set once the index is known to be whole. Its values then stay as they are, and are remembered.
	finished *search.Index

	// indexed is made when indexing starts, and closed when it has ended, with any failure.
	indexed chan struct{}
	failure error
}

// Index brings a copy's index up to date.
func (c *Copies) Index(id string) error {
	o, err := c.open(id)
	if o == nil {
		return err
	}
	<-c.startIndexing(id, o)
	return o.failure
}

// Search gives the best results from these channels' copies. It does not wait for one that is being indexed.
func (c *Copies) Search(ids []string, query string, limit int) (found api.SearchResults, err error) {
	for _, id := range ids {
		results, whole, failure := c.searchCopy(id, query, limit)
		if found.Results = append(found.Results, results...); !whole {
			found.Indexing = append(found.Indexing, id)
		}
		err = cmp.Or(err, failure)
	}
	slices.SortStableFunc(found.Results, func(a, b api.SearchResult) int { return cmp.Compare(b.Score, a.Score) })
	found.Results = found.Results[:min(len(found.Results), limit)]
	return found, err
}

func (c *Copies) searchCopy(id, query string, limit int) (found []api.SearchResult, whole bool, err error) {
	o, err := c.open(id)
	if o == nil {
		return nil, true, err
	}
	if o.finished == nil {
		if source, _ := o.index.Source(); source == o.source {
			recent, _ := lru.New[string, []byte](rememberedValues)
			o.finished = search.New(rememberingStore{store{o.cache}, recent})
		}
	}
	if whole = o.finished != nil; !whole {
		select {
		case <-c.startIndexing(id, o):
			// The next search tries again.
			whole, err = true, o.failure
			c.forget(id)
		default:
		}
	}
	// A page that has left the copy is not found, however far behind the index is.
	results, failure := cmp.Or(o.finished, o.index).Search(query, search.Options{Limit: limit, Allow: func(url string) bool { return o.paths[url] != "" }})
	if errors.Is(failure, search.ErrDamaged) {
		if whole {
			c.Exclusively("index "+id, func() { err = o.index.Reset() })
			c.forget(id)
		}
		return nil, err != nil, err
	}
	for _, result := range results {
		at := result.At(o.paths[result.URL])
		at.Channel = id
		found = append(found, at)
	}
	return found, whole, cmp.Or(err, failure)
}

func (c *Copies) forget(id string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.opened, id)
}

// open is nil for a copy that is absent or locked.
func (c *Copies) open(id string) (*opened, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	cache, err := c.Open(id)
	if cache == nil || err != nil {
		delete(c.opened, id)
		return nil, err
	}
	source, outdated, err := offline.Current(cache)
	if source == "" {
		delete(c.opened, id)
		return nil, err
	}
	if outdated {
		source += " outdated"
	}
	o := c.opened[id]
	// A copy that was removed and stored again is another cache, which has no index.
	if o != nil && o.source == source && cache.Has(openedKey) {
		return o, nil
	}
	listed, err := offline.ReadIndex(cache)
	if err != nil {
		return nil, err
	}
	_ = cache.Put(openedKey, nil) // On a full disk the copy is still searched, only opened anew each time.
	o = &opened{cache: cache, source: source, paths: map[string]string{}, shrunk: listed.Shrunk, index: search.New(store{cache})}
	o.list(replay.Copy(id).Under(c.Folder), listed)
	if c.opened == nil {
		c.opened = map[string]*opened{}
	}
	c.opened[id] = o
	return o, nil
}

func (o *opened) list(copied replay.Copy, listed offline.Index) {
	for _, path := range listed.Pages {
		url, ok := copied.URL(path)
		if !ok {
			continue
		}
		key := listed.Files[path]
		o.paths[url.String()] = path
		o.pages = append(o.pages, search.Page{URL: url.String(), Version: key, Load: func() ([]byte, string, error) {
			body, contentType, err := o.cache.Text(key)
			if !search.Indexable(contentType) {
				return nil, "text/plain", err
			}
			return body, contentType, err
		}})
	}
}

func (c *Copies) startIndexing(id string, o *opened) <-chan struct{} {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if o.indexed == nil {
		o.indexed = make(chan struct{})
		go func() {
			defer close(o.indexed)
			c.Exclusively("index "+id, func() { o.failure = o.update() })
		}()
	}
	return o.indexed
}

func (o *opened) update() error {
	if source, _ := o.index.Source(); source == o.source {
		return nil
	}
	options := search.UpdateOptions{Source: o.source, Budget: bytesAtOnce, Readers: readers, Purge: o.shrunk}
	for reset := false; ; {
		done, err := o.index.Update(o.pages, options)
		if errors.Is(err, search.ErrDamaged) && !reset {
			reset, err = true, o.index.Reset()
		}
		if done || err != nil {
			return err
		}
	}
}

// store is a search.Store.
type store struct{ cache offline.Cache }

func (s store) Get(name string) ([]byte, error)     { return s.cache.Read(keyPrefix + name) }
func (s store) Put(name string, value []byte) error { return s.cache.Put(keyPrefix+name, value) }
func (s store) Delete(name string) error            { return s.cache.Delete(keyPrefix + name) }

type rememberingStore struct {
	store
	recent *lru.Cache[string, []byte]
}

func (s rememberingStore) Get(name string) ([]byte, error) {
	if value, found := s.recent.Get(name); found {
		return value, nil
	}
	value, err := s.store.Get(name)
	if value != nil {
		s.recent.Add(name, value)
	}
	return value, err
}
