package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/schedule"
)

const mostWindows = 100_000

type scheduleCommand struct {
	File     string `arg:"" help:"A file, a URL, or - for standard input."`
	Encoding string `placeholder:"NAME" help:"Read the file in this encoding, whatever it declares."`
	From     string `placeholder:"TIME" help:"Start from this date or time, such as 1998-06-01 or 1998-06-01T12:00:00Z, and not from now."`
	Count    int    `default:"10" help:"How many windows to print."`
	Zone     string `placeholder:"NAME" help:"The subscriber's time zone, such as Europe/Oslo, and not this computer's."`
	JSON     bool   `name:"json" help:"Print [{\"start\", \"end\"}] in RFC 3339."`
}

func (c *scheduleCommand) Run(ctx context.Context, out *bufio.Writer) error {
	if c.Count < 0 || c.Count > mostWindows {
		return fmt.Errorf("--count must be from 0 to %d", mostWindows)
	}
	from, err := c.start()
	if err != nil {
		return err
	}
	file, err := readFlags{Encoding: c.Encoding}.load(ctx, input{name: c.File})
	if err != nil {
		return err
	}
	if err := file.Usable(); err != nil {
		return fmt.Errorf("%s: %w", file.input, err)
	}
	warnOfScheduleFaults(file)

	plan := file.Channel.Schedule.In(from.Location(), from)
	windows := []schedule.Window{}
	for window := range plan.Windows(from) {
		if len(windows) == c.Count {
			break
		}
		windows = append(windows, schedule.Window{Start: window.Start.In(from.Location()), End: window.End.In(from.Location())})
	}
	if c.JSON {
		return printJSON(out, windows)
	}
	if file.Channel.Schedule == nil {
		fmt.Fprint(out, "The outermost CHANNEL has no SCHEDULE. ")
	}
	fmt.Fprintln(out, file.Channel.Schedule.Sentence()+".")
	printWindows(out, windows)
	for node := range file.Channel.All {
		if node.Schedule != nil && node != &file.Channel.Node {
			fmt.Fprintf(out, "%s has its own schedule. %s.\n", lint.Printable(node.Label()), node.Schedule.Sentence())
		}
	}
	if len(windows) == 0 && c.Count > 0 {
		fmt.Fprintln(out, "The schedule has run out. Use --from with an earlier date to see its windows.")
	}
	return nil
}

// start is the time to count from, in the subscriber's zone.
func (c *scheduleCommand) start() (time.Time, error) {
	zone := time.Local
	if offset, ok := schedule.ParseOffset(c.Zone); ok && offset != 0 {
		zone = offset.Location()
	} else if c.Zone != "" {
		var err error
		if zone, err = time.LoadLocation(c.Zone); err != nil {
			return time.Time{}, fmt.Errorf("%q is not a time zone; use a name such as UTC or America/New_York", c.Zone)
		}
	}
	if c.From == "" {
		return time.Now().In(zone), nil
	}
	date, ok := schedule.ParseDate(c.From)
	if !ok {
		return time.Time{}, errors.New("--from must be a date or time such as 1998-06-01 or 1998-06-01T12:00:00Z")
	}
	return date.In(zone), nil
}

// warnOfScheduleFaults says why the windows may not be the ones that the author meant.
func warnOfScheduleFaults(file *loaded) {
	element := file.Tree.Root.Child("SCHEDULE")
	for _, d := range lint.Check(file.Document, lint.Options{}) {
		inSchedule := element != nil && d.Start >= element.Start && d.Start < element.End
		if inSchedule && d.Severity == lint.Error || d.Rule == "missing-end-tag" {
			complain(fmt.Errorf("%s:%d: %s", file.input, d.Line, d.Message))
		}
	}
}

func printWindows(out io.Writer, windows []schedule.Window) {
	const day, clock = "Mon 2006-01-02  ", "15:04"
	for _, window := range windows {
		fmt.Fprint(out, "  ", window.Start.Format(day+clock))
		if length := window.End.Sub(window.Start); length >= schedule.Day {
			fmt.Fprint(out, " to ", window.End.Format(day+clock))
		} else if length > 0 {
			fmt.Fprint(out, "-", window.End.Format(clock))
		}
		fmt.Fprintln(out, "", window.End.Format("MST"))
	}
}
