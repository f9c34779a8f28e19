package schedule

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

const h = time.Hour

func date(text string) Date {
	d, ok := ParseDate(text)
	if !ok {
		panic("bad date " + text)
	}
	return d
}

// every makes a schedule that starts on Monday 1 January 2024; a negative latest is absent.
func every(interval, earliest, latest time.Duration, changes ...func(*Schedule)) *Schedule {
	s := &Schedule{Start: date("2024-01-01"), Interval: interval, Earliest: earliest, Latest: max(latest, 0), HasLatest: latest >= 0}
	for _, change := range changes {
		change(s)
	}
	return s
}

func inZone(minutes Offset) func(*Schedule) { return func(s *Schedule) { s.Zone = &minutes } }
func until(day string) func(*Schedule)      { return func(s *Schedule) { s.Stop = date(day) } }
func from(day string) func(*Schedule)       { return func(s *Schedule) { s.Start = date(day) } }
func asIE4(s *Schedule)                     { s.Interval = s.IE4Interval() }

func firstWindows(plan Plan, start time.Time, count int, zone *time.Location) string {
	var list []string
	for window := range plan.Windows(start) {
		if len(list) == count {
			break
		}
		list = append(list, window.Start.In(zone).Format("2 15:04")+window.End.In(zone).Format("-15:04"))
	}
	return strings.Join(list, ", ")
}

