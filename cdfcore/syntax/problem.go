package syntax

import "slices"

// ProblemKind names a fault of syntax. The lint package has a rule, and the words, for each.
type ProblemKind uint8

// The faults of syntax.
const (
	UnquotedValue ProblemKind = iota + 1
	CurlyQuotes
	UnterminatedQuote
	MissingSpace
	MissingValue
	JunkInTag
	UnclosedTag
	SpacedSlash
	MissingSlash
	MissingEndTag
	EndTagWithoutSlash
	StrayEndTag
	SlashBeforeChildren
	StrayText
	BareAmpersand
	BareAmpersandInValue
	BareLessThan
	UnknownEntity
	MissingSemicolon
	HTMLEntity
	ControlCharacter
	BrokenComment
	CommentRunsOn
	CutShort
	TooDeep
	TooLarge
	// ProblemKindCount is one more than the last kind, so that a test can see that each has a rule.
	ProblemKindCount
)

// Problem is one fault of syntax.
type Problem struct {
	Span
	Kind ProblemKind
	// Subject names what is at fault: an element, an attribute or a reference.
	Subject string
	// Repair makes the text say what the parser took it to mean. It is nil where that is a guess.
	Repair []Edit
}

func (p *parser) report(kind ProblemKind, span Span, subject string, repair ...Edit) {
	if p.spend(faultParts, span.Start); p.stopped {
		return
	}
	if problem := (Problem{span, kind, subject, p.edits.copyOf(repair)}); p.inTag {
		p.tagProblems = append(p.tagProblems, problem)
	} else {
		p.problems.Add(problem)
	}
}

// leaveTag withdraws the tag's repairs if any part of it made no sense, since that part may belong
// to one of the values: HREF=my page.html.
func (p *parser) leaveTag(e *Element) {
	if p.inTag = false; len(p.tagProblems) == 0 {
		return
	}
	e.Garbled = slices.ContainsFunc(p.tagProblems, func(problem Problem) bool { return problem.Kind == MissingValue || problem.Kind == JunkInTag })
	if e.Garbled {
		for i := range p.tagProblems {
			p.tagProblems[i].Repair = nil
		}
	}
	p.problems.Add(p.tagProblems...)
	p.tagProblems = p.tagProblems[:0]
}
