package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
	"github.com/fatih/color"
	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

const (
	// contextBytes is how much of a long line is shown on each side of a finding.
	contextBytes = 70
	listedLines  = 8
	listedRules  = 10
)

// textPrinter shows each finding under its source line, with its fix.
type textPrinter struct {
	out      io.Writer
	coloured bool
}

func newTextPrinter(out io.Writer, terminal *os.File) textPrinter {
	return textPrinter{out, term.IsTerminal(int(terminal.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (p textPrinter) paint(text string, attributes ...color.Attribute) string {
	if !p.coloured {
		return text
	}
	style := color.New(attributes...)
	style.EnableColor()
	return style.Sprint(text)
}

var severityColours = map[lint.Severity]color.Attribute{lint.Error: color.FgRed, lint.Warning: color.FgYellow, lint.Note: color.FgCyan}

func (p textPrinter) print(name, text string, diagnostics []lint.Diagnostic) {
	locator := syntax.NewLocator(text)
	for _, d := range diagnostics {
		colour := severityColours[d.Severity]
		fmt.Fprintf(p.out, "%s %s %s %s\n",
			p.paint(fmt.Sprintf("%s:%d:%d:", lint.Printable(name), d.Line, d.Column), color.Bold),
			p.paint(string(d.Severity)+":", colour, color.Bold), d.Message, p.paint("["+d.Rule+"]", color.Faint))
		number := strconv.Itoa(d.Line)
		gutter := func(label string) string {
			return p.paint(fmt.Sprintf(" %*s |", max(len(number), 3), label), color.Faint)
		}
		shown := window(text, locator.Line(d.Start), d.Span)
		if d.End > 0 {
			before, marked := display(text[shown.Start:d.Start]), display(text[d.Start:min(d.End, shown.End)])
			fmt.Fprintf(p.out, "%s %s\n%s %s%s\n", gutter(number), display(text[shown.Start:shown.End]), gutter(""),
				strings.Repeat(" ", uniseg.StringWidth(before)), p.paint(strings.Repeat("^", max(1, uniseg.StringWidth(marked))), colour))
		}
		if d.Fix != nil {
			if fixed := fixedLine(text, shown, d.Fix.Edits); fixed != "" {
				fmt.Fprintf(p.out, "%s %s\n", gutter("+"), p.paint(display(fixed), color.FgGreen))
			}
			fmt.Fprintf(p.out, "%s %s %s\n", gutter(""), p.paint("fix:", color.FgGreen, color.Bold), d.Fix.Title)
		}
		if lines := otherLines(d); lines != "" {
			fmt.Fprintf(p.out, "%s also on %s\n", gutter(""), lines)
		}
		fmt.Fprintln(p.out)
	}
}

// window is the part of a line to show: all of it, unless it is long.
func window(text string, line, finding syntax.Span) syntax.Span {
	shown := syntax.Span{Start: max(line.Start, finding.Start-contextBytes), End: min(line.End, finding.Start+2*contextBytes)}
	for shown.Start > line.Start && !utf8.RuneStart(text[shown.Start]) {
		shown.Start--
	}
	for shown.End < line.End && !utf8.RuneStart(text[shown.End]) {
		shown.End++
	}
	return shown
}

func display(source string) string { return lint.Printable(strings.ReplaceAll(source, "\t", "    ")) }

// fixedLine is the shown text after the edits that lie within it, or "" if they do not leave one line.
func fixedLine(text string, shown syntax.Span, edits []syntax.Edit) string {
	var within []syntax.Edit
	for _, edit := range edits {
		if edit.Start >= shown.Start && edit.End <= shown.End {
			within = append(within, syntax.Replace(syntax.Span{Start: edit.Start - shown.Start, End: edit.End - shown.Start}, edit.Text))
		}
	}
	if fixed := syntax.Apply(text[shown.Start:shown.End], within); within != nil && !strings.ContainsAny(fixed, "\r\n") {
		return fixed
	}
	return ""
}

func otherLines(d lint.Diagnostic) string {
	var lines []string
	last := d.Line
	for _, repeat := range d.Repeats {
		if repeat.Line == last {
			continue
		}
		if len(lines) == listedLines {
			return "lines " + strings.Join(lines, ", ") + " and more"
		}
		last, lines = repeat.Line, append(lines, strconv.Itoa(repeat.Line))
	}
	if lines == nil {
		return ""
	}
	return english.PluralWord(len(lines), "line", "") + " " + english.WordSeries(lines, "and")
}

func (p textPrinter) finish(total tally) error {
	if total.files == 0 {
		return nil
	}
	var counts []string
	for _, severity := range []lint.Severity{lint.Error, lint.Warning, lint.Note} {
		if count := total.bySeverity[severity]; count > 0 {
			counts = append(counts, english.Plural(count, string(severity), ""))
		}
	}
	summary := "Checked " + english.Plural(total.files, "file", "") + ": " + cmp.Or(english.WordSeries(counts, "and"), "no faults") + "."
	if total.repaired > 0 {
		summary += " Fixed " + english.Plural(total.repaired, "fault", "") + "."
	}
	if total.fixable > 0 {
		summary += " --fix can repair up to " + strconv.Itoa(total.fixable) + "."
	}
	if total.files > 1 {
		p.commonestRules(total.filesByRule)
		summary += " Files with errors: " + strconv.Itoa(total.faultyFiles) + "."
	}
	if total.unreadable > 0 {
		summary += " " + english.Plural(total.unreadable, "file", "") + " could not be checked."
	}
	_, err := fmt.Fprintln(p.out, p.paint(summary, color.Bold))
	return err
}

func (p textPrinter) commonestRules(files map[string]int) {
	rules := slices.SortedFunc(maps.Keys(files), func(a, b string) int { return cmp.Or(files[b]-files[a], strings.Compare(a, b)) })
	for _, rule := range rules[:min(len(rules), listedRules)] {
		fmt.Fprintf(p.out, "%12s  %s\n", english.Plural(files[rule], "file", ""), rule)
	}
}
