package syntax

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
	SelfClosedRoot
	StrayText
	BareAmpersand
	BareAmpersandInValue
	BareLessThan
	UnknownEntity
	MissingSemicolon
	HTMLEntity
	ControlCharacter
	BrokenComment
	CutShort
	TooDeep
	TooLarge
	// ProblemKindCount is one more than the last kind, for tables indexed by kind.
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
	if p.spend(1, span.Start); !p.stopped {
		p.problems.Add(Problem{span, kind, subject, p.edits.copyOf(repair)})
	}
}