func TestWorkedCases(t *testing.T) {
	for name, c := range map[string]struct {
		schedule *Schedule
		want     string
	}{
		"no earliest":            {every(Day, 0, 9*h), "1 00:00-09:00, 2 00:00-09:00"},
		"once a day":             {every(Day, 7*h, 9*h), "1 07:00-09:00, 2 07:00-09:00"},
		"three times a day":      {every(8*h, 2*h, 6*h), "1 02:00-06:00, 1 10:00-14:00, 1 18:00-22:00, 2 02:00-06:00"},
		"latest before earliest": {every(8*h, 7*h, 3*h), "1 07:00-07:00, 1 15:00-15:00, 1 23:00-23:00"},
		"latest equals interval": {every(6*h, 2*h, 6*h), "1 02:00-06:00, 1 08:00-12:00, 1 14:00-18:00, 1 20:00-00:00"},
		"six hours":              {every(6*h, h, 5*h), "1 01:00-05:00, 1 07:00-11:00, 1 13:00-17:00, 1 19:00-23:00"},
		"only an interval":       {every(Day, 0, -1), "1 00:00-00:00, 2 00:00-00:00"},
		"no latest":              {every(Day, 7*h, -1), "1 07:00-07:00, 2 07:00-07:00"},
		"weekly":                 {every(7*Day, 2*h, 6*h), "1 02:00-06:00, 8 02:00-06:00, 15 02:00-06:00"},
		"weekly on Wednesday":    {every(7*Day, 2*Day+9*h, 2*Day+17*h), "3 09:00-17:00, 10 09:00-17:00, 17 09:00-17:00"},
		"36 hours":               {every(36*h, h, 2*h), "1 01:00-02:00, 2 13:00-14:00, 4 01:00-02:00"},
		"36 hours, rounded":      {every(36*h, h, 2*h, asIE4), "1 01:00-02:00, 3 01:00-02:00, 5 01:00-02:00"},
		"5 hours":                {every(5*h, 0, h), "1 00:00-01:00, 1 05:00-06:00, 1 10:00-11:00, 1 15:00-16:00, 1 20:00-21:00, 2 01:00-02:00"},
		"5 hours, rounded":       {every(5*h, 0, h, asIE4), "1 00:00-01:00, 1 06:00-07:00, 1 12:00-13:00, 1 18:00-19:00"},
		"west of UTC":            {every(Day, 2*h, 6*h, inZone(-300)), "1 07:00-11:00, 2 07:00-11:00"},
		"east of UTC":            {every(Day, 2*h, 6*h, inZone(330)), "31 20:30-00:30, 1 20:30-00:30"},
		"stop date":              {every(Day, 10*h, 14*h, until("2024-01-03")), "1 10:00-14:00, 2 10:00-14:00, 3 10:00-14:00."},
		"over midnight":          {every(Day, 22*h, 26*h), "1 22:00-02:00, 2 22:00-02:00"},
		"earliest is interval":   {every(Day, Day, 36*h), "2 00:00-12:00, 3 00:00-12:00"},
		"no interval":            {every(0, 3*h, 4*h), "1 00:00-00:00, 2 00:00-00:00"},
		"cut at the last night":  {every(Day, 22*h, 26*h, until("2024-01-01")), "1 22:00-00:00."},
		"exact start and stop":   {every(6*h, 0, 4*h, from("2024-01-01T08:00"), until("2024-01-01T13:00")), "1 08:00-10:00, 1 12:00-13:00."},
	} {
		// A full stop marks a schedule that must have no further window.
		count := strings.Count(c.want, ",") + 1 + strings.Count(c.want, ".")
		got := firstWindows(c.schedule.In(time.UTC, time.Time{}), date("2023-12-01").UTC(), count, time.UTC)
		if got != strings.TrimSuffix(c.want, ".") {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestStopDateIsIncluded(t *testing.T) {
	plan := every(6*h, h, 5*h, from("1997-10-01"), until("1997-11-1")).In(time.UTC, time.Time{})
	count := 0
	for range plan.Windows(time.Time{}) {
		count++
	}
	if last, _ := plan.Last(); count != 128 || !last.Start.Equal(date("1997-11-01T19:00").UTC()) {
		t.Errorf("%d windows, the last at %v", count, last.Start)
	}
}

func TestAncientStartAndSubscriptionDay(t *testing.T) {
	now := date("2027-01-02T10:00:30").UTC()
	if got := firstWindows(every(time.Minute, 0, -1, from("0001-01-01")).In(time.UTC, now), now, 1, time.UTC); got != "2 10:01-10:01" {
		t.Errorf("a start in the year 1 gives %s", got)
	}
	undated := &Schedule{Interval: 5 * h}
	if got := firstWindows(undated.In(time.UTC, now.Add(-Day)), now, 1, time.UTC); got != "2 11:00-11:00" {
		t.Errorf("subscribing yesterday gives %s", got)
	}
}

func TestDaylightSaving(t *testing.T) {
	newYork, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	const m = time.Minute
	for name, c := range map[string]struct {
		schedule  *Schedule
		day, want string
	}{
		"skipped":      {every(Day, 135*m, 165*m), "2027-03-13", "13 07:15-07:45, 14 07:00-07:00, 15 06:15-06:45"},
		"repeated":     {every(Day, 75*m, 105*m), "2027-11-06", "6 05:15-05:45, 7 05:15-05:45, 8 06:15-06:45"},
		"fixed offset": {every(Day, 135*m, 165*m, inZone(-300)), "2027-03-13", "13 07:15-07:45, 14 07:15-07:45, 15 07:15-07:45"},
		"half-hourly":  {every(30*m, 0, 10*m), "2027-03-14T06:20", "14 06:30-06:40, 14 07:00-07:10, 14 07:30-07:40"},
	} {
		if got := firstWindows(c.schedule.In(newYork, time.Time{}), date(c.day).UTC(), 3, time.UTC); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestArithmeticAgreesWithCounting(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	zones := []string{"UTC", "America/New_York", "Australia/Lord_Howe", "America/Santiago"}
	for range 150 {
		zone, err := time.LoadLocation(zones[random.IntN(len(zones))])
		if err != nil {
			t.Fatal(err)
		}
		minutes := func(most int) time.Duration { return time.Duration(random.IntN(most)) * time.Minute }
		s := every(2*h+minutes(3000), minutes(600), minutes(900), until("2024-11-20"))
		plan := s.In(zone, time.Time{})
		moment := date("2024-01-01").UTC().Add(minutes(340 * 24 * 60))
		var previous, after, next Window
		for window := range plan.Windows(time.Time{}) {
			if next == (Window{}) && (window.End.After(moment) || !window.Start.Before(moment)) {
				next = window
			}
			if window.Start.After(moment) {
				after = window
				break
			}
			previous = window
		}
		gotPrevious, _ := plan.Previous(moment)
		gotAfter, _ := plan.After(moment)
		gotNext, _ := plan.Next(moment)
		if gotPrevious != previous || gotAfter != after || gotNext != next {
			t.Fatalf("%+v in %v at %v:\n got %v %v %v\nwant %v %v %v", s, zone, moment, gotPrevious, gotNext, gotAfter, previous, next, after)
		}
	}
}

func TestSentence(t *testing.T) {
	undated := func(s *Schedule) { s.Start = Date{} }
	for want, s := range map[string]*Schedule{
		"Once a day: 00:00": nil,
		"Three times a day: 02:00-06:00, 10:00-14:00 and 18:00-22:00":         every(8*h, 2*h, 6*h, undated),
		"Twice a day: 08:00-12:00 and 20:00-24:00 (UTC-0500)":                 every(12*h, 8*h, 12*h, undated, inZone(-300)),
		"Every Wednesday: 09:00-17:00, from 1 January 2024":                   every(7*Day, 2*Day+9*h, 2*Day+17*h),
		"Every 3 days: 07:00, until 3 May 2024":                               every(3*Day, 7*h, -1, undated, until("2024-05-03")),
		"Every hour, in the first 10 minutes of each interval":                every(h, 0, 10*time.Minute, undated),
		"Every 1 day 12 hours, between 1 hour and 2 hours into each interval": every(36*h, h, 2*h, undated),
	} {
		if got := s.Sentence(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDates(t *testing.T) {
	for written, want := range map[string]string{
		"1997-11-1": "1997-11-01", "1994.11.05T08:15-0500": "1994-11-05T08:15-0500", " 1998/2/3 4:05 ": "1998-02-03T04:05",
		"2004-04-06T23:05:43-05:00": "2004-04-06T23:05:43-0500", "1998-02-14:T0830+0100": "1998-02-14T08:30+0100",
		"2024-02-29T00:00:00.250Z": "2024-02-29T00:00+0000", "1998-01-02 10:00 GMT": "1998-01-02T10:00+0000",
		"2023-02-29": "", "02/01/1998": "", "98-01-02": "", "1998-13-01": "", "1998-01-02T25:00": "", "1998-01-02T10:00 EST": "", "19980102": "", "": "",
		"9999-12-31T23:59-0800": "",
	} {
		if got, _ := ParseDate(written); got.String() != want {
			t.Errorf("%q: got %q, want %q", written, got, want)
		}
	}
}

func TestJSONRoundTrip(t *testing.T) {
	original := every(90*time.Second, 0, time.Minute, until("2024-03-01T10:00-0500"), inZone(330))
	data, err := json.Marshal(original)
	if err != nil {
		t.Fatal(err)
	}
	var back *Schedule
	if err := json.Unmarshal(data, &back); err != nil || !reflect.DeepEqual(back, original) {
		t.Errorf("%s came back as %+v, %v", data, back, err)
	}
}

func FuzzParseDate(f *testing.F) {
	f.Add("1994.11.05T08:15:01-0500")
	f.Fuzz(func(t *testing.T, written string) {
		if d, ok := ParseDate(written); ok {
			if again, _ := ParseDate(d.String()); again != d {
				t.Errorf("%q is %v, which reads back as %v", written, d, again)
			}
		}
	})
}
