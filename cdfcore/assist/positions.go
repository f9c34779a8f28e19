package assist

import (
	"sort"
	"unicode/utf16"
	"unicode/utf8"
)

// markSpacing is the most bytes that a conversion has to read.
const markSpacing = 512

// Positions converts between byte offsets and the UTF-16 offsets that editors count in. Offsets
// outside the text are moved to its ends.
type Positions struct {
	text  string
	marks []mark
}

type mark struct{ bytes, units int }

// NewPositions indexes a text of valid UTF-8, whose length in UTF-16 units the editor knows.
func NewPositions(text string, units int) Positions {
	p := Positions{text: text}
	if units == len(text) {
		return p // all ASCII
	}
	for at := (mark{}); at.bytes < len(text); {
		p.marks = append(p.marks, at)
		end := min(at.bytes+markSpacing, len(text))
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		at = mark{end, at.units + countUnits(text[at.bytes:end])}
	}
	return p
}

// Units converts a byte offset.
func (p Positions) Units(offset int) int {
	offset = max(0, min(offset, len(p.text)))
	if p.marks == nil {
		return offset
	}
	from := p.marks[sort.Search(len(p.marks), func(i int) bool { return p.marks[i].bytes > offset })-1]
	return from.units + countUnits(p.text[from.bytes:offset])
}

// Bytes converts a UTF-16 offset.
func (p Positions) Bytes(offset int) int {
	offset = max(0, offset)
	if p.marks == nil {
		return min(offset, len(p.text))
	}
	from := p.marks[sort.Search(len(p.marks), func(i int) bool { return p.marks[i].units > offset })-1]
	for i, r := range p.text[from.bytes:] {
		if from.units += utf16.RuneLen(r); from.units > offset {
			return from.bytes + i
		}
	}
	return len(p.text)
}

func countUnits(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}
