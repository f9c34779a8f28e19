package lint

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/channelbar/channelbar/cdfcore/internal/pile"
	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// Diagnostic is a finding, together with its repeats.
type Diagnostic struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Place
	// Repeats are the other places with the same fault.
	Repeats []Place `json:"repeats,omitempty"`
	// Fix repairs the repeats too.
	Fix *Fix `json:"fix,omitempty"`
}

// Place is where a finding is. Line and Column count from 1, the column in characters; the span is
// in bytes of the decoded text.
type Place struct {
	Line   int `json:"line"`
	Column int `json:"column"`
	syntax.Span
}

// Fix is a repair that is certain.
type Fix struct {
	Title string        `json:"title"`
	Edits []syntax.Edit `json:"edits"`
}

// HasError reports whether any of the diagnostics is an error.
func HasError(diagnostics []Diagnostic) bool {
	return slices.ContainsFunc(diagnostics, func(d Diagnostic) bool { return d.Severity == Error })
}

// finding gathers the reports of one rule that have the same words.
type finding struct {
	format  string
	args    []string
	spans   pile.Pile[syntax.Span]
	fixable bool
	edits   pile.Pile[syntax.Edit]
	// mixed is set on a rule's last finding once reports with other words have been folded into it.
	mixed bool
}

// distinctFindings is how many different messages a rule gives before it folds the rest.
func distinctFindings(severity Severity) int {
	if severity == Error {
		return 20
	}
	return 5
}

// report records a finding of the running rule. Each {} in the format stands for the next argument.
func (c *checker) report(span syntax.Span, format string, args ...string) {
	findings := c.findings[c.rule]
	i := slices.IndexFunc(findings, func(f *finding) bool { return f.format == format && slices.Equal(f.args, args) })
	switch {
	case i >= 0:
		c.last = findings[i]
	case len(findings) < distinctFindings(c.rules[c.rule].Severity):
		c.last = &finding{format: format, args: slices.Clone(args)}
		c.findings[c.rule] = append(findings, c.last)
	default:
		c.last = findings[len(findings)-1]
		c.last.mixed = true
	}
	c.last.spans.Add(span)
}

// fix adds the repair for what was just reported.
func (c *checker) fix(edits ...syntax.Edit) {
	if len(edits) == 0 || !c.wantsFix() {
		return
	}
	if c.last.fixable = true; !c.NoEdits {
		c.last.edits.Add(edits...)
	}
}

// wantsFix lets a rule that may fire on every item spare itself making a repair.
func (c *checker) wantsFix() bool { return !c.garbled && (!c.NoEdits || !c.last.fixable) }

func (c *checker) diagnostics() []Diagnostic {
	diagnostics := []Diagnostic{}
	// What the rules make of a file that was not read whole is no ground for changing it.
	whole := c.Usable() == nil
	for place, findings := range c.findings {
		rule := c.rules[place]
		severity := rule.Severity
		if rule.malformed && slices.Contains(c.Profiles, XML) {
			severity = Error
		}
		for _, f := range findings {
			places := make([]Place, 0, f.spans.Len())
			for block := range f.spans.Blocks {
				for _, span := range block {
					places = append(places, Place{Span: span})
				}
			}
			slices.SortFunc(places, func(a, b Place) int { return a.Start - b.Start })
			d := Diagnostic{Rule: rule.ID, Severity: severity, Message: f.message(len(places) - 1), Place: places[0], Repeats: places[1:]}
			if f.fixable && (whole || rule.problem != 0) {
				d.Fix = &Fix{rule.Fix, f.edits.Slice()}
			}
			diagnostics = append(diagnostics, d)
		}
	}
	slices.SortFunc(diagnostics, func(a, b Diagnostic) int {
		return cmp.Or(a.Start-b.Start, strings.Compare(a.Rule, b.Rule), strings.Compare(a.Message, b.Message))
	})
	locator := syntax.NewLocator(c.Text)
	for i := range diagnostics {
		d := &diagnostics[i]
		d.Line, d.Column = locator.Position(d.Start)
		for j := 0; j < len(d.Repeats) && !c.SpansOnly; j++ {
			repeat := &d.Repeats[j]
			repeat.Line, repeat.Column = locator.Position(repeat.Start)
		}
	}
	return diagnostics
}

func (f *finding) message(more int) string {
	var message strings.Builder
	rest := f.format
	for _, arg := range f.args {
		var before string
		before, rest, _ = strings.Cut(rest, "{}")
		message.WriteString(before + excerpt(arg))
	}
	message.WriteString(rest)
	switch {
	case more == 1:
		message.WriteString(" One more place " + f.likeness("has") + ".")
	case more > 1:
		message.WriteString(" " + strconv.Itoa(more) + " more places " + f.likeness("have") + ".")
	}
	return message.String()
}

func (f *finding) likeness(verb string) string {
	if f.mixed {
		return verb + " a fault like it"
	}
	return verb + " the same"
}

// excerpt keeps a file's own text short, on one line and free of control characters.
func excerpt(text string) string {
	const longest = 200
	if len(text) > longest {
		end := longest
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
		text = text[:end] + "…"
	}
	return Printable(syntax.Collapse(text))
}

// Printable replaces the characters that a terminal would obey with signs for them.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r < ' ':
			return '␀' + r
		case r >= 0x7F && r <= 0x9F, r >= 0x202A && r <= 0x202E, r >= 0x2066 && r <= 0x2069:
			return utf8.RuneError
		}
		return r
	}, text)
}
