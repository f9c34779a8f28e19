package snapshot

import (
	"cmp"
	"crypto/sha256"
	"iter"
	"slices"
	"time"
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
	Role        Role
	// FetchedAt is when this body was downloaded, and ChangedAt is as in the manifest.
	FetchedAt, ChangedAt time.Time
	// Edition is the same for two versions of the URL that differ in nothing that a reader sees.
	Edition int
	// StandIn marks a body that came from the channel's feed, and not from the URL.
	StandIn bool
	// Body is the body after content decoding. Headers is a Header, without cookies, credentials
	// or what describes the transfer.
	Body, Headers Extent
	// Response is nil unless Body, ContentType and SHA256 are of what a browser drew from it.
	Response *Response
}

// Response is what the site sent for a page that is stored as it was drawn.
type Response struct {
	ContentType string
	SHA256      [sha256.Size]byte
	Body        Extent
}

// Header loads the response headers.
func (f *File) Header(store Getter) (Header, error) {
	block, err := f.Headers.Load(store)
	return Header(block), err
}

// ShardKey is the value that holds this URL's record.
func (s *Snapshot) ShardKey(url string) string {
	return s.key(s.Shards[shardOf(hashURL(url), len(s.Shards))])
}

// Find looks a URL up, written as weburl writes it and without a fragment. It decodes only that
// URL's record. The result is nil when the crawl never met the URL.
func (s *Snapshot) Find(store Getter, url string) (*File, error) {
	serial := s.Serial()
	r, err := s.record(store, url, func(v *version) bool { return v.list == listEntries && v.isIn(serial) })
	if err != nil {
		return nil, err
	}
	return s.fileIn(r), nil
}

// record has no versions for a URL that the index lacks.
func (s *Snapshot) record(store Getter, url string, enough func(*version) bool) (*record, error) {
	shard, err := loadShard(store, s.ShardKey(url))
	if err != nil {
		return nil, err
	}
	hash, r := hashURL(url), new(record)
	for i := shard.first(func(h uint32) bool { return h >= hash }); i < shard.len() && shard.hash(i) == hash; i++ {
		if err := shard.read(i, r, enough); err != nil || r.url == url {
			return r, err
		}
	}
	return &record{url: url}, nil
}

// eachRecord calls visit, with a record that lasts for the call, until it reports false.
func (s *Snapshot) eachRecord(store Getter, visit func(*record) bool) error {
	var r record
	for _, number := range s.Shards {
		shard, err := loadShard(store, s.key(number))
		if err != nil {
			return err
		}
		// The store may use the value's memory again when visit loads a body.
		shard.table, shard.records = slices.Clone(shard.table), slices.Clone(shard.records)
		for i := range shard.len() {
			if err := shard.read(i, &r, nil); err != nil || !visit(&r) {
				return err
			}
		}
	}
	return nil
}

func (s *Snapshot) fileIn(r *record) *File {
	serial := s.Serial()
	entry := r.in(listEntries, serial)
	if s.earlier != nil && s.earlier.dropped {
		entry = r.remnant(serial, s.GivenUp)
	}
	if entry != nil {
		return s.file(r, entry)
	}
	if skip := r.in(listSkipped, serial); skip != nil && skip.reason != ReasonScanLimit {
		return &File{URL: r.url, Skipped: skip.reason}
	}
	return nil
}

func (s *Snapshot) file(r *record, v *version) *File {
	if s.visitor && r.takenDown != "" {
		return &File{URL: r.url, Skipped: r.takenDown}
	}
	file := &File{
		URL: r.url, Status: v.Status, Redirect: v.Redirect, ContentType: v.ContentType, Refresh: v.Refresh, SHA256: v.SHA256,
		Role: v.role, FetchedAt: v.FetchedAt, ChangedAt: v.ChangedAt, Edition: v.edition, StandIn: v.standIn,
		Body: s.extent(v.Body), Headers: s.extent(v.Headers),
	}
	if sent := v.Response; sent != nil {
		file.Response = &Response{sent.ContentType, sent.SHA256, s.extent(sent.Body)}
	}
	return file
}

// extent takes a Ref as it is stored, with the number of its pack's key.
func (s *Snapshot) extent(ref Ref) Extent {
	if ref.Length == 0 {
		return Extent{}
	}
	return Extent{s.key(int(ref.Pack)), int(ref.Offset), int(ref.Length), int(ref.Packed)}
}

// All yields every stored URL in no useful order, with one shard in memory at a time. An error ends it.
func (s *Snapshot) All(store Getter) iter.Seq2[*File, error] {
	return func(yield func(*File, error) bool) {
		err := s.eachRecord(store, func(r *record) bool {
			file := s.fileIn(r)
			return file == nil || file.Skipped != "" || yield(file, nil)
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// Files returns every stored URL in the order of storage, so that a reader of all bodies who keeps
// the last few values loads each pack about once.
func (s *Snapshot) Files(store Getter) ([]*File, error) {
	var files []*File
	for file, err := range s.All(store) {
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	slices.SortFunc(files, func(a, b *File) int {
		return cmp.Or(cmp.Compare(a.Headers.Key, b.Headers.Key), a.Headers.Offset-b.Headers.Offset, cmp.Compare(a.URL, b.URL))
	})
	return files, nil
}
