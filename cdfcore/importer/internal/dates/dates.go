// Package dates reads the dates of feeds and sitemaps as people write them. The libraries that read
// as many forms take a zone's name for GMT, or guess at the order of day and month, without saying so.
package dates

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/schedule"
)

// Date is the period that a text names. The zero value is no date.
type Date struct {
	// Time is its start, in UTC. A text without a zone is read as GMT.
	Time time.Time
	// Settled is its end in the last zone that may be meant.
	Settled time.Time
}

const (
	// lastZone is how far the last zone is behind GMT.
	lastZone = 12 * time.Hour
	maxText  = 100

	unreadable = "cannot be read, and was left out"
)

// Parse reads a date. A doubt, such as "cannot be read, and was left out", is for the user to be told.
func Parse(text string) (date Date, doubt string) {
	if text = strings.TrimSpace(text); text == "" {
		return Date{}, ""
	}
	if len(text) > maxText {
		return Date{}, unreadable
	}
	if written, ok := schedule.ParseDate(text); ok {
		return period(written), ""
	}
	for _, short := range []struct {
		layout        string
		years, months int
	}{{"2006-01", 0, 1}, {"2006", 1, 0}} {
		if start, err := time.Parse(short.layout, text); err == nil && start.Year() > 0 {
			return Date{start, start.AddDate(short.years, short.months, 0).Add(lastZone)}, ""
		}
	}
	for _, layout := range []string{"20060102T150405Z0700", "20060102T15:04:05Z0700", "20060102"} {
		if start, err := time.Parse(layout, text); err == nil && schedule.Writable(start) {
			return Date{start.UTC(), start.UTC().Add(schedule.Day + lastZone)}, ""
		}
	}
	return inWords(text)
}

func period(written schedule.Date) Date {
	length := time.Second
	switch {
	case !written.HasClock:
		length = schedule.Day
	case written.Clock%time.Minute == 0:
		length = time.Minute
	}
	if !written.HasOffset {
		length += lastZone
	}
	return Date{written.UTC(), written.UTC().Add(length)}
}

// pieces are the parts of a date, found in any order.
type pieces struct {
	// numbers are the day, the year and, unless it has a name, the month.
	numbers            []string
	month              int
	dotted             bool
	clock, half        string
	offset, zone, word string
}

func inWords(text string) (Date, string) {
	var p pieces
	for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r <= ' ' || strings.ContainsRune(",()\u00a0\u202f", r) }) {
		p.take(word)
	}
	year, month, day, doubt := p.day()
	if doubt != "" {
		return Date{}, doubt
	}
	written, ok := schedule.ParseDate(strings.TrimSpace(fmt.Sprintf("%04d-%d-%d %s", year, month, day, p.clock)))
	if !ok {
		return Date{}, unreadable
	}
	if p.half != "" && written.Clock < 13*time.Hour {
		if written.Clock %= 12 * time.Hour; p.half == "pm" {
			written.Clock += 12 * time.Hour
		}
	}
	if offset := cmp.Or(p.offset, p.zone); offset != "" && written.HasClock {
		written.Offset, written.HasOffset = schedule.ParseOffset(offset)
	} else if p.word != "" {
		doubt = fmt.Sprintf("was read as GMT, since %s names no one time zone", strings.ToUpper(p.word))
	}
	if !schedule.Writable(written.UTC()) {
		return Date{}, unreadable
	}
	return period(written), doubt
}

func (p *pieces) take(word string) {
	bare := strings.ReplaceAll(word, ".", "")
	_, isOffset := schedule.ParseOffset(word)
	switch isNumber := word[0]-'0' <= 9; {
	case p.clock != "" && isOffset && strings.ContainsAny(word, "+-"):
		p.offset = word
	case isNumber && p.clock == "" && strings.Contains(word, ":"):
		p.takeClock(word)
	case isNumber:
		p.dotted = p.dotted || strings.Count(word, ".") == 2
		for _, part := range strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune("-./年月日년월일", r) }) {
			if digits := strings.TrimRight(part, "stndrhe"); digits != "" && digits[0]-'0' <= 9 {
				p.numbers = append(p.numbers, digits)
			} else {
				p.month = max(p.month, monthNamed(part))
			}
		}
	case p.clock != "" && (bare == "am" || bare == "pm"):
		p.half = bare
	case p.clock != "" && zones[bare] != "":
		p.zone = zones[bare]
	// A weekday such as "mar" may look like a month, but comes before it.
	case monthNamed(bare) > 0 && (p.clock == "" || p.month == 0):
		p.month = monthNamed(bare)
	case p.clock != "" && p.word == "" && len(bare) > 0 && len(bare) <= 5 && bare[0]-'a' < 26 && bare != "uhr" && bare != "h":
		p.word = bare
	}
}

// takeClock also takes what is joined to the time, as in "2026-06-09t12:00" and "9:30pm".
func (p *pieces) takeClock(word string) {
	if day, clock, joined := strings.Cut(word, "t"); joined && day != "" && !strings.Contains(day, ":") {
		p.take(day)
		word = clock
	}
	rest := strings.TrimLeft(word, "0123456789:.")
	if p.clock = word[:len(word)-len(rest)]; rest != "" && p.clock != "" {
		p.take(rest)
	}
}

func (p *pieces) day() (year, month, day int, doubt string) {
	var n [3]int
	if want := 3 - min(p.month, 1); len(p.numbers) != want {
		return 0, 0, 0, unreadable
	}
	for i, digits := range p.numbers {
		var err error
		if n[i], err = strconv.Atoi(digits); err != nil {
			return 0, 0, 0, unreadable
		}
	}
	switch yearFirst := len(p.numbers[0]) == 4; {
	case p.month > 0 && yearFirst:
		year, month, day = n[0], p.month, n[1]
	case p.month > 0:
		year, month, day = n[1], p.month, n[0]
	case yearFirst:
		year, month, day = n[0], n[1], n[2]
	case p.dotted || n[0] > 12 || n[0] == n[1]:
		year, month, day = n[2], n[1], n[0]
	case n[1] > 12:
		year, month, day = n[2], n[0], n[1]
	default:
		return 0, 0, 0, "may have its day or its month first, and was left out"
	}
	switch {
	case year < 69:
		year += 2000
	case year < 1000:
		year += 1900
	}
	return year, month, day, ""
}
