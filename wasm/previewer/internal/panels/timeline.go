package panels

import (
	"fmt"
	"strconv"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// maxDrawnWindows is where a lane's windows become one hatched band: they would be under two pixels apart.
const maxDrawnWindows = 170

// stretch is the time that the timeline covers. A day on which the clocks change is 23 or 25 hours long.
type stretch struct{ start, end time.Time }

func (s stretch) percent(t time.Time) float64 {
	return max(0, min(100, 100*t.Sub(s.start).Seconds()/s.end.Sub(s.start).Seconds()))
}

func (s stretch) place(from, to time.Time) string {
	return fmt.Sprintf("left:%.3f%%;width:%.3f%%", s.percent(from), s.percent(to)-s.percent(from))
}

func (s Schedule) dayStart(daysAhead int) time.Time {
	date := schedule.DateOf(s.From)
	date.Day += daysAhead
	return s.midnight(date)
}

func (s Schedule) timeline() *ui.Node {
	shown := stretch{s.dayStart(0), s.dayStart(1)}
	if s.Week {
		shown.end = s.dayStart(7)
	}
	timeline := ui.El("div timeline",
		ui.El("div segments", toggle("", "Day", "stretch", "day", !s.Week), toggle("", "Week", "stretch", "week", s.Week)),
		s.axis(shown))
	for i, node := range s.Lanes[:min(len(s.Lanes), s.Shown.Rows("lanes"))] {
		timeline.Add(toggle("lane-name", nameOf(node), "lane", strconv.Itoa(i), i == s.Chosen), s.lane(node, shown))
	}
	return timeline.Add(s.Shown.moreButton("lanes", len(s.Lanes)))
}

func (s Schedule) axis(shown stretch) *ui.Node {
	axis := ui.El("div axis").Attr("aria-hidden", "true")
	tick := func(at time.Time, layout string) {
		axis.Add(ui.Say("span", at.Format(layout)).Attr("style", fmt.Sprintf("left:%.3f%%", shown.percent(at))))
	}
	if s.Week {
		for day := range 7 {
			tick(s.dayStart(day), "Mon 2")
		}
		return axis
	}
	for at := shown.start; at.Before(shown.end); at = at.Add(30 * time.Minute) {
		if at.Hour()%3 == 0 && at.Minute() == 0 {
			tick(at, "15:04")
		}
	}
	return axis
}

func (s Schedule) lane(node *cdfcore.Node, shown stretch) *ui.Node {
	plan, zone := s.plan(node), s.From.Location()
	lane := ui.El("div lane").Class("error", len(s.faults(node)) > 0)
	var windows []schedule.Window
	for window := range plan.Windows(shown.start) {
		if !window.Start.Before(shown.end) {
			if windows == nil {
				return lane.Add(ui.Text("Next on " + window.Start.In(zone).Format(longDate)))
			}
			break
		}
		if len(windows) == maxDrawnWindows {
			last, _ := plan.Previous(shown.end)
			return lane.Add(ui.El("span lane-window dense").Attr("style", shown.place(windows[0].Start, last.End)).
				Attr("title", node.Schedule.Sentence()))
		}
		windows = append(windows, window)
	}
	for _, window := range windows {
		lane.Add(ui.El("span lane-window").Attr("style", shown.place(window.Start, window.End)).
			Attr("title", window.Start.In(zone).Format("Mon 2 Jan ")+clockSpan(window, zone)+window.End.In(zone).Format(" MST")))
	}
	if last, ended := plan.Last(); ended && windows == nil {
		lane.Add(ui.Text("Ran out on " + last.Start.Format(longDate)))
	}
	return lane
}
