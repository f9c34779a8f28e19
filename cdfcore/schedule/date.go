package schedule

import (
	"fmt"
	"strings"
	"time"
)

// Offset is a fixed time zone, in minutes east of UTC.
type Offset int

// ParseOffset reads +hhmm or -hhmm, and the looser forms that people write: Z, GMT, -5, +05:30.
func ParseOffset(text string) (Offset, bool) {
	text = strings.ToUpper(strings.TrimSpace(text))
	rest := strings.TrimPrefix(strings.TrimPrefix(text, "GMT"), "UTC")
	if text == "Z" || text != "" && rest == "" {
		return 0, true
	}
	s := scanner{rest: rest}
	sign := 1
	if s.skip("-") {
		sign = -1
	} else {
		s.skip("+")
	}
	hours, minutes := 0, 0
	if len(s.rest) == 3 && s.rest[1] != ':' {
		hours = s.number(1, 1)
	} else {
		hours = s.number(1, 2)
	}
	if s.skip(":") || s.rest != "" {
		minutes = s.number(2, 2)
	}
	return Offset(sign * (hours*60 + minutes)), s.done() && hours <= 14 && minutes < 60
}

// String is the form that CDF asks for, such as -0500.
func (o Offset) String() string {
	sign := '+'
	if o < 0 {
		sign, o = '-', -o
	}
	return fmt.Sprintf("%c%02d%02d", sign, int(o)/60, int(o)%60)
}

// Location is the offset as a time zone.
func (o Offset) Location() *time.Location { return time.FixedZone(o.String(), int(o)*60) }

// Date is a day, with the time of day and the offset that a file may add. The zero value is no date.
type Date struct {
	Year  int
	Month time.Month
	Day   int
	// Clock is the time since midnight.
	Clock     time.Duration
	HasClock  bool
	Offset    Offset
	HasOffset bool
}

// ParseDate reads yyyy-mm-dd and yyyy-mm-ddThh:mm, and every other year-first form seen in files:
// dots or slashes, single digits, seconds, an offset. Forms that put the year last are ambiguous,
// and refused.
func ParseDate(text string) (Date, bool) {
	s := scanner{rest: strings.TrimSpace(text)}
	var d Date
	d.Year = s.number(4, 4)
	separated := s.skip("-./")
	d.Month = time.Month(s.number(1, 2))
	separated = s.skip("-./") && separated
	d.Day = s.number(1, 2)
	if s.skip(":"); s.skip("Tt ") {
		hour, minute, second := s.number(1, 2), 0, 0
		s.skip(":")
		minute = s.number(2, 2)
		if s.skip(":") {
			second = s.number(2, 2)
			if s.skip(".") {
				s.number(1, 9)
			}
		}
		if hour > 23 || minute > 59 || second > 59 {
			return Date{}, false
		}
		d.Clock, d.HasClock = time.Duration(hour*3600+minute*60+second)*time.Second, true
	}
	if s.rest != "" && d.HasClock && (s.rest[0] < '0' || s.rest[0] > '9') {
		if d.Offset, d.HasOffset = ParseOffset(s.rest); d.HasOffset {
			s.rest = ""
		}
	}
	if !separated || !s.done() || d.Year == 0 || d.Month < 1 || d.Month > 12 || d.Day < 1 ||
		d.Day > 28 && d.midnight().Day() != d.Day || d.HasOffset && !Writable(d.UTC()) {
		return Date{}, false
	}
	return d, true
}

// Writable reports whether an instant's year in GMT has the four digits that LASTMOD and JSON allow.
func Writable(t time.Time) bool {
	year := t.UTC().Year()
	return year > 0 && year <= 9999
}

// DateOf is the day on which t falls, in t's own zone.
func DateOf(t time.Time) Date {
	year, month, day := t.Date()
	return Date{Year: year, Month: month, Day: day}
}

// IsZero reports whether there is no date.
func (d Date) IsZero() bool { return d == Date{} }

// UTC is the instant, reading a date that has no offset as GMT.
func (d Date) UTC() time.Time {
	return d.midnight().Add(d.Clock - time.Duration(d.Offset)*time.Minute)
}

// In is the instant in a zone, whose clock applies unless the date has an offset of its own.
func (d Date) In(zone *time.Location) time.Time {
	return time.Unix(Plan{zone: zone}.instantOf(d), 0).In(zone)
}

// midnight is the start of the day on a wall clock, written as if that clock showed UTC.
func (d Date) midnight() time.Time { return time.Date(d.Year, d.Month, d.Day, 0, 0, 0, 0, time.UTC) }

// String is yyyy-mm-dd, followed by the time and the offset if the date has them.
func (d Date) String() string {
	if d.IsZero() {
		return ""
	}
	text := d.midnight().Format(time.DateOnly)
	if d.HasClock {
		text += "T" + clockText(d.Clock)
	}
	if d.HasOffset {
		text += d.Offset.String()
	}
	return text
}

type scanner struct {
	rest   string
	failed bool
}

func (s *scanner) done() bool { return !s.failed && s.rest == "" }

func (s *scanner) skip(oneOf string) bool {
	for i := 0; i < len(oneOf) && s.rest != ""; i++ {
		if s.rest[0] == oneOf[i] {
			s.rest = s.rest[1:]
			return true
		}
	}
	return false
}

func (s *scanner) number(minDigits, maxDigits int) (value int) {
	digits := 0
	for ; digits < maxDigits && digits < len(s.rest) && s.rest[digits]-'0' <= 9; digits++ {
		value = value*10 + int(s.rest[digits]-'0')
	}
	s.rest = s.rest[digits:]
	s.failed = s.failed || digits < minDigits
	return value
}
