// Package httpdate reads the dates in HTTP headers, without linking net/http.
package httpdate

import "time"

// The three forms of RFC 9110, and that of Netscape's cookies.
var layouts = []string{time.RFC1123, time.RFC850, time.ANSIC, "Mon, 02-Jan-2006 15:04:05 MST", "Mon, 02-Jan-06 15:04:05 MST"}

// Parse reads a date in any form that servers send.
func Parse(text string) (time.Time, bool) {
	for _, layout := range layouts {
		if date, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return date.UTC(), true
		}
	}
	return time.Time{}, false
}
