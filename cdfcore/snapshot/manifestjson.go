package snapshot

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"iter"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
)

// manifestPart is the size at which a manifest continues in another value.
const manifestPart = 4 << 20

// manifestWriter writes a Manifest's JSON a part at a time, with one row on each line. The totals
// come last, because they count the writes of the parts.
type manifestWriter struct {
	draft               *Draft
	channel, snapshotID string
	copyPath            func(url, contentType string) string
	// rows counts the rows written, through all three lists.
	rows int
	done bool
}

// next gives a part. Only the last one holds storeWrites.
func (m *manifestWriter) next(storeWrites int) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	write := func(before string, value any) {
		out.WriteString(before)
		_ = encoder.Encode(value) // Plain data always encodes.
		out.Truncate(out.Len() - len("\n"))
	}
	d := m.draft
	const usualRow = 400
	out.Grow(usualRow * min(len(d.Items)+len(d.Skipped)+len(d.Removed)-m.rows+1, manifestPart/usualRow+100))
	if m.rows == 0 {
		write(`{"version":`, manifest.Version)
		write(`,"id":`, m.channel)
		write(`,"url":`, d.URL)
		write(`,"title":`, d.Title)
		write(`,"crawledAt":`, d.CrawledAt.Truncate(time.Second))
		write(`,"snapshot":`, m.snapshotID)
		write(`,"complete":`, d.Complete)
		write(`,"skippedCounts":`, d.SkippedCounts)
		out.WriteString(`,"entries":[`)
	}
	removed, skipped := len(d.Items), len(d.Items)+len(d.Removed)
	for ; out.Len() < manifestPart || m.rows == 0; m.rows++ {
		before := ",\n"
		if m.rows == 0 || m.rows == removed || m.rows == skipped {
			before = "\n"
		}
		if m.rows == removed {
			out.WriteString(`],"removed":[`)
		}
		if m.rows == skipped {
			out.WriteString(`],"skipped":[`)
		}
		switch {
		case m.rows < removed:
			write(before, m.entry(d.Items[m.rows]))
		case m.rows < skipped:
			write(before, d.Removed[m.rows-removed])
		case m.rows < skipped+len(d.Skipped):
			write(before, d.Skipped[m.rows-skipped])
		default:
			write("],\n"+`"totals":`, Totals{Entries: len(d.Items), Bytes: d.bytes(), Requests: d.Requests, StoreWrites: storeWrites})
			out.WriteString("}\n")
			m.done = true
			return out.Bytes()
		}
	}
	return out.Bytes()
}

func (m *manifestWriter) entry(item Item) Entry {
	entry := Entry{
		URL: item.URL, Role: item.Role, State: item.State, Type: mediaType(item.ContentType), Size: int(item.Body.Length),
		SHA256: hex.EncodeToString(item.SHA256[:]), ChangedAt: item.ChangedAt.Truncate(time.Second), Via: item.Via,
		Redirect: item.Redirect, Reason: item.Reason, StandIn: item.StandIn, Minor: item.Minor, Drawn: item.Response != nil,
	}
	if m.copyPath != nil {
		entry.Copy = m.copyPath(item.URL, item.ContentType)
	}
	return entry
}

// all yields the parts of a manifest that has not been begun.
func (m manifestWriter) all(storeWrites int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for fresh := m; !fresh.done; {
			if !yield(fresh.next(storeWrites)) {
				return
			}
		}
	}
}
