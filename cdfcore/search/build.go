package search

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

const (
	// A segment is closed at any of these, which keeps a builder within some 20 MB.
	segmentBytes = 12 << 20
	segmentPages = 4096
	segmentWords = 150_000
	// maxWords is how many different words of one page are indexed.
	maxWords     = 200_000
	maxSpellings = 50_000

	// A snippet costs the decompression of one chunk, and a word that of one shard.
	chunkBytes     = 48 << 10
	shardBytes     = 48 << 10
	textValueBytes = 64 << 10
)

// builder makes one segment. It writes text as it comes, and the dictionary at the end.
type builder struct {
	store Store
	// values are those written so far.
	values valueRange
	table  table
	bytes  int

	numbers map[string]int32
	entries []entry
	// current lists the entries that the passage being read has.
	current []int32
	folded  []byte
	// spellings remembers the folded form of words outside ASCII, which is slow to find.
	spellings map[string]string

	chunk, textValue []byte
	chunkStart       int
}

// entry is a word's postings so far: for each passage, its distance from the last and the word's place in it.
type entry struct {
	postings    []byte
	lastPassage int32
	inCurrent   bool
	place       place
}

func newBuilder(store Store, firstValue int) *builder {
	return &builder{store: store, values: valueRange{firstValue, firstValue}, numbers: map[string]int32{}, spellings: map[string]string{}}
}

func (b *builder) full() bool {
	return b.bytes >= segmentBytes || len(b.table.pages) >= segmentPages || len(b.entries) >= segmentWords
}

// hasRoomFor takes a new word to need three bytes, as a pair of Chinese characters does.
func (b *builder) hasRoomFor(passages string) bool { return len(b.entries)+len(passages)/3 <= maxWords }

func (b *builder) add(page indexedPage, passages string) error {
	page.firstPassage, page.words = b.table.passages, 0
	for passage := range strings.SplitAfterSeq(passages, passageEnd) {
		if passage == "" {
			continue
		}
		for kind, text := range linesOf(passage) {
			if place, indexed := placeOf(kind); indexed {
				page.words += b.addWords(text, place)
			}
		}
		b.endPassage()
		if b.chunk = append(b.chunk, passage...); len(b.chunk) >= chunkBytes {
			if err := b.endChunk(textValueBytes); err != nil {
				return err
			}
		}
	}
	b.bytes += len(passages)
	b.table.pages = append(b.table.pages, page)
	return nil
}

func (b *builder) addWords(text string, place place) (count int) {
	var previous word
	for w := nextWord(text, 0); w.start < len(text); previous, w = w, nextWord(text, w.end) {
		count++
		if w.ascii {
			b.folded = w.appendFolded(b.folded[:0], text)
			b.note(b.folded, place)
			continue
		}
		spelling := b.spelling(w, text)
		b.folded = append(b.folded[:0], spelling...)
		b.note(b.folded, place)
		// Pairs of characters narrow a search as words would.
		if w.unspaced && previous.unspaced && previous.end == w.start {
			b.folded = append(append(b.folded[:0], b.spelling(previous, text)...), spelling...)
			b.note(b.folded, place)
		}
	}
	return count
}

func (b *builder) spelling(w word, text string) string {
	spelling, found := b.spellings[text[w.start:w.end]]
	if !found {
		if len(b.spellings) == maxSpellings {
			clear(b.spellings)
		}
		spelling = string(w.appendFolded(nil, text))
		b.spellings[strings.Clone(text[w.start:w.end])] = spelling
	}
	return spelling
}

func (b *builder) note(word []byte, place place) {
	number, found := b.numbers[string(word)]
	if !found {
		if len(b.entries) == maxWords {
			return
		}
		number = int32(len(b.entries))
		b.numbers[string(word)], b.entries = number, append(b.entries, entry{})
	}
	switch e := &b.entries[number]; {
	case !e.inCurrent:
		e.inCurrent, e.place, b.current = true, place, append(b.current, number)
	case place == once && e.place < often:
		e.place++
	default:
		e.place = max(e.place, place)
	}
}

func (b *builder) endPassage() {
	passage := int32(b.table.passages)
	for _, number := range b.current {
		e := &b.entries[number]
		e.postings = binary.AppendUvarint(e.postings, uint64(passage-e.lastPassage)<<placeBits|uint64(e.place))
		e.lastPassage, e.inCurrent = passage, false
	}
	b.current = b.current[:0]
	b.table.passages++
}

// endChunk compresses the passages in hand, and writes their value if it has reached a size.
func (b *builder) endChunk(size int) error {
	if len(b.chunk) > 0 {
		offset := len(b.textValue)
		b.textValue = compress(b.textValue, b.chunk)
		b.table.chunks = append(b.table.chunks, chunk{b.chunkStart, b.values.end, offset, len(b.textValue) - offset})
		b.chunk, b.chunkStart = b.chunk[:0], b.table.passages
	}
	if len(b.textValue) < size {
		return nil
	}
	value := b.textValue
	b.textValue = nil
	return b.write(value)
}

func (b *builder) write(value []byte) error {
	b.values.end++
	return put(b.store, valueName(b.values.end-1), value)
}

func (b *builder) finish() (segment, error) {
	if err := b.endChunk(1); err != nil {
		return segment{}, err
	}
	words := slices.Sorted(maps.Keys(b.numbers))
	for len(words) > 0 {
		b.table.shards = append(b.table.shards, shard{words[0], b.values.end})
		// Words and postings lie apart, where each compresses better.
		var list, postings wire.Writer
		for previous := ""; len(words) > 0 && len(list)+len(postings) < shardBytes; previous, words = words[0], words[1:] {
			shared := sharedPrefix(previous, words[0])
			list.Int(shared)
			list.Text(words[0][shared:])
			own := b.entries[b.numbers[words[0]]].postings
			list.Int(len(own))
			postings = append(postings, own...)
		}
		var out wire.Writer
		out.Bytes(list)
		if err := b.write(compress(nil, append(out, postings...))); err != nil {
			return segment{}, err
		}
	}
	table := b.table.encode()
	err := b.write(table)
	return segment{valueRange: b.values, sum: checksum(table), pages: len(b.table.pages), bytes: b.bytes, words: len(b.entries)}, err
}

func sharedPrefix(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}
