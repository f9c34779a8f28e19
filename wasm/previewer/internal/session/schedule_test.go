package session_test

import (
	"strings"
	"testing"
)

func scheduled(attributes, times string) string {
	return `<CHANNEL HREF="a.html"><TITLE>T</TITLE><SCHEDULE ` + attributes + `>` + times + `</SCHEDULE></CHANNEL>`
}

const mornings = `<INTERVALTIME DAY="1"/><EARLIESTTIME HOUR="6"/><LATESTTIME HOUR="12"/>`

func TestWindowsFollowDaylightSaving(t *testing.T) {
	e := open(t, scheduled(`TIMEZONE="+0000"`, mornings))
	e.chooseZone("America/New_York")
	e.do("date", "2027-03-13")
	if got, want := textOf(e.find("schedule", "li")[:3]...),
		"Sat 13 Mar 2027 01:00-07:00 EST|Sun 14 Mar 2027 01:00 EST to 08:00 EDT|Mon 15 Mar 2027 02:00-08:00 EDT"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	// On a day of 23 hours, 06:00 comes 5 hours after midnight.
	e.setText(scheduled("", mornings))
	e.do("date", "2027-03-14")
	if style, _ := e.find("schedule", "lane-window")[0].Get("style"); style != "left:21.739%;width:26.087%" {
		t.Errorf("the window is drawn at %s", style)
	}
}

func TestAWindowInTheRepeatedHourNamesBothZones(t *testing.T) {
	e := open(t, scheduled(`TIMEZONE="+0000"`, `<INTERVALTIME DAY="1"/><EARLIESTTIME HOUR="15"/><LATESTTIME HOUR="16"/>`))
	e.chooseZone("Australia/Sydney")
	e.do("date", "2027-04-04")
	e.expectWithin("schedule", "Sun 4 Apr 2027 02:00 AEDT to 02:00 AEST")
}

func TestADayWithoutMidnightStartsAtItsFirstMoment(t *testing.T) {
	e := open(t, scheduled("", mornings))
	e.chooseZone("America/Havana")
	e.do("date", "2027-03-14")
	e.do("stretch", "week")
	e.expect("schedule", "axis", "Sun 14Mon 15Tue 16Wed 17Thu 18Fri 19Sat 20")
}

func TestAnExpiredScheduleIsDrawnInItsOwnTime(t *testing.T) {
	for attributes, first := range map[string]string{
		`STARTDATE="1997-08-10" STOPDATE="1999-12-31"`: "Sun 10 Aug 1997 06:00-12:00",
		`STOPDATE="1999-12-31"`:                        "Fri 31 Dec 1999 06:00-12:00",
	} {
		e := open(t, scheduled(attributes, mornings))
		e.expectWithin("schedule", "ran out on 31 December 1999")
		e.expectWithin("schedule", "Its windows then"+first)
		if drawn := len(e.find("schedule", "lane-window")); drawn != 1 {
			t.Errorf("%s: %d windows are drawn", attributes, drawn)
		}
		e.do("date", "1998-06-01")
		e.expectWithin("schedule", "Next windowsMon 1 Jun 1998 06:00-12:00")
	}
}

func TestTheFormEditsTheChosenLane(t *testing.T) {
	e := open(t, `<CHANNEL><TITLE>語😀</TITLE><ITEM HREF="a"><TITLE>A</TITLE><SCHEDULE>`+mornings+`</SCHEDULE></ITEM></CHANNEL>`)
	e.expect("schedule", "lane-name", "語😀|A")
	e.do("add-schedule", "")
	e.expect("schedule", "sentence", "Once a day: 02:00-06:00")

	e.click(e.find("schedule", "lane-name")[1])
	e.do("time:LATESTTIME:HOUR", "3")
	e.expectWithin("schedule", "This schedule is broken")
	e.do("time:EARLIESTTIME:HOUR", "")
	e.expect("schedule", "sentence", "Once a day: 00:00-03:00")
	e.expect("schedule", "notice", "")
	if !strings.Contains(e.String(), `<LATESTTIME HOUR="6"/>`) {
		t.Errorf("the root's schedule changed too: %s", e)
	}
}

func TestCrowdedWindowsBecomeOneBand(t *testing.T) {
	e := open(t, scheduled("", `<INTERVALTIME MIN="1"/>`))
	e.do("stretch", "week")
	if windows, bands := e.find("schedule", "lane-window"), e.find("schedule", "dense"); len(windows) != 1 || len(bands) != 1 {
		t.Errorf("%d windows, of which %d are bands", len(windows), len(bands))
	}
}
