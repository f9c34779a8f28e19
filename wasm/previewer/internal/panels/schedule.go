package panels

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/assist"
	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

const (
	listedWindows = 5
	longDate      = "2 January 2006"
)

// Schedule is the schedule panel.
type Schedule struct {
	// Lanes are the root and every node with a schedule of its own. Chosen is the one described.
	Lanes  []*cdfcore.Node
	Chosen int
	// From is the viewer's moment, in the viewer's zone.
	From     time.Time
	Week     bool
	Problems []lint.Diagnostic
	Shown    Shown
}

// Draw draws the sentence, the timeline, the next windows and the form.
func (s Schedule) Draw() []*ui.Node {
	node := s.Lanes[s.Chosen]
	notices := ui.El("div stack")
	if faults := s.faults(node); faults != nil {
		notices.Add(ui.El("p notice error", ui.Say("b", "This schedule is broken. "),
			ui.Text(strings.Join(faults, " ")+" Until it is mended, it runs as shown here.")))
	}
	sentence := node.Schedule.Sentence()
	if node.Schedule == nil {
		sentence = "No schedule, so subscribers update once a day"
	}
	heading := "Next windows"
	if last, over := s.ranOut(node); over {
		s.From, heading = s.ownTime(node, last), "Its windows then"
		notices.Add(ui.Say("p notice warning", fmt.Sprintf("This schedule ran out on %s. It is drawn in its own time, from %s.",
			last.Start.Format(longDate), s.From.Format(longDate))))
	}
	return []*ui.Node{
		ui.Say("p sentence", sentence),
		notices.Flag("hidden", len(notices.Children) == 0),
		s.timeline(),
		ui.El("div schedule-detail", ui.El("div", ui.Say("h3", heading), s.windows(node)), form(node.Source.Child("SCHEDULE"))),
	}
}

func (s Schedule) plan(node *cdfcore.Node) schedule.Plan {
	subscribed := s.From
	// Without a start date the subscriber's first day is the anchor, and that must precede the stop.
	if own := node.Schedule; own != nil && own.Start.IsZero() && !own.Stop.IsZero() && own.Stop.UTC().Before(s.From) {
		subscribed = s.midnight(own.Stop).AddDate(0, 0, -6)
	}
	return node.Schedule.In(s.From.Location(), subscribed)
}

func (s Schedule) midnight(date schedule.Date) time.Time { return Midnight(date, s.From.Location()) }

// Midnight is the moment at which a day begins in a zone.
func Midnight(date schedule.Date, zone *time.Location) time.Time {
	start := time.Date(date.Year, date.Month, date.Day, 0, 0, 0, 0, zone)
	// Where the clock skips midnight, time.Date may give an hour of the day before.
	if start.Hour() > 12 {
		_, start = start.ZoneBounds()
	}
	return start
}

func (s Schedule) ranOut(node *cdfcore.Node) (last schedule.Window, over bool) {
	plan := s.plan(node)
	if _, more := plan.Next(s.From); more {
		return last, false
	}
	return plan.Last()
}

// ownTime is the day of the schedule's first window, or of its last if it names no start.
func (s Schedule) ownTime(node *cdfcore.Node, last schedule.Window) time.Time {
	window := last
	if start := node.Schedule.Start; !start.IsZero() {
		window, _ = s.plan(node).Next(start.UTC().AddDate(0, 0, -2))
	}
	return s.midnight(schedule.DateOf(window.Start.In(s.From.Location())))
}

// faults are the errors inside the node's SCHEDULE.
func (s Schedule) faults(node *cdfcore.Node) (messages []string) {
	element := node.Source.Child("SCHEDULE")
	if element == nil {
		return nil
	}
	for i := range s.Problems {
		if problem := &s.Problems[i]; problem.Severity == lint.Error && len(PlacesIn(problem, element.Span)) > 0 {
			messages = append(messages, problem.Message)
		}
	}
	return messages[:min(len(messages), listedWindows)]
}

func (s Schedule) windows(node *cdfcore.Node) *ui.Node {
	list := ui.El("ol windows")
	for window := range s.plan(node).Windows(s.From) {
		start := window.Start.In(s.From.Location())
		list.Add(ui.El("li", ui.Say("span window-day", start.Format("Mon 2 Jan 2006")), ui.Text(" "),
			ui.Say("span", clockSpan(window, s.From.Location())), ui.Text(" "), ui.Say("span muted", window.End.In(s.From.Location()).Format("MST"))))
		if len(list.Children) == listedWindows {
			break
		}
	}
	if len(list.Children) == 0 {
		return ui.Say("p muted", "There are none.")
	}
	return list
}

// clockSpan names the start's zone only if the clocks change before the end.
func clockSpan(window schedule.Window, zone *time.Location) string {
	start, end := window.Start.In(zone), window.End.In(zone)
	from := start.Format("15:04")
	to := end.Format("2 Jan 15:04")
	switch day := schedule.DateOf(start); {
	case end.Equal(start):
		return from
	case schedule.DateOf(end) == day:
		to = end.Format("15:04")
	case schedule.DateOf(end.Add(-time.Second)) == day:
		to = "24:00"
	}
	switch {
	case start.Format("MST") != end.Format("MST"):
		return from + start.Format(" MST to ") + to
	case len(to) > len("24:00"):
		return from + " to " + to
	}
	return from + "-" + to
}

func form(element *syntax.Element) *ui.Node {
	if element == nil {
		return ui.El("div", ui.Button("", "Add a schedule", "add-schedule", ""))
	}
	units, unitLabels := []string{"DAY", "HOUR", "MIN"}, []string{"Days", "Hours", "Minutes"}
	grid := ui.El("div times", ui.Say("h3", "Change it"))
	for _, label := range unitLabels {
		grid.Add(ui.Say("span muted small", label))
	}
	for row, label := range []string{"Interval", "Earliest", "Latest"} {
		grid.Add(ui.Say("span", label))
		name := assist.Times[row]
		for column, unit := range units {
			value := ""
			if number, ok := cdfcore.ParseNumber(element.Child(name).Value(unit)); ok {
				value = strconv.Itoa(number)
			}
			grid.Add(ui.El("input").Attr("type", "number").Attr("min", "0").Attr("aria-label", label+", "+unitLabels[column]).
				Attr("data-action", "time:"+name+":"+unit).Attr("value", value))
		}
	}
	return grid
}
