package snapshot

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// shardSize is the most that a shard holds on average. It is small beside a pack, so that a
// look-up in a large channel costs little more than in a small one.
const shardSize = 128 << 10

// encodeShards builds the index. The number of shards is a power of two and records are in hash
// order, so an update changes only the shards whose URLs it touched.
func encodeShards(draft *Draft, packs map[PackID]Value) [][]byte {
	type row struct {
		hash       uint32
		start, end int32
	}
	rows := make([]row, 0, len(draft.Items)+len(draft.Skipped))
	all := make(wire.Writer, 0, 160*len(draft.Items)+80*len(draft.Skipped))
	add := func(url string, skipped Reason, item *Item) {
		start := len(all)
		all.Text(url)
		all.Text(string(skipped))
		if item != nil {
			item.encode(&all)
			all.Time(item.FetchedAt)
			all.Bool(item.StandIn)
			for _, ref := range [...]Ref{item.Body, item.Headers} {
				all.Int(packs[ref.Pack].Number)
				all.Int(int(ref.Offset))
				all.Int(int(ref.Length))
			}
		}
		rows = append(rows, row{hashURL(url), int32(start), int32(len(all))})
	}
	for _, item := range draft.Items {
		add(item.URL, "", &item)
	}
	for _, skip := range draft.Skipped {
		if skip.Reason != ReasonScanLimit {
			add(skip.URL, skip.Reason, nil)
		}
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.start, b.start)) })

	count := 1
	for count*shardSize < len(all) {
		count *= 2
	}
	shards := make([][]byte, count)
	var built shard
	for i := range shards {
		built.table, built.records = built.table[:0], built.records[:0]
		for ; len(rows) > 0 && shardOf(rows[0].hash, count) == i; rows = rows[1:] {
			built.table = binary.BigEndian.AppendUint32(built.table, rows[0].hash)
			built.table = binary.BigEndian.AppendUint32(built.table, uint32(len(built.records)))
			built.records = append(built.records, all[rows[0].start:rows[0].end]...)
		}
		w := make(wire.Writer, 0, len(built.table)+len(built.records)+2*binary.MaxVarintLen64)
		w.Int(Version)
		w.Bytes(built.table)
		w.Bytes(built.records)
		shards[i] = w
	}
	return shards
}
