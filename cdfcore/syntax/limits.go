package syntax

import "runtime"

const (
	// MaxDepth is how deeply channels may be nested.
	MaxDepth = 64
	// MaxAttrs is how many attributes one tag may have.
	MaxAttrs = 64
)

// What each thing weighs, in parts of some 70 bytes. A node is an ITEM's or CHANNEL's share of the model.
const (
	attrParts    = 1
	triviaParts  = 2
	elementParts = 2
	faultParts   = 3
	nodeParts    = 4
)

// SharedParts bounds the memory that a file takes where memory is short or shared, since a few bytes can make
// an element. A worker has 128 MB for all that it does. The bound is about 30,000 fully described items.
const SharedParts = 500_000

// MaxParts is the bound on this platform.
func MaxParts() int {
	if runtime.GOARCH == "wasm" {
		return SharedParts
	}
	return 10_000_000
}

// spend counts parts, and stops the parser once there are too many.
func (p *parser) spend(parts, at int) {
	if p.parts += parts; p.parts > p.maxParts {
		p.stop(TooLarge, Span{at, at}, "elements, attributes and faults")
	}
}

// stop ends the parse. Only the first cause is reported, and nothing that follows from it.
func (p *parser) stop(kind ProblemKind, span Span, subject string) {
	if !p.stopped {
		p.problems.Add(Problem{Span: span, Kind: kind, Subject: subject})
	}
	p.stopped = true
}

func (p *parser) cutShort(span Span, inside string) { p.stop(CutShort, span, inside) }
