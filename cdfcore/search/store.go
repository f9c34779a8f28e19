package search

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// Store holds one index. Its names are lower-case letters and digits, and most values are under 100 KB.
type Store interface {
	// Get gives nil, and no error, for a name that has no value.
	Get(name string) ([]byte, error)
	// Put replaces a value whole or not at all. It may keep the slice.
	Put(name string, value []byte) error
	// Delete succeeds also for a name that has no value.
	Delete(name string) error
}

// ErrDamaged reports an index that lacks a value or has a broken one. Reset and Update mend it.
var ErrDamaged = errors.New("the search index is damaged")

// version changes with the format, and with the reading of words. An index of another one is built again.
const version = 1

const rootName = "root"

// root is the one value that changes. It is written after all that it names.
type root struct {
	source string
	// next is the number of the next value. No number is used twice.
	next     int
	segments []segment
	// garbage are values that may not have been deleted yet.
	garbage []valueRange
}

// valueRange is a run of values, of which end is not one.
type valueRange struct{ first, end int }

// segment is an index of some pages that is never changed. Its last value is its table.
type segment struct {
	valueRange
	// sum is the table's checksum, by which it is cached.
	sum int
	// words counts those that differ.
	pages, bytes, words int
	// dropped are the numbers, in order, of pages that have since changed or gone.
	dropped []int
}

func (s segment) isDropped(page int) bool {
	_, found := slices.BinarySearch(s.dropped, page)
	return found
}

func valueName(number int) string { return strconv.Itoa(number) }

var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(128<<10), zstd.WithLowerEncoderMem(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(256<<20))
		return d
	})
)

// Every value is compressed, and so has a checksum.
func compress(out, data []byte) []byte { return encoder().EncodeAll(data, out) }

func decompress(value []byte) ([]byte, error) {
	data, err := decoder().DecodeAll(value, nil)
	if err != nil || len(data) == 0 {
		return nil, ErrDamaged
	}
	return data, nil
}

func get(store Store, name string) ([]byte, error) {
	value, err := store.Get(name)
	if err != nil {
		return nil, fmt.Errorf("reading the search index: %w", err)
	}
	return value, nil
}

func put(store Store, name string, value []byte) error {
	if err := store.Put(name, value); err != nil {
		return fmt.Errorf("writing the search index: %w", err)
	}
	return nil
}

func load(store Store, name string) ([]byte, error) {
	value, err := get(store, name)
	if err != nil {
		return nil, err
	}
	return decompress(value)
}

// readRoot gives an empty root for a store that has none, or one that cannot be used.
func readRoot(store Store) (root, error) {
	data, err := load(store, rootName)
	if errors.Is(err, ErrDamaged) {
		return root{}, nil
	} else if err != nil {
		return root{}, err
	}
	in := wire.NewReader(data)
	found := in.Int()
	r := root{next: in.Int()}
	if found != version {
		return root{next: r.next, garbage: []valueRange{{0, r.next}}}, nil
	}
	r.source = in.Text()
	for range in.Count() {
		s := segment{valueRange: valueRange{in.Int(), in.Int()}, sum: in.Int(), pages: in.Int(), bytes: in.Int(), words: in.Int()}
		for range in.Count() {
			s.dropped = append(s.dropped, in.Int())
		}
		r.segments = append(r.segments, s)
	}
	for range in.Count() {
		r.garbage = append(r.garbage, valueRange{in.Int(), in.Int()})
	}
	return r, in.Err()
}

func (r *root) write(store Store) error {
	var out wire.Writer
	writeInts(&out, version, r.next)
	out.Text(r.source)
	out.Int(len(r.segments))
	for _, s := range r.segments {
		writeInts(&out, s.first, s.end, s.sum, s.pages, s.bytes, s.words, len(s.dropped))
		writeInts(&out, s.dropped...)
	}
	out.Int(len(r.garbage))
	for _, values := range r.garbage {
		writeInts(&out, values.first, values.end)
	}
	return put(store, rootName, compress(nil, out))
}

// commit writes the root, and then deletes what it no longer names.
func (r *root) commit(store Store) error {
	if err := r.write(store); err != nil || len(r.garbage) == 0 {
		return err
	}
	for _, values := range r.garbage {
		for number := values.first; number < values.end; number++ {
			if err := store.Delete(valueName(number)); err != nil {
				return fmt.Errorf("tidying the search index: %w", err)
			}
		}
	}
	r.garbage = nil
	return r.write(store)
}

func writeInts(out *wire.Writer, numbers ...int) {
	for _, n := range numbers {
		out.Int(n)
	}
}

// table describes a segment's pages, and says which value holds a word or a passage.
type table struct {
	pages     []indexedPage
	passages  int
	words     int
	languages []string
	shards    []shard
	chunks    []chunk
}

type indexedPage struct {
	url, version, title, language string
	firstPassage, words           int
	// sum is equal for pages with the same text.
	sum int
	// secondary marks a page that is less likely to be wanted than another with the same words.
	secondary bool
}

// shard is a value with a run of the dictionary: words in order, each with its postings.
type shard struct {
	firstWord string
	value     int
}

// chunk is a run of passages, compressed together, within a value.
type chunk struct{ firstPassage, value, offset, length int }

func (t *table) encode() []byte {
	var out wire.Writer
	writeInts(&out, t.passages, len(t.pages))
	for _, p := range t.pages {
		out.Text(p.url)
		out.Text(p.version)
		out.Text(p.title)
		out.Text(p.language)
		writeInts(&out, p.firstPassage, p.words, p.sum)
		out.Bool(p.secondary)
	}
	out.Int(len(t.shards))
	for _, s := range t.shards {
		out.Text(s.firstWord)
		out.Int(s.value)
	}
	out.Int(len(t.chunks))
	for _, c := range t.chunks {
		writeInts(&out, c.firstPassage, c.value, c.offset, c.length)
	}
	return compress(nil, out)
}

func checksum(data []byte) int { return int(crc32.ChecksumIEEE(data) >> 1) }

func readTable(store Store, s segment) (*table, error) {
	value, err := get(store, valueName(s.end-1))
	if err != nil {
		return nil, err
	}
	data, err := decompress(value)
	if err != nil || checksum(value) != s.sum {
		return nil, ErrDamaged
	}
	in := wire.NewReader(data)
	t := &table{passages: in.Int()}
	t.pages = make([]indexedPage, in.Count())
	for i := range t.pages {
		p := indexedPage{url: in.Text(), version: in.Text(), title: in.Text(), language: in.Text(),
			firstPassage: in.Int(), words: in.Int(), sum: in.Int(), secondary: in.Bool()}
		if t.pages[i], t.words = p, t.words+p.words; stemmers[p.language] != nil && !slices.Contains(t.languages, p.language) {
			t.languages = append(t.languages, p.language)
		}
	}
	for range in.Count() {
		t.shards = append(t.shards, shard{in.Text(), in.Int()})
	}
	for range in.Count() {
		t.chunks = append(t.chunks, chunk{in.Int(), in.Int(), in.Int(), in.Int()})
	}
	return t, in.Err()
}

// endOf is the passage after a page's last.
func (t *table) endOf(page int) int {
	if page+1 < len(t.pages) {
		return t.pages[page+1].firstPassage
	}
	return t.passages
}
