package snapshot

import (
	"encoding/binary"
	"sort"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// shardSize is the most that a shard holds on average. It is small beside a pack, so that a
// look-up in a large channel costs little more than in a small one.
const shardSize = 128 << 10

// A shard is a version, a table and the records. The table has a row for each URL, sorted by hash:
// four bytes of hash and four of the record's offset. The number of shards is a power of two, so an
// update changes only the shards whose URLs it touched.
type shard struct {
	format  int
	table   []byte
	records wire.Writer
}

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
	return parseShard(data)
}

func parseShard(data []byte) (shard, error) {
	r := wire.NewReader(data)
	format := r.Int()
	if err := wire.CheckVersion(format, Version); err != nil {
		return shard{}, err
	}
	return shard{format: format, table: r.Bytes(), records: r.Bytes()}, r.Err()
}

func (s *shard) len() int          { return len(s.table) / tableRow }
func (s *shard) hash(i int) uint32 { return binary.BigEndian.Uint32(s.table[i*tableRow:]) }

// first is the first row whose hash passes a test that all later ones pass too.
func (s *shard) first(passes func(hash uint32) bool) int {
	return sort.Search(s.len(), func(i int) bool { return passes(s.hash(i)) })
}

// read decodes a row's record into r; see record.decode for enough.
func (s *shard) read(i int, r *record, enough func(*version) bool) error {
	offset := int(binary.BigEndian.Uint32(s.table[i*tableRow+4:]))
	in := wire.NewReader(s.records[min(offset, len(s.records)):])
	if s.format == 1 {
		r.decodeFormat1(in)
	} else {
		r.decode(in, enough)
	}
	return in.Err()
}

// add takes records in the order of their hashes, and then of their URLs.
func (s *shard) add(r *record) {
	s.table = binary.BigEndian.AppendUint32(s.table, hashURL(r.url))
	s.table = binary.BigEndian.AppendUint32(s.table, uint32(len(s.records)))
	r.encode(&s.records)
}

// take gives the shard's value, and empties it.
func (s *shard) take() []byte {
	w := make(wire.Writer, 0, len(s.table)+len(s.records)+3*binary.MaxVarintLen64)
	w.Int(Version)
	w.Bytes(s.table)
	w.Bytes(s.records)
	s.table, s.records = s.table[:0], s.records[:0]
	return w
}
