// Package hitlog reads, writes and counts the page-hit logs that a client sends to a channel's
// LOGTARGET. The format is Internet Explorer's dialect of the W3C Extended Log File Format:
//
//	#Fields: s-URI
//	http://example.com/harbour/tides.html
//	#Fields: c-context c-cache c-date c-time c-duration
//	N 1 01-02-2024 06:41:09 00:01:15
package hitlog

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"
)

// Context is where a page was shown.
type Context string

// The values of Context.
const (
	Window      Context = "N"
	Theater     Context = "T"
	Desktop     Context = "D"
	ScreenSaver Context = "S"
)

// Hit is one view of one page.
type Hit struct {
	URL     string  `json:"url"`
	Context Context `json:"context"`
	// Offline is set when the page came from the client's own copy.
	Offline bool `json:"offline"`
	// Time is written as the client's wall clock, with no zone, so Read labels it UTC.
	Time     time.Time     `json:"time"`
	Duration time.Duration `json:"duration"`
}

// Log is one upload.
type Log struct {
	// Batch tells apart two clients whose hits are alike. It is written as a #Remark, and is empty
	// in Internet Explorer's logs.
	Batch string `json:"batch"`
	Hits  []Hit  `json:"hits"`
}

const (
	fieldsDirective = "#Fields:"
	batchDirective  = "#Remark: batch "
	urlField        = "s-URI"
	hitFields       = "c-context c-cache c-date c-time c-duration"
	timeLayout      = "01-02-2006 15:04:05"
	// longestView is the most that two digits of hours can say.
	longestView = 100*time.Hour - time.Second
)

// Bytes is the log as it is sent: its hits by URL and then by time, one record a line.
func (l Log) Bytes() []byte {
	var out []byte
	if l.Batch != "" {
		out = fmt.Appendf(out, "%s%s\r\n", batchDirective, l.Batch)
	}
	hits := slices.SortedStableFunc(slices.Values(l.Hits), func(a, b Hit) int {
		return cmp.Or(cmp.Compare(a.URL, b.URL), a.Time.Compare(b.Time))
	})
	for i, hit := range hits {
		if i == 0 || hit.URL != hits[i-1].URL {
			out = fmt.Appendf(out, "%s %s\r\n%s\r\n%s %s\r\n", fieldsDirective, urlField, hit.URL, fieldsDirective, hitFields)
		}
		out = hit.appendRecord(out)
	}
	return out
}

func (h Hit) appendRecord(out []byte) []byte {
	cache := " 0 "
	if h.Offline {
		cache = " 1 "
	}
	out = append(append(out, h.Context...), cache...)
	out = h.Time.AppendFormat(out, timeLayout)
	seconds := int(min(max(h.Duration, 0), longestView) / time.Second)
	return fmt.Appendf(out, " %02d:%02d:%02d\r\n", seconds/3600, seconds/60%60, seconds%60)
}

// Fingerprint is the same for every post of one log, however it was laid out or compressed. A
// receiver that remembers it can tell a repeated post. A batch keeps its fingerprint when its
// oldest hits are purged between two tries.
func (l Log) Fingerprint() string {
	if l.Batch != "" {
		l.Hits = nil
	}
	sum := sha256.Sum256(l.Bytes())
	return hex.EncodeToString(sum[:16])
}
