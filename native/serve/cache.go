package serve

import (
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/channelbar/channelbar/internal/blob"
)

const (
	cacheBytes = 96 << 20
	// idleFor is how long an entry stays unused. The system's own cache has the files, so little is lost.
	idleFor = 30 * time.Second
)

// cache implements platform.Cache.
type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[string, *cached]
	bytes   int
	// forgotten counts the calls of Forget.
	forgotten uint64
}

type cached struct {
	value         blob.Bytes
	expires, used time.Time
}

func weightOf(key string, entry *cached) int { return len(key) + cap(entry.value) + 200 }

func newCache() *cache {
	c := &cache{}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(key string, entry *cached) { c.bytes -= weightOf(key, entry) })
	return c
}

func (c *cache) Recall(key string) blob.Blob {
	value, _ := c.recall(key)
	return value
}

// recall also gives what keepUnlessForgotten is to be told.
func (c *cache) recall(key string) (value blob.Blob, forgotten uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry, found := c.entries.Get(key); found {
		if entry.used = time.Now(); entry.used.Before(entry.expires) {
			return entry.value, c.forgotten
		}
	}
	return nil, c.forgotten
}

func (c *cache) Remember(key string, keep time.Duration, value blob.Blob) blob.Blob {
	if value.Len() <= cacheBytes/8 {
		kept := value.AppendTo(make([]byte, 0, value.Len()))
		c.mu.Lock()
		defer c.mu.Unlock()
		c.add(key, keep, kept)
	}
	return value
}

func (c *cache) keepUnlessForgotten(key string, keep time.Duration, value []byte, forgotten uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.forgotten == forgotten && len(value) <= cacheBytes/8 {
		c.add(key, keep, value)
	}
}

func (c *cache) add(key string, keep time.Duration, value []byte) {
	c.entries.Remove(key)
	if keep <= 0 {
		return
	}
	now := time.Now()
	entry := &cached{value, now.Add(keep), now}
	c.entries.Add(key, entry)
	for c.bytes += weightOf(key, entry); c.bytes > cacheBytes; {
		c.entries.RemoveOldest()
	}
}

func (c *cache) Forget(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forgotten++
	c.entries.Remove(key)
}

func (c *cache) dropUnused() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, entry, found := c.entries.GetOldest(); found && time.Since(entry.used) > idleFor; _, entry, found = c.entries.GetOldest() {
		c.entries.RemoveOldest()
	}
}
