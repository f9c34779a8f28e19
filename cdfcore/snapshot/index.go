package snapshot

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sort"
	"time"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
)

// File is what the index knows about a URL: enough to serve it.
type File struct {
	URL string
	// Skipped, unless empty, is why the URL is not stored; the other fields are then zero.
	Skipped Reason
	// Status is the origin's: 2xx, or 3xx with Redirect.
	Status int
	// Redirect is the absolute target, with its fragment.
	Redirect string
	// ContentType and Refresh are those headers as they were received.
	ContentType string
	Refresh     string
	SHA256      [sha256.Size]byte
	// FetchedAt is when this body was downloaded.
	FetchedAt time.Time
	// StandIn marks a body that came from the channel's feed, and not from the URL.
	StandIn bool
	// Body is the body after content decoding. Headers is a Header, without cookies, credentials
	// or what describes the transfer.
	Body, Headers Extent
}

// Header loads the response headers.
func (f *File) Header(store Getter) (Header, error) {
	block, err := f.Headers.Load(store)
	return Header(block), err
}

// ShardKey is the one value that Find reads for this URL.
func (s *Snapshot) ShardKey(url string) string {
	return s.key(s.Shards[shardOf(hashURL(url), len(s.Shards))])
}

// Find looks a URL up, written as weburl writes it and without a fragment. It decodes only that
// URL's record. The result is nil when the crawl never met the URL.
func (s *Snapshot) Find(store Getter, url string) (*File, error) {
	shard, err := loadShard(store, s.ShardKey(url))
	if err != nil {
		return nil, err
	}
	hash := hashURL(url)
	first := sort.Search(shard.len(), func(i int) bool { return shard.hash(i) >= hash })
	for i := first; i < shard.len() && shard.hash(i) == hash; i++ {
		if file, err := shard.file(s, i); err != nil || file.URL == url {
			return file, err
		}
	}
	return nil, nil
}

// Resolve is Find through any stored redirects. It also gives the last URL, with the fragment that
// a browser would end up with. The file is nil after too many redirects.
func (s *Snapshot) Resolve(store Getter, url string) (file *File, last string, err error) {
	file, last, _ = manifest.Follow(url, func(url string) (found *File, redirect string) {
		if found, err = s.Find(store, url); found == nil {
			return nil, ""
		}
		return found, found.Redirect
	})
	return file, last, err
}

// Files returns every stored URL in the order of storage, so that a reader of all bodies who keeps
// the last few values loads each pack about once.
func (s *Snapshot) Files(store Getter) ([]*File, error) {
	var files []*File
	for _, number := range s.Shards {
		shard, err := loadShard(store, s.key(number))
		if err != nil {
			return nil, err
		}
		for i := range shard.len() {
			file, err := shard.file(s, i)
			if err != nil {
				return nil, err
			}
			if file.Skipped == "" {
				files = append(files, file)
			}
		}
	}
	slices.SortFunc(files, func(a, b *File) int {
		return cmp.Or(cmp.Compare(a.Headers.Key, b.Headers.Key), a.Headers.Offset-b.Headers.Offset, cmp.Compare(a.URL, b.URL))
	})
	return files, nil
}

// A shard is a version, a table and the records. The table has a row for each URL, sorted by hash:
// four bytes of hash and four of the record's offset.
type shard struct{ table, records []byte }

const tableRow = 8

// hashURL is 32-bit FNV-1a, with a last multiplication to stir the end of the URL into the high
// bits, which pick the shard. It only places a record; the URL itself is always compared.
func hashURL(url string) uint32 {
	hash := uint32(2166136261)
	for i := range len(url) {
		hash = (hash ^ uint32(url[i])) * 16777619
	}
	return (hash ^ hash>>16) * 0x9E3779B1
}

func shardOf(hash uint32, shards int) int { return int(uint64(hash) * uint64(shards) >> 32) }

func loadShard(store Getter, key string) (shard, error) {
	data, err := store.Get(key)
	if err != nil {
		return shard{}, err
	}
	r := wire.NewReader(data)
	if err := wire.CheckVersion(r.Int(), Version); err != nil {
		return shard{}, err
	}
	return shard{table: r.Bytes(), records: r.Bytes()}, r.Err()
}

func (s shard) len() int          { return len(s.table) / tableRow }
func (s shard) hash(i int) uint32 { return binary.BigEndian.Uint32(s.table[i*tableRow:]) }

func (s shard) file(snap *Snapshot, i int) (*File, error) {
	offset := int(binary.BigEndian.Uint32(s.table[i*tableRow+4:]))
	r := wire.NewReader(s.records[min(offset, len(s.records)):])
	file := &File{URL: r.Text(), Skipped: Reason(r.Text())}
	if file.Skipped == "" {
		file.Status, file.Redirect, file.ContentType, file.Refresh = r.Int(), r.Text(), r.Text(), r.Text()
		copy(file.SHA256[:], r.Bytes())
		file.FetchedAt, file.StandIn = r.Time(), r.Bool()
		file.Body, file.Headers = snap.readExtent(r), snap.readExtent(r)
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	return file, nil
}

func (s *Snapshot) readExtent(r *wire.Reader) Extent {
	number, offset, length := r.Int(), r.Int(), r.Int()
	if length == 0 {
		return Extent{}
	}
	return Extent{Key: s.key(number), Offset: offset, Length: length}
}
