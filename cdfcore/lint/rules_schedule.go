package lint

import (
	"strconv"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// scheduled makes an example file with a schedule; an empty part is left out.
func scheduled(attributes, interval, earliest, latest string) string {
	lines := []string{"<SCHEDULE" + attributes + ">"}
	for _, part := range [][2]string{{"INTERVALTIME", interval}, {"EARLIESTTIME", earliest}, {"LATESTTIME", latest}} {
		if part[1] != "" {
			lines = append(lines, "  <"+part[0]+" "+part[1]+"/>")
		}
	}
	return within(append(lines, "</SCHEDULE>")...)
}

func inHours(interval, earliest, latest int) string {
	hour := func(count int) string { return `HOUR="` + strconv.Itoa(count) + `"` }
	return scheduled("", hour(interval), hour(earliest), hour(latest))
}

func dated(attributes string) string { return scheduled(" "+attributes, `DAY="1"`, "", `HOUR="6"`) }

var scheduleRules = []*Rule{
	onSchedule(&Rule{
		ID: "schedule-no-interval", Severity: Error,
		Explanation: "A schedule needs an INTERVALTIME of more than zero. Without one, the channel is updated daily.",
		Bad:         scheduled("", "", "", `HOUR="6"`), Good: scheduled("", `DAY="1"`, "", `HOUR="6"`),
	}, func(c *checker, e *syntax.Element, s *schedule.Schedule) {
		if s.Interval == 0 {
			c.report(partOrName(e, "INTERVALTIME"), "This schedule has no INTERVALTIME above zero, so it is updated daily at midnight.")
		}
	}),
	onSchedule(&Rule{
		ID: "schedule-earliest-past-interval", Severity: Warning,
		Explanation: "The first rule of schedules is E < I. EARLIESTTIME is an offset into each interval, not a time of day.",
		Bad:         inHours(6, 7, 9), Good: inHours(6, 1, 3),
	}, func(c *checker, e *syntax.Element, s *schedule.Schedule) {
		if s.Interval > 0 && s.Earliest >= s.Interval {
			c.report(partOrName(e, "EARLIESTTIME"), "E ({}) < I ({}) does not hold: the window opens only after its interval is over. EARLIESTTIME is an offset into each interval, not a time of day.",
				schedule.Length(s.Earliest), schedule.Length(s.Interval))
		}
	}),
	onSchedule(&Rule{
		ID: "schedule-latest-before-earliest", Severity: Error,
		Explanation: "The second rule of schedules is E < L. Both are offsets into each interval, so \"7 in the morning and 3 in the afternoon\" cannot be written this way. The channel is updated at EARLIESTTIME.",
		Bad:         inHours(8, 7, 3), Good: inHours(8, 3, 7),
	}, func(c *checker, e *syntax.Element, s *schedule.Schedule) {
		if s.HasLatest && s.Latest < s.Earliest {
			c.report(partOrName(e, "LATESTTIME"), "E ({}) < L ({}) does not hold: the window would close before it opens, and L - E is negative (-{}). EARLIESTTIME and LATESTTIME are offsets into each interval, not times of day.",
				schedule.Length(s.Earliest), schedule.Length(s.Latest), schedule.Length(s.Earliest-s.Latest))
		}
	}),
	onSchedule(&Rule{
		ID: "schedule-window-empty", Severity: Warning,
		Explanation: "When E equals L the schedule works, but every subscriber arrives at the same moment.",
		Bad:         inHours(8, 3, 3), Good: inHours(8, 3, 7),
	}, func(c *checker, e *syntax.Element, s *schedule.Schedule) {
		if s.HasLatest && s.Latest == s.Earliest {
			c.report(partOrName(e, "LATESTTIME"), "E ({}) < L ({}) does not hold: the window is one instant, so all subscribers update together.",
				schedule.Length(s.Earliest), schedule.Length(s.Latest))
		}
	}),
	onSchedule(&Rule{
		ID: "schedule-window-too-long", Severity: Warning,
		Explanation: "The third rule of schedules is L - E < I. Otherwise each window runs into the next.",
		Bad:         inHours(6, 1, 9), Good: inHours(6, 1, 5),
	}, func(c *checker, e *syntax.Element, s *schedule.Schedule) {
		if s.Interval > 0 && s.Latest-s.Earliest >= s.Interval {
			c.report(partOrName(e, "LATESTTIME"), "L ({}) - E ({}) = {} < I ({}) does not hold: each window runs into the next.",
				schedule.Length(s.Latest), schedule.Length(s.Earliest), schedule.Length(s.Latest-s.Earliest), schedule.Length(s.Interval))
		}
	}),
	onSchedule(&Rule{
		ID: "schedule-no-latest", Severity: Warning,
		Explanation: "A missing LATESTTIME is the start of the window, not the end of the interval. Clients pick a random moment in the window, which spreads the load on the server.",
		Bad:         scheduled("", `DAY="1"`, "", ""), Good: scheduled("", `DAY="1"`, "", `HOUR="6"`),
	}, func(c *checker, e *syntax.Element, s *schedule.Schedule) {
		if s.Interval > 0 && !s.HasLatest {
			c.report(e.NameSpan(), "This schedule has no LATESTTIME, so all subscribers update at the same moment.")
		}
	}),
	onSchedule(&Rule{
		ID: "schedule-interval-rounded", Severity: Warning,
		Explanation: "Its documentation says that Internet Explorer 4 rounded an interval up to an even fraction of a day (1, 2, 3, 4, 6, 8, 12 or 24 hours), or past a day to the nearest whole day. Channelbar uses it as written.",
		Bad:         inHours(5, 0, 1), Good: inHours(6, 0, 1),
	}, func(c *checker, e *syntax.Element, s *schedule.Schedule) {
		if s.Interval > 0 && s.IE4Interval() != s.Interval {
			c.report(partOrName(e, "INTERVALTIME"), "Internet Explorer 4 would round an interval of {} to {}.", schedule.Length(s.Interval), schedule.Length(s.IE4Interval()))
		}
	}),
	onSchedule(&Rule{
		ID: "schedule-never-runs", Severity: Error,
		Explanation: "The stop date comes before the first window. A stop date is included, so it may equal the start date.",
		Bad:         dated(`STARTDATE="2099-06-01" STOPDATE="2099-01-06"`), Good: dated(`STARTDATE="2099-01-06" STOPDATE="2099-06-01"`),
	}, func(c *checker, e *syntax.Element, s *schedule.Schedule) {
		if neverRuns(s) {
			c.report(attrOrName(e, "STOPDATE"), "The schedule starts on {} and stops on {}, before its first update.", s.Start.String(), s.Stop.String())
		}
	}),
	onSchedule(&Rule{
		ID: "schedule-expired", Severity: Warning,
		Explanation: "After its stop date a channel is downloaded once, on subscribing, and then goes stale.",
		Bad:         dated(`STOPDATE="1999-12-31"`), Good: dated(`STOPDATE="2099-12-31"`),
	}, func(c *checker, e *syntax.Element, s *schedule.Schedule) {
		if c.Now.IsZero() || s.Stop.IsZero() || neverRuns(s) {
			return
		}
		if _, more := s.In(c.Now.Location(), c.Now).Next(c.Now); !more {
			c.report(attrOrName(e, "STOPDATE"), "The schedule ran out on {}: there will be no more updates.", s.Stop.String())
		}
	}),
	onSchedule(&Rule{
		ID: "schedule-nested", Severity: Note,
		Explanation: "Channelbar gives each subchannel and item the nearest schedule above it. Microsoft's reference allows only one, on the outermost channel.",
		Bad:         within(`<ITEM HREF="a.html">`, `  <SCHEDULE><INTERVALTIME DAY="1"/><LATESTTIME HOUR="6"/></SCHEDULE>`, "</ITEM>"),
		Good:        within(`<SCHEDULE><INTERVALTIME DAY="1"/><LATESTTIME HOUR="6"/></SCHEDULE>`, `<ITEM HREF="a.html"/>`),
	}, func(c *checker, e *syntax.Element, _ *schedule.Schedule) {
		if e.Parent != c.Tree.Root {
			c.report(e.NameSpan(), "Channelbar follows this schedule, but Internet Explorer used only the outermost channel's.")
		}
	}),
}

func onSchedule(rule *Rule, check func(*checker, *syntax.Element, *schedule.Schedule)) *Rule {
	rule.names = []string{"SCHEDULE"}
	rule.element = func(c *checker, e *syntax.Element) {
		if c.scheduleElement != e {
			c.scheduleElement, c.schedule = e, cdfcore.ReadSchedule(e)
		}
		check(c, e, c.schedule)
	}
	return rule
}

func neverRuns(s *schedule.Schedule) bool {
	if s.Start.IsZero() || s.Stop.IsZero() {
		return false
	}
	_, runs := s.In(time.UTC, time.Time{}).Last()
	return !runs
}

// partOrName is the start tag of the named child or, without one, the element's own name.
func partOrName(e *syntax.Element, name string) syntax.Span {
	if part := e.Child(name); part != nil {
		return part.StartTag()
	}
	return e.NameSpan()
}
