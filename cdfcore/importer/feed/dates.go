package feed

import (
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/schedule"
)

// date is the first of the texts that is a date. Each format has its own form, and feeds use the other's too.
func date(texts ...string) time.Time {
	for _, text := range texts {
		if parsed, ok := schedule.ParseDate(text); ok {
			return parsed.UTC()
		}
		if parsed, ok := mailDate(text); ok && schedule.Writable(parsed) {
			return parsed
		}
	}
	return time.Time{}
}

// zoneOffsets are RFC 822's zone names, and others that mean one thing only.
var zoneOffsets = map[string]string{
	"UT": "+0000", "GMT": "+0000", "UTC": "+0000", "Z": "+0000",
	"EST": "-0500", "EDT": "-0400", "CST": "-0600", "CDT": "-0500", "MST": "-0700", "MDT": "-0600", "PST": "-0800", "PDT": "-0700",
	"BST": "+0100", "CET": "+0100", "CEST": "+0200", "EET": "+0200", "EEST": "+0300", "MSK": "+0300", "JST": "+0900", "KST": "+0900",
	"AEST": "+1000", "AEDT": "+1100", "NZST": "+1200", "NZDT": "+1300",
}

// mailDate reads RFC 822's form and its common variants. gofeed reads more of them, but takes a
// zone name for UTC unless it is the machine's own.
func mailDate(text string) (time.Time, bool) {
	words := strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || r == ',' })
	if len(words) == 6 {
		words = words[1:] // The weekday.
	}
	if len(words) != 5 {
		return time.Time{}, false
	}
	if offset, named := zoneOffsets[words[4]]; named {
		words[4] = offset
	}
	text = strings.Join(words, " ")
	for _, day := range []string{"2 Jan 2006", "2 January 2006", "2 Jan 06", "Jan 2 2006", "January 2 2006"} {
		for _, clock := range []string{" 15:04:05 -0700", " 15:04 -0700"} {
			if parsed, err := time.Parse(day+clock, text); err == nil {
				return parsed.UTC(), true
			}
		}
	}
	return time.Time{}, false
}
