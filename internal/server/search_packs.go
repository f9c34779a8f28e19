package server

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/internal/settings"
)

// packStore is for work that reads most of a snapshot's bodies, in about the order of storage. KV has
// no ranges, so on Cloudflare it keeps the last few packs, and leaves the cache to the readers of pages.
type packStore struct {
	call  *call
	packs *lru.Cache[string, []byte]
	// loads counts what Cloudflare limits.
	loads int
}

func (c *call) newPackStore() *packStore { return &packStore{call: c, packs: newLRU[[]byte](4)} }

func (c *call) onCloudflare() bool { return c.settings.Plan != settings.NoPlan }

// Get implements snapshot.Getter.
func (p *packStore) Get(key string) ([]byte, error) {
	if pack, found := p.packs.Get(key); found {
		return pack, nil
	}
	p.loads++
	value, err := present(p.call.env.Blobs.Load(key, 0))
	pack := blob.Take(value)
	if err == nil {
		p.packs.Add(key, pack)
	}
	return pack, err
}

// GetRange implements snapshot.RangeGetter.
func (p *packStore) GetRange(key string, offset, length int) ([]byte, error) {
	if !p.call.onCloudflare() {
		return p.call.GetRange(key, offset, length)
	}
	// A large file is a value of its own, and is read in pieces.
	if length >= snapshot.PackSize || offset+length > 2*snapshot.PackSize {
		p.loads++
		return p.call.GetRange(key, offset, length)
	}
	pack, err := p.Get(key)
	if err == nil && offset+length > len(pack) {
		err = platform.ErrShort
	}
	if err != nil {
		return nil, err
	}
	return pack[offset : offset+length : offset+length], nil
}
