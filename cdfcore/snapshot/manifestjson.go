package snapshot

import (
	"encoding/hex"
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

// manifestPart is the size at which a manifest continues in another value.
const manifestPart = 4 << 20

// encodeManifest writes a Manifest's JSON, in parts. The lists are written by hand because
// encoding/json needs three copies of them in memory and, in wasm, ten times as long.
func encodeManifest(d *Draft, channelID, snapshotID string, storeWrites func(parts int) int) [][]byte {
	summary := Manifest{
		Version: Version, ID: channelID, URL: d.URL, Title: d.Title, CrawledAt: d.CrawledAt, Snapshot: snapshotID,
		Complete: d.Complete, SkippedCounts: d.SkippedCounts,
		Totals: Totals{Entries: len(d.Items), Bytes: d.bytes(), Requests: d.Requests},
	}
	// The summary counts the parts, so room is left for it and it is filled in last.
	const digits = 20
	room := len(openingOf(summary)) + digits
	m := manifestWriter{out: make([]byte, room, room+min(manifestPart, 400*len(d.Items)+200*len(d.Skipped)))}
	for i, item := range d.Items {
		m.element(i)
		m.entry(item, d.CopyPath(item.URL, item.ContentType))
	}
	m.raw(`],"removed":[`)
	for i, url := range d.Removed {
		m.element(i)
		m.text("", url)
	}
	m.raw(`],"skipped":[`)
	for i, skip := range d.Skipped {
		m.element(i)
		m.skip(skip)
	}
	m.raw("]}\n")
	parts := append(m.parts, m.out)

	summary.Totals.StoreWrites = storeWrites(len(parts))
	opening := openingOf(summary)
	parts[0] = parts[0][room-len(opening):]
	copy(parts[0], opening)
	return parts
}

// openingOf is a manifest's JSON up to its first entry.
func openingOf(summary Manifest) string {
	whole, _ := json.Marshal(summary) // Plain data always encodes.
	return strings.TrimSuffix(string(whole), `null,"removed":null,"skipped":null}`) + "["
}

type manifestWriter struct {
	parts [][]byte
	out   []byte
}

// element starts the i-th element of a list, on a line of its own.
func (m *manifestWriter) element(i int) {
	const usualElement = 4 << 10
	if len(m.out) > manifestPart-usualElement {
		m.parts, m.out = append(m.parts, m.out), make([]byte, 0, manifestPart)
	}
	if i > 0 {
		m.raw(",")
	}
	m.raw("\n")
}

func (m *manifestWriter) entry(item Item, copyPath string) {
	mediaType, _, _ := strings.Cut(item.ContentType, ";")
	m.text(`{"url":`, item.URL)
	m.text(`,"role":`, string(item.Role))
	m.text(`,"state":`, string(item.State))
	m.text(`,"type":`, strings.ToLower(strings.TrimSpace(mediaType)))
	m.number(`,"size":`, int(item.Body.Length))
	m.raw(`,"sha256":"`)
	m.out = hex.AppendEncode(m.out, item.SHA256[:])
	m.raw(`","changedAt":"`)
	m.out = item.ChangedAt.AppendFormat(m.out, time.RFC3339)
	m.text(`","via":`, item.Via)
	m.text(`,"copy":`, copyPath)
	if item.Redirect != "" {
		m.text(`,"redirect":`, item.Redirect)
	}
	if item.Reason != "" {
		m.text(`,"reason":`, string(item.Reason))
	}
	if item.StandIn {
		m.raw(`,"standIn":true`)
	}
	m.raw("}")
}

func (m *manifestWriter) skip(skip Skip) {
	m.text(`{"url":`, skip.URL)
	m.text(`,"reason":`, string(skip.Reason))
	m.text(`,"via":`, skip.Via)
	if skip.Status != 0 {
		m.number(`,"status":`, skip.Status)
	}
	m.raw("}")
}

func (m *manifestWriter) raw(s string) { m.out = append(m.out, s...) }

func (m *manifestWriter) number(before string, n int) {
	m.out = strconv.AppendInt(append(m.out, before...), int64(n), 10)
}

func (m *manifestWriter) text(before, s string) {
	m.raw(before)
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(s) // A string always encodes.
			m.out = append(m.out, quoted...)
			return
		}
	}
	m.out = append(append(append(m.out, '"'), s...), '"')
}
